"""Forms say who will see their text, and do not share what came from a private place unless asked to."""

import pytest

from tests.standins.discord import CHANNEL, MEMBER, OTHER_CHANNEL, RESTRICTED_CHANNEL

CHORE = "to call the clinic tomorrow"


@pytest.fixture(autouse=True)
async def service(start_bot):
    return await start_bot()


async def seen_by_a_member(discord, number=1):
    return (await discord.select(await discord.slash("ticket show", ticket=number, user=MEMBER), "Show all")).text


async def is_shared(discord, number=1):
    return "no ticket" not in (await discord.slash("ticket show", ticket=number, user=MEMBER)).text


@pytest.mark.parametrize(
    ("scope", "picked", "shared"), [("me", {}, False), ("me", {"audience": "desk"}, True), ("desk", {}, True)]
)
async def test_a_refused_memorys_ticket_is_for_those_it_was_meant_for(discord, scope, picked, shared):
    form = await discord.click(await discord.slash("remember", text=CHORE, scope=scope), "New ticket")
    assert "Who will see it" in form.modal.labels
    assert "clinic" in (await discord.submit(form, picked)).text
    assert await is_shared(discord) is shared


@pytest.mark.parametrize("shared", [False, True])
async def test_a_refused_memory_goes_on_a_shared_ticket_only_by_choice(discord, shared):
    await discord.slash("ticket open", title="Renew")
    form = await discord.click(await discord.slash("remember", text="Ticket #1 is half done"), "Note on #1")
    assert "half done" in (await discord.submit(form, {"audience": "desk"} if shared else {})).text
    assert ("half done" in await seen_by_a_member(discord)) is shared and not await is_shared(discord, 2)


@pytest.mark.parametrize("shared", [False, True])
async def test_a_refused_memorys_candidate_and_its_ticket_are_shared_only_by_choice(discord, shared):
    refused = await discord.slash("remember", text="Maybe try https://example.org/therapy later")
    added = await discord.submit(
        await discord.click(refused, "Add a candidate"), {"audience": "desk"} if shared else {}
    )
    assert ("therapy" in (await discord.slash("candidates list", user=MEMBER)).text) is shared
    await discord.click(added, next(label for label in added.labels if "icket" in label))
    assert await is_shared(discord) is shared


@pytest.mark.parametrize(("channel", "shared"), [(CHANNEL, True), (OTHER_CHANNEL, True), (RESTRICTED_CHANNEL, False)])
async def test_a_form_starts_as_private_as_its_channel(discord, channel, shared):
    await discord.submit(await discord.context_menu("Make a ticket", discord.say("Salaries", channel=channel)))
    await discord.submit(await discord.slash("ticket open", channel=channel), title="Bonuses")
    assert [await is_shared(discord, 1), await is_shared(discord, 2)] == [shared, shared]


@pytest.mark.parametrize(
    ("channel", "options", "shared"),
    [
        (OTHER_CHANNEL, {}, True),
        (RESTRICTED_CHANNEL, {}, False),
        (RESTRICTED_CHANNEL, {"private": False}, True),
        (RESTRICTED_CHANNEL, {"assignee": MEMBER}, True),
    ],
)
async def test_a_ticket_with_no_form_is_as_private_as_its_channel(discord, channel, options, shared):
    receipt = await discord.slash("ticket open", title="Bonuses", channel=channel, **options)
    assert await is_shared(discord) is shared and ("🔒" in receipt.text) is not shared


async def test_a_refusal_in_a_dm_leads_to_a_private_ticket(discord):
    said = discord.say("Remember to call the clinic tomorrow", dm=True)
    [refusal] = await discord.wait_for(
        lambda: [each for each in discord.messages(said.channel_id) if "New ticket" in each.labels]
    )
    assert "🔒 #1" in (await discord.submit(await discord.click(refusal, "New ticket"))).text


@pytest.mark.parametrize("audience", ["me", "desk"])
async def test_a_refused_form_keeps_the_choice(discord, audience):
    form = await discord.slash("ticket open", private=audience != "me")
    refused = await discord.submit(form, title="Dentist", due="someday", audience=audience)
    await discord.submit(await discord.click(refused, refused.labels[0]), due="")
    assert await is_shared(discord) is (audience == "desk")


@pytest.mark.parametrize("command", ["ticket edit", "ticket note", "ticket decide"])
@pytest.mark.parametrize(("private", "said"), [(True, "Only you see #1"), (False, "The whole desk sees #1")])
async def test_a_tickets_form_says_who_sees_it(discord, command, private, said):
    await discord.slash("ticket open", title="Renew", private=private)
    assert said in (await discord.slash(command, ticket=1)).modal.data["components"][0]["description"]
