"""Opening, changing and listing tickets, and "Make a ticket" on a message."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import discord

from dawnpost.bot import markdown, readers
from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.bot.talk import surroundings
from dawnpost.core import markup
from dawnpost.core.checks import Attached
from dawnpost.core.documents import Document, Form
from dawnpost.core.errors import BadInput, Problem
from dawnpost.core.tickets import LINE_LIMIT, MOVES, PRIORITIES, TEXT_LIMIT, Move, Ticket, clean_label, read_number
from dawnpost.desk import people
from dawnpost.desk.panels import ticket as ticket_panel
from dawnpost.desk.panels import ticket_forms as forms
from dawnpost.desk.panels import tickets as panels
from dawnpost.desk.search import finding
from dawnpost.desk.tickets import checks, drafts, entries, tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.state import ledger
from dawnpost.state import tickets as ticket_rows

routes = Routes("tickets")


def ticket_option(*, active: bool | None, name: str = "ticket") -> Option:
    """A command option that picks a ticket. `active` narrows the suggestions to active or to closed tickets."""

    async def suggest(call: Call, typed: str) -> list[tuple[str, str | int]]:
        found = await ticket_rows.matching(call.desk.db.read, call.actor.id, typed.lstrip("#"), active=active, limit=25)
        return [(f"#{ticket.id} {ticket.title}", ticket.id) for ticket in found]

    return Option(name, "integer", required=name == "ticket", suggest=suggest)


async def _echo_due(call: Call, typed: str) -> list[tuple[str, str | int]]:
    """Suggests the due date as it is understood, while it is being typed."""
    try:
        due = tickets.read_due(call.desk, typed)
    except BadInput as unclear:
        return [(call.t.plain_phrase(unclear.phrase), typed[:100])]
    return [(call.t.exact(due), due.iso(call.desk.zone))] if due else []


async def _suggest_checks(call: Call, typed: str) -> list[tuple[str, str | int]]:
    """Suggests checks. Picking one sends it, so once values are being typed the only suggestion is what was typed."""
    if (begun := Attached.parse(typed)).values:
        return [(typed, typed)] if len(typed) <= 100 else []
    found = (check for check in call.desk.settings.checks if begun.name.lower() in check.name.lower())
    return [
        (" ".join([check.name, *(f"{name}=…" for name in checks.parameters(call.desk, check))]), check.name)
        for check in found
    ]


async def _suggest_templates(call: Call, typed: str) -> list[tuple[str, str | int]]:
    names = (template.name for template in call.desk.settings.ticket_templates)
    return [(name, name) for name in names if typed.lower() in name.lower()]


async def _suggest_labels(call: Call, typed: str) -> list[tuple[str, str | int]]:
    return [
        (each, each) for each in await ticket_rows.labels(call.desk.db.read, call.actor.id) if typed.lower() in each
    ]


def _option(field: drafts.Field) -> Option:
    if field.name == "checks":
        return Option("check", suggest=_suggest_checks)
    return Option(
        field.name,
        "user" if field.name == "assignee" else "text",
        choices=PRIORITIES if field.name == "priority" else (),
        suggest=_echo_due if field.name == "due" else None,
        prose=field.prose,
    )


_FIELDS = [_option(field) for field in drafts.fields_in("slash")]
_LISTS = {"attach", *(name for name, field in drafts.FIELDS.items() if field.type == list[str])}
_AT_OPENING = (
    Option("template", suggest=_suggest_templates),
    Option("private", "boolean"),
    Option("thread", "boolean"),
)
_REASON = Option("reason", prose=True)
_CARRIED = ("assignee", "thread")
"""The options that the form has no field for, and carries in its arguments."""


def _carried(values: Mapping[str, Any]) -> list[str | int]:
    return [values.get("priority", ""), *(int(values.get(name, 0)) for name in _CARRIED)]


def _draft(values: Mapping[str, Any]) -> Draft:
    given = {"attach" if name == "check" else name: value for name, value in values.items()}
    fields = {name: value for name, value in given.items() if name in Draft.__struct_fields__}
    for name in fields.keys() & _LISTS:
        fields[name] = fields[name].splitlines()
    if "assignee" in fields:
        fields["assignee"] = int(fields["assignee"])
    return Draft(**fields)


async def receipt(call: Call, ticket: Ticket, what: str) -> Document:
    """The ticket as it now is, under a line that says what was done."""
    shown = await ticket_panel.detail(call.desk, call.actor.id, ticket)
    return shown.with_notice(call.t(f"tickets.did.{what}", ticket=ticket))


@routes.command("ticket open", *_FIELDS, *_AT_OPENING)
@routes.action("ticket.new")
async def open_ticket(call: Call) -> Document | Form:
    values = call.values
    template = drafts.template_named(call.desk, values["template"]) if "template" in values else None
    for_others = values.get("thread") or int(values.get("assignee", call.actor.id)) != call.actor.id
    private = values.get("private", _in_private(call) and not for_others)
    named = _short(template.name) if template else ""
    if "title" not in values and not (template and template.title):
        return _new_form(call, values, named, private=private)
    try:
        ticket = await tickets.open_ticket(call.desk, call.actor, _draft({**values, "private": private}))
    except Problem:
        # The form has no field for the assignee, so it would be refused for ever with one who is no member.
        kept = values if await people.is_member(call.desk, int(values.get("assignee", 0))) else values | {"assignee": 0}
        with suppress(BadInput):  # More was typed than a form holds; the refusal lists it all.
            call.drafts.keep(call.actor.id, _new_form(call, kept, named, private=private), str(call.interaction.id))
        raise
    return await receipt(call, ticket, "open")


def _new_form(call: Call, values: Mapping[str, Any], template: str, *, private: bool) -> Form:
    typed = {each.name: values.get(each.name, "") for each in _FIELDS if each.kind == "text" and not each.choices}
    return forms.new_form(call.t, *_carried(values), template, private=private, **typed)


def _in_private(call: Call) -> bool:
    """Whether the call came from a DM, or another place that some of the desk's users may be unable to read."""
    here = call.interaction.channel_id or 0
    return readers.is_apart(call.desk, here, call.interaction.client.get_channel(here) or call.interaction.channel)


