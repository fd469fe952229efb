"""Events, deadlines and tiles as evidence: a few lines of one source in each item, with its age and caveat."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from dawnpost.agent.context import freshness
from dawnpost.agent.context.items import jobs
from dawnpost.core.agenda import Appointment
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.facts import Deadline, Task
from dawnpost.core.settings.entries import shown_name
from dawnpost.desk.desk import Desk
from dawnpost.desk.roster import Member
from dawnpost.desk.sources import sources
from dawnpost.desk.today import agenda, duties
from dawnpost.desk.today.free_time import WAKING, FreeDay
from dawnpost.state.snapshots import Snapshot, Sourced

_LINES = 12
"""In one item, so that a full calendar is left out in part and not whole."""

Line = tuple[str, str, str]
"""A source's name, a line of text, and a link or nothing."""


def of_source(desk: Desk, state: Snapshot, text: str, links: Iterable[str] = ()) -> EvidenceItem:
    """An evidence item from a source. Any trouble in reading the source follows the text."""
    source = sources.named(desk, state.name)
    caveat = desk.plugins.sources[source.kind].caveat if source else None
    trouble = desk.texts.plain("evidence.source_trouble", state=state) if state.status != "ok" else ""
    return EvidenceItem(
        text="\n".join(filter(None, (text, trouble))) or desk.texts.plain("evidence.source_old"),
        origin=shown_name(state.name),
        captured_at=state.as_of,
        source="web",
        freshness=freshness.of_source(desk, state),
        trust="external_claim",
        caveat=desk.texts.plain_phrase(caveat) if caveat else "",
        links=tuple(filter(None, links)),
    )


def of_lines(desk: Desk, states: Sequence[Snapshot], lines: Sequence[Line]) -> list[EvidenceItem]:
    """Group the sources' lines into evidence items. Every source's first item comes before any second one."""
    ranked = []
    for state in states:
        own = [line for line in lines if line[0] == state.name]
        for start in range(0, len(own), _LINES):
            _, texts, links = zip(*own[start : start + _LINES], strict=True)
            ranked.append((start, of_source(desk, state, "\n".join(texts), links)))
    return [item for _, item in sorted(ranked, key=lambda each: each[0])]


def event_lines(desk: Desk, events: Iterable[Sourced[Appointment]], *, whole: bool = False) -> list[Line]:
    """A line for each event; `whole` adds its call, its attendees and its description."""

    def line(event: Appointment) -> str:
        first = event.start.day(desk.zone)
        days = (event.end.day(desk.zone) - first).days if event.end else 1
        last, ahead = first + timedelta(days - 1), (first - desk.today()).days
        return desk.texts.plain("evidence.event", event=event, days=days, last=last, ahead=ahead, whole=whole)

    return [(each.source, line(each.fact), each.fact.url) for each in events]


def deadline_lines(desk: Desk, deadlines: Iterable[Sourced[Deadline]]) -> list[Line]:
    def line(deadline: Deadline) -> str:
        past, ahead = deadline.due.end(desk.zone) <= desk.now(), (deadline.due.day(desk.zone) - desk.today()).days
        return desk.texts.plain("evidence.deadline", deadline=deadline, past=past, ahead=ahead)

    return [(each.source, line(each.fact), each.fact.url) for each in deadlines]


def task_lines(desk: Desk, tasks: Iterable[Sourced[Task]]) -> list[Line]:
    return [(each.source, desk.texts.plain("evidence.task", task=each.fact), each.fact.url) for each in tasks]


def of_free(desk: Desk, days: Sequence[FreeDay], members: Sequence[Member]) -> EvidenceItem:
    """The gaps that code worked out, each also on the clock of any member in another zone."""
    others = [each for each in members if each.zone != desk.zone]
    text = desk.texts.plain("evidence.free", days=days, members=members, others=others, waking=WAKING)
    item = jobs.of_state(desk, desk.texts.plain("context.origin.agenda"), text)
    return replace(item, authors=tuple(each.id for each in members))


def silent(desk: Desk, states: Sequence[Snapshot], lines: Sequence[Line], days: sources.Days) -> list[EvidenceItem]:
    """An item for each source with no line, saying whether it has nothing on those days or they are unknown."""
    spoke = {name for name, _, _ in lines}
    items = []
    for state in (state for state in states if state.name not in spoke):
        known = all(map(state.covers, days))
        text = desk.texts.plain("evidence.no_events", first=days[0], last=days[1], known=known)
        items.append(replace(of_source(desk, state, text), caveat=""))
    return items


async def of_period(desk: Desk, viewer: int, first: date, last: date) -> list[EvidenceItem]:
    deadlines = await duties.all_deadlines(desk, viewer, last)
    stored = duties.without_entries(await agenda.stored_events(desk, viewer, first, last), deadlines, desk.zone)
    events, _ = await agenda.as_seen(desk, viewer, stored, (first, last), None)
    lines = deadline_lines(desk, (each for each in deadlines if each.fact.due.day(desk.zone) >= first))
    lines += event_lines(desk, events, whole=first == last)
    states = await sources.states(desk, sources.timed(desk, viewer))
    return [*silent(desk, states, lines, (first, last)), *of_lines(desk, states, lines)]
