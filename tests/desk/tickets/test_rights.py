"""What a member may do to a ticket that is not theirs alone."""

import pytest

from dawnpost.core.errors import Refused
from dawnpost.desk.sources import candidates
from dawnpost.desk.tickets import entries, threads, tickets
from dawnpost.desk.tickets.files import importing
from dawnpost.desk.tickets.tickets import Draft
from tests.support.desks import A_MEMBER, MEMBER, OWNER, THE_OWNER, entry


@pytest.fixture
async def desk(make_desk):
    return await make_desk(entry("checks", "built", "file", path="public/{path}", contains="{text}"))


async def attach(desk, actor, check):
    return (await tickets.edit(desk, actor, 1, Draft(attach=[check]))).checks[0].typed


@pytest.mark.parametrize("imported", [False, True])
@pytest.mark.parametrize("easier", ["built path=index.html text=Day 3", "built text=Day 3", "built"])
async def test_a_member_changes_only_the_values_that_they_gave(desk, imported, easier):
    if imported:
        await importing.import_tickets(desk, THE_OWNER, b"title,checks\nPost,built path=day-3\n")
    else:
        await tickets.open_ticket(desk, THE_OWNER, Draft(title="Post", checks=["built path=day-3"]))
    await attach(desk, A_MEMBER, "built path=day-3 text=Dya 3")
    assert await attach(desk, A_MEMBER, "built path=day-3 text=Day 3") == "built path=day-3 text=Day 3"
    with pytest.raises(Refused, match="owners_change"):
        await attach(desk, A_MEMBER, easier)
    assert await attach(desk, THE_OWNER, easier) == easier


async def test_an_opener_mends_their_own_value_until_an_owner_sets_it(desk):
    await tickets.open_ticket(desk, A_MEMBER, Draft(title="Post", checks=["built path=dya-3"]))
    await attach(desk, A_MEMBER, "built path=day-3")
    await attach(desk, THE_OWNER, "built path=day-4")
    with pytest.raises(Refused, match="owners_change"):
        await attach(desk, A_MEMBER, "built path=day-3")


async def test_an_opener_makes_a_ticket_private_and_it_leaves_the_dashboard(start_bot, discord):
    service = await start_bot()
    opened = await discord.slash("ticket open", title="Dentist", due="today", user=MEMBER)
    await service.tick()
    assert "Dentist" in discord.pins()[0].text
    assert "Make it private" not in (await discord.slash("ticket show", ticket=1)).options
    assert "stays shared" in (await discord.click(discord.pins()[0], "dp1:ticket.private:1", forged=True)).text
    assert "🔒 #1 Dentist" in (await discord.select(opened, "Make it private", user=MEMBER)).text
    await service.tick()
    assert "Dentist" not in discord.pins()[0].text
    assert "no ticket #1" in (await discord.slash("ticket show", ticket=1)).text


@pytest.mark.parametrize(
    "involve",
    [
        lambda desk: tickets.note(desk, THE_OWNER, 1, "Mine too"),
        lambda desk: tickets.edit(desk, A_MEMBER, 1, Draft(assignee=OWNER)),
        lambda desk: threads.want(desk, A_MEMBER, 1),
        lambda desk: entries.link(desk, A_MEMBER, 2, 1),
    ],
)
async def test_a_ticket_that_others_have_a_part_in_stays_shared(desk, involve):
    for title in ("Post", "Announce"):
        await tickets.open_ticket(desk, A_MEMBER, Draft(title=title))
    await involve(desk)
    with pytest.raises(Refused, match="stays_shared"):
        await entries.make_private(desk, A_MEMBER, 1)


async def test_a_shared_candidate_s_ticket_stays_shared(desk):
    await candidates.make_ticket(desk, A_MEMBER, (await candidates.add(desk, A_MEMBER, "A grant")).id)
    with pytest.raises(Refused, match="stays_shared"):
        await entries.make_private(desk, A_MEMBER, 1)
