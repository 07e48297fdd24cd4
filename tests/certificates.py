"""A made-up certificate authority, and a certificate from it for 127.0.0.1."""

import shutil
import ssl
import subprocess
from typing import NamedTuple

from tests.needs import lacking


class Certificates(NamedTuple):
    authority: str
    certificate: str
    key: str

    def server_context(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, self.key)
        return context


def make_certificates(folder):
    if not shutil.which("openssl"):
        lacking("openssl")
    request = "openssl req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    for options in (
        "-subj /CN=made-up-ca -out ca.pem -keyout ca.key -addext keyUsage=keyCertSign",
        "-subj /CN=made-up -out server.pem -keyout server.key -CA ca.pem -CAkey ca.key "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{request} {options}".split(), cwd=folder, check=True, capture_output=True)
    return Certificates(*(str(folder / name) for name in ("ca.pem", "server.pem", "server.key")))
