"""The assistant's work on a ticket."""

import asyncio

import pytest

from dawnpost.agent.changes import proposals
from dawnpost.agent.context.question import Question
from dawnpost.agent.turn import TurnOptions, run_turn
from dawnpost.core.errors import Refused
from dawnpost.cron import chores
from dawnpost.desk.tickets import entries, tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.state import ledger, outbox
from tests.standins.model import KEY, Calls, Says
from tests.support.desks import A_MEMBER, OWNER, THE_OWNER


async def begun(desk, **fields):
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Publish", no_touch=["theme/"], **fields))
    await entries.start_work(desk, THE_OWNER, 1)
    return desk


async def kept(desk):
    return await ledger.of(desk.db.read, await tickets.get(desk, THE_OWNER, 1))


async def test_it_checkpoints_and_ends_with_a_draft_and_proposals(start_bot, discord, model):
    service = await start_bot(model.table(), environ=KEY)
    model.script("Found the outline.", "Found the figures.", Calls("ticket_open", title="Draw a chart"), "# Day 3")
    await begun(service.desk)
    await service.tick()
    after = await kept(service.desk)
    [draft] = after.artifacts
    assert [each.detail["text"] for each in after.events("checkpoint")] == ["Found the outline.", "Found the figures."]
    assert not draft.final and await ledger.copy_of(service.desk.db.read, draft) == b"# Day 3\n"
    assert all(text in model.requests[2].prompt for text in ("theme/", "Found the outline.", "Found the figures."))
    assert (await discord.wait_for_message("assistant's draft")).pings == {OWNER} and after.ticket.active
    with pytest.raises(Refused):
        await tickets.get(service.desk, THE_OWNER, 2)
    card = await discord.wait_for_message("Draw a chart")
    await discord.click(card, card.labels[0])
    assert (await tickets.get(service.desk, THE_OWNER, 2)).title == "Draw a chart"


async def test_it_cannot_close_the_ticket(make_desk, model):
    desk = await begun(await make_desk(model.table(), environ=KEY))
    model.script(*[Calls("ticket_move", id=1, do="close"), "I closed #1."] * 3)
    await chores.work_on_tickets(desk)
    assert (await kept(desk)).ticket.status == "open" and len(await outbox.pending(desk.db.read)) == 1
    assert not any("ticket_move" in request.tools for request in model.requests)
    assert "ticket_open" not in model.requests[0].tools


async def test_a_close_that_the_model_proposed_runs_the_checks(make_desk, model, proof):
    desk = await make_desk(proof.tables + model.table(), environ=KEY)
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Publish", checks=["proof"]))
    model.script(Calls("ticket_move", id=1, do="close"))
    trace = await run_turn(desk, Question(actor=THE_OWNER, viewer=OWNER, text="Close #1"), TurnOptions())
    [tried] = await proposals.confirm(desk, THE_OWNER, trace)
    assert tried.status == "failed" and "no file proof.txt" in tried.receipt and (await kept(desk)).ticket.active


async def test_stopping_cuts_the_call_and_keeps_the_checkpoints(make_desk, model):
    desk = await begun(await make_desk(model.table(), environ=KEY))
    model.script("Found the outline.", Says("Half a", then="hang"))
    working = asyncio.create_task(chores.work_on_tickets(desk))
    await model.asked(2)
    await entries.stop_work(desk, A_MEMBER, 1)
    await asyncio.wait_for(working, 20)
    after = await kept(desk)
    assert (len(after.events("checkpoint")), after.artifacts, len(model.requests)) == (1, [], 2)


async def test_it_ends_with_the_budget_and_says_so(make_desk, model):
    desk = await begun(await make_desk(model.table("daily_budget_usd = 0.001"), environ=KEY))
    await chores.work_on_tickets(desk)
    [notice] = await outbox.pending(desk.db.read)
    assert len(model.requests) == 1 and "budget" in notice.document.as_text() and not (await kept(desk)).work


async def test_work_on_a_shared_ticket_reads_nothing_private(make_desk, model):
    desk = await begun(await make_desk(model.table(), environ=KEY))
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Dentist", private=True, due="today"))
    model.script(Calls("tickets"))
    await chores.work_on_tickets(desk)
    assert not any("Dentist" in request.prompt for request in model.requests)


async def test_a_private_tickets_draft_goes_to_its_owner_alone(make_desk, model):
    desk = await begun(await make_desk(model.table(), environ=KEY), private=True)
    await chores.work_on_tickets(desk)
    assert [(each.audience, each.channel) for each in await outbox.pending(desk.db.read)] == [(OWNER, None)]


async def test_with_no_model_it_is_refused_at_once(desk):
    with pytest.raises(Refused, match="no_key"):
        await begun(desk)
