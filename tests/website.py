"""A web site on loopback, and a fetcher that may reach only such sites."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from storyline.sources.web.fetcher import Caps, Fetcher


class Site(ThreadingHTTPServer):
    """A page is HTML, or (status, headers, an iterable of chunks)."""

    def __init__(self, pages):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.asked, self.headers = pages, [], []
        self.url = f"http://127.0.0.1:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.headers.append(self.headers)
        page = self.server.pages.get(self.path, (404, {}, []))
        status, headers, chunks = (200, {}, [page.encode()]) if isinstance(page, str) else page
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            for chunk in chunks:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


@contextmanager
def serving(pages):
    with Site(pages) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        try:
            yield site
        finally:
            site.shutdown()


def fetcher_for(site, **caps):
    return Fetcher(allowed=lambda *where: where == site.server_address, caps=Caps(**{"delay_s": 0} | caps))
