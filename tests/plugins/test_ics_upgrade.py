"""An upgrade changes no event's key or time, which a briefing would report as a move or a cancellation.

`recorded/desk.db.gz` is the database that release a00cf3a left after `dawnpost brief --mark-reported --at
2026-03-08T07:30`, with the settings below. It is never made again by later code.
"""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from dawnpost.state.database import FILE_NAME
from tests.standins.calendars import read
from tests.support.desks import MONDAY, entry, write_settings

RECORDED = Path(__file__).parent / "recorded"


def query(database, sql, *values):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(sql, values).fetchall()


@pytest.fixture
def database(cli, tmp_path):
    """The recorded desk, as if it had been in this folder. With other settings it would forget what it had listed."""
    shutil.copy(RECORDED / "calendar.ics", tmp_path)
    write_settings(tmp_path, entry("sources", "work", "calendar", path="calendar.ics"))
    cli("brief", "--at", MONDAY)
    path = tmp_path / "data" / FILE_NAME
    [(fingerprint,)] = query(path, "SELECT fingerprint FROM snapshots")
    path.write_bytes(gzip.decompress((RECORDED / "desk.db.gz").read_bytes()))
    query(path, "UPDATE snapshots SET fingerprint = ?", fingerprint)
    return path


def changes(cli):
    """What is reported as moved or cancelled on the days that have events."""
    cli("brief", "--at", MONDAY)
    days = (cli("agenda", "--json", "--day", f"2026-03-{day:02}", "--at", MONDAY).json for day in range(9, 31))
    return {(each["title"], each["change"]) for agenda in days for each in agenda["changes"]}


def test_every_event_keeps_its_key_and_times(database):
    def marks(events):
        return {each["key"]: (each["title"], each["start"], each.get("end"), each.get("private")) for each in events}

    stored = marks(json.loads(fact) for (fact,) in query(database, "SELECT fact FROM event_listings"))
    harvest = read((RECORDED / "calendar.ics").read_bytes(), last="2026-03-31", tz="Asia/Seoul")
    assert len(stored) == 21
    assert marks(msgspec.to_builtins(harvest.events, enc_hook=lambda when: when.iso())) == stored


def test_nothing_is_moved_or_cancelled_after_the_upgrade(cli, database):
    assert changes(cli) == set()


def test_a_real_change_across_the_upgrade_is_reported(cli, tmp_path, database):
    file = tmp_path / "calendar.ics"
    text = file.read_text(encoding="utf-8").replace("UID:single", "UID:single\nSTATUS:CANCELLED")
    # With a new title and day, only its key ties it to the stored event.
    text = text.replace("Late stand-up", "Renamed").replace("20260311T140000", "20260313T140000")
    file.write_text(text, encoding="utf-8")
    assert changes(cli) == {("Single", "cancelled"), ("Late stand-up", "moved")}
