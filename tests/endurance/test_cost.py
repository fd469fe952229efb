"""Work is counted here. `benchmarks/cost.py` has the times."""

import json
import sqlite3
import tracemalloc
from contextlib import closing

from dawnpost.core.assistant.transcripts import PastMessage
from dawnpost.desk.memory import history
from dawnpost.desk.transfer import backups
from dawnpost.state.database import Database
from tests.support.desks import THE_OWNER


async def import_messages(desk, count, text):
    messages = [PastMessage(str(number), "old", "user", desk.now(), text) for number in range(count)]
    return [read async for read, _, _ in history.import_messages(desk, THE_OWNER, messages)]


def write_from_outside(desk):
    with closing(sqlite3.connect(desk.db.path, timeout=0, isolation_level=None)) as other:
        other.execute("DELETE FROM session_events WHERE id = (SELECT max(id) FROM session_events)")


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
