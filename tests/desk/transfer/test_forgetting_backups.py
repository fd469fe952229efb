"""What is forgotten leaves the desk's backups, and no restore brings it back."""

import asyncio
import gzip
import shutil
import sqlite3
from contextlib import closing

import pytest

from dawnpost.core.errors import Refused
from dawnpost.cron import chores
from dawnpost.demo.scene import Scene
from dawnpost.desk.memory import memories, scrubbing
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.desk.transfer import backups, forgetting
from dawnpost.state import copies, forgotten
from tests.standins.model import KEY, Says
from tests.state.formats import STORED
from tests.support.desks import A_MEMBER, THE_OWNER
from tests.support.talking import behave, say, texts


@pytest.fixture
async def desk(make_desk, model):
    behave(model)
    return await make_desk(model.table(), environ=KEY)


def holding(desk, word):
    """The names of the files in the data folder that hold it."""
    files = [path for path in desk.settings.data_dir.rglob("*") if path.is_file()]
    return [path.name for path in files if word.encode() in path.read_bytes().lower()]


def ask(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(query).fetchall()


async def keep_copies(desk, tmp_path):
    assert await backups.nightly(desk)
    await backups.back_up(desk, THE_OWNER, tmp_path / "elsewhere.db")
    return tmp_path / "elsewhere.db"


async def restore(desk, path):
    return await backups.restore(path, desk.settings.data_dir, desk.now())


@pytest.mark.parametrize(
    ("said", "word"),
    [("Remember that I take zolpidem", "zolpidem"), ("나는 졸피뎀을 먹고 있다는 거 기억해 줘", "졸피뎀")],
)
async def test_a_memory_leaves_every_backup_and_stays_gone_after_a_restore(desk, tmp_path, clock, said, word):
    await say(desk, said)
    await memories.remember(desk, THE_OWNER, "I keep bees")
    elsewhere = await keep_copies(desk, tmp_path)
    await restore(desk, elsewhere)
    assert len([name for name in holding(desk, word) if name.startswith(("nightly", "before-restore"))]) == 2
    clock.advance(hours=1)

    await forgetting.forget(desk, THE_OWNER, 1)
    assert holding(desk, word) == []
    await restore(desk, elsewhere)
    await forgetting.resume(desk)

    assert holding(desk, word) == [] and await texts(desk) == {"I keep bees"}
    assert all(
        ask(path, "SELECT text FROM memories") == [("I keep bees",)] for path in copies.listed(tmp_path / "data")
    )


async def test_a_backup_from_before_the_memory_loses_the_message_that_said_it(desk, tmp_path, model, clock):
    behave(model, reply="So you take zolpidem. Here is the plan.")
    await say(desk, "I take zolpidem. Please plan my week.")
    elsewhere = await keep_copies(desk, tmp_path)
    clock.advance(hours=1)
    await memories.remember(desk, THE_OWNER, "I take zolpidem")

    await forgetting.forget(desk, THE_OWNER, 1)
    await restore(desk, elsewhere)
    await forgetting.resume(desk)

    assert holding(desk, "zolpidem") == []
    kept = [text for (text,) in await desk.db.read.rows("SELECT text FROM session_events")]
    assert kept == ["[forgotten]. Please plan my week.", "[forgotten] Here is the plan."]


async def test_every_earlier_wording_goes_with_an_edited_memory(desk, tmp_path, model, clock):
    await memories.remember(desk, THE_OWNER, "I take zolpidem")
    behave(model, reply="Zolpidem is what you take.")
    await say(desk, "What is on my prescription?")
    await keep_copies(desk, tmp_path)
    clock.advance(hours=1)
    await memories.edit(desk, THE_OWNER, 1, "My medicine is melatonin")
    await say(desk, "As I said, my medicine is melatonin")
    await memories.edit(desk, THE_OWNER, 1, "I sleep without help")

    await forgetting.forget(desk, THE_OWNER, 1)

    assert holding(desk, "zolpidem") == holding(desk, "melatonin") == []


async def test_a_memory_that_was_merged_into_it_goes_too(desk, tmp_path, clock):
    await memories.remember(desk, THE_OWNER, "I keep bees")
    clock.advance(hours=1)
    await memories.remember(desk, THE_OWNER, "I live in Gyeongju")
    await keep_copies(desk, tmp_path)
    clock.advance(hours=1)
    merged = await memories.edit(desk, THE_OWNER, 1, "I moved to Gyeongju")

    await forgetting.forget(desk, THE_OWNER, merged.memory.id)

    assert merged.outcome == "merged" and holding(desk, "gyeongju") == []


async def test_forgetting_after_a_restore_spares_what_the_replaced_database_had(desk, tmp_path, clock):
    empty = await keep_copies(desk, tmp_path)
    await memories.remember(desk, THE_OWNER, "I keep bees")
    with_bees = await restore(desk, empty)
    clock.advance(hours=1)
    await memories.remember(desk, THE_OWNER, "I take zolpidem")

    await forgetting.forget(desk, THE_OWNER, 2)
    await restore(desk, with_bees)

    assert await texts(desk) == {"I keep bees"}


@pytest.mark.parametrize("lost", [[], ["dawnpost.db"], ["forgotten.json"], ["dawnpost.db", "forgotten.json"]])
def test_an_erased_user_is_erased_again_and_what_they_stored_since_is_not(cli, tmp_path, lost):
    def remembered():
        return [each["text"] for each in cli("memory", "list", "--json").json]

    cli("memory", "add", "I keep an axolotl")
    for path in (tmp_path / "before.db", tmp_path / "data" / "backups" / "nightly-2026-03-01.db"):
        cli("backup", path)
    assert cli("memory", "forget-me", "--yes").exit_code == 0
    cli("memory", "add", "I keep bees")
    cli("backup", tmp_path / "after.db")
    for name in lost:
        (tmp_path / "data" / name).write_bytes(b"junk" * 999)

    assert cli("restore", tmp_path / "before.db").exit_code == 0 and remembered() == []
    assert cli("restore", tmp_path / "after.db").exit_code == 0 and remembered() == ["I keep bees"]


async def test_an_erased_user_leaves_the_backups_with_a_ticket_that_was_shared_then(desk, tmp_path):
    await say(desk, "Remember that I keep an axolotl", A_MEMBER)
    await memories.remember(desk, THE_OWNER, "I keep bees")
    ticket = await tickets.open_ticket(desk, A_MEMBER, Draft(title="Feed the axolotl"))
    await keep_copies(desk, tmp_path)
    async with desk.db.transaction() as sql:
        await sql.update("tickets", ticket.id, {"audience": A_MEMBER.id})

    await forgetting.forget_me(desk, A_MEMBER)

    assert holding(desk, "axolotl") == [] and any(name.startswith("nightly") for name in holding(desk, "bees"))


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
async def test_the_backup_before_an_upgrade_keeps_its_format(stored, tmp_path, make_desk):
    old = tmp_path / "data" / "backups" / "before-format-0.db"
    old.parent.mkdir(parents=True)
    old.write_bytes(gzip.decompress(stored.read_bytes()))
    shutil.copy(old, tmp_path / "data" / "dawnpost.db")
    ask(old, "DROP TABLE imports")  # As if a later format had brought it.
    shape = "SELECT sql FROM sqlite_master UNION SELECT * FROM pragma_user_version"
    before, desk = ask(old, shape), await make_desk()
    busan = await desk.db.read.value("SELECT id FROM memories WHERE text = 'I moved to Busan'")

    await forgetting.forget(desk, Scene.OWNER, busan)
    assert holding(desk, "moved to busan") == []
    await forgetting.forget_me(desk, Scene.OWNER)

    assert ask(old, "SELECT * FROM memories WHERE audience") == [] and ask(old, "SELECT * FROM tickets")
    assert ask(old, shape) == before and copies.is_sound(old) and ask(old, "PRAGMA foreign_key_check") == []


async def test_what_a_kill_left_undone_is_finished_at_the_next_start(desk, tmp_path):
    await memories.remember(desk, A_MEMBER, "I keep an axolotl")
    elsewhere = await keep_copies(desk, tmp_path)
    shutil.copy(elsewhere, tmp_path / "data" / "backups" / ".nightly-2026-03-08.db.4242")
    async with desk.db.transaction() as sql:  # The first step alone.
        await scrubbing.erase_user(sql, A_MEMBER.id, desk.now())

    await chores.back_up(desk)

    assert holding(desk, "axolotl") == [] and len(forgotten.read(tmp_path / "data")) == 1


async def test_a_backup_that_cannot_be_reached_is_named_and_the_others_are_done(desk, tmp_path):
    await memories.remember(desk, A_MEMBER, "I keep an axolotl")
    await keep_copies(desk, tmp_path)
    (tmp_path / "data" / "backups" / "before-restore-1.db").write_bytes(b"junk" * 999)

    with pytest.raises(Refused) as refused:
        await forgetting.forget_me(desk, A_MEMBER)

    assert "before-restore-1.db in its backups folder. That copy is damaged" in desk.texts.phrase(refused.value.phrase)
    assert holding(desk, "axolotl") == []


async def test_a_model_call_under_way_is_not_put_down_to_an_erased_user(desk, model):
    behave(model, reply=Says("Hello", then="hang"))
    turn = asyncio.create_task(say(desk, "How is my week?", A_MEMBER))
    await model.asked(1)

    await forgetting.forget_me(desk, A_MEMBER)
    model.release()
    await turn

    assert [tuple(row) for row in await desk.db.read.rows("SELECT user, calls FROM spend")] == [(0, 1)]
