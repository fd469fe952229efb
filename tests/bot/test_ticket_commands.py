"""`/ticket`, its forms and its lists, as a user meets them."""

import pytest

from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from tests.standins.discord import CHANNEL, MEMBER, OTHER_CHANNEL, OWNER, STRANGER
from tests.support.desks import THE_OWNER


@pytest.fixture
async def service(start_bot):
    return await start_bot()


async def stored(service, number=1):
    return await tickets.get(service.desk, THE_OWNER, number)


def listed(answer):
    return [option for option in answer.options if option.startswith("#")]


async def test_each_move_is_in_the_history_with_who_made_it(service, discord):
    await discord.slash("ticket open", title="Renew")
    await discord.slash("ticket start", ticket=1, user=MEMBER)
    assert "(DNS)" in (await discord.slash("ticket block", ticket=1, reason="DNS")).text
    await discord.slash("ticket note", ticket=1, text="Asked the registrar")
    await discord.slash("ticket cancel", ticket=1)
    assert "already cancelled" in (await discord.slash("ticket close", ticket=1)).text
    await discord.slash("ticket reopen", ticket=1)
    closed = await discord.slash("ticket close", ticket=1, report="Renewed")
    whole = (await discord.select(closed, "Show all")).text
    told = [
        "opened it",
        f"<@{MEMBER}> started it",
        "blocked: DNS",
        "Asked the",
        "cancelled it",
        "reopened",
        "closed it",
    ]
    assert sorted(told, key=whole.index) == told


@pytest.mark.parametrize(("typed", "echo"), [("fri", "Friday 13 March"), ("내일 오후 3시", "Tuesday 10 March 15:00")])
async def test_a_due_date_is_echoed_while_typed_and_when_saved(service, discord, typed, echo):
    [(shown, value)] = (await discord.autocomplete("ticket open", due=typed)).choices.items()
    assert shown == echo and echo in (await discord.slash("ticket open", title="Renew", due=value)).text


async def test_autocomplete_offers_what_the_command_can_act_on(service, discord):
    for title in ("Renew the domain", "Renew the certificate", "회의 준비"):
        await discord.slash("ticket open", title=title)
    await discord.slash("ticket open", title="Renew my passport", private=True, user=MEMBER)
    await discord.slash("ticket close", ticket=1)

    async def offered(command, typed, **who):
        return list((await discord.autocomplete(f"ticket {command}", ticket=typed, **who)).choices.values())

    assert (await offered("close", "REN"), await offered("reopen", "")) == ([2], [1])
    assert await offered("show", "회의") == await offered("show", "#3") == [3]
    assert await offered("show", "", user=STRANGER) == []


async def test_a_refused_form_comes_back_with_what_was_typed(service, discord):
    form = await discord.slash("ticket open", priority="high", assignee=MEMBER)
    refused = await discord.submit(form, title="Renew", due="someday", details="A long story", criteria="- One\n- Two")
    again = await discord.click(refused, refused.labels[0])
    assert again.modal.fields["details"]["value"] == "A long story"
    await discord.submit(again, due="tomorrow")
    ticket = await stored(service)
    assert (ticket.title, ticket.criteria, ticket.priority, ticket.assignee) == (
        "Renew",
        ("One", "Two"),
        "high",
        MEMBER,
    )


async def test_with_no_title_the_form_keeps_the_template_the_check_and_the_commit(start_bot, discord, proof):
    name = "%:" * 20
    template = (
        f'[[ticket_templates]]\nname = "{name}"\npriority = "high"\ncriteria = ["Proofread"]\nchecks = ["slow"]\n'
    )
    service = await start_bot(proof.tables + template)
    form = await discord.slash("ticket open", template=name, check="proof", commit="abc1234", labels="blog")
    await discord.submit(form, title="Day 3")
    ticket = await stored(service)
    assert (ticket.title, ticket.priority, ticket.criteria) == ("Day 3", "high", ("Proofread",))
    assert [check.name for check in ticket.checks] == ["slow", "proof"]
    assert (ticket.commit_hash, ticket.labels) == ("abc1234", ("blog",))


async def test_more_than_a_form_holds_is_refused_and_given_back(start_bot, discord, proof):
    await start_bot(proof.tables)
    refused = await discord.slash("ticket open", check="proof", commit="abc1234", labels="a", due="fri", details="Long")
    assert "“Title” is empty" in refused.text and "Long" in refused.text


