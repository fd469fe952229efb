"""How the jobs that the question names stand, and what they last posted, marked as reused."""

from collections.abc import Sequence
from datetime import timedelta

from dawnpost.agent.context.items import jobs as items
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.parts import systems
from dawnpost.agent.context.resolving import Resolved
from dawnpost.core import codec
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import LeftOut
from dawnpost.core.dates.runs import Run
from dawnpost.core.people import DESK
from dawnpost.core.settings import Job
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.search.things import RETELLING
from dawnpost.desk.today import dashboard, health
from dawnpost.state import disk, incidents, lookups

_DAYS = 8
"""Last week's report is still the last one."""
_LISTED = 20
_OUTPUTS = 3
_OUTPUT_ROOM = 3000
_FAILURE_ROOM = 600


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    named = asked.named
    found = [hit.record for hit in asked.of("job")]
    every = await jobs.standings(desk, asked.viewer) if named.has("jobs", "briefing", "failed", "plan") else []
    failed = [each for each in every if health.has_failed(each)] if systems.asks_what_fails(desk, asked) else []
    listed = [each for each in every if named.has("jobs") or (named.has("briefing") and each.job.kind in RETELLING)]
    listed = [*failed, *([] if asked.names() else listed)]
    standings = list({each.job.name: each for each in (*found, *listed)}.values())
    posted = await _retold(desk, asked, None) if named.has("posted") and not (found or asked.changing) else []
    if not standings:
        return posted
    more = len(standings[_LISTED:])
    part = Part(
        compartment="working_state",
        items=[items.of_standing(desk, each) for each in standings[:_LISTED]],
        records=standings[:_LISTED],
        left_out=[LeftOut(desk.texts.plain("context.origin.jobs"), more, "limit")] if more else [],
    )
    # An output holds outside text, and reading it would turn a plain request into a proposal.
    if asked.changing:
        return [part]
    written = outputs(desk, asked, [each for each in standings if each in (*found, *failed)])
    retelling = {each.job.name for each in found or every if each.job.kind in RETELLING}
    ahead = bool(named.periods) and all(each.first > desk.today() for each in named.periods)
    wanted = named.has("briefing", "posted") and not (named.has("when") or ahead)
    told = posted or (await _retold(desk, asked, retelling) if wanted else [])
    return [part, Part(items=written), *told]


def outputs(desk: Desk, asked: Resolved, standings: Sequence[jobs.Standing]) -> list[EvidenceItem]:
    """What the first few of these jobs last wrote, where the asker may read it."""
    return [
        items.of_output(desk, run, _FAILURE_ROOM if run.status == "failed" else _OUTPUT_ROOM)
        for each in standings
        if (run := each.last_run) and run.text and each.job.kind not in (*RETELLING, "reminder")
        if _may_read(asked, each.job, run)
    ][:_OUTPUTS]


def _may_read(asked: Resolved, job: Job, run: Run) -> bool:
    return run.delivery in ("sent", "pending") or jobs.may_manage(asked.question.actor, job)


async def _retold(desk: Desk, asked: Resolved, names: set[str] | None) -> list[Part]:
    """The last messages of these jobs, or of any."""
    now, hidden = desk.now(), await jobs.hidden_from(desk, asked.viewer)
    sent = await lookups.delivered(desk.db.read, asked.viewer, hidden, now - timedelta(_DAYS), now, _LISTED)
    runs = [run for run in sent if names is None or run.job in names][:2]
    part = Part(
        compartment="artifact_context",
        items=[items.reused(desk, run, _OUTPUT_ROOM) for run in runs],
        left_out=[LeftOut(run.job, 1, "cut") for run in runs if len(run.text) > _OUTPUT_ROOM],
    )
    return [part]


_DASHBOARD_DAYS = 3
_SEARCHED = 100
_DASHBOARD_ERRORS = 8


async def gather_dashboard(desk: Desk, asked: Resolved) -> list[Part]:
    """The Discord dashboard's state JSON and the recent interaction errors, when that dashboard is asked about."""
    say = desk.texts.plain
    if "web_dashboard" in asked.route.domains:
        return [Part(assumptions=[say("evidence.web_dashboard")])]
    if "dashboard" not in asked.route.domains:
        return []
    drawn_for = desk.viewer_of(desk.settings.discord.dashboard_channel)
    state = await dashboard.derive(desk, drawn_for if drawn_for == asked.viewer else DESK)
    recent = await incidents.since(desk.db.read, asked.viewer, desk.now() - timedelta(days=_DASHBOARD_DAYS), _SEARCHED)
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
