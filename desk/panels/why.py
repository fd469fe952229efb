""" "Why?": what one turn understood, looked at, left out and did, and who answered."""

from datetime import datetime

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.assistant import citations, prose
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import ContextPack, Route
from dawnpost.core.assistant.traces import ToolUse, Trace, Turn, Understood
from dawnpost.core.documents import Document, Row, Section, controls
from dawnpost.core.errors import Refused
from dawnpost.core.people import DESK, Actor
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels.answer import problem_row
from dawnpost.desk.panels.day import capped
from dawnpost.desk.panels.navigation import Page
from dawnpost.state import traces
from dawnpost.templates.texts import Texts

PAGE_SIZE = 6
EXCERPT = 120
_LEFT_OUT = 6


async def visible_trace(desk: Desk, actor: Actor, trace_id: int) -> Trace:
    if (trace := await traces.get(desk.db.read, actor.id, trace_id)) is None:
        raise Refused("why.not_found", id=trace_id)
    return trace


def panel(t: Texts, trace: Trace, page: int) -> Document:
    """One page of the "Why?" panel.

    The first page has the overview, and the evidence runs on over the others, what was cited first.
    """
    turn = trace.turn
    last = max(len(turn.evidence) - 1, 0) // PAGE_SIZE
    page = min(page, last)
    evidence = _evidence(t, turn, trace.at, slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE), EXCERPT)
    sections = [evidence] if page else [*_before(t, turn), evidence, *_after(t, turn)]
    turns = Page(page, PAGE_SIZE).buttons(t, len(turn.evidence) - page * PAGE_SIZE, "ask.why.page", trace.id)
    foot = Section(None, [Row(t("why.in_full", id=trace.id), quiet=True)])
    return Document(t("why.title"), [*map(_unlinked, sections), foot, controls(turns)])


def _unlinked(section: Section) -> Section:
    """The section with its links disabled, since tool arguments and earlier answers are the model's words."""
    rows = [
        replace(row, text=row.text and prose.unlinked(row.text), note=row.note and prose.unlinked(row.note))
        for row in section.rows
    ]
    return Section(section.title, rows)


def in_full(t: Texts, turn: Turn, at: datetime) -> list[Section]:
    """The whole explanation with nothing cut, and the pack's own fields, for the command line."""
    return [*_before(t, turn), _evidence(t, turn, at, slice(None), None), *_after(t, turn), *_frame(t, turn.pack)]


def understanding(t: Texts, route: Route, understood: Understood) -> Markup:
    """What a question was taken to ask for, in one line: its topics, and which, whose and when."""
    topics = [t(key) if t.has(key := f"why.about.{each}") else Markup.escape(each) for each in route.domains]
    return t.series(
        [
            *(topics[:3] or [t("why.about.general")]),
            *(t("why.ticket", id=number) for number in route.tickets),
            *(t(f"why.state.{each}") for each in understood.states if t.has(f"why.state.{each}")),
            *map(markup.user, understood.people[:5]),
            *(t("evidence.period", period=each) for each in understood.periods[:3]),
            *([t("why.words", words=understood.words)] if understood.words else []),
        ]
    )


def _before(t: Texts, turn: Turn) -> list[Section]:
    asked = Section(None, [Row(t("assistant.asked", question=turn.question))])
    if turn.pack is None:
        return [asked]
    route, understood = turn.pack.route, turn.understood
    form = "small_talk" if understood.small_talk else "change" if understood.change else "question"
    turns = len(turn.pack.history)
    line = t(f"why.form.{form}", what=understanding(t, route, understood))
    return [asked, Section(t("why.understood"), [Row(line, note=t("why.earlier", turns=turns) if turns else None)])]


def _evidence(t: Texts, turn: Turn, at: datetime, shown: slice, room: int | None) -> Section:
    cited = {item.id for item in citations.resolve(turn.reply, turn.evidence).items}
    items = sorted(turn.evidence, key=lambda item: item.id not in cited)

    def row(item: EvidenceItem) -> Row:
        minutes = max(int((at - item.captured_at).total_seconds() // 60), 0) if item.captured_at else None
        head = t("why.item", item=item, cited=item.id in cited, minutes=minutes)
        if room is None:
            return Row(t("why.whole", item=item, head=head))
        excerpt = markup.shorten(" / ".join(filter(None, item.text[: 2 * room].splitlines())), room)
        return Row(head, note=t("common.verbatim", text=excerpt))

    return Section(t("why.evidence", count=len(items)), [row(item) for item in items[shown]])


def _after(t: Texts, turn: Turn) -> list[Section]:
    left_out = [Row(t("why.left_out_line", entry=each)) for each in (turn.pack.left_out if turn.pack else ())]
    if turn.pack and turn.channel and turn.viewer == DESK:
        left_out.append(Row(t("why.private")))
    done = [_of_tool(t, use) for use in turn.tools]
    done += [Row(t("why.changes", count=turn.changes))] if turn.pack else []
    return [
        Section(t("why.left_out"), capped(t, left_out, _LEFT_OUT)),
        Section(t("why.done"), done),
        Section(t("specialists.why.title"), [Row(t("specialists.why.line", turn=each)) for each in turn.consulted]),
        Section(t("why.answered_by"), _who_answered(t, turn)),
    ]


def _of_tool(t: Texts, use: ToolUse) -> Row:
    did = t(key) if t.has(key := f"why.did.{use.name}") else t("why.used", name=use.name.replace("_", " "))
    arguments = use.arguments.items() if isinstance(use.arguments, dict) else ()
    given = ", ".join(f"{name}: {value}" for name, value in arguments)
    return Row(t("why.tool", did=did, use=use), note=t("common.cut", text=markup.one_line(given), room=100) or None)


def _who_answered(t: Texts, turn: Turn) -> list[Row]:
    rows = [Row(t("why.by_code"))] if turn.shortcut or turn.facts else []
    if turn.usage.calls:
        rows.append(Row(t("why.model", usage=turn.usage, model=turn.model), note=t("why.tokens", usage=turn.usage)))
    if turn.problem:
        rows.append(problem_row(t, turn.problem))
    elif turn.fell_back:
        rows.append(Row(t("model.fell_back", name=turn.model, first=turn.fell_back)))
    return rows


def _frame(t: Texts, pack: ContextPack | None) -> list[Section]:
    if pack is None:
        return []
    lists = {
        "route": [t.plain("context.route", route=pack.route, paths=pack.source_of_truth_paths)],
        "summary": pack.current_state_summary.splitlines(),
        "assumptions": pack.assumptions,
        "no_touch": pack.no_touch_areas,
        "verification": pack.verification_plan,
    }
    return [
        Section(t(f"why.{name}"), [Row(t("common.verbatim", text=line)) for line in lines])
        for name, lines in lists.items()
    ]
