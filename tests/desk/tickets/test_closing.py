"""No interface closes a ticket whose checks do not pass now."""

import asyncio

import pytest

from dawnpost.core.errors import BadInput, Refused
from dawnpost.desk.tickets import closing, tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.state import outbox
from dawnpost.state import tickets as rows
from tests.support.desks import A_MEMBER, OWNER, THE_OWNER


@pytest.fixture
async def desk(make_desk, proof):
    desk = await make_desk(proof.tables)
    for checks in (["proof"], ["slow"], []):
        await tickets.open_ticket(desk, THE_OWNER, Draft(title="Publish", checks=checks))
    return desk


async def status(desk, number=1):
    return (await tickets.get(desk, THE_OWNER, number)).standing


async def posted(desk):
    return [message.document for message in await outbox.pending(desk.db.read)]


async def later(desk, minutes):
    desk.now.advance(minutes=minutes)
    await closing.continue_closings(desk)


async def test_a_plain_move_runs_the_checks_too(desk):
    with pytest.raises(Refused) as refusal:
        await tickets.move(desk, THE_OWNER, 1, "close")
    assert "There is no file proof.txt" in desk.texts.phrase(refusal.value.phrase) and await status(desk) == "open"


async def test_an_old_pass_does_not_count(desk, proof):
    proof.give()
    assert (await closing.check(desk, THE_OWNER, 1)).results[0].passed
    proof.path.unlink()
    assert (await closing.close(desk, THE_OWNER, 1)).ticket.active


async def test_a_refused_close_keeps_its_report_and_is_not_tried_again(desk, proof):
    await closing.close(desk, THE_OWNER, 1, "Wrote it")
    proof.give()
    await later(desk, 10)
    assert await status(desk) == "open"
    assert (await closing.close(desk, THE_OWNER, 1)).ticket.report == "Wrote it"


@pytest.mark.parametrize("number", [1, 3])
async def test_of_fifty_closes_at_once_one_wins(desk, make_desk, proof, number):
    proof.give()
    desks = [desk, await make_desk(proof.tables)]
    closes = (tickets.move(desks[each % 2], THE_OWNER, number, "close") for each in range(50))
    outcomes = await asyncio.gather(*closes, return_exceptions=True)
    history = await rows.history(desk.db.read, await tickets.get(desk, THE_OWNER, number))
    assert sum(isinstance(each, Refused) for each in outcomes) == 49
    assert [event.kind for event in history] == ["open", "close"]


async def test_only_an_owner_overrides_and_only_with_a_reason(desk):
    with pytest.raises(Refused, match="owners_only"):
        await closing.close(desk, A_MEMBER, 1, override="Trust me")
    with pytest.raises(BadInput):
        await closing.close(desk, THE_OWNER, 1, override=" ")
    await closing.close(desk, THE_OWNER, 1, override="The site is retired")
    assert await status(desk) == "unverified"
    assert not (await tickets.move(desk, THE_OWNER, 1, "reopen")).unverified


async def test_an_override_that_was_not_needed_is_verified(desk, proof):
    proof.give()
    await closing.close(desk, THE_OWNER, 1, override="Just in case")
    assert await status(desk) == "done"


async def test_a_member_cannot_take_a_check_off(desk):
    with pytest.raises(Refused, match="owners_drop"):
        await tickets.edit(desk, A_MEMBER, 1, Draft(checks=["slow"]))
    assert len((await tickets.edit(desk, A_MEMBER, 1, Draft(attach=["slow"]))).checks) == 2
    assert not (await tickets.edit(desk, THE_OWNER, 1, Draft(checks=[]))).checks


async def test_a_closed_ticket_cannot_be_given_checks_that_never_ran(desk):
    await tickets.move(desk, THE_OWNER, 3, "close")
    with pytest.raises(Refused, match="wrong_status"):
        await tickets.edit(desk, THE_OWNER, 3, Draft(attach=["proof"]))


async def test_a_check_that_left_the_settings_fails(desk, make_desk, proof):
    proof.give()
    assert (await closing.close(await make_desk(), THE_OWNER, 1)).ticket.active


async def test_a_pass_for_another_commit_does_not_count(desk, proof):
    running = asyncio.create_task(closing.close(desk, THE_OWNER, 2))
    await proof.running()
    await tickets.edit(desk, A_MEMBER, 2, Draft(commit="abcdef1"))
    proof.give()
    with pytest.raises(Refused, match="overtaken"):
        await running
    await later(desk, 5)
    assert await status(desk, 2) == "open"


async def test_the_background_leaves_a_close_that_is_running_alone(desk, proof):
    running = asyncio.create_task(closing.close(desk, THE_OWNER, 2))
    await proof.running()
    await later(desk, 5)
    proof.give()
    assert not (await running).ticket.active and not await posted(desk)
    assert len(proof.started.read_text().split()) == 1


async def test_close_when_green_outlives_a_restart_and_reports_once(desk, make_desk, proof):
    await closing.close(desk, THE_OWNER, 1, "Wrote it", wait_minutes=60)
    await later(desk, 5)
    assert not await posted(desk)
    proof.give()
    restarted = await make_desk(proof.tables)
    for _ in range(3):
        await later(restarted, 5)
    [report] = await posted(desk)
    assert await status(desk) == "done" and report.pings == (OWNER,)
    assert "Verified locally" in report.as_text() and "Wrote it" in report.as_text()


async def test_close_when_green_gives_up_once(desk, proof):
    await closing.close(desk, THE_OWNER, 1, wait_minutes=10)
    for _ in range(4):
        await later(desk, 4)
    proof.give()
    await later(desk, 4)
    [report] = await posted(desk)
    assert "did not turn green in time" in report.as_text() and "no file" in report.as_text()
    assert await status(desk) == "open"


async def test_trying_again_does_not_end_the_wait_but_stopping_does(desk, proof):
    await closing.close(desk, THE_OWNER, 1, wait_minutes=60)
    await closing.close(desk, THE_OWNER, 1)
    await closing.stop_waiting(desk, THE_OWNER, 1)
    proof.give()
    await later(desk, 5)
    assert await status(desk) == "open"


async def test_the_wait_of_someone_who_left_the_desk_closes_nothing(desk, make_desk, proof):
    await closing.close(desk, A_MEMBER, 1, wait_minutes=60)
    proof.give()
    await later(await make_desk(proof.tables, team=False), 5)
    assert await status(desk) == "open"
