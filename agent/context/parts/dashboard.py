"""For a question about the dashboard: its state JSON and the recent interaction errors, unless a web one is meant."""

from datetime import timedelta

from dawnpost.agent.context.items import jobs as items
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.question import Question
from dawnpost.core import codec
from dawnpost.core.assistant.pack import Route
from dawnpost.core.people import DESK
from dawnpost.desk.desk import Desk
from dawnpost.desk.today import dashboard
from dawnpost.state import dashboard_file, incidents

_DAYS = 3
_SEARCHED = 100
_ERRORS = 8


async def gather(desk: Desk, question: Question, route: Route) -> list[Part]:
    say = desk.texts.plain
    if "web_dashboard" in route.domains:
        return [Part(assumptions=[say("evidence.web_dashboard")])]
    if "dashboard" not in route.domains:
        return []
    drawn_for = desk.viewer_of(desk.settings.discord.dashboard_channel)
    state = await dashboard.derive(desk, drawn_for if drawn_for == question.viewer else DESK)
    recent = await incidents.since(desk.db.read, question.viewer, desk.now() - timedelta(days=_DAYS), _SEARCHED)
    errors = sorted(recent, key=lambda each: each.kind != "interaction")[:_ERRORS]
    content = codec.encode_in_zone(state, desk.zone).decode()
    part = Part(
        priority=Priority.POINTED_AT,
        items=[
            items.of_incidents(desk, errors),
            items.of_state(desk, dashboard_file.FILE_NAME, content, quotes_outside=True),
        ],
        assumptions=[say("evidence.discord_dashboard")],
        verification=[say("evidence.check_dashboard")],
    )
    return [part]
