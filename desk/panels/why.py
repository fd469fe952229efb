""" "Why?": the route, the evidence, the tools and the cost of one turn."""

from datetime import datetime

from msgspec.structs import replace

from dawnpost.core import codec, markup
from dawnpost.core.assistant import citations, prose
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import ContextPack
from dawnpost.core.assistant.traces import Trace, Turn
from dawnpost.core.documents import Document, Row, Section, controls
from dawnpost.core.errors import Refused
from dawnpost.core.people import Actor
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels.answer import problem_row
from dawnpost.desk.panels.navigation import Page
from dawnpost.state import traces
from dawnpost.templates.texts import Texts

PAGE_SIZE = 8
EXCERPT = 160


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
    return Document(t("why.title", id=trace.id), [*map(_unlinked, sections), controls(turns)])


def _unlinked(section: Section) -> Section:
    """The section with its links disabled, since tool arguments and earlier answers are the model's words."""
    rows = [
        replace(row, text=row.text and prose.unlinked(row.text), note=row.note and prose.unlinked(row.note))
        for row in section.rows
    ]
    return Section(section.title, rows)


def in_full(t: Texts, turn: Turn, at: datetime) -> list[Section]:
    """The whole "Why?" explanation with nothing cut, for the command line."""
    return [*_before(t, turn), _evidence(t, turn, at, slice(None), None), *_after(t, turn), *_frame(t, turn.pack)]


def _before(t: Texts, turn: Turn) -> list[Section]:
    rows = [Row(t("why.question", text=turn.question))]
    if turn.shortcut or turn.outcome == "no_model":
        rows.append(Row(t("why.by_code" if turn.shortcut else "why.no_model")))
    elif turn.problem:
        rows.append(problem_row(t, turn.problem))
    elif turn.fell_back:
        rows.append(Row(t("model.fell_back", name=turn.model, first=turn.fell_back)))
    route = [Row(t("why.route_line", route=turn.pack.route))] if turn.pack else []
    return [Section(None, rows), Section(t("why.route"), route)]


def _evidence(t: Texts, turn: Turn, at: datetime, shown: slice, room: int | None) -> Section:
    cited = {item.id for item in citations.resolve(turn.reply, turn.evidence).items}
    items = sorted(turn.evidence, key=lambda item: item.id not in cited)

    def row(item: EvidenceItem) -> Row:
        minutes = max(int((at - item.captured_at).total_seconds() // 60), 0) if item.captured_at else None
        head = t("why.item", item=item, cited=item.id in cited, minutes=minutes)
        if room is None:
            return Row(head + t("why.whole", item=item))
        excerpt = markup.shorten(" / ".join(filter(None, item.text[: 2 * room].splitlines())), room)
        return Row(head, note=t("common.verbatim", text=excerpt))

    return Section(t("why.evidence", count=len(items)), [row(item) for item in items[shown]])


def _after(t: Texts, turn: Turn) -> list[Section]:
    left_out = turn.pack.left_out if turn.pack else ()
    tools = [Row(t("why.tool", use=use, arguments=codec.encode(use.arguments).decode())) for use in turn.tools]
    turns = len(turn.pack.history) if turn.pack else 0
    return [
        Section(t("why.left_out"), [Row(t("why.left_out_line", entries=left_out))] if left_out else []),
        Section(t("why.tools"), tools),
        Section(t("specialists.why.title"), [Row(t("specialists.why.line", turn=each)) for each in turn.consulted]),
        Section(None, [Row(t("why.cost", usage=turn.usage, model=turn.model, turns=turns), quiet=True)]),
    ]


def _frame(t: Texts, pack: ContextPack | None) -> list[Section]:
    if pack is None:
        return []
    lists = {
        "summary": pack.current_state_summary.splitlines(),
        "assumptions": pack.assumptions,
        "no_touch": pack.no_touch_areas,
        "verification": pack.verification_plan,
    }
    return [
        Section(t(f"why.{name}"), [Row(t("common.verbatim", text=line)) for line in lines])
        for name, lines in lists.items()
    ]
