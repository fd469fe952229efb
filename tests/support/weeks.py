"""A week in which everything happened."""

from dawnpost.core.alerts import Origin, Signal
from dawnpost.core.errors import Phrase
from dawnpost.core.people import DESK
from dawnpost.desk.alerts import alerts
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.state import runs


async def fail(desk, job, audience=DESK):
    async with desk.db.transaction() as sql:
        run = await runs.get(sql, audience, await runs.queue(sql, job, audience, desk.now()))
        await runs.finish(sql, run, "failed", desk.now(), error=Phrase.of("jobs.not_yet"))


async def alert(desk, title, *, firing=True, audience=DESK):
    async with desk.db.transaction() as sql:
        origin = Origin(kind="webhook", name="prom", audience=audience)
        await alerts.receive(desk, sql, origin, [Signal(key=title, title=title, firing=firing)])


async def live_a_week(desk, clock, owner, member, job, size=1):
    """Leaves untouched and blocked tickets, done ones, three alerts (one open) and a job that failed twice."""
    clock.advance(days=-20)
    for number in range(size):
        await tickets.open_ticket(
            desk, owner, Draft(title=f"Rewrite the onboarding guide {number}", assignee=member.id)
        )
    clock.advance(days=15)
    for number in range(size):
        blocked = await tickets.open_ticket(desk, owner, Draft(title=f"Move the docs site {number}"))
        await tickets.move(desk, owner, blocked.id, "block", "waiting for DNS")
        for assignee, how in (member.id, "close"), (None, "close"), (member.id, "cancel"):
            ticket = await tickets.open_ticket(desk, member, Draft(title=f"Chore {number}", assignee=assignee))
            await tickets.move(desk, owner, ticket.id, how)
    for title, minutes in ("Disk full", 10), ("API slow", 30):
        await alert(desk, title)
        clock.advance(minutes=minutes)
        await alert(desk, title, firing=False)
        await fail(desk, job)
    await alert(desk, "Queue is stuck")
    clock.advance(days=5, minutes=-40)
