"""The Candidates panel, and one candidate in full."""

from dawnpost.core.candidates import STATUSES, Candidate, Status
from dawnpost.core.documents import Button, Choice, Document, Field, Form, Menu, Row, Section, controls
from dawnpost.core.people import Actor
from dawnpost.core.tickets import LINE_LIMIT
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import navigation
from dawnpost.desk.panels.navigation import Page
from dawnpost.desk.panels.ticket_forms import audience_field
from dawnpost.desk.sources.candidates import URL_LIMIT
from dawnpost.state import candidates
from dawnpost.templates.texts import Texts

PAGE_SIZE = 8


def mark_buttons(t: Texts, candidate: Candidate) -> list[Button]:
    """A button for each status that the candidate does not have."""
    return [
        Button(t.plain(f"candidates.do.{status}"), "candidate.mark", (candidate.id, status))
        for status in STATUSES
        if status != candidate.status
    ]


def _row(t: Texts, candidate: Candidate) -> Row:
    return Row(t("candidates.name", candidate=candidate), note=t("candidates.line", candidate=candidate))


async def panel(desk: Desk, actor: Actor, status: Status = "candidate", page_number: int = 0) -> Document:
    t, page = desk.texts, Page(page_number, PAGE_SIZE)
    fetched = await candidates.with_status(desk.db.read, actor.id, status, PAGE_SIZE + 1, page.offset)
    if page.is_gone(len(fetched)):
        return await panel(desk, actor, status)
    listed = fetched[:PAGE_SIZE]
    choices = tuple(Choice(each.title, str(each.id)) for each in listed)
    tabs = [navigation.views(t, "candidates.status", STATUSES, status, "candidates")]
    add = Button(t.plain("candidates.do.add"), "candidate.add")
    return Document(
        t("candidates.title", status=status),
        [
            Section(None, [_row(t, each) for each in listed] or [Row(t("candidates.none"))]),
            controls(
                [Menu(t.plain("candidates.pick"), "candidate", (), choices)] if choices else [],
                tabs,
                [*page.buttons(t, len(fetched), "candidates", status), add, navigation.home(t)],
            ),
        ],
    )


def detail(t: Texts, candidate: Candidate) -> Document:
    label = t.plain("candidates.do.ticket", ticket=candidate.ticket)
    ticket = Button(label, "candidate.ticket", (candidate.id,), "primary")
    back = navigation.to(t, "candidates")
    text = Section(None, [Row(t("candidates.detail", candidate=candidate))])
    return Document(None, [text, controls(mark_buttons(t, candidate), [ticket, back])])


def add_form(t: Texts, *, private: bool = False) -> Form:
    fields = (
        Field("title", t.plain("tickets.field.title"), limit=LINE_LIMIT, required=True),
        Field("url", t.plain("candidates.link"), limit=URL_LIMIT, hint="https://"),
        audience_field(t, private=private),
    )
    return Form(t.plain("candidates.add_title"), "candidate.add.submit", (), fields)
