"""Records of any kind as one panel: a section for each kind, in the rows and with the buttons of its own panel."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.absences import Absence
from dawnpost.core.agenda import Appointment
from dawnpost.core.alerts import Alert
from dawnpost.core.candidates import Candidate
from dawnpost.core.documents import MOST_CHOICES, Button, Choice, Menu, Row, Section
from dawnpost.core.facts import Deadline, Task
from dawnpost.core.github import Issue, Pull
from dawnpost.core.memory.records import Memory
from dawnpost.core.standups import Answer
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs.jobs import Standing
from dawnpost.desk.panels import alerts, day, tickets
from dawnpost.desk.roster import Member
from dawnpost.desk.search.things import DeskCommand
from dawnpost.desk.standups import summary
from dawnpost.desk.today import duties
from dawnpost.desk.today.free_time import FreeDay
from dawnpost.desk.today.systems import ErrorGroup, ShownTile
from dawnpost.state.snapshots import Snapshot, Sourced

KINDS = (
    "free", "alerts", "status", "due", "events", "tickets", "standups", "github", "jobs", "candidates", "memories",
    "people", "sources", "commands", "other",
)  # fmt: skip
"""In the order of their sections."""
_PANELS = {
    "alerts": "alerts",
    "status": "health",
    "due": "today",
    "events": "today",
    "tickets": "tickets",
    "github": "today",
    "jobs": "jobs",
    "candidates": "candidates",
    "memories": "memory",
    "sources": "health",
}
"""Where the rest of a kind is."""
_MENUS = {
    "tickets": ("ticket", "tickets.pick"),
    "candidates": ("candidate", "candidates.pick"),
    "due": ("duty", "today.pick_duty"),
}
_ROWS, _LEAST, _BUTTONS = 14, 2, 5
"""A phone's screen or so of rows, and few enough buttons for one message."""


class Entry(NamedTuple):
    kind: str
    row: Row
    choice: Choice | None = None
    """What stands for it in its section's menu."""
    rank: int = 0
    """The higher it is, the sooner it is left out."""


def entry(desk: Desk, record: object, on: date | None = None) -> Entry | None:
    """A record's row; None for a kind that has none. An event of the day `on` does not repeat that day."""
    t = desk.texts

    def opens(action: str, *args: str | int) -> tuple[Button]:
        return (Button(t.plain("common.open"), action, args),)

    match record:
        case Ticket():
            [row] = tickets.rows(desk, [record])
            reason = t("common.cut", text=markup.one_line(record.blocked_reason or ""), room=80)
            row = replace(row, controls=opens("ticket", record.id), note=t.series(filter(None, [row.note, reason])))
            return Entry("tickets", row, tickets.choice(record))
        case Sourced():
            return _of_source(desk, record, on)
        case Alert():
            return Entry("alerts", alerts.row(t, record))
        case ShownTile():
            return Entry("status", day.tile_rows(t, [record])[0])
        case ErrorGroup():
            return Entry("status", replace(day.error_rows(t, [record], 160)[0], quiet=False))
        case Standing(job=job, last_run=run):
            note = t("jobs.last", run=run) if run else None
            return Entry("jobs", Row(t("jobs.name", standing=record), opens("job", job.name), note=note))
        case Candidate():
            note = t.series(
                filter(None, [t(f"candidates.status.{record.status}"), t("candidates.line", candidate=record)])
            )
            row = Row(t("candidates.name", candidate=record), opens("candidate", record.id), note=note)
            return Entry("candidates", row, Choice(record.title, str(record.id)))
        case Memory():
            text, note = t("common.cut", text=record.text, room=200), t("search.kind.memory", it=record)
            return Entry("memories", Row(text, opens("memory.show", record.id), note=note))
        case Answer(turn=turn):
            said = summary.said_lines(t, turn.said) or summary.fact_lines(t, turn.facts)
            lines = Markup("\n").join([t("facts.standup", answer=record), *said])
            return Entry("standups", Row(lines))
        case FreeDay():
            return Entry("free", Row(t("facts.free", day=record)))
        case Member():
            now = desk.reading_as(desk.language, record.zone).texts.exact(desk.now())
            return Entry("people", Row(t("facts.member", member=record, now=now)))
        case Absence():
            return Entry("people", Row(t("standups.away.row", absence=record)))
        case Snapshot():
            return Entry("sources", Row(t("facts.source", state=record)))
        case DeskCommand():
            return Entry("commands", Row(t("facts.command", command=record)))
    return None


