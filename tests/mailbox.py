"""Just enough of a mail server, on loopback, to see what a site sends."""

import email
import email.policy
import threading
from contextlib import contextmanager
from socketserver import StreamRequestHandler, ThreadingTCPServer

from tests.live import wait_for


class Smtp(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for command in self.rfile:
            if command.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                text = b"".join(iter(self.rfile.readline, b".\r\n"))
                message = email.message_from_bytes(text, policy=email.policy.default)
                self.server.messages.append(message)
            self.wfile.write(b"250 ok\r\n")


class Mailbox(ThreadingTCPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Smtp)
        self.url = f"smtp://127.0.0.1:{self.server_address[1]}"
        self.messages = []

    def read(self, to, subject):
        """Waits for a mail whose subject has these words, and returns its text."""

        def found():
            return [m for m in self.messages if m["To"] == to and subject in m["Subject"]]

        return wait_for(found, f"mail to {to}")[-1].get_content()


@contextmanager
def mailbox():
    with Mailbox() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
