"""One ticket: what it is, how far it is, and what can be done to it. It stays within one message."""

import re
from collections.abc import Sequence

from markupsafe import Markup

from dawnpost.core import tickets as rules
from dawnpost.core.documents import MOST_CHOICES, Button, Choice, Document, File, Menu, Row, Section, controls
from dawnpost.core.people import DESK
from dawnpost.core.ticket_runs import TicketRun
from dawnpost.core.tickets import Artifact, Ledger, Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import proof, run_messages
from dawnpost.desk.tickets.entries import criterion_key, may_make_private
from dawnpost.state import ledger as ledger_rows
from dawnpost.state import ticket_runs
from dawnpost.state import tickets as ticket_rows
from dawnpost.templates.texts import Texts

RECENT_HISTORY = 3
SIZES = ((160, 8), (80, 5), (40, 3), (20, 1))
"""Characters in a line and lines in a section, tried in turn."""
BUDGET = 3500
"""Of one message, leaving room for a receipt above it."""


async def detail(desk: Desk, viewer: int, ticket: Ticket) -> Document:
    """A ticket's panel. Long text and old history are cut, so that it can update in place."""
    ledger = await ledger_rows.of(desk.db.read, ticket)
    waiting = await ticket_rows.waiting_for(desk.db.read, viewer, ticket.id) if ticket.active else []
    for room, lines in SIZES:
        document = _draw(desk, ledger, room, lines, RECENT_HISTORY, waiting)
        if _weight(document) <= BUDGET:
            break
    run = await ticket_runs.latest(desk.db.read, ticket) if ticket.active else None
    if run:
        document.sections.insert(1, Section(None, [run_messages.row(desk, run)]))
    document.sections.append(_actions(desk, ledger, run, await may_make_private(desk.db.read, viewer, ticket)))
    return document


def whole(desk: Desk, ledger: Ledger) -> Document:
    return _draw(desk, ledger, rules.TEXT_LIMIT, len(ledger.history) + 100, len(ledger.history))


def for_runner(desk: Desk, ledger: Ledger) -> Document:
    """The whole ticket, with what an agent would read and `whole` leaves out."""
    t, ticket, document = desk.texts, ledger.ticket, whole(desk, ledger)
    rest = {
        "surface": [ticket.surface],
        "checks": [check.typed for check in ticket.checks if check.values and ledger.results],
        "url": [each.location for each in ledger.artifacts if not each.location.endswith(f"://{each.name}")],
    }
    for name, texts in rest.items():
        rows = [Row(t("common.verbatim", text=text)) for text in texts if text]
        document.sections.insert(-1, Section(t(f"tickets.field.{name}"), rows))
    return document


def _weight(document: Document) -> int:
    """An upper bound on the length of the document's text once it is escaped."""
    rows = (text for section in document.sections for text in (section.title, *(row.text for row in section.rows)))
    text = "\n".join(str(each) for each in (document.title, *rows) if each)
    return len(text.encode("utf-16-le")) // 2 + len(re.findall(r"[\\*_~|`\[\]:#\n]", text))