def _short(template: str) -> str:
    """A short fingerprint of a template's name, which may itself be too long for a `custom_id`."""
    return forms.fingerprint("template", template)


@routes.action("ticket.new.submit")
async def submit_new(call: Call) -> Document:
    assignee, thread = (call.number(place, 0) for place, _ in enumerate(_CARRIED, 1))
    private = forms.picked_private(call.values)
    carried: dict[str, object] = {"assignee": assignee, "private": private, "thread": bool(thread)}
    if call.text(0, ""):
        carried["priority"] = call.word(0, PRIORITIES)
    if call.text(3, ""):
        templates = {_short(each.name): each.name for each in call.desk.settings.ticket_templates}
        carried["template"] = templates[call.word(3, list(templates))]
    draft = _draft(call.values | carried)
    return await receipt(call, await tickets.open_ticket(call.desk, call.actor, draft), "open")


@routes.command("from_message", on_message=True)
async def from_message(call: Call) -> Form:
    data: Mapping[str, Any] = call.interaction.data or {}
    message, channel = data["resolved"]["messages"][data["target_id"]], call.interaction.channel_id or 0
    link = f"https://discord.com/channels/{call.interaction.guild_id or '@me'}/{channel}/{message['id']}"
    read = discord.Message(
        state=call.interaction._state, channel=call.interaction.client.get_partial_messageable(channel), data=message
    )
    own = surroundings.text_of(read)
    own = markdown.as_read(own, call.desk.zone) if read.author == call.interaction.client.user else own
    text = "\n".join([own, *surroundings.forwarded(read)]).strip()
    title = markup.shorten(text.partition("\n")[0], LINE_LIMIT)
    details = f"{markup.shorten(text, TEXT_LIMIT - 200)}\n\n{link}".strip()
    ephemeral = bool(message.get("flags", 0) & discord.MessageFlags.ephemeral.flag)
    return forms.new_form(call.t, private=ephemeral or _in_private(call), title=title, details=details)


async def _move(call: Call, ticket_id: int, how: Move, text: str = "") -> Document:
    return await receipt(call, await tickets.move(call.desk, call.actor, ticket_id, how, text), how)


def _add_move_command(how: Move, *text: Option) -> None:
    @routes.command(f"ticket {how}", ticket_option(active=how != "reopen"), *text)
    async def move(call: Call) -> Document:
        return await _move(call, call.values["ticket"], how, call.values.get("reason", ""))


_add_move_command("cancel", _REASON)
_add_move_command("reopen", _REASON)
_add_move_command("start")


async def _block(call: Call, ticket_id: int, blocker: int | None) -> Document:
    reason = call.values.get("reason", "")
    if blocker is None:
        return await _move(call, ticket_id, "block", reason)
    return await receipt(call, await entries.link(call.desk, call.actor, ticket_id, blocker, reason), "block")


@routes.command("ticket block", ticket_option(active=True), _REASON, ticket_option(active=True, name="by"))
async def block(call: Call) -> Document:
    return await _block(call, call.values["ticket"], call.values.get("by"))


@routes.action("ticket.move")
async def click_move(call: Call) -> Document:
    return await _move(call, call.number(0), call.word(1, list(MOVES)))


@routes.action("ticket.ask")
async def ask_for_text(call: Call) -> Form:
    return forms.text_form(call.t, await named_ticket(call), call.word(1, list(forms.ASKED)))


