"""Times a briefing over 50 sources that each take a second to answer. The target is under 2 s.

python -m benchmarks.slow_sources [ROUNDS]

Each round has a new desk, so every document is parsed and stored. The server is on loopback, in a thread.
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from dawnpost import settings
from dawnpost.desk import people
from dawnpost.desk.panels.briefing import draw
from dawnpost.desk.today import briefing
from dawnpost.wiring import open_desk

SOURCES, RECORDS, DELAY, TARGET = 50, 20, 1.0, 2.0
KINDS = ("feed", "calendar", "json", "page", "canvas")


def document(kind, name):
    titles = {number: f"{name}-{number}" for number in range(RECORDS)}
    days = {number: datetime.now(UTC) + timedelta(days=number, hours=1) for number in titles}
    if kind == "feed":
        items = (
            f"<item><title>{each}</title><link>https://example.org/{each}</link></item>" for each in titles.values()
        )
        return f"<rss><channel>{''.join(items)}</channel></rss>"
    if kind == "calendar":
        event = "BEGIN:VEVENT\nUID:{0}\nSUMMARY:{0}\nDTSTART:{1:%Y%m%dT%H%M%SZ}\nDURATION:PT1H\nEND:VEVENT\n"
        return f"BEGIN:VCALENDAR\n{''.join(event.format(titles[n], days[n]) for n in titles)}END:VCALENDAR\n"
    if kind == "json":
        return json.dumps([{"title": each} for each in titles.values()])
    if kind == "page":
        return "".join(f"<li><a href=/{each}>{each}</a>" for each in titles.values())
    work = {"plannable_type": "assignment", "submissions": {"submitted": False}}
    items = [work | {"plannable": {"title": titles[n]}, "plannable_date": days[n].isoformat()} for n in titles]
    return json.dumps(items)


class Slow(BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(DELAY)
        body = document(*self.path.split("/")[1:3]).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 2 * SOURCES


def write_settings(folder, port):
    tables = []
    for number in range(SOURCES):
        kind = KINDS[number % len(KINDS)]
        more = {"page": 'selector = "li"', "canvas": 'token = "benchmark"'}.get(kind, "")
        url = f"http://127.0.0.1:{port}/{kind}/s{number}"
        tables.append(f'[[sources]]\nname = "s{number}"\nkind = "{kind}"\nurl = "{url}"\n{more}\n')
    path = Path(folder) / "dawnpost.toml"
    path.write_text("".join(tables))
    return path


async def in_the_bot(path):
    async with open_desk(settings.load(path, {})) as desk:
        started = time.perf_counter()
        gathered = await briefing.on_request(desk, people.operator(desk))
        draw(desk.texts, gathered)
        took = time.perf_counter() - started
    assert [state.status for state in gathered.overview.sources] == ["ok"] * SOURCES
    return took


def whole_command(path):
    started = time.perf_counter()
    command = [sys.executable, "-m", "dawnpost", "--config", path, "brief", "--json"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    took = time.perf_counter() - started
    assert [each["status"] for each in json.loads(printed)["sources"]] == ["ok"] * SOURCES
    return took


def main(rounds):
    ways = {"in a running process": lambda path: asyncio.run(in_the_bot(path)), "dawnpost brief, whole": whole_command}
    print(f"{SOURCES} sources, {DELAY:g} s each; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    medians = []
    with Server(("127.0.0.1", 0), Slow) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name, way in ways.items():
            times = []
            for _ in range(rounds):
                with tempfile.TemporaryDirectory() as folder:
                    times.append(way(write_settings(folder, server.server_port)))
            medians.append(statistics.median(times))
            print(f"{name}: median {medians[-1]:.2f} s, {min(times):.2f} to {max(times):.2f} s")
        server.shutdown()
    return max(medians) >= TARGET


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 5))
