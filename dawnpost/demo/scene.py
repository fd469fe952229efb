"""What a sample is given: the demo's language, day, people, folder and web site."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import ClassVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from dawnpost.core.people import Actor
from dawnpost.core.settings import Language

# The demo's outside world: a loopback server, which the real sources and checks read over HTTP.


@dataclass(frozen=True)
class Page:
    status: int
    content_type: str = "text/plain"
    body: bytes = b""


@dataclass
class Site:
    url: str = ""
    pages: dict[str, Page] = field(default_factory=dict)
    """By path; the method and the query are ignored."""
    late: set[str] = field(default_factory=set)
    """Paths that answer 404 to their first request, like a page whose deploy is about to land."""
    deployed: Path | None = None
    """A folder whose files are pages too."""


@contextmanager
def serving() -> Iterator[Site]:
    site = Site()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path = urlsplit(self.path).path
            page = Page(404) if path in site.late else site.pages.get(path, Page(404))
            site.late.discard(path)
            if site.deployed and ".." not in path and (file := site.deployed / path.lstrip("/")).is_file():
                page = Page(200, "text/html", file.read_bytes())
            self.send_response_only(page.status)
            self.send_header("Content-Type", f"{page.content_type}; charset=utf-8")
            self.send_header("Content-Length", str(len(page.body)))
            self.end_headers()
            self.wfile.write(page.body)

        do_POST = do_GET

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        site.url = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()


GUILD, CHANNEL = 100, 200


@dataclass
class Scene:
    OWNER: ClassVar[Actor] = Actor(300, is_owner=True)
    TEAMMATE: ClassVar[Actor] = Actor(301)

    language: Language
    zone: ZoneInfo
    today: date
    """The day on which the demo opens, also while yesterday is being played."""
    folder: Path
    site: Site
    is_today: bool = False

    def say(self, english: str, korean: str) -> str:
        return korean if self.language == "ko" else english

    def day(self, ahead: int) -> date:
        return self.today + timedelta(days=ahead)

    def at(self, ahead: int, clock: str) -> datetime:
        """A time of day so many days ahead: `at(1, "09:30")` is tomorrow morning."""
        return datetime.combine(self.day(ahead), time.fromisoformat(clock), self.zone)

    def write(self, name: str, text: str) -> None:
        """Write a file beside the settings, which name it by this relative path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())

    def url(self, path: str = "") -> str:
        return self.site.url + path

    def serve(self, path: str, content: object, content_type: str = "text/html", status: int = 200) -> None:
        """Serve a page on the demo's site. Anything but a string is sent as JSON."""
        if not isinstance(content, str):
            content, content_type = json.dumps(content), "application/json"
        self.site.pages[path] = Page(status, content_type, content.encode())
