"""Opening, editing, moving and noting tickets, when the model asks."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from markupsafe import Markup
from msgspec import defstruct
from msgspec.structs import replace

from dawnpost.agent.changes.kind import Asker, ChangeKind, Done, Plan
from dawnpost.core import codec
from dawnpost.core import tickets as rules
from dawnpost.core.errors import Phrase, Refused
from dawnpost.core.tickets import Ticket
from dawnpost.desk import roster
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import drafts, entries, tickets
from dawnpost.desk.tickets.drafts import Draft
from dawnpost.plugins.tools.protocol import Arguments

_FIELDS = drafts.optional_arguments("model") | {"assignee": ("assignee", int | str | None, None)}
_WORDS = _FIELDS.keys() - {"due", "priority", "assignee"}
_PROOF = {name for name, field in drafts.FIELDS.items() if field.proof}

_OPENING: dict[str, Any] = _FIELDS | {
    "title": ("title", str),
    "private": ("private", bool | None, None),
    "template": ("template", str, ""),
    "thread": ("thread", bool, False),
}
Open: Any = defstruct("Open", _OPENING.values(), bases=(Arguments,))
Edit: Any = defstruct("Edit", [("id", int), *_FIELDS.values()], bases=(Arguments,))


class Move(Arguments):
    id: int
    do: Literal[
        "start", "block", "close", "cancel", "reopen", "note", "decide", "tick", "untick",
        "wait_for", "unlink", "share", "make_private", "work", "stop_work",
    ]  # fmt: skip
    text: str = ""


_BUTTONS = {
    "share": entries.share,
    "make_private": entries.make_private,
    "work": entries.start_work,
    "stop_work": entries.stop_work,
}


async def _with_assignee_id(asker: Asker, arguments: Any) -> Any:
    if not isinstance(named := arguments.assignee, str):
        return arguments
    nobody = named.strip().lower() in ("", "0", "none", "없음")
    return replace(arguments, assignee=0 if nobody else (await roster.find(asker.desk, asker.actor, named)).id)


def _given(arguments: Arguments) -> dict[str, Any]:
    return {name: value for name in _FIELDS if (value := getattr(arguments, name)) is not None}


def _draft(arguments: Arguments) -> Draft:
    """The model adds checks, and never takes one off."""
    return Draft(**{"attach" if name == "checks" else name: value for name, value in _given(arguments).items()})


def _opening(arguments: Any) -> Draft:
    private = bool(arguments.private)
    return replace(_draft(arguments), private=private, template=arguments.template, thread=arguments.thread)


def _values(ticket: Ticket, names: Iterable[str]) -> dict[str, Any]:
    """As a `Draft` takes them."""
    values = rules.shape(ticket) | {"due": ticket.due.iso() if ticket.due else "", "assignee": ticket.assignee}
    return {name: list(value) if isinstance(value := values[name], tuple) else value for name in names}


async def _understood(desk: Desk, arguments: Arguments, ticket: Ticket) -> dict[str, Any]:
    """The fields as they will be stored, with a due date that no longer depends on when it is read."""
    values = _values(await drafts.understand(desk, _draft(arguments), ticket), _given(arguments))
    return {name: 0 if value is None else value for name, value in values.items()}


def _besides_title(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value and name != "title"}


def _tells_someone(asker: Asker, arguments: Any) -> bool:
    return arguments.assignee not in (None, 0, asker.actor.id)


async def _plan_open(asker: Asker, arguments: Any) -> Plan[Any]:
    now, arguments = asker.desk.now(), await _with_assignee_id(asker, arguments)
    blank = Ticket(id=0, title="", opened_by=asker.actor.id, opened_at=now, updated_at=now)
    fields = await _understood(asker.desk, arguments, blank)
    others, basis = _besides_title(fields), ""
    if arguments.template:
        filled = await drafts.understand(asker.desk, drafts.with_template(asker.desk, _opening(arguments)), blank)
        others = _besides_title({name: value for name, value in _values(filled, _FIELDS).items() if value != "normal"})
        basis = codec.encode(drafts.template_named(asker.desk, arguments.template)).decode()
    tells = _tells_someone(asker, arguments)
    private = asker.in_private and not tells if arguments.private is None else arguments.private
    if private and tells:
        raise Refused("tickets.private_assignee")
    # What was said in private is shown before it is written where the whole desk reads it.
    discloses = asker.in_private and not private
    description = asker.desk.texts(
        "changes.ticket.open",
        title=fields["title"],
        fields=others,
        private=private,
        thread=arguments.thread,
        team=asker.desk.is_team or discloses,
    )
    reversible = not (discloses or tells or arguments.template or arguments.thread) and _PROOF.isdisjoint(others)
    return Plan(replace(arguments, **fields, private=private), description, basis, reversible)


async def _open(asker: Asker, arguments: Any) -> Done:
    ticket = await tickets.open_ticket(asker.desk, asker.actor, _opening(arguments))
    receipt = asker.desk.texts("changes.ticket.opened", ticket=ticket, fields=_besides_title(_given(arguments)))
    return Done(receipt, {"id": ticket.id}, own_words=True)


async def _undo_open(asker: Asker, undo: Mapping[str, Any]) -> Markup:
    ticket = await tickets.get(asker.desk, asker.actor, undo["id"])
    if ticket.updated_at != ticket.opened_at:
        raise Refused("changes.moved_on")
    await tickets.move(asker.desk, asker.actor, ticket.id, "cancel")
    return asker.desk.texts("changes.ticket.did.cancel", ticket=ticket)


async def _plan_edit(asker: Asker, arguments: Any) -> Plan[Any]:
    ticket = await tickets.get(asker.desk, asker.reader, arguments.id)
    arguments = await _with_assignee_id(asker, arguments)
    fields = await _understood(asker.desk, arguments, ticket)
    if not fields:
        raise Refused("changes.ticket.no_fields")
    description = asker.desk.texts("changes.ticket.edit", ticket=ticket, fields=fields)
    basis = codec.encode((ticket.title, ticket.status, _values(ticket, fields))).decode()
    discloses = asker.desk.is_team and asker.in_private and not ticket.audience and not fields.keys().isdisjoint(_WORDS)
    unticks = not set(ticket.ticked) <= set(fields.get("criteria", ticket.criteria))
    reversible = not (discloses or unticks or _tells_someone(asker, arguments)) and _PROOF.isdisjoint(fields)
    return Plan(replace(arguments, **fields), description, basis, reversible)


async def _edit(asker: Asker, arguments: Any) -> Done:
    before, fields = await tickets.get(asker.desk, asker.reader, arguments.id), _given(arguments)
    after = await tickets.edit(asker.desk, asker.actor, before.id, _draft(arguments))
    undo = {"id": after.id, "before": _values(before, fields), "after": _values(after, fields)}
    receipt = asker.desk.texts("changes.ticket.edited", ticket=before, fields=fields)
    return Done(receipt, undo if _PROOF.isdisjoint(fields) and before.ticked == after.ticked else None)


async def _undo_edit(asker: Asker, undo: Mapping[str, Any]) -> Markup:
    ticket = await tickets.get(asker.desk, asker.reader, undo["id"])
    if _values(ticket, undo["after"]) != undo["after"]:
        raise Refused("changes.moved_on")
    await tickets.edit(asker.desk, asker.actor, ticket.id, Draft(**undo["before"]))
    return asker.desk.texts("changes.ticket.edited", ticket=ticket, fields=undo["before"])


def _blocker(move: Move) -> int:
    if not ((number := move.text.strip().removeprefix("#")).isdecimal() and len(number) < 10):
        raise Refused("changes.ticket.which_blocker")
    return int(number)


def _criterion(ticket: Ticket, which: str) -> str:
    numbered = enumerate(ticket.criteria, 1)
    if found := next((text for number, text in numbered if which.strip() in (str(number), text)), None):
        return found
    raise Refused("ledger.no_criterion", id=ticket.id, count=len(ticket.criteria))


async def _plan_move(asker: Asker, move: Move) -> Plan[Move]:
    ticket = await tickets.get(asker.desk, asker.reader, move.id)
    text = shown = rules.clean_text(move.text, "note", required=move.do in ("note", "decide"))
    match move.do:
        case "start" | "block" | "close" | "cancel" | "reopen":
            rules.status_after(ticket, move.do)
        case "tick" | "untick":
            shown = _criterion(ticket, text)
            text = str(ticket.criteria.index(shown) + 1)
        case "wait_for" | "unlink":
            blocker = await tickets.get(asker.desk, asker.reader, _blocker(move))
            shown = f"#{blocker.id} {blocker.title}"
        case "share" | "make_private" | "work" | "stop_work":
            text = shown = ""
    description = asker.desk.texts("changes.ticket.move", do=move.do, ticket=ticket, text=shown)
    return Plan(replace(move, text=text), description, f"{ticket.status} {ticket.title} {shown}".rstrip())


async def _move(asker: Asker, move: Move) -> Done:
    on = asker.desk, asker.actor, move.id
    match move.do:
        case "note" | "decide":
            ticket = await tickets.note(*on, move.text, decision=move.do == "decide")
        case "tick" | "untick":
            ticket = await entries.tick(*on, move.text, met=move.do == "tick")
        case "wait_for":
            ticket = await entries.link(*on, _blocker(move))
        case "unlink":
            ticket = await entries.unlink(*on, _blocker(move))
        case "share" | "make_private" | "work" | "stop_work":
            ticket = await _BUTTONS[move.do](*on)
        case _:
            ticket = await tickets.move(*on, move.do, move.text)
    return Done(asker.desk.texts(f"changes.ticket.did.{move.do}", ticket=ticket, text=move.text))


def kinds(desk: Desk) -> list[ChangeKind[Any]]:
    return [
        ChangeKind("ticket_open", Phrase("changes.tool.ticket_open"), Open, _plan_open, _open, _undo_open),
        ChangeKind("ticket_edit", Phrase("changes.tool.ticket_edit"), Edit, _plan_edit, _edit, _undo_edit),
        ChangeKind("ticket_move", Phrase("changes.tool.ticket_move"), Move, _plan_move, _move),
    ]
