"""The answer when no model gives one: what was gathered for the question, laid out as a panel."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.agent.context import words
from dawnpost.agent.context.assembler import Gathered
from dawnpost.agent.context.cues import STATES
from dawnpost.agent.context.part import Part, Priority, admit
from dawnpost.agent.context.parts.day import asked_days
from dawnpost.agent.context.resolving import Resolved
from dawnpost.core import markup
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.traces import Understood
from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.core.search.words import overlap
from dawnpost.core.settings.entries import shown_name
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import day, navigation, records, why
from dawnpost.desk.panels.records import Entry
from dawnpost.desk.search import finding
from dawnpost.desk.sources import sources
from dawnpost.desk.today import overview
from dawnpost.state import disk
from dawnpost.state.snapshots import Snapshot

_TEXT_ROOM, _LEAST_TEXT = 1400, 200
"""Characters for all the evidence that is shown by its text, and the least for one item."""
_QUOTED = 3
_LIKELIEST, _MANY_COMMANDS = 3, 10
_OF_A_TICKET = re.compile(r"#(\d+)\b")
_KIND_OF_HIT = {
    "ticket": "tickets", "event": "events", "deadline": "due", "job": "jobs", "candidate": "candidates",
    "memory": "memories", "alert": "alerts", "tile": "status", "error": "status", "task": "github",
    "standup": "standups",
}  # fmt: skip
_MOVES = {f"/ticket {verb}" for verb in ("cancel", "reopen", "start", "block", "note", "decide")}
_MADE_WITH = {"tickets": "/ticket open", "memory": "/remember", "jobs": "/remind"}


def understood(asked: Resolved) -> Understood:
    named = asked.named
    return Understood(
        periods=named.periods,
        people=tuple(each.id for each in named.people) or asked.whose,
        states=tuple(sorted(named.cues & (STATES | {"decisions"}))),
        words=named.words,
        small_talk=named.small_talk,
        change=asked.changing or named.creating or named.form == "order",
    )


async def panel(desk: Desk, gathered: Gathered, *, with_images: bool = False) -> Document:
    t, asked, named = desk.texts, gathered.asked, gathered.asked.named
    # What is always known of the asker is an answer only to a question about that.
    of_memory = named.has("memory") and not asked.names()
    parts = [
        part
        for part in gathered.parts
        if part.priority <= Priority.ROUTED or (of_memory and part.compartment == "durable_memory")
    ]
    entries = _entries(desk, asked, parts)
    unread = [Row(t("facts.files"))] if asked.question.attachments or with_images else []
    if unread and not (named.tickets or named.periods):
        return Document(None, [Section(None, unread)])
    ordered = named.form == "order"
    if named.form != "how_to" and (asked.changing or named.creating or (ordered and (named.tickets or asked.names()))):
        return await _not_done(desk, asked, entries)
    if how_to := named.has("help") and not asked.names():
        entries = [each for each in entries if each.kind == "commands"]
        entries = entries[:_LIKELIEST] if len(entries) < _MANY_COMMANDS else []
    if named.small_talk or (how_to and not entries):
        introduction = Row(t("facts.introduction", greeted=named.small_talk))
        return Document(None, [Section(None, [introduction]), controls(navigation.to_panels(t)[:2])])
    if how_to:
        return Document(None, records.sections(desk, entries))
    undone = [Row(t("facts.not_done", buttons=False, commands=[]))] if ordered else []
    return await _found(desk, asked, parts, entries, [*undone, *unread])


async def _not_done(desk: Desk, asked: Resolved, entries: Sequence[Entry]) -> Document:
    """Says that a change was not made and how to make it, with the things that it may be about."""
    about = asked.named.tickets or asked.hits
    things = [each for each in entries if about and (each.row.controls or each.choice)][:_LIKELIEST]
    head = Row(desk.texts("facts.not_done", buttons=bool(things), commands=await _commands(desk, asked)))
    ways = records.to_panels(desk, [each.kind for each in things])
    return Document(None, [Section(None, [head]), *records.sections(desk, things), controls(ways)], "warning")


async def _found(
    desk: Desk, asked: Resolved, parts: Sequence[Part], entries: Sequence[Entry], notices: Sequence[Row]
) -> Document:
    t, named = desk.texts, asked.named
    states = await _sources_read(desk, asked, parts, found=bool(entries))
    gaps = _gaps(desk, asked, states)
    head = [*notices, *day.gap_rows(t, gaps, 2)]
    if asked_days(desk, asked) and not sources.timed(desk, asked.viewer):
        head.append(Row(t("facts.no_calendar")))
    known = {each.id for part in parts for each in part.records if isinstance(each, Ticket)}
    head += (Row(t("evidence.no_ticket", id=number)) for number in named.tickets if number not in known)
    foot = _ages(desk, [state for state in states if state.name not in {gap.source for gap in gaps}])
    # These may have been found by words that the index does not know.
    lost = asked.lost and not any(each.kind in ("other", "standups") for each in entries)
    if lost and not (named.kinds or named.periods or named.people):
        head.append(Row(t("facts.nearest" if entries else "facts.no_match", words=named.words)))
    elif not (entries or named.tickets):
        what = why.understanding(t, asked.route, understood(asked))
        head.append(Row(t("facts.none", gaps=gaps), note=t("facts.searched", what=what)))
    elif lost:
        foot.insert(0, Row(t("facts.passed_over", words=named.words), quiet=True))
    first = _leading_kind(asked)
    kinds = sorted((each.kind for each in entries), key=first.__ne__)
    drawn = records.sections(
        desk, entries, first, partial=any(part.left_out for part in parts), on=_one_day(desk, asked)
    )
    ways = records.to_panels(desk, kinds) or [navigation.home(t)]
    return Document(None, [Section(None, head), *drawn, Section(None, foot), controls(ways)])


def _one_day(desk: Desk, asked: Resolved) -> date | None:
    """The day that is asked about, if it is a single one."""
    days = {end for period in asked_days(desk, asked) for end in (period.first, period.last)}
    return days.pop() if len(days) == 1 else None


def _leading_kind(asked: Resolved) -> str:
    """The kind of section that is likeliest to hold the answer."""
    named = asked.named
    if named.tickets:
        return "tickets"
    if asked.names() and not named.has("free"):
        return _KIND_OF_HIT.get(asked.hits[0].kind, "other")
    if named.cues & STATES or named.has("plan", "free", "agenda", "deadlines", "tickets", "jobs", "systems", "alerts"):
        return "tickets" if named.has("tickets", "blocked") else ""
    return "other" if named.kinds or not named.periods else ""


def _entries(desk: Desk, asked: Resolved, parts: Sequence[Part]) -> list[Entry]:
    """Each part by its records' rows. One that has no records, or a record with no row, is shown by its text."""
    entries: list[Entry] = []
    texts: list[EvidenceItem] = []
    on = _one_day(desk, asked)
    for part in parts:
        own = [records.entry(desk, each, on) for each in part.records]
        if not (own and all(own)):
            texts += (admit(desk, each, 0) for each in part.items if not _is_for_a_model(part, each))
            continue
        for record, each in zip(part.records, filter(None, own), strict=True):
            if isinstance(record, Ticket):
                each = _with_quotes(desk, asked, each, [it for it in part.items if it.origin == f"#{record.id}"])
            if not isinstance(record, Snapshot) or asked.named.has("sources"):  # Otherwise it is a gap's warning.
                entries.append(each)
    room = max(_TEXT_ROOM // max(len(texts), 1), _LEAST_TEXT)
    entries += (_by_its_text(desk, each, room) for each in texts)
    once: dict[tuple[Markup | None, Markup | None], Entry] = {}
    for each in entries:
        once.setdefault((each.row.text, None if each.kind == "tickets" else each.row.note), each)
    return list(once.values())


def _is_for_a_model(part: Part, item: EvidenceItem) -> bool:
    """Whether it is what came with the question, a skill, or raw state."""
    attached = item.source == "file" and item.trust == "external_claim"
    return part.compartment == "session_context" or bool(part.skills) or attached or item.origin == disk.FILE_NAME


def _with_quotes(desk: Desk, asked: Resolved, entry: Entry, items: Sequence[EvidenceItem]) -> Entry:
    """A ticket's row with the lines of its details, notes and decisions that bear on the question."""
    lines = [line for item in items for line in admit(desk, item, 0).text.splitlines()[1:] if line.strip()]
    named = asked.named
    matching = [line for line in lines if overlap(" ".join(named.words), line)]
    chosen = matching or (lines if named.past or named.has("decisions") else [])
    quotes = [desk.texts("common.cut", text=line, room=160) for line in chosen[-_QUOTED:]]
    note = Markup("\n").join(filter(None, [entry.row.note, *quotes]))
    return entry._replace(row=replace(entry.row, note=note or None))


def _by_its_text(desk: Desk, item: EvidenceItem, room: int) -> Entry:
    t, ticket = desk.texts, _OF_A_TICKET.match(item.origin) if item.source == "ticket" else None
    opens = (Button(t.plain("common.open"), "ticket", (int(ticket[1]),)),) if ticket else ()
    text = t("common.verbatim", text=markup.shorten(item.text.strip(), room))
    return Entry("other", Row(text, opens, note=t("facts.origin", item=item)))


async def _commands(desk: Desk, asked: Resolved) -> list[str]:
    """The commands that are likeliest to make the change."""
    if asked.named.creating:
        return [path for cue, path in _MADE_WITH.items() if cue in asked.named.cues]
    about_a_ticket = bool(asked.named.tickets or asked.names("ticket") or asked.named.has("tickets"))
    if about_a_ticket and words.found(words.listed("close"), words.fold(asked.question.text)):
        return ["/ticket close"]
    # Every ticket's command has the word "ticket", and a title's words are not the verb.
    text = asked.question.text
    if about_a_ticket:
        titles = " ".join(hit.title for hit in asked.of("ticket"))
        text = " ".join(word for word in text.split() if not overlap(word, f"ticket 티켓 {titles}"))
    hits = await finding.search(desk, asked.viewer, text, kinds=["command"], limit=_MANY_COMMANDS)
    if about_a_ticket:
        return [hit.title for hit in hits if hit.title in _MOVES][:1] or ["/ticket edit"]
    return [] if asked.names() or asked.of("job") else [hit.title for hit in hits if hit.match.strong][:2]


async def _sources_read(desk: Desk, asked: Resolved, parts: Sequence[Part], *, found: bool) -> list[Snapshot]:
    """The sources behind the evidence, and those whose silence is part of the answer."""
    origins = {item.origin for part in parts for item in part.items if item.source == "web"}
    silent = sources.timed(desk, asked.viewer) if asked_days(desk, asked) or (asked.lost and not found) else []
    visible = sources.visible(desk, asked.viewer)
    return await sources.states(desk, [each for each in visible if each in silent or shown_name(each.name) in origins])


def _gaps(desk: Desk, asked: Resolved, states: list[Snapshot]) -> list[overview.Gap]:
    timed = {each.name for each in sources.timed(desk, asked.viewer)}
    days = [end for period in asked_days(desk, asked) for end in (period.first, period.last)]
    gaps = overview.gaps_in(desk, states, desk.today())
    gaps += (gap for each in days for gap in overview.gaps_in(desk, states, each) if gap.source in timed)
    return list({gap.source: gap for gap in reversed(gaps)}.values())[::-1]


def _ages(desk: Desk, states: Sequence[Snapshot]) -> list[Row]:
    """One line of when the sources were read, the oldest first."""
    t, names = desk.texts, defaultdict[str, list[str]](list)
    for at, name in sorted((state.as_of, state.name) for state in states if state.as_of):
        names[t.when(at)].append(name)
    read = [t("facts.read", at=at, names=own) for at, own in names.items()]
    return [Row(t.series(read[:3]), quiet=True)] if read else []
