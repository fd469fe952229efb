"""A posted briefing as it stands now: its rows say what was marked, snoozed or closed since."""

from datetime import datetime

from msgspec.structs import replace

from dawnpost.core.candidates import Candidate
from dawnpost.core.documents import Document, Row
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels.candidates import mark_buttons
from dawnpost.desk.today import duties
from dawnpost.state import candidates
from dawnpost.templates.texts import Texts


async def followed(desk: Desk, viewer: int, document: Document, made_at: datetime) -> Document:
    """The document that was made for this viewer, with its rows' present state. It gains and loses no row.

    Nothing in it depends on the time, so it changes only when someone acts.
    """
    t, rows = desk.texts, [row for section in document.sections for row in section.rows]
    found = await candidates.by_id(desk.db.read, viewer, [row.candidate for row in rows if row.candidate])
    fates = await duties.fates(desk, viewer, [row.duty for row in rows if row.duty], made_at)

    def now(row: Row) -> Row:
        if row.candidate in found:
            return _marked(t, row, found[row.candidate])
        if row.duty in fates:
            return Row(t("briefing.dealt_with", text=row.text), note=t("briefing.fate", fate=fates[row.duty]))
        return row

    return replace(document, sections=[replace(each, rows=list(map(now, each.rows))) for each in document.sections])


def _marked(t: Texts, row: Row, candidate: Candidate) -> Row:
    if candidate.status == (row.status or "candidate"):
        return row
    buttons = tuple(mark_buttons(t, candidate)) if row.controls else ()
    return replace(row, text=t("briefing.marked", text=row.text, status=candidate.status), controls=buttons)
