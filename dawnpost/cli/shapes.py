"""Records as the command line's JSON gives them. Each key is named, so that no new field gets out unasked."""

from dawnpost.core.agenda import Appointment, Shift
from dawnpost.core.candidates import Candidate
from dawnpost.core.checks import CheckResult
from dawnpost.core.dates.runs import Run
from dawnpost.core.facts import Deadline
from dawnpost.core.people import id_text
from dawnpost.core.settings.entries import shown_name
from dawnpost.core.tickets import LINE_LIMIT, Artifact, TicketEvent
from dawnpost.desk.today.duties import Duty
from dawnpost.state.snapshots import Snapshot, Sourced
from dawnpost.templates.texts import Texts

Shape = dict[str, object]


def _fields(record: object, names: str) -> Shape:
    return {name: getattr(record, name) for name in names.split()}


def event(each: Sourced[Appointment]) -> Shape:
    fact = each.fact
    shown = {"title": fact.title, "start": fact.start, "end": fact.end, "location": fact.location, "url": fact.url}
    shown |= _fields(fact, "free join_url attendees description")
    return {**shown, "source": shown_name(each.source), "clash": fact.clash, "moved_from": fact.moved_from}


def shift(each: Sourced[Shift]) -> Shape:
    event, to = each.fact.event, each.fact.to
    change = "moved" if to else "cancelled"
    return {"title": event.title, "change": change, "was": event.start, "now": to, "source": shown_name(each.source)}


def deadline(each: Sourced[Deadline]) -> Shape:
    return _fields(each.fact, "title due submission settled course url") | {"source": shown_name(each.source)}


def task(each: Duty) -> Shape:
    return {"title": each.title, "url": each.url, "source": shown_name(each.source)}


def source(t: Texts, state: Snapshot) -> Shape:
    error = "; ".join(t.plain_phrase(problem) for problem in state.problems)
    return {"name": shown_name(state.name), "status": state.status, "as_of": state.as_of, "error": error or None}


def candidate(each: Candidate) -> Shape:
    return _fields(each, "id title url status summary found_at ticket") | {"source": shown_name(each.source)}


def run(t: Texts, each: Run) -> Shape:
    shown = _fields(each, "id job slot status attempts finished_at text delivery")
    return shown | {"error": each.error and t.plain_phrase(each.error)}


def result(t: Texts, each: CheckResult) -> Shape:
    worded = {"check": each.check.typed, "why": t.plain_phrase(each.why)}
    return worded | _fields(each, "scope outcome output commit at")


def history_entry(t: Texts, each: TicketEvent) -> Shape:
    summary = t.plain(f"tickets.happened.{each.kind}", detail=each.detail, room=LINE_LIMIT)
    described = {"actor": id_text(each.actor), "summary": summary, "text": each.detail.get("text", "")}
    return _fields(each, "at kind agent") | described


def artifact(each: Artifact) -> Shape:
    shown = _fields(each, "id ticket kind name location final sha256 added_at agent")
    return shown | {"added_by": id_text(each.added_by)}
