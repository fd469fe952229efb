"""Opening, editing, moving and noting tickets, when the model asks."""

from collections.abc import Mapping
from typing import Any, Literal

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.agent.changes.kind import Asker, ChangeKind, Done, Plan, when_about
from dawnpost.core import codec
from dawnpost.core import tickets as rules
from dawnpost.core.errors import Phrase, Refused
from dawnpost.core.tickets import Priority, Ticket
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import tickets
from dawnpost.plugins.tools.protocol import Arguments

_WORDS = ("title", "details")
_FIELDS = ("title", "due", "priority", "assignee", "details")


class Open(Arguments):
    title: str
    due: str | None = None
    priority: Priority | None = None
    details: str | None = None
    assignee: int | None = None
    private: bool | None = None


class Edit(Arguments):
    id: int
    title: str | None = None
    due: str | None = None
    priority: Priority | None = None
    details: str | None = None
    assignee: int | None = None


class Move(Arguments):
    id: int
    do: Literal["start", "block", "close", "cancel", "reopen", "note"]
    text: str = ""


def _given(arguments: Open | Edit) -> dict[str, Any]:
    return {name: value for name in _FIELDS if (value := getattr(arguments, name)) is not None}


async def _understood(desk: Desk, arguments: Open | Edit) -> dict[str, Any]:
    """The fields as they will be stored, with a due date that no longer depends on when it is read."""
    fields = _given(arguments)
    if arguments.title is not None:
        fields["title"] = rules.clean_line(arguments.title, "title", required=True)
    if arguments.details is not None:
        fields["details"] = rules.clean_text(arguments.details, "details")
    if arguments.due is not None:
        fields["due"] = due.iso() if (due := tickets.read_due(desk, arguments.due)) else ""
    if arguments.assignee:
        await people.admit_by_id(desk, arguments.assignee)
    return fields


def _values(ticket: Ticket, names: Mapping[str, Any]) -> dict[str, Any]:
    values = {name: getattr(ticket, name) for name in names}
    return values | ({"due": ticket.due.iso() if ticket.due else ""} if "due" in values else {})


def _besides_title(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value and name != "title"}


def _tells_someone(asker: Asker, arguments: Open | Edit) -> bool:
    return arguments.assignee not in (None, 0, asker.actor.id)


async def _plan_open(asker: Asker, arguments: Open) -> Plan[Open]:
    fields = await _understood(asker.desk, arguments)
    others = _besides_title(fields)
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
        team=asker.desk.is_team or discloses,
    )
    return Plan(replace(arguments, **fields, private=private), description, reversible=not (discloses or tells))


async def _open(asker: Asker, arguments: Open) -> Done:
    draft = tickets.Draft(**_given(arguments), private=bool(arguments.private))
    ticket = await tickets.open_ticket(asker.desk, asker.actor, draft)
    receipt = asker.desk.texts("changes.ticket.opened", ticket=ticket, fields=_besides_title(_given(arguments)))
    return Done(receipt, {"id": ticket.id}, own_words=True)


async def _undo_open(asker: Asker, undo: Mapping[str, Any]) -> Markup:
    ticket = await tickets.get(asker.desk, asker.actor, undo["id"])
    if ticket.updated_at != ticket.opened_at:
        raise Refused("changes.moved_on")
    await tickets.move(asker.desk, asker.actor, ticket.id, "cancel")
    return asker.desk.texts("changes.ticket.did.cancel", ticket=ticket)


async def _plan_edit(asker: Asker, arguments: Edit) -> Plan[Edit]:
    ticket, fields = await tickets.get(asker.desk, asker.reader, arguments.id), await _understood(asker.desk, arguments)
    if not fields:
        raise Refused("changes.ticket.no_fields")
    description = asker.desk.texts("changes.ticket.edit", ticket=ticket, fields=fields)
    basis = codec.encode((ticket.title, ticket.status, _values(ticket, fields))).decode()
    discloses = asker.desk.is_team and asker.in_private and not ticket.audience and not fields.keys().isdisjoint(_WORDS)
    return Plan(replace(arguments, **fields), description, basis, not (discloses or _tells_someone(asker, arguments)))


async def _edit(asker: Asker, arguments: Edit) -> Done:
    before, fields = await tickets.get(asker.desk, asker.reader, arguments.id), _given(arguments)
    after = await tickets.edit(asker.desk, asker.actor, before.id, tickets.Draft(**fields))
    undo = {"id": after.id, "before": _values(before, fields), "after": _values(after, fields)}
    return Done(asker.desk.texts("changes.ticket.edited", ticket=before, fields=fields), undo)


async def _undo_edit(asker: Asker, undo: Mapping[str, Any]) -> Markup:
    ticket = await tickets.get(asker.desk, asker.reader, undo["id"])
    if _values(ticket, undo["after"]) != undo["after"]:
        raise Refused("changes.moved_on")
    await tickets.edit(asker.desk, asker.actor, ticket.id, tickets.Draft(**undo["before"]))
    return asker.desk.texts("changes.ticket.edited", ticket=ticket, fields=undo["before"])


async def _plan_move(asker: Asker, arguments: Move) -> Plan[Move]:
    ticket = await tickets.get(asker.desk, asker.reader, arguments.id)
    text = rules.clean_text(arguments.text, "note", required=arguments.do == "note")
    if arguments.do != "note":
        rules.status_after(ticket, arguments.do)
    description = asker.desk.texts("changes.ticket.move", do=arguments.do, ticket=ticket, text=text)
    return Plan(replace(arguments, text=text), description, f"{ticket.status} {ticket.title}")


async def _move(asker: Asker, arguments: Move) -> Done:
    if arguments.do == "note":
        ticket = await tickets.note(asker.desk, asker.actor, arguments.id, arguments.text)
    else:
        ticket = await tickets.move(asker.desk, asker.actor, arguments.id, arguments.do, arguments.text)
    return Done(asker.desk.texts(f"changes.ticket.did.{arguments.do}", ticket=ticket))


def kinds(desk: Desk) -> list[ChangeKind[Any]]:
    """Any answer may lead to a new ticket; the rest wait until tickets or a change are spoken of."""
    offered = when_about("tickets", "general")
    return [
        ChangeKind(
            "ticket_open",
            Phrase("changes.tool.ticket_open"),
            Open,
            _plan_open,
            _open,
            _undo_open,
            offered=lambda route: True,
        ),
        ChangeKind(
            "ticket_edit", Phrase("changes.tool.ticket_edit"), Edit, _plan_edit, _edit, _undo_edit, offered=offered
        ),
        ChangeKind("ticket_move", Phrase("changes.tool.ticket_move"), Move, _plan_move, _move, offered=offered),
    ]
