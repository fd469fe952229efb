"""Work is counted here. `benchmarks/cost.py` has the times."""

import json
import sqlite3
import tracemalloc
from contextlib import closing

from benchmarks import cost
from dawnpost.core.assistant.transcripts import PastMessage
from dawnpost.desk.memory import history
from dawnpost.desk.transfer import backups
from dawnpost.state.database import Database
from dawnpost.state.sql import Sql
from dawnpost.wiring import open_desk
from tests.support.desks import THE_OWNER, load_settings


async def import_messages(desk, count, text):
    messages = [PastMessage(str(number), "old", "user", desk.now(), text) for number in range(count)]
    return [read async for read, _, _ in history.import_messages(desk, THE_OWNER, messages)]


def write_from_outside(desk):
    with closing(sqlite3.connect(desk.db.path, timeout=0, isolation_level=None)) as other:
        other.execute("DELETE FROM session_events WHERE id = (SELECT max(id) FROM session_events)")


async def test_ten_times_the_reminders_read_ten_times_the_rows_and_go_out_in_order(tmp_path, clock, monkeypatch):
    read, rows = {}, Sql.rows

    async def counted(*args):
        found = await rows(*args)
        read[count] += 1 + len(found)
        return found

    monkeypatch.setattr(Sql, "rows", counted)
    for count in (10, 100):
        (folder := tmp_path / str(count)).mkdir()
        read[count] = 0
        async with open_desk(load_settings(folder), clock) as desk:
            await cost.add_overdue_reminders(desk, count)
            read[count] = 0
            await cost.catch_up(desk)
            slots = await desk.db.read.rows("SELECT slot FROM outbox JOIN runs ON runs.id = run ORDER BY outbox.id")
        assert len(slots) == count and [*map(tuple, slots)] == sorted(map(tuple, slots))

    assert read[100] <= 11 * read[10]


async def test_an_import_gives_way_after_each_transaction_and_long_messages_make_short_batches(desk, monkeypatch):
    steps = []

    async def give_way(_):
        steps.append("pause")

    monkeypatch.setattr(Database, "give_way", give_way)
    desk.db.on_commit.append(lambda: steps.append("commit"))

    assert await import_messages(desk, 5, "word " * 12_000) == [2, 2, 1]
    assert steps == ["commit", "pause"] * 3


async def test_an_export_holds_a_row_at_a_time(desk):
    await import_messages(desk, 200, "word " * 1000)
    sizes = []

    tracemalloc.start()
    await backups.export(desk, THE_OWNER, lambda piece: sizes.append(len(piece)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert sum(sizes) > 1_000_000 and peak < sum(sizes) / 4


async def test_an_export_shows_one_moment_and_holds_up_no_writer(desk):
    await import_messages(desk, 3, "안녕")
    pieces = []

    await backups.export(desk, THE_OWNER, lambda piece: (pieces.append(piece), write_from_outside(desk)))

    assert [row["text"] for row in json.loads("".join(pieces))["tables"]["session_events"]] == ["안녕"] * 3
    assert await desk.db.read.value("SELECT count(*) FROM session_events") == 0
