"""The handler of interactions: who is let in, and that every interaction is answered."""

import asyncio

import pytest

from dawnpost.bot import interactions
from dawnpost.state import tickets
from tests.standins.discord import MEMBER, OWNER, ROLE_MEMBER, STRANGER
from tests.standins.site import Answer, Site
from tests.support.desks import MORNING, entry


async def test_a_stranger_is_refused_at_every_door(start_bot, discord):
    service = await start_bot()
    await discord.slash("ticket open", title="Ours")
    form = await discord.slash("ticket open")

    refused = [
        await discord.slash("ticket close", ticket=1, user=STRANGER),
        await discord.click(discord.pins()[0], "Tickets", user=STRANGER),
        await discord.submit(form, title="Theirs", user=STRANGER),
        await discord.context_menu("Make a ticket", discord.say("Hello"), user=STRANGER),
    ]

    assert all(answer.ephemeral and "not a member" in answer.text and "Ours" not in answer.text for answer in refused)
    assert (await discord.autocomplete("ticket close", ticket="", user=STRANGER)).choices == {}
    assert [(each.title, each.status) for each in await tickets.in_view(service.desk.db.read, OWNER, "all")] == [
        ("Ours", "open")
    ]


@pytest.mark.parametrize("user", [MEMBER, ROLE_MEMBER])
async def test_a_member_is_let_in_by_id_or_by_role(start_bot, discord, user):
    await start_bot()
    assert "Opened #1" in (await discord.slash("ticket open", title="Mine", user=user)).text


async def test_a_member_cannot_pause_the_desk_s_job_with_a_forged_button(start_bot, discord):
    await start_bot(MORNING)
    answer = await discord.click(discord.pins()[0], "dp1:job.pause:morning:0", user=MEMBER, forged=True)
    assert "Only an owner" in answer.text


@pytest.mark.parametrize("custom_id", ["dp0:today", "dp1:gone", "dp1:ticket", "dp1:ticket:x", "dp1:tickets:nope", "hi"])
async def test_an_unknown_button_gets_a_polite_answer(start_bot, discord, custom_id):
    await start_bot()
    answer = await discord.click(discord.pins()[0], custom_id, forged=True)
    assert answer.ephemeral and "/dashboard" in answer.text


async def test_a_slow_handler_is_deferred_and_holds_up_no_other_click(start_bot, discord, monkeypatch):
    monkeypatch.setattr(interactions, "DEFER_AFTER", 0.01)
    async with Site() as site:
        url = site.serve("/feed", Answer(status=503), Answer(drip=True))
        await start_bot(entry("sources", "slow", "feed", url=url, timeout_seconds=0.5))
        slow = discord.slash("brief")
        await slow.acknowledged()
        quick = await discord.click(discord.pins()[0], "Today")
        briefing = await slow

    assert briefing.deferred and "“slow” could not be read" in briefing.text
    assert "Monday 9 March" in quick.text


async def test_a_crash_is_answered_and_shown_in_health(start_bot, discord):
    service = await start_bot()
    async with service.desk.db.transaction() as sql:
        await sql.rows("DROP TABLE ticket_events")

    assert "Something went wrong" in (await discord.slash("ticket open", title="Lost?")).text
    assert "“ticket” failed: OperationalError" in (await discord.click(discord.pins()[0], "Health")).text


async def test_ten_restarts_send_the_commands_once(start_bot, discord):
    for _ in range(10):
        await start_bot()
    assert len(discord.requests("put_commands")) == 2  # The server's and the DM's.


async def test_every_command_and_option_is_described_in_korean(start_bot, discord):
    await start_bot()

    def undescribed(entry):
        field = "name" if entry.get("type") == 3 and "description" not in entry else "description"
        korean = (entry.get(f"{field}_localizations") or {}).get("ko", "")
        own = [] if entry.get(field) == "" or not korean.isascii() else [entry["name"]]
        return own + [name for option in entry.get("options", ()) for name in undescribed(option)]

    assert [name for command in discord.commands().values() for name in undescribed(command)] == []


async def test_clicks_of_two_users_at_once_each_get_their_own_answer(start_bot, discord):
    await start_bot()
    mine, theirs = await asyncio.gather(
        *(
            asyncio.ensure_future(discord.slash("ticket open", title=f"By {user}", user=user))
            for user in (OWNER, MEMBER)
        )
    )
    assert f"By {OWNER}" in mine.text and f"By {MEMBER}" in theirs.text
