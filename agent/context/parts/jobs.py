"""What the jobs last posted, marked as reused; and how they stand, when the question is about them."""

from datetime import timedelta

from dawnpost.agent.context.items import jobs as items
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.question import Question
from dawnpost.agent.context.router import GENERAL
from dawnpost.core import codec
from dawnpost.core.assistant.pack import LeftOut, Route
from dawnpost.core.people import DESK
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.today import dashboard
from dawnpost.state import disk, incidents, lookups

_DAYS = 4
"""Friday's briefing is still the last one on Monday."""
_DELIVERIES = 2
_ERRORS = 5


async def gather(desk: Desk, question: Question, route: Route) -> list[Part]:
    sql, viewer, now = desk.db.read, question.viewer, desk.now()
    routed = "jobs" in route.domains
    # A briefing holds outside text, and reading it would turn a plain "open a ticket" into a proposal.
    if route.risk_level != "low" and {"candidates", GENERAL}.isdisjoint(route.domains):
        return [Part(compartment="working_state", items=await items.standings(desk, viewer))] if routed else []
    limit = 3000 if routed or GENERAL in route.domains else 900
    hidden = await jobs.hidden_from(desk, viewer)
    runs = await lookups.delivered(sql, viewer, hidden, now - timedelta(days=_DAYS), now, _DELIVERIES)
    deliveries = Part(
        priority=Priority.ROUTED if routed else Priority.BACKGROUND,
        compartment="artifact_context",
        items=[items.reused(desk, run, limit) for run in runs],
        left_out=[LeftOut(run.job, 1, "cut") for run in runs if len(run.text) > limit],
    )
    if not routed:
        return [deliveries]
    errors = await incidents.since(sql, viewer, now - timedelta(days=1), _ERRORS)
    standings = [items.of_incidents(desk, errors), *await items.standings(desk, viewer)]
    return [Part(compartment="working_state", items=standings), deliveries]


_DASHBOARD_DAYS = 3
_SEARCHED = 100
_DASHBOARD_ERRORS = 8


async def gather_dashboard(desk: Desk, question: Question, route: Route) -> list[Part]:
    """For a question about the dashboard: its state JSON and the recent interaction errors, unless a web one is meant."""
    say = desk.texts.plain
    if "web_dashboard" in route.domains:
        return [Part(assumptions=[say("evidence.web_dashboard")])]
    if "dashboard" not in route.domains:
        return []
    drawn_for = desk.viewer_of(desk.settings.discord.dashboard_channel)
    state = await dashboard.derive(desk, drawn_for if drawn_for == question.viewer else DESK)
    recent = await incidents.since(
        desk.db.read, question.viewer, desk.now() - timedelta(days=_DASHBOARD_DAYS), _SEARCHED
    )
    errors = sorted(recent, key=lambda each: each.kind != "interaction")[:_DASHBOARD_ERRORS]
    content = codec.encode_in_zone(state, desk.zone).decode()
    part = Part(
        priority=Priority.POINTED_AT,
        items=[
            items.of_incidents(desk, errors),
            items.of_state(desk, disk.FILE_NAME, content, quotes_outside=True),
        ],
        assumptions=[say("evidence.discord_dashboard")],
        verification=[say("evidence.check_dashboard")],
    )
    return [part]
