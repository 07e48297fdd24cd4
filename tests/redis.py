"""A Redis server of the tests' own, on loopback. It keeps nothing on disk."""

import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

import redis

from tests.live import wait_for
from tests.needs import lacking
from tests.ports import reserved_port


class Redis:
    password = "made-up-broker-password"

    def __init__(self, port, certificates):
        self.port, self.certificates = port, certificates
        scheme = "rediss" if certificates else "redis"
        self.url = f"{scheme}://:{self.password}@127.0.0.1:{self.port}/0"
        trust = {"ssl_ca_certs": certificates.authority} if certificates else {}
        self.client = redis.Redis.from_url(self.url, **trust)

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        if tls := self.certificates:
            options += ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
            options += ["--tls-cert-file", tls.certificate, "--tls-key-file", tls.key]
        command = ["redis-server", *options, "--requirepass", self.password]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self._answers, "Redis")

    def stop(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


@contextmanager
def redis_server(certificates=None):
    """With certificates, it speaks only TLS."""
    if not shutil.which("redis-server"):
        lacking("Redis")
    with reserved_port() as port:
        server = Redis(port, certificates)
        server.start()
        try:
            yield server
        finally:
            server.stop()
