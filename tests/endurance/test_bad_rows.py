"""A model that answers out of shape, and stored rows that cannot be used, beside the running service."""

import json
import random

import pytest
from markupsafe import Markup

from dawnpost.agent.memory import after_turn
from dawnpost.core.documents import Document
from dawnpost.cron import chores
from dawnpost.desk import background
from dawnpost.desk.memory import retrieval
from dawnpost.desk.search import finding
from dawnpost.desk.sources import sources
from dawnpost.desk.tickets import tickets
from dawnpost.state import added_jobs, incidents, outbox, spend, traces
from tests.standins.discord import CHANNEL, MEMBER, OWNER
from tests.standins.model import KEY, Says
from tests.support import talking
from tests.support.asking import ask
from tests.support.desks import A_MEMBER, MORNING, THE_OWNER

pytestmark = pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")

NESTED = json.loads('{"a":' * 100 + "1" + "}" * 100)
BAD_CALLS = [(None, {}), (7, {}), (["x"], {}), ("\ud83d", {}), ("recall", {"query": "\ud83d"}), ("recall", NESTED)]
BAD_COUNTS = [9.5, -4000, "9", None, 1e30, 10**30, [1]]


@pytest.mark.parametrize("streams", [True, False])
async def test_a_tool_call_out_of_shape_fails_its_turn_and_the_trace_can_be_read(make_desk, model, streams):
    desk = await make_desk(model.table(), environ=KEY)
    for call in BAD_CALLS:
        model.script(Says(calls=[call], streams=streams))

        trace = await ask(desk, "how are things?")

        assert trace.turn.problem.key == "model.malformed", call
        assert (await traces.get(desk.db.read, OWNER, trace.id)).turn.problem == trace.turn.problem


@pytest.mark.parametrize("streams", [True, False])
async def test_a_count_out_of_shape_is_rounded_or_estimated_and_the_answer_is_kept(make_desk, model, streams):
    desk = await make_desk(model.table(), environ=KEY)
    for count in BAD_COUNTS:
        model.script(Says("Fine.", tokens=(count, count), streams=streams))

        turn = (await ask(desk, "how are things?")).turn

        assert turn.reply == "Fine." and type(turn.usage.input_tokens) is type(turn.usage.output_tokens) is int
        assert 0 < turn.usage.input_tokens < 10_000 and (count != 9.5 or turn.usage.output_tokens == 10)


async def test_turns_stored_as_the_model_sent_them_can_still_be_shown(start_bot, discord, model):
    desk = (await start_bot(model.table())).desk
    trace = await ask(desk, "how are things?")
    turn = await desk.db.read.value("SELECT turn FROM traces")
    turn |= {"tools": [{"name": None, "arguments": {}}], "usage": {"calls": 1, "input_tokens": 9.5, "usd": 0.1}}
    async with desk.db.transaction() as sql:
        await sql.update("traces", trace.id, {"turn": turn | {"consulted": [turn]}})
        await sql.rows("UPDATE spend SET input_tokens = 9.5, output_tokens = 1e30")

    [stored] = await traces.latest(desk.db.read, OWNER, 5)

    assert stored.turn.reply == "OK." and stored.turn.consulted[0].tools[0].name == "?"
    assert stored.turn.usage.input_tokens == 10
    assert (await spend.days_since(desk.db.read, desk.today()))[0].input_tokens == 9
    assert "$" in (await discord.slash("usage")).text


async def test_memory_work_goes_on_through_a_seeded_run_of_bad_answers(start_bot, discord, model, clock):
    service, dice = await start_bot(model.table()), random.Random(1)

    def reply(_):
        count, streams = dice.choice(BAD_COUNTS), dice.random() < 0.5
        return Says("Hm.", dice.choice([[], [dice.choice(BAD_CALLS)]]), tokens=(count, count), streams=streams)

    talking.behave(model, reply=reply, facts=talking.noticing("I prefer short answers"))
    for number in range(8):
        await talking.say(service.desk, f"question {number}")
        async with service.desk.db.transaction() as sql:
            await sql.rows("UPDATE traces SET turn = ? WHERE id = 3", b"{broken")
        clock.advance(minutes=dice.choice([1, 3, 90]))
        await service.tick()
    await talking.say(service.desk, "I prefer short answers", A_MEMBER)
    clock.advance(minutes=3)
    await service.tick()

    assert await talking.texts(service.desk, A_MEMBER, "proposed") == {"I prefer short answers"}
    assert "$" in (await discord.slash("usage")).text


async def test_a_conversation_whose_work_crashes_waits_and_the_others_go_on(make_desk, model, clock, monkeypatch):
    desk, tried = await make_desk(model.table(), environ=KEY), []

    async def catch_up(desk, session):
        tried.append(session.user)
        return session.user == MEMBER or 1 / 0

    monkeypatch.setattr(after_turn, "catch_up", catch_up)
    await talking.say(desk, "one")
    clock.advance(seconds=1)
    await talking.say(desk, "two", A_MEMBER)

    for _ in range(3):
        await chores.learn_from_turns(desk)
    assert (tried.count(OWNER), tried.count(MEMBER)) == (1, 3)
    clock.now += background.RETRY_AFTER
    await chores.learn_from_turns(desk)

    [incident] = await incidents.since(desk.db.read, OWNER, clock.now - 2 * background.RETRY_AFTER, 5)
    assert tried.count(OWNER) == 2 and "ZeroDivisionError" in desk.texts.plain_phrase(incident.detail)


