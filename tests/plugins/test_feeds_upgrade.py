"""An upgrade changes no entry's identity or digest, which a briefing would report as a new or changed candidate.

`recorded/feeds.db.gz` is the database that release a00cf3a left after `dawnpost brief --mark-reported --at
2026-03-08T07:30`, with the settings below. It is never made again by later code.
"""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dawnpost.state.database import FILE_NAME
from tests.support.desks import MONDAY, entry, write_settings

RECORDED = Path(__file__).parent / "recorded"
FEEDS = ("news", "notes", "show")


@pytest.fixture(autouse=True)
def recorded_desk(cli, tmp_path):
    """The recorded desk, as if it had been in this folder."""
    for name in FEEDS:
        # With the same bytes as before, a feed would not be parsed again.
        (tmp_path / f"{name}.xml").write_bytes((RECORDED / f"{name}.xml").read_bytes() + b"\n")
    write_settings(tmp_path, "".join(entry("sources", name, "feed", path=f"{name}.xml") for name in FEEDS))
    cli("brief", "--at", MONDAY)
    path = tmp_path / "data" / FILE_NAME
    with closing(sqlite3.connect(path)) as connection:
        fingerprints = connection.execute("SELECT fingerprint, name FROM snapshots").fetchall()
    path.write_bytes(gzip.decompress((RECORDED / "feeds.db.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executemany("UPDATE snapshots SET fingerprint = ? WHERE name = ?", fingerprints)


def test_no_candidate_is_new_or_changed_after_the_upgrade(cli):
    briefing = cli("brief", "--json", "--at", MONDAY).json
    candidates = briefing["candidates"]
    assert [source["status"] for source in briefing["sources"]] == ["ok"] * 3
    assert (candidates["new"], candidates["changed"], candidates["no_change"]) == ([], [], 12)


def test_a_real_change_across_the_upgrade_is_reported(cli, tmp_path):
    file = tmp_path / "show.xml"
    file.write_bytes(file.read_bytes().replace(b"In short", b"Postponed"))
    candidates = cli("brief", "--json", "--at", MONDAY).json["candidates"]
    assert [(each["title"], each["changes"]) for each in candidates["changed"]] == [("2: Knots", ["summary"])]
    assert candidates["new"] == []
