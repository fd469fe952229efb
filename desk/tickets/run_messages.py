"""What people are shown of a runner's run: its progress, the diff to decide on, and how it ended."""

from collections.abc import Sequence

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.core.checks import CheckResult
from dawnpost.core.documents import Button, Document, File, Row, Section, controls
from dawnpost.core.ticket_runs import TicketRun
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import proof
from dawnpost.desk.tickets.changes import open_button

FILES_LISTED = 15


def status(desk: Desk, run: TicketRun) -> Markup:
    """One line: which runner, and where it stands."""
    attempts = next((each.attempts for each in desk.settings.runners if each.name == run.runner), run.attempt)
    return desk.texts(f"runners.state.{run.state}", run=run, attempts=attempts)


def buttons(desk: Desk, run: TicketRun) -> list[Button]:
    """What can be done to the run now. A diff is published only from a message that shows it."""
    t = desk.texts
    stop = Button(t.plain("runners.do.stop"), "run.stop", (run.id,), "danger")
    if run.state == "held":
        return [Button(t.plain("runners.do.read"), "ticket.run", (run.ticket,), "primary"), stop]
    if run.state == "review":
        return [Button(t.plain("runners.do.review"), "run.review", (run.id,), "primary")]
    if run.ending:
        return [Button(t.plain("runners.do.retry"), "run.retry", (run.id,))] if run.ending == "failed" else []
    return [] if run.step == "push" else [stop]


def row(desk: Desk, run: TicketRun) -> Row:
    return Row(status(desk, run), tuple(buttons(desk, run)))


def _faults(desk: Desk, run: TicketRun) -> list[Row]:
    return [Row(desk.texts("runners.fault_line", fault=fault), quiet=not run.ending) for fault in run.faults[:5]]


def progress(desk: Desk, run: TicketRun, ticket: Ticket) -> Document:
    rows = [Row(desk.texts("runners.heading", ticket=ticket)), Row(status(desk, run)), *_faults(desk, run)]
    sections = [Section(None, rows), controls([*buttons(desk, run), open_button(desk, ticket)])]
    return Document(None, sections, "bad" if run.ending == "failed" else "good" if run.ending == "closed" else "plain")


def review(desk: Desk, run: TicketRun, ticket: Ticket, results: Sequence[CheckResult], diff: File | None) -> Document:
    t, args = desk.texts, (run.id, run.commit_hash[:12])
    files = [Row(t("runners.change", change=change)) for change in run.changes[:FILES_LISTED]]
    if more := len(run.changes[FILES_LISTED:]):
        files.append(Row(t("common.more", count=more), quiet=True))
    verified = [proof.result_row(t, result, 160) for result in results] or [Row(t("runners.unchecked"))]
    choices = [
        Button(t.plain("runners.do.publish"), "run.publish", args, "good"),
        Button(t.plain("runners.do.revise"), "run.revise", args),
        Button(t.plain("runners.do.discard"), "run.discard", args, "danger"),
    ]
    sections = [
        Section(None, [Row(t("runners.ready", run=run, ticket=ticket))]),
        Section(t("runners.changed", count=len(run.changes)), files),
        Section(t("proof.local"), verified),
        controls(choices),
    ]
    line = t("runners.ready", run=run, ticket=ticket)
    return Document(None, sections, files=(diff,) if diff else (), line=line)


def without_choices(asked: Document) -> Document:
    """A review's message without its choices."""
    return replace(asked, sections=asked.sections[:-1])


def is_under_way(shown: Document) -> bool:
    """Whether a message offers to stop its run, or to decide on it."""
    actions = {each.action for section in shown.sections for row in section.rows for each in row.controls}
    return not actions.isdisjoint(("run.stop", "run.review", "run.publish"))


def stopped_by_restore(desk: Desk, shown: Document) -> Document:
    """A message of progress with only its heading, and why the run is over."""
    return Document(None, [Section(None, [shown.sections[0].rows[0], Row(desk.texts("runners.restored"))])])


def pinging_owner(desk: Desk, run: TicketRun, document: Document) -> Document:
    """The document as a notice for the owner who started the run, since an edit notifies nobody."""
    mention = Section(None, [Row(desk.texts("runners.for_owner", user=run.actor), quiet=True)])
    return replace(document, sections=[*document.sections[:-1], mention, document.sections[-1]], pings=(run.actor,))


def notice(desk: Desk, run: TicketRun, ticket: Ticket) -> Document:
    line = desk.texts("runners.line", ticket=ticket, status=status(desk, run))
    return pinging_owner(desk, run, replace(progress(desk, run, ticket), line=line))