async def test_a_stored_job_that_cannot_be_read_stops_no_other(start_bot, discord, clock):
    service = await start_bot(MORNING)
    async with service.desk.db.transaction() as sql:
        good = {"kind": "reminder", "text": "Water the plants", "cron": "0 8 * * *", "channel": CHANNEL}
        for table in (b"{broken", good | {"cron": "never"}, good):
            await added_jobs.save(sql, await added_jobs.draft(sql, table, OWNER, 0, clock()))
    await service.tick()

    clock.advance(minutes=30)
    await service.tick()

    assert sum("Water the plants" in each.text for each in discord.messages()) == 1


async def test_the_owners_are_told_once_of_a_row_that_cannot_be_read(start_bot, discord, clock):
    service = await start_bot()
    async with service.desk.db.transaction() as sql:
        await added_jobs.save(sql, await added_jobs.draft(sql, b"{broken", OWNER, 0, clock()))
    await service.tick()
    await (await start_bot()).tick()

    [told] = discord.dms()
    assert "A stored record cannot be read" in told.text
    assert "A stored record" in (await discord.click(discord.pins()[0], "Health")).text


@pytest.mark.parametrize("column", ["document", "error", "told"])
@pytest.mark.parametrize("value", [b"{broken", b"[1]"])
async def test_a_garbled_message_is_told_of_and_holds_up_no_other(start_bot, discord, clock, column, value):
    service = await start_bot()
    async with service.desk.db.transaction() as sql:
        for words in ("bad", "good"):
            await outbox.add(sql, Document.saying(Markup(words)), clock())
        await sql.rows(f"UPDATE outbox SET {column} = ? WHERE id = (SELECT max(id) - 1 FROM outbox)", value)
    await service.tick()

    assert [each.text for each in discord.messages() if not each.pinned] == ["good"]
    assert any("was not delivered" in each.text for each in discord.dms())


@pytest.mark.parametrize("damage", ["at = 'soon'", "text = CAST(x'ff' AS TEXT)"])
async def test_a_garbled_row_keeps_no_other_out_of_the_index(make_desk, model, damage):
    desk = await make_desk(model.table(), environ=KEY)
    for word in ("otter", "walrus", "heron"):
        await talking.say(desk, f"I saw the {word}")
        await tickets.open_ticket(desk, THE_OWNER, tickets.Draft(title=f"Feed the {word}"))
    async with desk.db.transaction() as sql:
        await sql.rows("DELETE FROM search_items WHERE kind = 'event'")
        await sql.rows("REPLACE INTO marks VALUES ('search.indexed_event', ?)", b"{broken")
        await sql.rows(f"UPDATE session_events SET {damage} WHERE text LIKE '%walrus'")
        await sql.rows("UPDATE tickets SET details = CAST(x'ff' AS TEXT) WHERE id = 2")

    await chores.index_messages(desk)

    for word in ("otter", "heron"):
        assert await retrieval.search_history(desk, OWNER, OWNER, word) and await finding.tickets(desk, OWNER, word, 5)
    assert len(desk.db.read.unreadable) == 3


async def test_garbled_bookkeeping_stops_no_briefing_backup_or_retention(start_bot, discord, clock, feed):
    service = await start_bot(MORNING + feed.source(), top="backups_kept = 1\nkeep_days = 1")
    async with service.desk.db.transaction() as sql:
        await sql.rows("UPDATE marks SET value = ?", b"{broken")
        await sql.many("REPLACE INTO marks VALUES (?, ?)", [(key, b"[[") for key in ("health.warnings", "forgotten")])
    for _ in range(4):
        clock.advance(days=1)
        await service.tick()

    assert sum("☀️" in each.text and not each.pinned for each in discord.messages()) >= 4
    assert len(list((service.desk.settings.data_dir / "backups").glob("nightly-*"))) == 1
    assert await service.desk.db.read.value("SELECT count(*) FROM runs WHERE job = 'morning'") <= 2


async def test_a_garbled_snapshot_is_read_again_and_health_still_opens(start_bot, discord, feed):
    service = await start_bot(feed.write("Otter").source() + feed.source("other"))
    async with service.desk.db.transaction() as sql:
        await sql.rows("UPDATE snapshots SET problems = ? WHERE name != 'other'", b"{broken")
        await sql.insert("incidents", {"at": service.desk.now(), "kind": "x", "detail": b"[[", "audience": 0})
    await service.tick()

    assert [each.status for each in await sources.states(service.desk, service.desk.settings.sources)] == ["ok"] * 2
    assert "cannot be read" in (await discord.click(discord.pins()[0], "Health")).text
