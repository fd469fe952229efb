"""One member uses everything that is private. Another never sees it, and `/forget-me` leaves none of it."""

import pytest

from dawnpost.cron import runner
from dawnpost.desk.sources import sources
from dawnpost.plugins import addresses
from tests.standins.calendars import calendar, event
from tests.standins.discord import MEMBER, OWNER
from tests.standins.model import Calls, Says
from tests.standins.site import Answer, Site
from tests.support.asking import finished, said
from tests.support.desks import A_MEMBER
from tests.support.talking import on_disk


@pytest.fixture
async def service(start_bot, discord, model, clock, monkeypatch):
    monkeypatch.setattr(addresses, "is_public", lambda address: True)
    async with Site() as site:
        service = await start_bot(model.table())
        address = site.serve("/axolotl.ics", Answer(calendar(event("DTSTART:20260309T050000Z", title="Axolotl vet"))))
        model.otherwise = "Your axolotl is well."

        async def slash(command, **options):
            return await discord.slash(command, user=MEMBER, **options)

        await slash("source add", kind="calendar", address=address, name="axolotl")
        await slash("remember", text="I keep an axolotl")
        await slash("ticket open", title="Feed the axolotl", private=True, due="today 12:00")
        await slash("preferences", timezone="Europe/Berlin", notices="1d")
        await discord.click(await slash("remind", what="Axolotl food", when="in 20 minutes"), "Save")
        for kind in ("prompt", "ticket"):
            preview = await slash("schedule add", kind=kind, every="daily 9am", text="Axolotl?", where="dm")
            await discord.click(preview, "Save")
        for name in ("prompt#2", "ticket#3"):
            assert (await runner.run_now(service.desk, A_MEMBER, name)).status == "ok"
        model.script(Calls("ticket_open", title="Axolotl tank"))
        asked = await finished(discord, slash("ask", question="How is my axolotl?"))
        await asked.followup()
        clock.advance(minutes=21)
        await service.tick()
        yield service


async def test_no_tool_shows_it_to_another_user_or_in_a_shared_channel(service, discord, model):
    calls = [("recall", {"search": "axolotl pet vet"}), ("tickets", {"id": 1}), ("tickets", {}), ("job_runs", {})]
    calls += [("job_runs", {"job": "prompt#2"}), ("agenda", {"first": "2026-03-09"}), ("candidates", {})]
    question, before = "What is on today, and on the dashboard, in tickets, jobs and memories?", len(model.requests)

    model.script(Says(calls=calls), "OK.", Says(calls=calls), "OK.")
    await finished(discord, discord.slash("ask", question=question))
    await said(discord, question, user=MEMBER)

    assert len(model.requests) == before + 4
    assert all("axolotl" not in request.prompt.lower() for request in model.requests[before:])


async def test_forget_me_leaves_nothing_in_any_table_and_nothing_comes_back(service, discord):
    await discord.click(await finished(discord, discord.slash("ask", question="Axolotl?", user=MEMBER)), "Share")
    await discord.wait_for_message("asked")
    await service.tick()

    await discord.click(await discord.slash("forget-me", user=MEMBER), "Erase everything")

    desk = service.desk
    assert sources.visible(desk, MEMBER) == []
    assert [word for word in (b"axolotl", b"berlin", b"prompt#", b"ticket#") if word in on_disk(desk).lower()] == []
    for (table,) in await desk.db.read.rows("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage"):
        assert all(MEMBER not in tuple(row) for row in await desk.db.read.rows(f"SELECT * FROM {table}")), table


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_forget_me_names_what_the_settings_file_keeps(start_bot, discord, feed, language):
    await start_bot(feed.source("diary", private_to=MEMBER) + feed.source("news"), language=language)

    async def erase(user):
        return (await discord.click(await discord.slash("forget-me", user=user), "dp1:memory.erase.sure")).text

    own, other = await erase(MEMBER), await erase(OWNER)
    assert "diary" in own and "news" not in own and "/settings" in own
    assert "diary" not in other and "/settings" not in other


async def test_asking_to_forget_offers_the_memory_and_no_model_can_claim_it(start_bot, discord, model):
    desk = (await start_bot(model.table())).desk
    await discord.slash("remember", text="I keep an axolotl named Pip")

    in_the_open = await said(discord, "forget my axolotl")
    offer = await said(discord, "Forget that I keep an axolotl", dm=True)
    await discord.click(await discord.click(offer, "Forget"), "Forget")

    assert "/memory" in in_the_open.text and "Pip" not in in_the_open.text and model.requests == []
    assert b"named Pip" not in on_disk(desk)
