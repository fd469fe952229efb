"""The evening's wrap-up: what is left, what was closed, and what tomorrow holds."""

from datetime import timedelta

from dawnpost.core.documents import Document, Row, Section, controls
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import day, navigation, tickets
from dawnpost.desk.today.reports import WrapUp

LISTED = 5


def draw_wrapup(desk: Desk, wrapup: WrapUp) -> Document:
    t, following = desk.texts, wrapup.day + timedelta(days=1)
    room = max(LISTED + 1, sum(duty.urgent for duty in wrapup.due))
    coming = day.capped(t, day.duty_rows(t, wrapup.due) + day.event_rows(t, wrapup.events, following), room)
    coming += day.hidden_rows(t, wrapup.hidden)
    nothing = Row(t("report.wrapup.nothing_known" if wrapup.gaps else "report.wrapup.nothing"))
    left = day.needs_rows(t, wrapup.left, LISTED) + day.long_overdue_rows(t, wrapup.long_overdue)
    left += day.duty_menu(t, wrapup.left)
    closed = day.capped(t, tickets.rows(desk, wrapup.closed[: LISTED + 1]), LISTED, len(wrapup.closed))
    sections = [
        Section(t("report.wrapup.left"), left),
        Section(t("report.closed", count=len(wrapup.closed)), closed),
        Section(t("report.wrapup.next", day=following), coming or [nothing]),
        Section(None, day.gap_rows(t, wrapup.gaps, 2)),
        controls([navigation.home(t)]),
    ]
    return Document(t("report.wrapup.title", day=wrapup.day), sections, "warning" if wrapup.gaps else "plain")
