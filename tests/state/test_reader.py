import asyncio
import sqlite3
from contextlib import closing

import pytest

from dawnpost.bot.command_list import ROUTES
from dawnpost.bot.routes import Call
from dawnpost.desk.panels.navigation import PANELS
from tests.support.desks import MORNING, THE_OWNER

COUNT = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) SELECT max(i) FROM n"
GROWING = ("tickets", "candidates", "memories", "runs", "outbox", "session_events", "facts", "event_listings")


async def test_a_long_read_lets_other_tasks_run_and_gives_its_whole_answer(desk):
    reading = asyncio.create_task(desk.db.read.value(COUNT, 1_000_000))
    await asyncio.sleep(0)

    assert not reading.done()
    assert await desk.db.read.value(COUNT, 10) == 10
    assert await reading == 1_000_000


async def test_a_loop_of_short_reads_lets_other_tasks_run(desk):
    other = asyncio.create_task(asyncio.sleep(0))
    for _ in range(100):
        await desk.db.read.value("SELECT 1")
    assert other.done()


async def test_a_read_sees_each_commit_and_nothing_before_it(desk):
    async with desk.db.transaction() as sql:
        await sql.rows("INSERT INTO marks VALUES ('seen', x'31')")
        assert await desk.db.read.value("SELECT value FROM marks WHERE key = 'seen'") is None
    assert await desk.db.read.value("SELECT value FROM marks WHERE key = 'seen'") == 1


async def test_dropping_the_caches_neither_waits_for_a_transaction_nor_disturbs_it(desk):
    async with desk.db.transaction() as sql:
        await sql.rows("INSERT INTO marks VALUES ('seen', x'31')")
        await desk.db.drop_caches()
    await desk.db.drop_caches()
    assert await desk.db.read.value("SELECT value FROM marks WHERE key = 'seen'") == 1


async def test_dropping_the_caches_is_not_taken_for_part_of_a_long_read_before_it(desk):
    await desk.db.read.value(COUNT, 100_000)
    for _ in range(1_000):  # SQLite counts a statement's steps over all its runs.
        await desk.db.drop_caches()
    assert await desk.db.read.value(COUNT, 10) == 10


@pytest.mark.parametrize("panel", ["dashboard", *PANELS])
async def test_a_panel_walks_over_no_table_that_grows(make_desk, feed, monkeypatch, panel):
    desk = await make_desk(MORNING + feed.source())
    fetch, steps = desk.db.read._fetch, []

    async def explained(query, values):
        with closing(sqlite3.connect(desk.db.path)) as connection:
            steps.extend(row[3] for row in connection.execute(f"EXPLAIN QUERY PLAN {query}", values))
        return await fetch(query, values)

    monkeypatch.setattr(desk.db.read, "_fetch", explained)
    [handler] = [routes.actions[panel] for routes in ROUTES if panel in routes.actions]
    await handler(Call(desk, THE_OWNER, None, None, None, (), {}))

    assert any(step.startswith("SEARCH") for step in steps)
    scans = {step for step in steps if step.startswith("SCAN") and step.split()[1] in GROWING}
    assert scans <= {"SCAN outbox USING INDEX outbox_pending"}
