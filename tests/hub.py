"""A stand-in for the Hugging Face hub: it redirects to the file, and gives its hash on the way."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agentlib.runtime.catalogue import LOCAL_FILE, LOCAL_REPOSITORY


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.headers.append(dict(self.headers))
        if self.path == f"/{LOCAL_REPOSITORY}/resolve/main/{LOCAL_FILE}":
            return self.begin(302, {"Location": "/file", "X-Linked-Etag": f'"{hub.digest}"'})
        start = int(self.headers["Range"][6:-1]) if hub.takes_ranges else 0
        if self.path != "/file" or start >= len(hub.content):
            return self.begin(404 if self.path != "/file" else 416, {})
        rest = hub.content[start:]
        self.begin(206 if hub.takes_ranges else 200, {"Content-Length": str(len(rest))})
        hub.sent += self.wfile.write(rest[: hub.breaks_after])

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in ({"Content-Length": "0"} | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def hub_with(content):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.content, hub.digest = content, hashlib.sha256(content).hexdigest()
        hub.headers, hub.sent, hub.breaks_after, hub.takes_ranges = [], 0, None, True
        hub.url = f"http://127.0.0.1:{hub.server_port}"
        threading.Thread(target=hub.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()
