"""The evening's wrap-up and a digest, as they are posted."""

from datetime import timedelta

from dawnpost.core.documents import MOST_CHOICES, Choice, Document, Menu, Row, Section, controls
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import day, navigation, news, tickets
from dawnpost.desk.today.digests import Digest
from dawnpost.desk.today.reports import WrapUp
from dawnpost.templates.texts import Texts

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


OTHERS = 5


def draw_digest(t: Texts, digest: Digest, sources: str, limit: int) -> Document:
    """A digest as it is posted."""
    unseen = digest.news.unseen
    shown = unseen[: limit + (len(unseen) == limit + 1)]
    new = [news.row(t, digest.news, each, about=90) for each in shown]
    rest = t.series(news.counts(t, digest.news, shown))
    changed = [news.change_row(t, each) for each in sorted(digest.news.changed, key=lambda each: not each.is_wanted)]
    errors, tiles = day.error_rows(t, digest.errors, room=120), day.tile_rows(t, digest.tiles)
    choices = tuple(Choice(each.title, str(each.id)) for each in shown[:MOST_CHOICES])
    nothing = [] if new or changed or errors or tiles or digest.gaps else [Row(t("report.digest.nothing"))]
    sections = [
        Section(t("briefing.new"), new + ([Row(rest, quiet=True)] if rest else [])),
        Section(None, day.capped(t, changed, limit)),
        Section(None, day.capped(t, tiles, OTHERS) + day.capped(t, errors, OTHERS)),
        Section(None, nothing + day.gap_rows(t, digest.gaps, 2)),
        controls(
            [Menu(t.plain("candidates.pick"), "candidate", (), choices)] if choices else [],
            [
                *([news.sort_button(t, digest.news)] if rest else []),
                *([navigation.to(t, "candidates")] if new or changed else []),
            ],
        ),
    ]
    return Document(t("report.digest.title", sources=sources), sections, "warning" if digest.gaps else "plain")
