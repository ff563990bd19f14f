"""Serves one page on the loopback interface, and answers its questions and nobody else's.

Other programs and other users' can reach the port, so every path starts with a secret. Other sites can make
the browser send requests, or point a name of theirs at this address, so Origin and Host must be our own.
"""

import json
import os
import secrets
import sys
import threading
import webbrowser
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from dreambox.debug.page import Page
from dreambox.debug.page.answers import Answerer
from dreambox.errors import DreamboxError

MAX_QUESTION_BYTES = 4 << 20
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
HTML, JSON, TEXT = "text/html; charset=utf-8", "application/json", "text/plain; charset=utf-8"


class Server(ThreadingTCPServer):
    """It serves from threads of its own, until `close` or the end of the process."""

    daemon_threads = True

    def __init__(self, page: Page) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.page, self.answerer, self.busy = page, Answerer(page.frame), threading.Lock()
        self.host, self.secret = f"127.0.0.1:{self.server_address[1]}", secrets.token_urlsafe()
        self.url = f"http://{self.host}/{self.secret}/"
        self.tickets: set[str] = set()
        self.is_closed = False
        threading.Thread(target=self.serve_forever, args=[0.1], name="inspector server", daemon=True).start()

    def open_in_browser(self) -> None:
        """All users can read a command line, so the browser gets an address that works only once."""
        has_desktop = sys.platform in ("win32", "darwin")
        if has_desktop or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
            self.tickets.add(ticket := f"/{secrets.token_urlsafe()}")
            opener = threading.Thread(target=webbrowser.open, args=[f"http://{self.host}{ticket}"])
            opener.daemon = True  # some browsers do not return until they are closed
            opener.start()

    def close(self) -> None:
        self.is_closed = True
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60

    def handle(self) -> None:
        with suppress(ConnectionError):  # the tab was closed
            super().handle()

    def parse_request(self) -> bool:
        return super().parse_request() and not self.server.is_closed  # browsers connect ahead of need

    def log_message(self, format: str, *arguments: object) -> None:
        """The paths are secret."""

    def do_GET(self) -> None:
        server = self.server
        if self._is_from_our_host() and self.path in server.tickets:
            server.tickets.discard(self.path)
            self._reply(HTTPStatus.SEE_OTHER, TEXT, b"", Location=server.url)
        elif self._is_allowed(""):
            self._reply(HTTPStatus.OK, HTML, server.page.html(is_served=True))
        elif self._is_allowed("saved.html"):
            self._reply(HTTPStatus.OK, HTML, server.page.html())
        else:
            self._refuse()

    def do_POST(self) -> None:
        if not self._is_allowed("ask") or "Origin" not in self.headers:
            return self._refuse()
        try:
            question = self._read_question()
            with self.server.busy:
                answer = self.server.answerer.answer(question)
        except DreamboxError as error:
            return self._reply(HTTPStatus.BAD_REQUEST, TEXT, str(error).encode(errors="replace"))
        self._reply(HTTPStatus.OK, JSON, answer)

    def _is_from_our_host(self) -> bool:
        origin = f"http://{self.server.host}"
        return self.headers["Host"] == self.server.host and self.headers.get("Origin", origin) == origin

    def _is_allowed(self, name: str) -> bool:
        path = f"/{self.server.secret}/{name}"
        return self._is_from_our_host() and secrets.compare_digest(self.path.encode(), path.encode())

    def _read_question(self) -> object:
        with suppress(ValueError, RecursionError):
            if 0 <= (size := int(self.headers.get("Content-Length", ""))) <= MAX_QUESTION_BYTES:
                return json.loads(self.rfile.read(size))
        raise DreamboxError(f"a question is JSON of at most {MAX_QUESTION_BYTES >> 20} MiB")

    def _refuse(self) -> None:
        self._reply(HTTPStatus.FORBIDDEN, TEXT, b"Open the address that dreambox printed in the terminal.\n")

    def _reply(self, status: HTTPStatus, kind: str, body: bytes, **headers: str) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), **HEADERS, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
