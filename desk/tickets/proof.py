"""A ticket's checks as they run and as they ended, and the final report, which code alone writes."""

from collections.abc import Callable, Sequence

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.core.checks import CheckResult, all_passed
from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.core.people import Actor
from dawnpost.core.tickets import TEXT_LIMIT, Closing, Ledger, Ticket, reporter
from dawnpost.desk.desk import Desk
from dawnpost.templates.texts import Texts

OUTPUT_ROOM = 900
"""For all the failed commands of one answer together."""


def result_row(t: Texts, result: CheckResult, room: int = TEXT_LIMIT) -> Row:
    return Row(t("proof.result", result=result, room=room))


def _with_output(t: Texts, results: Sequence[CheckResult]) -> list[Row]:
    noisy = [result for result in results if result.output and not result.passed]
    rows = []
    for result in results:
        rows.append(result_row(t, result, 1600 // len(results)))
        if result in noisy:
            rows.append(Row(Markup("<pre>{}</pre>").format(result.output[-(OUTPUT_ROOM // len(noisy)) :])))
    return rows


def progress(desk: Desk, ticket: Ticket, results: Sequence[CheckResult]) -> Document:
    """The message shown while a ticket's checks run.

    Its button is the way back if the bot dies before it can answer.
    """
    t, ahead = desk.texts, ticket.checks[len(results) :]
    rows = [result_row(t, result, 200) for result in results]
    rows += [Row(t("proof.ahead", check=check, running=place == 0)) for place, check in enumerate(ahead)]
    title = t("proof.checking", ticket=ticket, number=len(results) + 1)
    return Document(title, [Section(None, rows), controls([back(t, ticket)])])


def checked(desk: Desk, ticket: Ticket, results: Sequence[CheckResult]) -> Document:
    t = desk.texts
    title = t("proof.checked", ticket=ticket, passed=sum(result.passed for result in results))
    sections = [Section(None, _with_output(t, results)), controls([back(t, ticket)])]
    return Document(title, sections, "good" if all_passed(results) else "warning")


def refusal(
    desk: Desk, ticket: Ticket, results: Sequence[CheckResult], actor: Actor, waiting: Closing | None
) -> Document:
    """The message for a refused close: which checks did not pass and why, and what to do next."""
    t = desk.texts
    ways = [
        Button(t.plain("proof.do.again"), "ticket.close", (ticket.id,), "primary"),
        Button(t.plain("proof.do.stop_waiting"), "ticket.unwait", (ticket.id,))
        if waiting
        else Button(t.plain("proof.do.wait"), "ticket.wait", (ticket.id,)),
    ]
    others = [Button(t.plain("proof.do.set"), "ticket.setup", (ticket.id,))]
    if actor.is_owner:
        others.append(Button(t.plain("proof.do.override"), "ticket.ask", (ticket.id, "override"), "danger"))
    sections = [
        Section(None, _with_output(t, results)),
        Section(None, [Row(t("proof.waiting", until=waiting.until))] if waiting and waiting.until else []),
        controls(ways, [*others, back(t, ticket)]),
    ]
    title = t("proof.refused", ticket=ticket, failed=sum(not result.passed for result in results))
    return Document(title, sections, "warning")


def gave_up(desk: Desk, ticket: Ticket, results: Sequence[CheckResult], request: Closing) -> Document:
    gave_up = desk.texts("proof.gave_up", ticket=ticket, by=request.actor, waited=request.until is not None)
    document = refusal(desk, ticket, results, Actor(request.actor), None).with_notice(gave_up)
    return replace(document, pings=(request.actor,))


def back(t: Texts, ticket: Ticket) -> Button:
    return Button(t.plain("proof.do.back", id=ticket.id), "ticket", (ticket.id,))


def _said(t: Texts, ledger: Ledger, room: int) -> Row:
    """The closing report, with its author unless that is the closer."""
    author, closes = reporter(ledger.ticket, ledger.history), ledger.events("close", "override")
    own = bool(author and closes and (author.actor, author.agent) == (closes[-1].actor, closes[-1].agent))
    return Row(t("proof.said", text=ledger.ticket.report, room=room, author=author, own=own))


def report_sections(t: Texts, ledger: Ledger, room: int, cap: Callable[[list[Row]], list[Row]] = list) -> list[Section]:
    """The sections of a closing report, with what was verified apart from what is claimed.

    A tick, an artifact and the closer's words are claims: no check looked at them.
    """
    ticket = ledger.ticket

    def verified(scope: str) -> list[Row]:
        return [result_row(t, each, room) for each in ledger.results if each.passed and each.scope == scope]

    claims = [_said(t, ledger, room * 3)] if ticket.report else []
    claims += [Row(t("tickets.criterion", text=text, met=True, room=room)) for text in ticket.ticked]
    claims += [Row(t("ledger.artifact", artifact=artifact, room=room)) for artifact in ledger.artifacts]
    unticked = [text for text in ticket.criteria if text not in ticket.ticked]
    waived = [Row(t("proof.waived", text=ticket.override_reason, room=room * 2))] if ticket.unverified else []
    failed = [result_row(t, result, room) for result in ledger.results if not result.passed]
    return [
        Section(t("proof.not_verified"), waived + failed),
        Section(t("proof.local"), verified("local")),
        Section(t("proof.external"), verified("external")),
        Section(t("proof.claimed"), cap(claims)),
        Section(
            t("proof.unticked"),
            cap([Row(t("tickets.criterion", text=text, met=False, room=room)) for text in unticked]),
        ),
    ]


def final_report(desk: Desk, ledger: Ledger) -> Document:
    return Document(
        None, report_sections(desk.texts, ledger, TEXT_LIMIT), "warning" if ledger.ticket.unverified else "good"
    )
