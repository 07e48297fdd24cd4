import socket
from contextlib import suppress
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused, SMTPSenderRefused, SMTPServerDisconnected

import pytest
from django.utils import timezone

from portal.accounts import mail, outbox
from portal.accounts.models import Letter
from tests.mailbox import mailbox


@pytest.fixture
def server(db, settings):
    with mailbox() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        yield server


def write_to(*addresses):
    return mail.deliver([mail.EmailMessage("件名", "Made up.", to=[to]) for to in addresses])


def test_mail_waits_for_a_server_that_is_down_and_then_goes_once(server, settings):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.EMAIL_PORT = deaf.getsockname()[1]
        assert write_to("a@example.org") == 1
        with pytest.raises(ConnectionRefusedError):
            outbox.hand_over()
    assert not outbox.is_held_up()
    Letter.objects.update(due=timezone.now() - timedelta(hours=1))
    assert outbox.is_held_up()

    settings.EMAIL_PORT = server.server_address[1]
    outbox.hand_over()
    outbox.hand_over()
    assert [message["Subject"] for message in server.messages] == ["件名"]
    assert not Letter.objects.exists()


def test_an_address_that_cannot_be_spelled_holds_up_no_other(server):
    write_to("line\nbreak@example.org", "b@example.org")
    outbox.hand_over()
    assert [message["To"] for message in server.messages] == ["b@example.org"]
    assert not Letter.objects.exists()


@pytest.mark.parametrize(("code", "days", "kept"), [(450, 0, 1), (450, 8, 0), (550, 0, 0)])
def test_only_a_passing_refusal_is_tried_again(server, monkeypatch, code, days, kept):
    def refuse(*arguments):
        raise SMTPRecipientsRefused({"a@example.org": (code, b"no")})

    monkeypatch.setattr("smtplib.SMTP.sendmail", refuse)
    write_to("a@example.org")
    Letter.objects.update(created=timezone.now() - timedelta(days=days))
    outbox.hand_over()
    assert Letter.objects.filter(due__gt=timezone.now()).count() == Letter.objects.count() == kept


@pytest.mark.parametrize(
    ("error", "is_held_up"),
    [
        (SMTPSenderRefused(530, b"Sign in first", "site@example.org"), True),
        (SMTPServerDisconnected(), True),
        (SMTPDataError(452, b"No room"), True),
        (SMTPRecipientsRefused({"a@example.org": (452, b"Mailbox full")}), False),
    ],
)
def test_trying_again_does_not_hide_that_mail_is_held_up(server, monkeypatch, error, is_held_up):
    def refuse(*arguments):
        raise error

    monkeypatch.setattr("smtplib.SMTP.sendmail", refuse)
    write_to("a@example.org")
    Letter.objects.update(created=timezone.now() - timedelta(hours=1))
    with suppress(OSError):
        outbox.hand_over()
    assert (Letter.objects.count(), outbox.is_held_up()) == (1, is_held_up)