def _draw(desk: Desk, ledger: Ledger, room: int, lines: int, recent: int, waiting: Sequence[Ticket] = ()) -> Document:
    t, ticket = desk.texts, ledger.ticket

    def cap(rows: list[Row]) -> list[Row]:
        more = [Row(t("common.more", count=len(rows) - lines), quiet=True)] if len(rows) > lines else []
        return rows[:lines] + more

    def listed(name: str, texts: list[str] | tuple[str, ...]) -> Section:
        return Section(
            t(f"tickets.field.{name}"), cap([Row(t("tickets.item", text=text, room=room)) for text in texts])
        )

    top = [Row(_facts(desk, ticket, room))]
    if ticket.labels or ticket.commit_hash or ticket.thread or ticket.skill:
        top.append(Row(t("tickets.tags", ticket=ticket, room=room), quiet=True))
    if ticket.details:
        top.append(Row(t("common.cut", text=ticket.details, room=room * 3)))
    if ledger.closing and ledger.closing.until:
        top.append(Row(t("proof.waiting", until=ledger.closing.until)))
    if ledger.work:
        top.append(Row(t("work.under_way", work=ledger.work)))
    artifacts = [Row(t("ledger.artifact", artifact=each, room=room)) for each in reversed(ledger.artifacts)]
    if ticket.status == "done":
        body = proof.report_sections(t, ledger, room, cap)
    else:
        criteria = [t("tickets.criterion", text=text, met=text in ticket.ticked, room=room) for text in ticket.criteria]
        body = [
            Section(t("tickets.field.criteria"), cap(list(map(Row, criteria)))),
            _checks(t, ledger, room),
            Section(t("tickets.field.artifacts"), cap(artifacts)),
        ]
    history = [Row(t("tickets.event", event=event, room=room), quiet=True) for event in ledger.history[-recent:]]
    sections = [
        Section(None, top),
        *body,
        listed("waiting", [f"#{each.id} {each.title}" for each in waiting]),
        listed("no_touch", ticket.no_touch),
        listed("decisions", [event.detail["text"] for event in reversed(ledger.events("decision"))]),
        Section(t("tickets.history"), history),
    ]
    title = t("tickets.heading", ticket=ticket)
    return Document(title, sections, "warning" if ticket.unverified else "good" if ticket.status == "done" else "plain")


def _checks(t: Texts, ledger: Ledger, room: int) -> Section:
    if ledger.results:
        title = t("proof.last_run", at=ledger.results[-1].at)
        return Section(title, [proof.result_row(t, result, room) for result in ledger.results])
    rows = [Row(t("proof.unrun", check=check, room=room)) for check in ledger.ticket.checks]
    return Section(t("tickets.field.checks"), rows)


def _actions(desk: Desk, ledger: Ledger, run: TicketRun | None, may_hide: bool) -> Section:
    t, ticket = desk.texts, ledger.ticket

    def button(name: str, action: str, *args: str) -> Button:
        return Button(t.plain(f"tickets.do.{name}"), action, (ticket.id, *args), "good" if name == "close" else "plain")

    moves = [button("close", "ticket.ask", "close")] if ticket.active else [button("reopen", "ticket.move", "reopen")]
    if ticket.status in ("open", "blocked"):
        moves.append(button("start", "ticket.move", "start"))
    moves.append(button("note", "ticket.ask", "note"))
    if ledger.work:
        moves.append(button("stop", "ticket.stop"))
    if desk.settings.runners and ticket.active and (run is None or run.ending):
        moves.append(button("run", "ticket.run"))
    ticks = tuple(
        Choice(
            f"{'☑' if (met := text in ticket.ticked) else '☐'} {text}", f"{'-' if met else '+'}{criterion_key(text)}"
        )
        for text in ticket.criteria
    )
    ways_out = [
        Button(t.plain("tickets.do.ask"), "ask.about", ("ticket", ticket.id)),
        Button(t.plain("tickets.do.list"), "tickets"),
    ]
    return controls(
        moves,
        [Menu(t.plain("tickets.do.tick"), "ticket.tick", (ticket.id,), ticks)] if ticks and ticket.active else [],
        [Menu(t.plain("tickets.do.more"), "ticket.more", (ticket.id,), _rare_actions(desk, ledger, may_hide))],
        ways_out,
    )