@routes.action("ticket.ask.submit")
async def submit_text(call: Call) -> Document:
    ticket_id, what = call.number(0), call.word(1, ("note", "decision", "block", "cancel"))
    if what == "block":
        blocker = call.values.get("blocked_by", "").strip()
        return await _block(call, ticket_id, read_number(blocker) if blocker else None)
    text = call.values.get(forms.ASKED[what], "")
    return await (_move(call, ticket_id, "cancel", text) if what == "cancel" else _write(call, ticket_id, what, text))


async def _write(call: Call, ticket_id: int, what: str, text: str) -> Document:
    ticket = await tickets.note(call.desk, call.actor, ticket_id, text, decision=what == "decision")
    return await receipt(call, ticket, what)


@routes.action("ticket.note.submit")
async def submit_moved_note(call: Call) -> Document:
    """Saves a note from its form.

    Words that are to stay private become a ticket of their own, since all who see a ticket see its notes.
    """
    ticket, text = await named_ticket(call), call.values.get("note", "").strip()
    if not forms.picked_private(call.values):
        return await _write(call, ticket.id, "note", text)
    title = markup.shorten(markup.one_line(text), LINE_LIMIT)
    draft = Draft(title=title, details="" if title == text else text, private=True)
    return await receipt(call, await tickets.open_ticket(call.desk, call.actor, draft), "open")


def _add_text_command(name: str, what: str) -> None:
    @routes.command(f"ticket {name}", ticket_option(active=None), Option("text", prose=True))
    async def write(call: Call) -> Document | Form:
        if "text" not in call.values:
            return forms.text_form(call.t, await named_ticket(call), what)
        return await _write(call, call.values["ticket"], what, call.values["text"])


_add_text_command("note", "note")
_add_text_command("decide", "decision")


async def _edit(call: Call, ticket_id: int, draft: Draft) -> Document:
    return await receipt(call, await tickets.edit(call.desk, call.actor, ticket_id, draft), "edit")


@routes.command("ticket edit", ticket_option(active=None), *_FIELDS)
@routes.action("ticket.edit")
async def edit(call: Call) -> Document | Form:
    if len(call.values) > 1:
        return await _edit(call, call.values["ticket"], _draft(call.values))
    return forms.edit_form(call.t, await named_ticket(call))


@routes.action("ticket.edit.submit")
async def submit_edit(call: Call) -> Document:
    """Saves the fields that were changed in the form. Saving the others could undo someone else's edit."""
    changed = {name: text for name, text in call.values.items() if forms.fingerprint(name, text) not in call.args[1:]}
    return await _edit(call, call.number(0), _draft(changed))


@routes.action("ticket.setup")
async def ask_for_setup(call: Call) -> Form:
    return forms.setup_form(call.desk, await named_ticket(call))


@routes.action("ticket.triage")
async def show_triage(call: Call) -> Document:
    return ticket_panel.triage(call.desk, await named_ticket(call))


@routes.action("ticket.priority")
async def set_priority(call: Call) -> Document:
    return await _edit(call, call.number(0), Draft(priority=call.word(1, PRIORITIES)))


@routes.action("ticket.assign")
async def assign(call: Call) -> Document:
    return await _edit(call, call.number(0), Draft(assignee=call.number(1, 0) or None))


@routes.command("ticket list", Option("view", choices=panels.TABS), Option("label", suggest=_suggest_labels))
@routes.action("tickets")
async def show_list(call: Call) -> Document:
    label = clean_label(call.values.get("label", ""))
    view = call.word(0, panels.TABS, call.values.get("view", "active" if label else "mine"))
    return await panels.panel(call.desk, call.actor, view, call.number(1, 0), label)


@routes.action("tickets.labelled")
async def show_labelled(call: Call) -> Document:
    return await panels.panel(call.desk, call.actor, call.word(1, panels.TABS), call.number(2, 0), call.text(0))


@routes.command("ticket search", Option("query", required=True))
async def search(call: Call) -> Document:
    words = call.values["query"]
    found = await finding.tickets(call.desk, call.actor.id, words, panels.PAGE_SIZE)
    return panels.found(call.desk, words, found)


async def named_ticket(call: Call) -> Ticket:
    """The ticket named by a command's `ticket` option, or by a control's first argument."""
    return await tickets.get(
        call.desk, call.actor, call.values["ticket"] if "ticket" in call.values else call.number(0)
    )


@routes.command("ticket show", ticket_option(active=None))
@routes.action("ticket")
async def show(call: Call) -> Document:
    return await ticket_panel.detail(call.desk, call.actor.id, await named_ticket(call))


@routes.action("ticket.whole")
async def show_whole(call: Call) -> None:
    await call.reply.aside(ticket_panel.whole(call.desk, await ledger.of(call.desk.db.read, await named_ticket(call))))
