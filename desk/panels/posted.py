"""Keeps posted briefings and digests true: their rows say what was marked, snoozed or closed since."""

from datetime import timedelta

from msgspec.structs import replace

from dawnpost.core.candidates import Candidate
from dawnpost.core.documents import Document, Row
from dawnpost.desk import live
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.panels.candidates import mark_buttons
from dawnpost.desk.today import duties
from dawnpost.state import candidates
from dawnpost.state.live_messages import Live

TOPIC = "briefing"
FOLLOWED_FOR = timedelta(days=7)


async def follow_briefings(desk: Desk) -> None:
    """A chore: redraws the last week's briefings and digests in which a row has been dealt with."""
    await live.keep_drawn(desk, TOPIC, desk.now() - FOLLOWED_FOR, _followed)


async def _followed(desk: Desk, message: Live) -> Document:
    """The message as it was first posted, with its rows' present state in the view that it was made for.

    It gains and loses no row. Nothing in it depends on the time, so it changes only when someone acts.
    """
    document, viewer = message.first, message.audience
    rows = [row for section in document.sections for row in section.rows]
    found = await candidates.by_id(desk.db.read, viewer, [row.candidate for row in rows if row.candidate])
    fates = await duties.fates(desk, viewer, [row.duty for row in rows if row.duty], message.created_at)
    if not (fates or any(_is_marked(row, found.get(row.candidate or 0)) for row in rows)):
        return document
    job = next((each for each in await jobs.listed(desk, viewer) if each.name == message.job), None)
    t = (jobs.desk_of(desk, job) if job else desk).texts

    def now(row: Row) -> Row:
        if (candidate := found.get(row.candidate or 0)) and _is_marked(row, candidate):
            buttons = tuple(mark_buttons(t, candidate)) if row.controls else ()
            return replace(row, text=t("briefing.marked", text=row.text, status=candidate.status), controls=buttons)
        if row.duty in fates:
            return Row(t("briefing.dealt_with", text=row.text), note=t("briefing.fate", fate=fates[row.duty]))
        return row

    return replace(document, sections=[replace(each, rows=list(map(now, each.rows))) for each in document.sections])


def _is_marked(row: Row, candidate: Candidate | None) -> bool:
    return candidate is not None and candidate.status != (row.status or "candidate")
