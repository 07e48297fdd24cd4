"""Takes in a request's whole body before Django sees it, as waitress does and gunicorn does not.

Otherwise an upload begun before a deadline could be finished long after it, one that was cut off
would lose its last files unnoticed, and one sent in chunks would seem empty.
"""

from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from portal.middleware import BODY_FAILURE, LARGEST_ANSWERED, LARGEST_BODY
from tasks.reading.limits import MEGABYTE

SILENCE_SECONDS = 60
PIECE = 64 * 1024


def with_whole_bodies(application: WSGIApplication) -> WSGIApplication:
    def wrapped(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if connection := environ.get("gunicorn.socket"):
            connection.settimeout(SILENCE_SECONDS)  # or a silent client keeps a thread for ever
        body = SpooledTemporaryFile(MEGABYTE)  # noqa: SIM115
        try:
            if failure := _take_in(environ, body):
                environ[BODY_FAILURE] = failure
            return application(environ, start_response)
        finally:
            with suppress(OSError):  # on a full disk, closing tries the write again
                body.close()

    return wrapped


def _take_in(environ: WSGIEnvironment, body: IO[bytes]) -> HTTPStatus | None:
    """Reads on past what it cannot keep, since few clients listen before they have sent it all."""
    announced, length, failure = int(environ.get("CONTENT_LENGTH") or 0), 0, None
    while max(length, announced) <= LARGEST_ANSWERED:
        try:
            piece = environ["wsgi.input"].read(PIECE)
        except OSError:
            return HTTPStatus.BAD_REQUEST
        if not piece:
            break
        length += len(piece)
        try:
            if length <= LARGEST_BODY and not failure:
                body.write(piece)
                body.flush()
        except OSError:
            failure = HTTPStatus.INSUFFICIENT_STORAGE
    environ["CONTENT_LENGTH"] = str(max(length, announced))
    if failure or length < announced:
        return failure or HTTPStatus.BAD_REQUEST
    body.seek(0)
    environ["wsgi.input"] = body
    return None
