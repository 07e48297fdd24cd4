"""The Compose file's services as plain processes on loopback, with no container engine."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.live import PATIENCE, wait_for
from tests.needs import ROOT, lacking
from tests.ports import reserved_port

DEPLOY = ROOT / "deploy"
OURS = ["migrate", "web", "worker-uploads", "worker-long", "sweep"]
# A certificate of Caddy's own making, which it installs nowhere.
ON_LOOPBACK = """{
    admin off
    local_certs
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
"""


def program(name):
    return shutil.which(name) or lacking(f"{name} on the path")


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


def compose(folder, **filled_in):
    """`docker-compose config`, on a copy of deploy/ whose .env is the example, filled in."""
    copy = shutil.copytree(DEPLOY, folder / "deploy")
    text = (copy / "example.env").read_text()
    for name, value in filled_in.items():
        text, count = re.subn(f"^{name}=.*", f"{name}={value}", text, flags=re.MULTILINE)
        assert count == 1, f"example.env lacks {name}"
    (copy / ".env").write_text(text)
    command = [program("docker-compose"), "config", "--format", "json"]
    return subprocess.run(command, cwd=copy, env={"HOME": folder}, capture_output=True, text=True)


def services(folder, **filled_in):
    keys = {name: secrets.token_hex(32) for name in ("FORMALRUN_SECRET_KEY", "POSTGRES_PASSWORD")}
    done = compose(folder, **keys, **filled_in)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


class Stack(ExitStack):
    """Each service has a folder of its own, as if each were on another machine."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.processes = {}
        self.services = {}
        self.addresses = {}  # variables that name another container, as they are here

    def port(self):
        return self.enter_context(reserved_port())

    def home(self, name):
        (self.folder / name).mkdir(exist_ok=True)
        return self.folder / name

    def environment(self, name, **changes):
        inherited = {key: value for key, value in os.environ.items() if key.startswith("PYTHON")}
        own = {
            "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
            "HOME": str(self.home(name)),
            "FORMALRUN_DATA_DIR": str(self.home(name)),
        }
        declared = self.services.get(name, {}).get("environment", {})
        return inherited | declared | self.addresses | own | changes

    def run(self, name, command=None, **changes):
        return subprocess.run(
            command or self.services[name]["command"],
            env=self.environment(name, **changes),
            cwd=self.home(name),
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def start(self, name, command=None):
        with (self.folder / f"{name}.log").open("a") as log:
            process = self.processes[name] = subprocess.Popen(
                command or self.services[name]["command"],
                env=self.environment(name),
                cwd=self.home(name),
                stdout=log,
                stderr=log,
            )
        self.callback(process.wait, PATIENCE)
        self.callback(process.terminate if name in OURS else process.kill)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def wait_for(self, condition, what):
        def checked():
            for name, process in self.processes.items():
                assert process.poll() is None, self.log(name)
            return condition()

        return wait_for(checked, what)

    def start_proxy(self):
        """Returns where its root certificate will be."""
        config = self.home("proxy") / "Caddyfile"
        config.write_text((DEPLOY / "Caddyfile").read_text().replace("{\n", ON_LOOPBACK, 1))
        assert config.read_text().startswith(ON_LOOPBACK)
        self.addresses["XDG_DATA_HOME"] = str(self.home("proxy"))
        self.start("proxy", [program("caddy"), "run", "--config", config])
        return self.home("proxy") / "caddy/pki/authorities/local/root.crt"

    def start_s3(self, port, access_key, secret_key):
        keys = {"accessKey": access_key, "secretKey": secret_key}
        identity = {"name": "site", "credentials": [keys], "actions": ["Admin", "Read", "Write"]}
        (self.home("s3") / "keys.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("master", "volume", "filer")
        others = ["s3.port.grpc", *(f"{p}.port{kind}" for p in parts for kind in ("", ".grpc"))]
        flags = {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "dir": ".",
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 16,
            "volume.max": 32,
            "volume.minFreeSpace": "10MiB",
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "keys.json",
            "s3.localSocket": "s3.sock",
            "s3.port": port,
            "s3.port.iceberg": 0,
            **{flag: self.port() for flag in others},
        }
        self.start("s3", [program("weed"), "server", *(f"-{k}={v}" for k, v in flags.items())])
