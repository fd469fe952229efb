"""The desk itself as evidence: its members, what its model costs, and its commands."""

from collections.abc import Sequence

from msgspec.structs import replace

from dawnpost.agent.context.items.jobs import of_state
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.dates.periods import Period
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.desk.roster import Member
from dawnpost.desk.search.things import DeskCommand
from dawnpost.state import spend


def of_member(desk: Desk, member: Member) -> EvidenceItem:
    """A member's names, id and local time. People choose their own names, so these count as their words."""
    theirs = desk.reading_as(desk.language, member.zone) if member.zone != desk.zone else desk
    text = desk.texts.plain("evidence.member", member=member, now=theirs.texts.exact(desk.now()))
    return replace(of_state(desk, desk.texts.plain("context.origin.members"), text), authors=(member.id,))


async def of_spend(desk: Desk, periods: Sequence[Period] = ()) -> EvidenceItem:
    """What the model cost today, this month and in those periods."""
    today = spending.budget_day(desk)
    wanted = list(dict.fromkeys([*periods, Period(today, today), Period(today.replace(day=1), today)]))
    days = await spend.days_since(desk.db.read, min(each.first for each in wanted))
    sums = [(period, sum(each.usd for each in days if period.holds(each.day))) for period in wanted]
    text = desk.texts.plain("evidence.spend", sums=sums, budget=desk.settings.model.daily_budget_usd)
    return of_state(desk, "/usage", text)


def of_commands(desk: Desk, commands: Sequence[DeskCommand]) -> EvidenceItem:
    lines = (f"/{each.path}: {each.description}" for each in commands)
    return of_state(desk, desk.texts.plain("context.origin.commands"), "\n".join(lines))