def _rare_actions(desk: Desk, ledger: Ledger, may_hide: bool) -> tuple[Choice, ...]:
    """The menu choices for a ticket's less used actions. Each value is an action under `ticket.`, then its argument."""
    ticket, active = ledger.ticket, ledger.ticket.active
    offered = (
        ("whole", "whole", True),
        ("edit", "edit", True),
        ("triage" if desk.is_team else "priority", "triage", active),
        ("setup", "setup", active),
        ("check", "check", active and ticket.checks),
        ("wait", "wait", active and ticket.checks and not ledger.closing),
        ("unwait", "unwait", ledger.closing),
        ("decision", "ask decision", active),
        ("artifacts", "artifacts", True),
        ("block", "ask block", active),
        ("resume", "resume", active),
        ("work", "work", active and not ledger.work),
        ("thread", "thread", active and ticket.audience == DESK and not ticket.thread),
        ("share", "share", ticket.audience != DESK),
        ("private", "private", may_hide),
        ("cancel", "ask cancel", active),
    )
    return tuple(Choice(desk.texts.plain(f"tickets.do.{name}"), value) for name, value, wanted in offered if wanted)


def triage(desk: Desk, ticket: Ticket) -> Document:
    t = desk.texts
    levels = tuple(
        Choice(t.plain("tickets.priority_choice", priority=level), level, level == ticket.priority)
        for level in rules.PRIORITIES
    )
    menus = [Menu(t.plain("tickets.field.priority"), "ticket.priority", (ticket.id,), levels)]
    if desk.is_team and ticket.audience == DESK:
        menus.append(Menu(t.plain("tickets.assign"), "ticket.assign", (ticket.id,), people=True))
    if blockers := tuple(Choice(f"#{each}", str(each)) for each in ticket.blocked_by):
        menus.append(Menu(t.plain("tickets.do.unlink"), "ticket.unlink", (ticket.id,), blockers))
    facts = Section(None, [Row(_facts(desk, ticket, 200))])
    unassign = [Button(t.plain("tickets.do.unassign"), "ticket.assign", (ticket.id,))] if ticket.assignee else []
    actions = controls(*([menu] for menu in menus), [*unassign, proof.back(t, ticket)])
    return Document(t("tickets.heading", ticket=ticket), [facts, actions])


def artifacts(desk: Desk, ledger: Ledger) -> Document:
    t, ticket = desk.texts, ledger.ticket
    newest = ledger.artifacts[::-1][:MOST_CHOICES]
    choices = tuple(Choice(t.plain("ledger.artifact", artifact=each, room=60), str(each.id)) for each in newest)
    add = Button(t.plain("ledger.do.add_link"), "ticket.link", (ticket.id,))
    sections = [
        Section(None, [Row(t("ledger.artifacts_hint", count=len(ledger.artifacts)))]),
        controls(
            [Menu(t.plain("ledger.do.pick"), "ticket.artifact", (), choices)] if choices else [],
            [add, proof.back(t, ticket)],
        ),
    ]
    return Document(t("ledger.artifacts_title", ticket=ticket), sections)


def artifact(desk: Desk, shown: Artifact, copy: bytes | None) -> Document:
    t, other = desk.texts, "draft" if shown.final else "final"
    buttons = [
        Button(t.plain(f"ledger.do.{other}"), "ticket.artifact.mark", (shown.id, other)),
        Button(t.plain("ledger.do.remove"), "ticket.artifact.remove", (shown.id,), "danger"),
        Button(t.plain("proof.do.back", id=shown.ticket), "ticket", (shown.ticket,)),
    ]
    rows = [
        Row(t("ledger.artifact", artifact=shown, room=200)),
        Row(t("ledger.provenance", artifact=shown), quiet=True),
    ]
    name = re.sub(r'[\x00-\x1f\x7f/\\:*?"<>|]+', "_", shown.name)[-200:]  # No file's name can hold these.
    files = () if copy is None else (File(name, copy),)
    return Document(None, [Section(None, rows), controls(buttons)], files=files)


def _facts(desk: Desk, ticket: Ticket, room: int) -> Markup:
    overdue = ticket.is_overdue(desk.now(), desk.zone)
    return desk.texts("tickets.facts", ticket=ticket, room=room, overdue=overdue)
