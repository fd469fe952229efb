"""The forms for a ticket's longer text."""

import zlib

from msgspec.structs import replace

from dawnpost.core import tickets as rules
from dawnpost.core.documents import Field, Form
from dawnpost.core.errors import BadInput
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.ledger.artifacts import URL_LIMIT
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


def new_form(t: Texts, *args: str | int, **typed: str) -> Form:
    """A check or a commit that was typed takes the place of the last empty field, since a form has room for five."""
    fields = list(_fields(t, *(typed.get(name, "") for name in ("title", "details", "due", "criteria", "labels"))))
    if check := typed.get("check"):
        fields.append(replace(_field(t, "checks", check, hint=t.plain("tickets.hint.checks", names="")), name="check"))
    if commit := typed.get("commit"):
        fields.append(_field(t, "commit", commit, long=False))
    for field in reversed(fields[1:]):
        if len(fields) > MOST_FIELDS and not field.value:
            fields.remove(field)
    if len(fields) > MOST_FIELDS:
        raise BadInput("tickets.empty", field="title")
    return Form(t.plain("tickets.do.new"), "ticket.new.submit", args, tuple(fields))


def fingerprint(name: str, value: str) -> str:
    return f"{zlib.crc32(f'{name}={value}'.encode(errors='replace')):08x}"


def _editing(title: str, ticket: Ticket, fields: tuple[Field, ...]) -> Form:
    shown = (fingerprint(field.name, field.value) for field in fields)
    return Form(title, "ticket.edit.submit", (ticket.id, *shown), fields)


def edit_form(t: Texts, ticket: Ticket) -> Form:
    due = ticket.due.iso(t.zone)[:16].replace("T", " ") if ticket.due else ""
    fields = _fields(t, ticket.title, ticket.details, due, "\n".join(ticket.criteria), ", ".join(ticket.labels))
    return _editing(t.plain("tickets.form.edit", id=ticket.id), ticket, fields)


def setup_form(desk: Desk, ticket: Ticket) -> Form:
    t = desk.texts
    known = t.plain("tickets.hint.checks", names=", ".join(check.name for check in desk.settings.checks))
    fields = (
        _field(t, "checks", "\n".join(check.typed for check in ticket.checks), hint=known),
        _field(t, "commit", ticket.commit_hash, long=False),
        _field(t, "no_touch", "\n".join(ticket.no_touch)),
        _field(t, "skill", ticket.skill, long=False),
    )
    return _editing(t.plain("tickets.form.setup", id=ticket.id), ticket, fields)


def text_form(t: Texts, ticket: Ticket, what: str) -> Form:
    required = what in ("note", "decision", "override")
    fields = [_field(t, ASKED[what], ticket.report if what == "close" else "", required=required)]
    if what == "block":
        fields.append(_field(t, "blocked_by", long=False))
    action = "ticket.close" if what in ("close", "override") else "ticket.ask.submit"
    return Form(t.plain(f"tickets.form.{what}", id=ticket.id), action, (ticket.id, what), tuple(fields))


def link_form(t: Texts, ticket: Ticket) -> Form:
    fields = (_field(t, "url", long=False, required=True), _field(t, "sha256", long=False))
    return Form(t.plain("ledger.do.add_link"), "ticket.link.submit", (ticket.id,), fields)