async def test_a_private_tickets_form_keeps_it_private(service, discord):
    await discord.submit(await discord.slash("ticket open", private=True), title="Dentist")
    assert (await stored(service)).audience == OWNER


async def test_saving_an_untouched_form_changes_nothing(service, discord):
    await discord.slash("ticket open", title="Renew", due="tomorrow 9am", labels="a, b", details="Text")
    before = await stored(service)
    service.desk.now.advance(days=3)
    await discord.submit(await discord.slash("ticket edit", ticket=1))
    assert await stored(service) == before


async def test_an_assignee_is_told_once(service, start_bot, discord):
    await discord.slash("ticket open", title="Renew", assignee=MEMBER)
    await discord.slash("ticket edit", ticket=1, assignee=MEMBER, priority="high")
    await discord.slash("ticket open", title="My own", assignee=OWNER)
    await service.tick()
    await start_bot()
    [told] = [message for message in discord.messages() if "assigned you" in message.text]
    assert told.pings == {MEMBER}


async def test_a_stranger_cannot_be_assigned(service, discord):
    assert "not a member" in (await discord.slash("ticket open", title="Renew", assignee=STRANGER)).text


async def test_lists_open_on_mine(service, discord):
    await discord.slash("ticket open", title="Theirs", assignee=MEMBER, labels="Ops")
    await discord.slash("ticket open", title="Unassigned")
    mine = await discord.slash("ticket list")
    assert listed(mine) == ["#2 Unassigned"]
    assert listed(await discord.slash("ticket list", user=MEMBER)) == ["#1 Theirs"]
    assert len(listed(await discord.select(mine, "Show: All open"))) == 2
    labelled = await discord.slash("ticket list", label="ops")
    assert listed(labelled) == ["#1 Theirs"] and not listed(await discord.select(labelled, "Show: Mine"))


@pytest.mark.parametrize("channel", [CHANNEL, OTHER_CHANNEL])
async def test_make_a_ticket_copies_a_message_with_its_link(service, discord, channel):
    message = discord.say("Fix the build\nIt fails on main", user=MEMBER, channel=channel)
    await discord.submit(await discord.context_menu("Make a ticket", message))
    ticket = await stored(service)
    assert ticket.title == "Fix the build" and ticket.details.endswith(f"/{channel}/{message.id}")


async def test_a_refused_command_gives_back_what_was_typed(service, discord):
    refused = await discord.slash("ticket open", title="Renew", details="A long story", due="3/4")
    assert "could mean" in refused.text and "Renew\nA long story" in refused.text
    assert "All I did" in (await discord.slash("ticket close", ticket=9, report="All I did")).text


async def test_a_form_does_not_undo_what_someone_changed_while_it_was_open(service, discord):
    await discord.slash("ticket open", title="Renew", details="Old", due="fri")
    form = await discord.slash("ticket edit", ticket=1)
    await discord.slash("ticket edit", ticket=1, details="Their long story", user=MEMBER)
    refused = await discord.submit(form, title="Renew it", due="3/4")
    await discord.submit(await discord.click(refused, refused.labels[0]), due="")
    ticket = await stored(service)
    assert (ticket.title, ticket.details, ticket.due) == ("Renew it", "Their long story", None)


async def test_make_a_ticket_takes_the_longest_message(service, discord):
    await discord.submit(await discord.context_menu("Make a ticket", discord.say("🎉" * 1000 + "\n" + "x" * 999)))
    assert (await stored(service)).details.startswith("🎉" * 1000)


async def test_three_hundred_hostile_titles_are_shown_as_typed_and_ping_nobody(service, discord):
    hostile = (
        "@everyone <@301> <@&400>",
        "```js `x` **b** ||s||",
        "[x](https://example.org)",
        "👩‍👩‍👧" * 39,
        "*_" * 97,
    )
    async with service.desk.db.transaction() as sql:
        for number in range(300):
            draft = Draft(title=f"{hostile[number % 5]} {number}", due="today")
            await tickets.open_within(service.desk, sql, THE_OWNER, draft)
    await service.tick()
    page = await discord.slash("ticket list")
    assert r"\[x\](<https://example.org>)" in page.text and r"\<@301>" in page.text
    seen = listed(page)
    for _ in range(29):
        page = await discord.click(page, "Next ›")
        seen += listed(page)
        assert not page.pings and not page.followups
    assert len(set(seen)) == 300 and len((await discord.autocomplete("ticket show", ticket="")).choices) == 25
    assert not any(message.pings for message in discord.messages()) and discord.pins()
