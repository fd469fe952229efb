"""The forms for a ticket's longer text."""

import zlib
from collections.abc import Mapping

from msgspec.structs import replace

from dawnpost.core import tickets as rules
from dawnpost.core.documents import Choice, Field, Form
from dawnpost.core.errors import BadInput
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets.artifacts import URL_LIMIT
from dawnpost.templates.texts import Texts

MOST_FIELDS = 5
ASKED = {
    "close": "report",
    "note": "note",
    "decision": "decision",
    "block": "reason",
    "cancel": "reason",
    "override": "reason",
}
"""What a ticket asks for text about, and the field that it asks with."""


def _field(t: Texts, name: str, value: str = "", *, long: bool = True, required: bool = False, hint: str = "") -> Field:
    hint = hint or (t.plain(f"tickets.hint.{name}") if t.has(f"tickets.hint.{name}") else "")
    limit = rules.TEXT_LIMIT if long else rules.LINE_LIMIT if name in ("title", "due") else URL_LIMIT
    return Field(name, t.plain(f"tickets.field.{name}"), value, limit, long, required, hint)


def _fields(t: Texts, title: str, details: str, due: str, criteria: str, labels: str) -> tuple[Field, ...]:
    return (
        _field(t, "title", title, long=False, required=True),
        _field(t, "due", due, long=False),
        _field(t, "details", details),
        _field(t, "criteria", criteria),
        _field(t, "labels", labels, long=False),
    )


def audience_field(t: Texts, *, private: bool, ticket: Ticket | None = None) -> Field:
    """The choice of who sees what a form makes. With a shared `ticket`, sharing it is a note on that one."""
    values = {"id": ticket.id if ticket else None}
    choices = tuple(Choice(t.plain(f"tickets.audience.{each}", **values), each) for each in ("me", "desk"))
    return Field("audience", t.plain("tickets.field.audience"), "me" if private else "desk", choices=choices)


def picked_private(values: Mapping[str, object]) -> bool:
    """Whether the user chose private in `audience_field`. Nothing is shared unless that was asked for."""
    return values.get("audience") != "desk"


def _form_of(t: Texts, ticket: Ticket, title: str, action: str, args: tuple[str | int, ...], *fields: Field) -> Form:
    """A form that adds to a ticket, and says at its top who sees that ticket."""
    first = replace(fields[0], note=t.plain("tickets.audience.seen_by", ticket=ticket))
    return Form(title, action, (ticket.id, *args), (first, *fields[1:]))


def new_form(t: Texts, *args: str | int, private: bool, **typed: str) -> Form:
    """The form for a new ticket.

    A form has room for five fields, so the last empty ones make way for the audience and for what was typed.
    """
    fields = list(_fields(t, *(typed.pop(name, "") for name in ("title", "details", "due", "criteria", "labels"))))
    if check := typed.pop("check", ""):
        fields.append(replace(_field(t, "checks", check, hint=t.plain("tickets.hint.checks", names="")), name="check"))
    fields += [_field(t, name, value, long=False) for name, value in typed.items() if value]
    fields.insert(1, audience_field(t, private=private))
    for field in reversed(fields[1:]):
        if len(fields) > MOST_FIELDS and not field.value:
            fields.remove(field)
    if len(fields) > MOST_FIELDS:
        raise BadInput("tickets.empty", field="title")
    return Form(t.plain("tickets.do.new"), "ticket.new.submit", args, tuple(fields))


def fingerprint(name: str, value: str) -> str:
    return f"{zlib.crc32(f'{name}={value}'.encode(errors='replace')):08x}"


def _editing(t: Texts, title: str, ticket: Ticket, fields: tuple[Field, ...]) -> Form:
    shown = (fingerprint(field.name, field.value) for field in fields)
    return _form_of(t, ticket, title, "ticket.edit.submit", tuple(shown), *fields)


def edit_form(t: Texts, ticket: Ticket) -> Form:
    due = ticket.due.iso(t.zone)[:16].replace("T", " ") if ticket.due else ""
    fields = _fields(t, ticket.title, ticket.details, due, "\n".join(ticket.criteria), ", ".join(ticket.labels))
    return _editing(t, t.plain("tickets.form.edit", id=ticket.id), ticket, fields)


def setup_form(desk: Desk, ticket: Ticket) -> Form:
    t = desk.texts
    known = t.plain("tickets.hint.checks", names=", ".join(check.name for check in desk.settings.checks))
    fields = (
        _field(t, "checks", "\n".join(check.typed for check in ticket.checks), hint=known),
        _field(t, "commit", ticket.commit_hash, long=False),
        _field(t, "no_touch", "\n".join(ticket.no_touch)),
        _field(t, "skill", ticket.skill, long=False),
    )
    return _editing(t, t.plain("tickets.form.setup", id=ticket.id), ticket, fields)


def text_form(t: Texts, ticket: Ticket, what: str) -> Form:
    required = what in ("note", "decision", "override")
    fields = [_field(t, ASKED[what], ticket.report if what == "close" else "", required=required)]
    if what == "block":
        fields.append(_field(t, "blocked_by", long=False))
    action = "ticket.close" if what in ("close", "override") else "ticket.ask.submit"
    return _form_of(t, ticket, t.plain(f"tickets.form.{what}", id=ticket.id), action, (what,), *fields)


def moved_note_form(t: Texts, ticket: Ticket, *, private: bool) -> Form:
    """The form for a ticket note whose text was first meant for somewhere else.

    Private text need not go on a shared ticket.
    """
    form = text_form(t, ticket, "note")
    if ticket.audience or not private:
        return form
    fields = (replace(form.fields[0], note=""), audience_field(t, private=True, ticket=ticket))
    return Form(form.title, "ticket.note.submit", (ticket.id,), fields)


def link_form(t: Texts, ticket: Ticket) -> Form:
    fields = (_field(t, "url", long=False, required=True), _field(t, "sha256", long=False))
    return _form_of(t, ticket, t.plain("ledger.do.add_link"), "ticket.link.submit", (), *fields)
