"""A real mail server on loopback, which keeps what a site sends. A test can make it misbehave."""

import asyncio
import email
import email.policy
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from tests.live import PATIENCE, wait_for
from tests.ports import reserved_port

HANG = object()


class Mailbox:
    """`replies` maps MAIL, RCPT, DATA or one recipient's address to a refusal, or to HANG."""

    def __init__(self, port):
        self.port, self.url = port, f"smtp://127.0.0.1:{port}"
        self.messages, self.replies = [], {}

    def read(self, to, subject):
        """Waits for a mail whose subject has these words, and returns its text."""

        def found():
            return [m for m in self.messages if m["To"] == to and subject in m["Subject"]]

        return wait_for(found, f"mail to {to}")[-1].get_content()

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        return await self._refusal("MAIL") or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return await self._refusal("RCPT") or await self._refusal(address) or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if refusal := await self._refusal("DATA"):
            return refusal
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.messages.append(message)
        return "250 OK"

    async def _refusal(self, key):
        if self.replies.get(key) is HANG:
            await asyncio.Event().wait()
        return self.replies.get(key)


@contextmanager
def mailbox(**options):
    """The options are aiosmtpd's."""
    with reserved_port() as port:
        box = Mailbox(port)
        server = Controller(
            box, "127.0.0.1", port, server_hostname="localhost", ready_timeout=PATIENCE, **options
        )
        server.start()
        try:
            yield box
        finally:
            server.stop()
