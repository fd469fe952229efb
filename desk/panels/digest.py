"""A digest of some sources: their new and changed candidates, their status and their errors."""

from dawnpost.core.documents import MOST_CHOICES, Choice, Document, Menu, Row, Section, controls
from dawnpost.desk.panels import day, navigation, news
from dawnpost.desk.today.digests import Digest
from dawnpost.templates.texts import Texts

OTHERS = 5


def draw_digest(t: Texts, digest: Digest, sources: str, limit: int) -> Document:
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
