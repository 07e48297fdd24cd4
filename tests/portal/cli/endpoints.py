"""An OpenAI-compatible endpoint on loopback, and the test's own site beside it."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer, ThreadingHTTPServer
from types import SimpleNamespace

from django.db import connections
from django.test import Client


def completion(text, finish_reason="stop", model="mock-1"):
    message = {"role": "assistant", "content": text}
    return 200, {"model": model, "choices": [{"message": message, "finish_reason": finish_reason}]}


class _Handler(BaseHTTPRequestHandler):
    def read(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def write(self, status, data, headers=()):
        self.send_response_only(status)
        for name, value in {"Content-Length": len(data), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)


@contextmanager
def _serving(kind, handler):
    with kind(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def endpoint(respond):
    """`respond(request)` returns a status, a body and perhaps headers; `None` hangs up."""
    requests, lock = [], threading.Lock()

    class Handler(_Handler):
        def do_POST(self):
            body = json.loads(self.read())
            request = SimpleNamespace(path=self.path, headers=self.headers, body=body)
            with lock:
                request.number, request.time = len(requests), time.monotonic()
                requests.append(request)
            if response := respond(request):
                status, answer, *headers = response
                self.write(status, json.dumps(answer).encode(), *headers)

    with _serving(ThreadingHTTPServer, Handler) as url:
        yield SimpleNamespace(url=f"{url}/v1", requests=requests)


@contextmanager
def served_site():
    """Serve the site in the test's transaction, which is far quicker than starting one."""
    database, site = connections["default"], SimpleNamespace(is_down=False, received="")

    class Handler(_Handler):
        def do_POST(self):
            connections["default"], data = database, self.read()
            site.received += f"{self.path} {self.headers} {data}"
            if not site.is_down:
                client = Client(headers={"Authorization": self.headers["Authorization"]})
                answer = client.generic(self.command, self.path, data)
                self.write(answer.status_code, answer.content)

        def do_GET(self):
            self.do_POST()

    database.inc_thread_sharing()
    with _serving(HTTPServer, Handler) as site.url:
        yield site
    database.dec_thread_sharing()
