"""Jobs, their runs and the bot's own failures as evidence."""

from collections.abc import Sequence

from msgspec.structs import replace

from dawnpost.agent.context import freshness
from dawnpost.core import markup
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.dates.runs import Run
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs, schedules
from dawnpost.state.incidents import Incident


def of_state(desk: Desk, origin: str, text: str, *, quotes_outside: bool = False) -> EvidenceItem:
    """An evidence item for the desk's own state, read just now."""
    return EvidenceItem(
        text=text,
        origin=origin,
        captured_at=desk.now(),
        source="command",
        freshness="live",
        trust="local_state",
        quotes_outside=quotes_outside,
    )


async def standings(desk: Desk, viewer: int) -> list[EvidenceItem]:
    return [of_standing(desk, each) for each in await jobs.standings(desk, viewer)]


def of_standing(desk: Desk, standing: jobs.Standing) -> EvidenceItem:
    job, run = standing.job, standing.last_run
    text = desk.texts.plain("evidence.job", standing=standing, subject=schedules.subject_of(job))
    item = of_state(desk, job.name, text, quotes_outside=bool(run and run.error))
    return replace(item, authors=tuple(filter(None, [job.user or job.author])))


def of_runs(desk: Desk, job: str, runs: Sequence[Run]) -> EvidenceItem:
    return of_state(desk, job, "\n".join(desk.texts.plain("evidence.run", run=run) for run in runs))


def of_incidents(desk: Desk, incidents: Sequence[Incident]) -> EvidenceItem:
    text = desk.texts.plain("evidence.incidents", incidents=incidents).strip()
    return of_state(desk, "incidents", text, quotes_outside=bool(incidents))


def reused(desk: Desk, run: Run, limit: int) -> EvidenceItem:
    """A run's message, cut to `limit` characters. It supplies no link, since a model may have written it."""
    return EvidenceItem(
        text=markup.shorten(run.text, limit),
        origin=run.job,
        captured_at=run.finished_at,
        source="session",
        freshness=freshness.of_moment(desk, run.finished_at),
        trust="external_claim",
        use_as="background",
        caveat=desk.texts.plain("evidence.reused", waiting=run.delivery != "sent"),
    )


def of_output(desk: Desk, run: Run, limit: int) -> EvidenceItem:
    """The end of what a run wrote, which is where a failure gives its cause."""
    text = desk.texts.plain("evidence.output", run=run, text=run.text[-limit:], cut=len(run.text) > limit)
    return replace(reused(desk, run, limit), text=text, source="command", use_as="evidence", caveat="")