def _of_source(desk: Desk, record: Sourced[Any], on: date | None) -> Entry | None:
    t, fact = desk.texts, record.fact
    match fact:
        case Appointment():
            over = (fact.end or fact.start).start(desk.zone) < desk.now() and not fact.start.all_day
            row = Row(t("facts.event", event=fact, dated=fact.start.day(desk.zone) != on))
            return Entry("events", row, rank=2 if over else int(fact.start.all_day))
        case Deadline():
            duty = duties.of_deadline(desk, record)
            [row] = day.duty_rows(t, [replace(duty, overdue=duty.overdue and fact.is_open)])
            return Entry("due", row, Choice(duty.title, duty.key) if fact.is_open else None, rank=not fact.is_open)
        case Task():
            note = t("search.kind.task", it=fact, source=record.source)
            return Entry("github", Row(t("facts.task", task=fact), note=note))
        case Pull():
            return Entry("github", Row(t("github.line.pulls", it=fact, need=fact.need(desk.now()))))
        case Issue():
            return Entry("github", Row(t("github.line.issues", it=fact)))
    return None


def sections(
    desk: Desk, entries: Sequence[Entry], first: str = "", *, partial: bool = False, on: date | None = None
) -> list[Section]:
    """A section for each kind, that of `first` leading. They share the room, and each counts what it leaves out.

    `partial` says that the entries are themselves only the first of more.
    """
    t = desk.texts
    by_kind = {kind: [each for each in entries if each.kind == kind] for kind in sorted(KINDS, key=first.__ne__)}
    lengths = [len(own) for own in by_kind.values()]
    room = max(each for each in range(_ROWS + 1) if each <= _LEAST or sum(min(each, n) for n in lengths) <= _ROWS)
    shown = {kind: own if len(own) == room + 1 else _best(own, room) for kind, own in by_kind.items() if own}
    crowded = sum(bool(each.row.controls) for own in shown.values() for each in own) > _BUTTONS
    drawn, buttons = [], 0
    for kind, own in shown.items():
        choices = tuple(each.choice for each in by_kind[kind] if each.choice)[:MOST_CHOICES]
        by_menu = choices and (kind == "due" or (crowded and len(own) > 1))
        rows = []
        for each in own:
            buttons += bool(each.row.controls) and not by_menu
            rows.append(replace(each.row, controls=()) if by_menu or buttons > _BUTTONS else each.row)
        if more := len(by_kind[kind]) - len(own):
            rows.append(Row(t("facts.more", count=more, at_least=partial), quiet=True))
        if by_menu:
            action, label = _MENUS[kind]
            rows.append(Row(None, (Menu(t.plain(label), action, (), choices),)))
        title = t(f"facts.kind.{kind}", on=on) if kind != "other" or len(shown) > 1 else None
        drawn.append(Section(title, rows))
    return drawn


def _best(entries: Sequence[Entry], room: int) -> list[Entry]:
    """Those of the lowest rank, in their own order."""
    places = sorted(range(len(entries)), key=lambda at: entries[at].rank)[:room]
    return [entries[at] for at in sorted(places)]


def to_panels(desk: Desk, kinds: Sequence[str]) -> list[Button]:
    """Buttons to the panels that have the rest of these kinds."""
    panels = list(dict.fromkeys(_PANELS[kind] for kind in kinds if kind in _PANELS))[:2]
    say = desk.texts.plain
    return [Button(say("alerts.do.list" if each == "alerts" else f"dashboard.to.{each}"), each) for each in panels]
