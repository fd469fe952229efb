"""A panel costs the same however old the desk is."""

import sqlite3
from contextlib import closing

import pytest

from dawnpost.bot.command_list import ROUTES
from dawnpost.bot.routes import Call
from dawnpost.desk.panels.navigation import PANELS
from tests.support.desks import MORNING, THE_OWNER

GROWING = ("tickets", "candidates", "memories", "runs", "outbox", "session_events", "facts", "event_listings")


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
