"""A database of any earlier format still opens, whole, and reads."""

import gzip
import json
import re
import sqlite3
from base64 import b64decode
from contextlib import closing
from datetime import timedelta

import pytest

from dawnpost.core.candidates import DeliveryCursor
from dawnpost.core.people import DESK
from dawnpost.demo.scene import Scene
from dawnpost.desk.jobs import jobs
from dawnpost.desk.memory import retrieval
from dawnpost.desk.search import finding
from dawnpost.desk.today import briefing
from dawnpost.desk.transfer import backups
from dawnpost.state import (
    candidates,
    compactions,
    database,
    dreams,
    imports,
    incidents,
    ledger,
    outbox,
    people,
    preferences,
    runs,
    snapshots,
    snoozes,
    spend,
    tickets,
    traces,
    webhooks,
)
from dawnpost.state.database import FILE_NAME, open_database
from tests.state.formats import STORED

OWNER = Scene.OWNER.id
REMAKE = (
    "Run `python -m scripts.format_fixture`, after giving that script a row for any new table, and keep the older "
    "files. A released migration is never edited: add another."
)
each_format = pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)


def unpack(stored, folder):
    folder.mkdir()
    (folder / FILE_NAME).write_bytes(gzip.decompress(stored.read_bytes()))
    return folder / FILE_NAME


def read(path, reading):
    with closing(sqlite3.connect(path)) as connection:
        return reading(connection)


def row_counts(connection):
    """Of our own tables. A full-text index is read through a search instead."""
    query = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'"
    names = [name for (name,) in connection.execute(query)]
    return {name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names}


def schema(connection):
    """Without the tables that SQLite makes for itself, whose wording differs between its versions."""
    query = """SELECT name, sql FROM sqlite_master
        WHERE tbl_name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')"""
    return dict(connection.execute(query)) | dict(connection.execute("SELECT 'format', * FROM pragma_user_version"))


async def assert_migrates_whole(path):
    before = read(path, row_counts)
    async with open_database(path.parent) as db:
        assert await db.format(db.read) == len(db.migrations)
        assert await db.read.value("PRAGMA integrity_check") == "ok"
        assert await db.read.rows("PRAGMA foreign_key_check") == []
    after = read(path, row_counts)
    assert [table for table, count in before.items() if after.get(table, 0) < count] == []


@each_format
async def test_the_migrations_lose_no_row(stored, tmp_path):
    await assert_migrates_whole(unpack(stored, tmp_path / "data"))


async def test_the_next_migration_runs_on_a_full_database_after_a_copy_of_it(tmp_path, monkeypatch):
    scripts = sorted(database.MIGRATIONS.glob("*.sql"))
    for script in scripts:
        (tmp_path / script.name).write_bytes(script.read_bytes())
    (tmp_path / "9999_next.sql").write_text("ALTER TABLE tickets ADD COLUMN colour TEXT;\n")
    monkeypatch.setattr(database, "MIGRATIONS", tmp_path)
    path = unpack(STORED[-1], tmp_path / "data")
    before = read(path, row_counts)

    await assert_migrates_whole(path)

    [copy] = path.parent.glob(f"*/before-format-{len(scripts) + 1}.db")
    assert read(copy, row_counts) == before


@each_format
async def test_what_was_stored_reads_through_the_product(stored, tmp_path, make_desk):
    unpack(stored, tmp_path / "data")
    desk = await make_desk()
    sql = desk.db.read

    assert [source.name for source in desk.settings.sources] == ["example"]
    ledgers = [await ledger.of(sql, await tickets.get(sql, OWNER, number)) for number in range(1, 7)]
    assert ledgers[0].ticket.title == "Renew the TLS certificate"
    assert await ledger.copy_of(sql, ledgers[0].artifacts[0]) == b"Port 80 is open again.\n"
    assert ledgers[5].closing and ledgers[5].results
    assert await candidates.with_status(sql, OWNER, "candidate") and await candidates.with_status(sql, OWNER, "watch")
    assert (await retrieval.search_memories(desk, OWNER, "Busan"))[0].text == "I moved to Busan"
    assert "toner" in (await retrieval.search_history(desk, OWNER, OWNER, "printer"))[0].text
    assert [run.status for run in await runs.history(sql, OWNER, "dreaming", 9)] == ["silent"]
    [half_sent] = [message for message in await outbox.pending(sql) if message.parts_sent]
    assert half_sent.told and "Algorithms HW 3" in half_sent.document.as_text()
    [trace] = await traces.latest(sql, OWNER, 9)
    assert trace.turn.outcome == "answered" and trace.turn.pack.evidence_items
    assert [each.arguments["title"] for each in await traces.proposals_of(sql, OWNER, trace.id)] == ["Order toner"]


