"""The tools of the MCP server. Each calls one use case, and gives the document that the command line would print."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Generic, Literal, TypeVar

from msgspec import Meta, defstruct
from msgspec.structs import asdict

from dawnpost.agent.tasks import task_pack
from dawnpost.core.checks import all_passed
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.errors import BadInput
from dawnpost.core.people import Actor
from dawnpost.core.tickets import Ticket, clean_label
from dawnpost.core.time import usable
from dawnpost.desk.desk import Desk
from dawnpost.desk.integrations import agents
from dawnpost.desk.memory import meaning, memories, retrieval
from dawnpost.desk.panels import briefing as briefing_panel
from dawnpost.desk.panels import ticket as ticket_panel
from dawnpost.desk.panels import tickets as tickets_panel
from dawnpost.desk.panels import today
from dawnpost.desk.search import finding
from dawnpost.desk.sources import candidates
from dawnpost.desk.tickets import artifacts, closing, drafts, entries, proof, tickets
from dawnpost.desk.today import agenda, briefing
from dawnpost.plugins.tools.protocol import Arguments
from dawnpost.state import ledger
from dawnpost.state import tickets as ticket_rows

ArgumentsT = TypeVar("ArgumentsT", bound=Arguments)
Query = Annotated[str, Meta(max_length=500)]
Limit = Annotated[int, Meta(ge=1, le=200)]


@dataclass(frozen=True)
class Result:
    document: Document
    data: object = None
    """The same as a record, where its fields' names matter."""
    failed: bool = False


@dataclass(frozen=True)
class Tool(Generic[ArgumentsT]):
    """A tool of the MCP server. Its description is the template `mcp_tools.NAME`."""

    arguments: type[ArgumentsT]
    run: Callable[[Desk, Actor, ArgumentsT], Awaitable[Result]]
    writes: bool = False


class Day(Arguments):
    day: date | None = None


class Listing(Arguments):
    view: ticket_rows.View = "active"
    label: str = ""
    query: Query = ""
    limit: Limit = 50


class OfTicket(Arguments):
    id: int


_OPENING: dict[str, Any] = drafts.optional_arguments("mcp") | {"title": ("title", str), "due": ("due", Query, "")}
NewTicket: Any = defstruct(
    "NewTicket", [*_OPENING.values(), ("template", str, ""), ("private", bool, False)], bases=(Arguments,)
)


class Moving(OfTicket):
    move: Literal["start", "block"]
    reason: str = ""


class Note(OfTicket):
    text: str


class Tick(OfTicket):
    criterion: int
    met: bool = True


class Attachment(OfTicket):
    url: str = ""
    name: str = ""
    content: str = ""
    final: bool = False


class CheckInputs(OfTicket):
    commit: str = ""
    values: list[str] = []


class Close(OfTicket):
    report: str = ""
    wait_minutes: int = 0


class Search(Arguments):
    query: Query
    limit: Limit = 10


class Fact(Arguments):
    text: str


class Finding(Arguments):
    title: str
    url: str = ""
    summary: str = ""


class Report(Arguments):
    title: str
    text: str
    private: bool = False


def _say(desk: Desk, key: str, **values: object) -> Result:
    return Result(Document.saying(desk.texts(key, **values)))


async def _did(desk: Desk, actor: Actor, ticket: Ticket, what: str) -> Result:
    await agents.show_in_thread(desk, actor, ticket)
    return _say(desk, f"tickets.did.{what}", ticket=ticket)


async def _briefing(desk: Desk, actor: Actor, _: Arguments) -> Result:
    return Result(briefing_panel.draw(desk.texts, await briefing.on_request(desk, actor)))


async def _agenda(desk: Desk, actor: Actor, given: Day) -> Result:
    return Result(today.agenda(desk, await agenda.fetch(desk, actor.id, usable(given.day or desk.today()))))


async def _list(desk: Desk, actor: Actor, given: Listing) -> Result:
    sql, label = desk.db.read, clean_label(given.label)
    if given.query:
        found = await finding.tickets(desk, actor.id, given.query, given.limit + 1)
    else:
        found = await ticket_rows.in_view(sql, actor.id, given.view, given.limit + 1, label=label)
    rows = tickets_panel.rows(desk, found[: given.limit]) or [Row(desk.texts("tickets.none"))]
    more = [Row(desk.texts("agents.more"))] if found[given.limit :] else []
    return Result(Document(None, [Section(None, rows + more)]))


async def _show(desk: Desk, actor: Actor, given: OfTicket) -> Result:
    return Result(ticket_panel.whole(desk, await ledger.of(desk.db.read, await tickets.get(desk, actor, given.id))))


async def _pack(desk: Desk, actor: Actor, given: OfTicket) -> Result:
    pack = await task_pack.build(desk, actor, given.id)
    return Result(task_pack.draw(desk, pack), pack)


