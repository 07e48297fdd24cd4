"""waitress, for `formalrun serve`. Left alone, it drops an upload that it has no room for."""

import io
import socket
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import waitress
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from portal.middleware import BODY_FAILURE, LARGEST_ANSWERED
from tasks.reading.limits import MEGABYTE


def create_server(site: WSGIApplication, listener: socket.socket, threads: int) -> Any:
    def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if isinstance(environ["wsgi.input"], _NotKept):
            environ[BODY_FAILURE] = HTTPStatus.INSUFFICIENT_STORAGE
        return site(environ, start_response)

    server = waitress.create_server(
        application,
        sockets=[listener],
        threads=threads,
        connection_limit=500,  # a browser keeps its connection open between pages
        asyncore_use_poll=True,
        max_request_body_size=LARGEST_ANSWERED,
        clear_untrusted_proxy_headers=False,  # the site decides whether to believe a proxy
    )
    server.channel_class = _Channel
    return server


class _NotKept(io.BytesIO):
    pass


class _Body:
    """Takes in what it cannot keep too, since few clients listen before they have sent it all."""

    def __init__(self) -> None:
        self._file: IO[bytes] = SpooledTemporaryFile(MEGABYTE)  # noqa: SIM115
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def append(self, piece: bytes) -> None:
        self._length += len(piece)
        if isinstance(self._file, _NotKept):
            return
        try:
            self._file.write(piece)
            self._file.flush()
        except OSError:
            self.close()
            self._file = _NotKept()

    def getfile(self) -> IO[bytes]:
        self._file.seek(0)
        return self._file

    def close(self) -> None:
        with suppress(OSError):  # on a full disk, closing tries the write again
            self._file.close()


class _Parser(HTTPRequestParser):  # type: ignore[misc]
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body()


class _Channel(HTTPChannel):  # type: ignore[misc]
    parser_class = _Parser