@each_format
async def test_the_smaller_records_read_too(stored, tmp_path, make_desk, clock):
    unpack(stored, tmp_path / "data")
    desk = await make_desk()
    sql, long_ago = desk.db.read, clock() - timedelta(days=30)
    names = [name for (name,) in await sql.rows("SELECT name FROM snapshots")]
    period = long_ago, clock() + timedelta(days=30)
    [asked, *_] = await compactions.events(sql, (await traces.latest(sql, OWNER, 1))[0].session, 0, 9)
    async with desk.db.transaction() as writing:
        waiting = await imports.take(writing, OWNER, 1)
        assert not await webhooks.claim(writing, "blog", ["delivery-1"], clock())

    read_back = {
        "imports": waiting,
        "people": await people.get(sql, OWNER),
        "snoozes": await snoozes.in_force(sql, OWNER, long_ago),
        "snapshots": await snapshots.of(sql, names),
        "events": await snapshots.events(sql, OWNER, names, *period),
        "deadlines": await snapshots.deadlines(sql, OWNER, names, *period),
        "tiles": await snapshots.tiles(sql, OWNER, names),
        "errors": await snapshots.errors(sql, OWNER, names, long_ago),
        "event_listings": [each for name in names for each in await snapshots.standing_listings(sql, OWNER, name)],
        "candidate_changes": await candidates.revisions_between(
            sql, OWNER, DeliveryCursor("", 999, 0), DeliveryCursor("", *await candidates.latest(sql))
        ),
        "told": (await candidates.cursor(sql, briefing.MAIN_RECIPIENT)).at,
        "job_states": await runs.job_states(sql),
        "added_jobs": [job for job in await jobs.listed(desk, OWNER) if job.kind == "reminder"],
        "incidents": [desk.texts.phrase(each.detail) for each in await incidents.since(sql, OWNER, long_ago, 9)],
        "spend": await spend.days_since(sql, long_ago.date()),
        "event_images": await compactions.images(sql, asked),
        "compactions": (await compactions.get(sql, asked.session)).state,
        "wanted_threads": await ledger.wanted_threads(sql),
        "ticket_work": await ledger.waiting_work(sql),
        "search_items": await finding.tickets(desk, OWNER, "certificate", 9),
        "dreams": await dreams.since(sql, OWNER, long_ago),
        "dream_questions": await dreams.asked_since(sql, DESK, long_ago),
        "workflows": await dreams.workflows(sql, OWNER, range(1, 20)),
        "published": await webhooks.published(sql, OWNER, ["blog"]),
    }

    assert [name for name, found in read_back.items() if not found] == []
    assert await preferences.get(sql, OWNER) == preferences.Preferences(OWNER, "Asia/Seoul", notice_minutes=(60,))


async def test_export_gives_every_row_but_the_indexes(tmp_path, make_desk):
    derived = ("search_", "status_counts")
    path = unpack(STORED[-1], tmp_path / "data")
    counts = {table: count for table, count in read(path, row_counts).items() if not table.startswith(derived)}

    await backups.export(await make_desk(), Scene.OWNER, (pieces := []).append)
    tables = json.loads("".join(pieces))["tables"]

    assert {table: len(rows) for table, rows in tables.items()} == counts
    assert tables["tickets"][0]["title"] == "Renew the TLS certificate"
    assert b64decode(tables["artifact_copies"][0]["bytes"]) == b"Port 80 is open again.\n"


async def test_the_newest_has_the_present_schema(tmp_path):
    async with open_database(tmp_path / "fresh") as fresh:
        assert read(unpack(STORED[-1], tmp_path / "data"), schema) == read(fresh.path, schema), REMAKE


def test_the_newest_has_no_empty_table(tmp_path):
    counts = read(unpack(STORED[-1], tmp_path / "data"), row_counts)
    assert counts and [table for table, count in counts.items() if not count] == [], REMAKE


@each_format
def test_none_holds_a_trace_of_the_machine_that_made_it(stored):
    local = rb"127\.0\.0\.1|localhost|dawnpost-demo-|stand-in-model-key"
    assert re.findall(local, gzip.decompress(stored.read_bytes())) == []
