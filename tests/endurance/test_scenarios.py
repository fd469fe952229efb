"""Faults that other bots are known for, where no one part's tests hold the whole scenario."""

import logging

from dawnpost.desk.memory import memories, retrieval
from dawnpost.desk.today import briefing
from tests.standins.calendars import calendar, event
from tests.standins.model import Calls, Says
from tests.standins.site import Answer
from tests.support.asking import said
from tests.support.desks import MORNING, THE_OWNER, entry
from tests.support.talking import behave, on_disk


async def test_a_click_is_answered_while_a_10_mb_calendar_is_parsed_and_the_model_hangs(
    start_bot, discord, model, tmp_path
):
    path = tmp_path / "big.ics"
    path.write_text(calendar())
    await start_bot(model.table() + entry("sources", "big", "calendar", path=path))
    model.script(Says("So far", then="hang"))
    discord.say("hello", mention=True)
    await model.asked()
    notes = f"DESCRIPTION:{'x' * 100}"
    path.write_text(calendar(*(event("DTSTART:20260309T010000Z", notes, uid=f"u{n}") for n in range(56_000))))
    assert path.stat().st_size > 10_000_000

    slow = discord.slash("brief")
    await slow.acknowledged()
    click = await discord.click(discord.pins()[0], "Tickets")

    assert click.text and slow.deferred and slow.message is None
    model.release()


def test_the_service_file_does_not_restart_after_a_refused_token(pytestconfig):
    unit = (pytestconfig.rootpath / "deploy" / "dawnpost.service").read_text(encoding="utf-8")
    assert "RestartPreventExitStatus=2" in unit.splitlines()


async def test_more_stars_are_no_change_and_a_new_name_is_one(make_desk, site, clock):
    def found(name, stars):
        repository = {"id": 1, "full_name": name, "html_url": f"https://git.example/{name}", "description": None}
        return Answer({"items": [repository | {"stargazers_count": stars}]})

    site.serve("/search/repositories", found("a/old", 1), found("a/old", 900), found("a/new", 900))
    desk, mornings = await make_desk(entry("sources", "hub", "github", search="topic:x", api_url=site.url)), []
    for _ in range(3):
        clock.advance(days=1)
        gathered = await briefing.on_request(desk, THE_OWNER)
        await briefing.mark_reported(desk, gathered)
        mornings.append((len(gathered.news.new), len(gathered.news.changed), gathered.news.no_change))

    assert mornings == [(1, 0, 0), (0, 0, 1), (0, 1, 0)]


async def test_a_search_that_looks_like_syntax_finds_the_memory(desk):
    for text in ("I write C++ at work", "I have two cats"):
        await memories.remember(desk, THE_OWNER, text)

    found = await retrieval.search_memories(desk, THE_OWNER.id, 'C++ "AND" (x')

    assert [each.text for each in found] == ["I write C++ at work"]


async def test_a_day_after_the_last_word_calls_no_model(start_bot, discord, model, clock):
    behave(model)
    service = await start_bot(MORNING + model.table())
    for text in ("I have two cats", "I play chess"):
        await memories.remember(service.desk, THE_OWNER, text)
    await said(discord, "I keep bees on the roof")

    async def calls_in_a_day():
        before = len(model.requests)
        for _ in range(24):
            clock.advance(hours=1)
            await service.tick()
        return len(model.requests) - before

    assert await calls_in_a_day() > 0 == await calls_in_a_day()
    assert sum("☀️" in message.text for message in discord.messages()) == 2


async def test_a_calendars_address_is_in_no_log_error_trace_or_prompt(start_bot, discord, model, site, caplog):
    caplog.set_level(logging.INFO, "dawnpost")
    url = site.serve("/0123456789abcdef/basic.ics", Answer(status=503))
    service = await start_bot(entry("sources", "lab", "calendar", url=url) + model.table())
    model.script(Calls("agenda"), f"I could not read {url}")

    await said(discord, f"What is on today, and is {url} broken?")
    shown = [(await discord.click(discord.pins()[0], "Health")).text, (await discord.slash("brief")).text]

    assert "HTTP 503" in model.requests[-1].prompt and all("HTTP 503" in text for text in shown)
    shown += [request.prompt for request in model.requests] + [caplog.text, on_disk(service.desk).decode("latin-1")]
    assert [text for text in shown if "0123456789abcdef" in text] == []


async def test_privacy_says_what_is_stored_and_what_the_provider_gets(start_bot, discord, model):
    await start_bot(model.table() + "[memory]\nsession_days = 45\n")

    text = (await discord.slash("privacy")).text

    assert "kept for 45 days" in text and "go to the model server that the host chose" in text