async def _open(desk: Desk, actor: Actor, given: Arguments) -> Result:
    draft = tickets.Draft(**{name: value for name, value in asdict(given).items() if value})
    return _say(desk, "tickets.did.open", ticket=await tickets.open_ticket(desk, actor, draft))


async def _move(desk: Desk, actor: Actor, given: Moving) -> Result:
    return await _did(desk, actor, await tickets.move(desk, actor, given.id, given.move, given.reason), given.move)


async def _note(desk: Desk, actor: Actor, given: Note) -> Result:
    return await _did(desk, actor, await tickets.note(desk, actor, given.id, given.text), "note")


async def _tick(desk: Desk, actor: Actor, given: Tick) -> Result:
    ticket = await entries.tick(desk, actor, given.id, str(given.criterion), met=given.met)
    return await _did(desk, actor, ticket, "tick")


async def _attach(desk: Desk, actor: Actor, given: Attachment) -> Result:
    """Attach a link or a text to a ticket.

    No path is taken, since the agent may be on another machine and must not look at this one's files.
    """
    if given.url and not given.content:
        artifact = await artifacts.add_url(desk, actor, given.id, given.url, final=given.final)
    elif given.name.strip() and given.content and not given.url:
        copy = given.content.encode(errors="replace")
        artifact = await artifacts.add_attachment(desk, actor, given.id, given.name, copy, final=given.final)
    else:
        raise BadInput("agents.url_or_content")
    await agents.show_in_thread(desk, actor, await tickets.get(desk, actor, given.id))
    return _say(desk, "ledger.added", artifact=artifact)


async def _check_inputs(desk: Desk, actor: Actor, given: CheckInputs) -> Result:
    ticket = await agents.complete_checks(desk, actor, given.id, given.commit, given.values)
    return await _did(desk, actor, ticket, "edit")


async def _check(desk: Desk, actor: Actor, given: OfTicket) -> Result:
    checked = await closing.check(desk, actor, given.id)
    await agents.show_in_thread(desk, actor, checked.ticket)
    return Result(proof.checked(desk, checked.ticket, checked.results), failed=not all_passed(checked.results))


async def _close(desk: Desk, actor: Actor, given: Close) -> Result:
    checked = await closing.close(desk, actor, given.id, given.report, wait_minutes=given.wait_minutes or None)
    ticket, kept = checked.ticket, await ledger.of(desk.db.read, checked.ticket)
    await agents.show_in_thread(desk, actor, ticket)
    if ticket.active:
        return Result(proof.refusal(desk, ticket, checked.results, actor, kept.closing), failed=not kept.closing)
    return Result(proof.final_report(desk, kept).with_notice(desk.texts("tickets.did.close", ticket=ticket)))


async def _recall(desk: Desk, actor: Actor, given: Search) -> Result:
    await meaning.load(desk)
    found = await retrieval.search_memories(desk, actor.id, given.query, given.limit)
    rows = [Row(desk.texts("memory.plain_line", memory=each)) for each in found]
    return Result(Document.listing(rows, desk.texts("memory.none")))


async def _remember(desk: Desk, actor: Actor, given: Fact) -> Result:
    change = await memories.propose(desk, actor, given.text, actor.agent)
    return _say(desk, "agents.queued" if change.memory.status == "proposed" else "agents.known")


async def _submit(desk: Desk, actor: Actor, given: Finding) -> Result:
    candidate = await candidates.add(desk, actor, given.title, given.url, given.summary)
    return _say(desk, "candidates.plain_line", candidate=candidate)


async def _report(desk: Desk, actor: Actor, given: Report) -> Result:
    await agents.post_report(desk, actor, given.title, given.text, private=given.private)
    return _say(desk, "agents.posted")


TOOLS: dict[str, Tool[Any]] = {
    "brief": Tool(Arguments, _briefing),
    "agenda": Tool(Day, _agenda),
    "ticket_list": Tool(Listing, _list),
    "ticket_show": Tool(OfTicket, _show),
    "ticket_pack": Tool(OfTicket, _pack),
    "memory_search": Tool(Search, _recall),
    "ticket_open": Tool(NewTicket, _open, writes=True),
    "ticket_move": Tool(Moving, _move, writes=True),
    "ticket_note": Tool(Note, _note, writes=True),
    "ticket_tick": Tool(Tick, _tick, writes=True),
    "ticket_artifact": Tool(Attachment, _attach, writes=True),
    "ticket_check_inputs": Tool(CheckInputs, _check_inputs, writes=True),
    "ticket_check": Tool(OfTicket, _check, writes=True),
    "ticket_close": Tool(Close, _close, writes=True),
    "memory_add": Tool(Fact, _remember, writes=True),
    "candidate_add": Tool(Finding, _submit, writes=True),
    "report_post": Tool(Report, _report, writes=True),
}
