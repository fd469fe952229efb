import asyncio
import sqlite3
import stat

import pytest

from dawnpost.core.errors import BadInput, Refused
from dawnpost.state import key_values
from dawnpost.state.database import open_database
from dawnpost.state.disk import run_lock
from tests.support.failures import from_the_future


async def test_first_use_makes_a_private_folder_and_a_wal_database(tmp_path):
    async with open_database(tmp_path / "data") as db:
        assert await db.read.value("PRAGMA journal_mode") == "wal"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (db.path.parent, db.path)] == [0o700, 0o600]


async def test_several_first_uses_at_once_migrate_once(tmp_path):
    async def count_up():
        async with open_database(tmp_path) as db, db.transaction() as sql:
            await key_values.put(sql, "count", (await key_values.get(sql, "count", int) or 0) + 1)

    await asyncio.gather(*(count_up() for _ in range(6)))
    async with open_database(tmp_path) as db:
        assert await key_values.get(db.read, "count", int) == 6


async def test_a_read_sees_each_commit_and_nothing_before_it(desk):
    async with desk.db.transaction() as sql:
        await sql.rows("INSERT INTO marks VALUES ('seen', x'31')")
        assert await desk.db.read.value("SELECT value FROM marks WHERE key = 'seen'") is None
    assert await desk.db.read.value("SELECT value FROM marks WHERE key = 'seen'") == 1


@pytest.mark.parametrize("steps", range(6))
async def test_a_task_cancelled_at_any_point_leaves_no_open_transaction(desk, steps):
    async def write_for_ever():
        async with desk.db.transaction() as sql:
            await key_values.put(sql, "half", 1)
            await asyncio.Event().wait()

    task = asyncio.create_task(write_for_ever())
    for _ in range(steps):
        await desk.db.version()
    task.cancel()
    await asyncio.wait([task])

    async with desk.db.transaction() as sql:
        assert await key_values.get(sql, "half", int) is None


async def test_a_reader_neither_waits_for_a_writer_nor_sees_half_its_work(desk):
    async with desk.db.transaction() as sql:
        await key_values.put(sql, "key", 1)
        assert await key_values.get(desk.db.read, "key", int) is None
    assert await key_values.get(desk.db.read, "key", int) == 1


@pytest.mark.parametrize(
    ("spoil", "key"),
    [(from_the_future, "state.newer"), (lambda path: path.write_bytes(b"not a database" * 99), "state.damaged")],
)
async def test_a_newer_or_damaged_database_is_refused_untouched(tmp_path, spoil, key):
    path = tmp_path / "dawnpost.db"
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(Refused) as refused:
        async with open_database(tmp_path):
            pass
    assert refused.value.phrase.key == key and path.read_bytes() == before


async def test_a_full_disk_is_named_and_changes_nothing(desk):
    with pytest.raises(Refused) as refused:
        async with desk.db.transaction() as sql:
            await sql.rows("PRAGMA max_page_count = 1")
            await key_values.put(sql, "small", 1)
            await key_values.put(sql, "large", "x" * 100_000)
    assert refused.value.phrase.key == "state.disk_full"
    assert await key_values.get(desk.db.read, "small", int) is None


def test_the_run_lock_is_free_again_after_its_holder(tmp_path):
    with run_lock(tmp_path), pytest.raises(Refused, match="already_running"), run_lock(tmp_path):
        pass
    with run_lock(tmp_path):
        assert (tmp_path / "run.pid").read_text().isdigit()


async def test_an_old_sqlite_is_refused_in_words_before_anything_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(BadInput, match="old_sqlite"):
        await open_database(tmp_path / "data").__aenter__()
    assert not (tmp_path / "data").exists()
