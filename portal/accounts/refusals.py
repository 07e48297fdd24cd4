"""Reads a mail server's refusal: is it about one recipient's address, or about the site?

The command that was refused does not tell. Many servers refuse the whole site only at RCPT TO.
"""

import re
from dataclasses import dataclass
from smtplib import SMTPDataError, SMTPRecipientsRefused, SMTPResponseException

# Enhanced status codes (RFC 3463 and RFC 7505), without their first digit.
BAD_ADDRESS = {"1.1", "1.2", "1.3", "1.6", "1.10"}
MAILBOX_DISABLED_OR_FULL = {"2.1", "2.2"}
BAD_SYNTAX = 501

_STATUS = re.compile(r"[45]\.(\d+\.\d+)")
_ADDRESS = re.compile(r"\S+@\S+")
_ABOUT_SENDER = re.compile("sender", re.I)
# For servers that send no enhanced code, such as Exim.
_ABOUT_RECIPIENT = re.compile(
    r"(no such|unknown|invalid|unroute?able) (user|recipient|mailbox|address)"
    r"|(user|recipient|mailbox) (is )?(unknown|not found|does not exist|unavailable|full)",
    re.I,
)


@dataclass(frozen=True)
class Refusal:
    reply: str  # with its codes and without any address, so that it can be logged
    is_temporary: bool = False
    is_about_recipient: bool = False


def read_refusal(error: SMTPRecipientsRefused | SMTPResponseException) -> Refusal:
    """For a letter with one recipient. An unclear refusal counts as one of the site."""
    said: bytes | str
    if isinstance(error, SMTPRecipientsRefused):
        [(code, said)] = error.recipients.values()
    else:
        code, said = error.smtp_code, error.smtp_error
    text = said.decode(errors="replace") if isinstance(said, bytes) else said
    text = " ".join(_ADDRESS.sub("…", text).replace("\0", "").split())
    return Refusal(f"{code} {text}"[:300], code < 500, _is_about_recipient(error, code, text))


def _is_about_recipient(error: Exception, code: int, text: str) -> bool:
    if _ABOUT_SENDER.search(text):
        return False
    status = _STATUS.match(text)
    match error:
        case SMTPRecipientsRefused() if status:
            return status[1] in BAD_ADDRESS | MAILBOX_DISABLED_OR_FULL
        case SMTPRecipientsRefused():
            return code == BAD_SYNTAX or bool(_ABOUT_RECIPIENT.search(text))
        case SMTPDataError() if status:  # here, a full mailbox may be the sender's
            return status[1] in BAD_ADDRESS
    return False
