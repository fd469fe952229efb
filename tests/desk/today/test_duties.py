"""What is due is the same whether it is read whole or a page at a time, in any reader's zone."""

import random
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from dawnpost.core.tickets import PRIORITIES, Ticket
from dawnpost.core.time import When
from dawnpost.desk.today import duties
from dawnpost.state import tickets
from tests.standins.discord import OWNER
from tests.support.desks import THE_OWNER


async def add(desk, due, priority="normal"):
    now = desk.now()
    ticket = Ticket(id=0, title="Pay", due=due, priority=priority, opened_by=OWNER, opened_at=now, updated_at=now)
    async with desk.db.transaction() as sql:
        return await tickets.add(sql, ticket, desk.zone)


async def test_a_ticket_due_today_reaches_a_reader_whose_day_ends_before_the_desk_s(desk):
    reader = desk.reading_as(None, ZoneInfo("Pacific/Auckland"))
    ticket = await add(desk, When(reader.today()))

    due = await duties.until(reader, OWNER, reader.today())

    assert ([each.ticket for each in due.now], due.now_count) == ([ticket.id], 1)


async def test_a_snoozed_ticket_takes_no_place_among_the_first(desk):
    first, second = [await add(desk, When(desk.today())) for _ in range(2)]
    await duties.snooze(desk, THE_OWNER, f"t{first.id}", 1)

    due = await duties.until(desk, OWNER, desk.today(), most=1)

    assert ([each.ticket for each in due.now], due.now_count) == ([second.id], 1)


@pytest.mark.parametrize("zone", ["Asia/Seoul", "Pacific/Kiritimati", "America/Los_Angeles"])
async def test_the_first_few_and_the_counts_agree_with_the_whole(desk, zone):
    dice, reader = random.Random(zone), desk.reading_as(None, ZoneInfo(zone))
    moments = [desk.now() + timedelta(minutes=30 * dice.randrange(-450, 250)) for _ in range(90)]
    dues = [dice.choice([None, When(moment), When(moment.date())]) for moment in moments]
    made = [await add(desk, due, dice.choice(PRIORITIES)) for due in dues]
    today, last, cutoff = reader.today(), reader.today() + timedelta(days=3), desk.now() - timedelta(days=7)
    urgent = {each.id for each in made if each.priority == "urgent"}
    old = {each.id for each in made if each.due and each.due.end(reader.zone) < cutoff} - urgent

    def by(day):
        return urgent | {each.id for each in made if each.due and each.due.day(reader.zone) <= day}

    whole = await duties.until(reader, OWNER, last)

    assert {each.ticket for each in whole.now} == by(today) - old
    assert {each.ticket for each in whole.later} == by(last) - by(today)
    assert {each.ticket for each in whole.old} == old
    for most in (1, 5, 20, 40):
        part = await duties.until(reader, OWNER, last, most)
        assert (part.now + part.later)[:most] == (whole.now + whole.later)[:most]
        assert part.old[:most] == whole.old[:most]
        assert (part.now_count, part.long_overdue) == (len(whole.now), len(old))
