"""The news of a briefing or a digest, and the panel for sorting what they had no room for."""

import re
from collections.abc import Sequence

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.candidates import STATUSES, Candidate
from dawnpost.core.documents import Button, Choice, Document, Menu, Row, Section, controls
from dawnpost.desk.panels import candidates, navigation
from dawnpost.desk.panels.navigation import Page
from dawnpost.desk.sources.news import TOP, Changed, News
from dawnpost.templates.texts import Texts

SORTED_AT_ONCE = 4
_RELEASE = re.compile(r"https?://[^/]+/[^/]+/([^/]+)/(?:-/)?(?:releases|tags)/")


class NewsRoom(Struct, frozen=True):
    """How much of the news a briefing has room for."""

    changed: int = 3
    mark_buttons: bool = True
    old_news: bool = True
    terse: bool = False
    """Lesser things are in small print, and in fewer words."""


def row(t: Texts, news: News, candidate: Candidate, about: int = 0, *, terse: bool = False) -> Row:
    """A candidate with its source, and why it ranks high.

    `about` is the room for its summary. A repository's description is always given, since its name says little.
    """
    # A feed of releases titles each with its version alone.
    release = _RELEASE.match(candidate.url)
    project = release[1] if release and release[1].casefold() not in candidate.title.casefold() else ""
    name = t("candidates.name", candidate=replace(candidate, title=f"{project} {candidate.title}".lstrip()))
    if not about and (candidate.stars is not None or candidate.followed):
        about = 40 if terse else 70
    like = None if terse else news.taste.reason(candidate)
    note = t("candidates.about", candidate=candidate, room=about, like=like)
    return Row(name, note=note, candidate=candidate.id)


def change_row(t: Texts, change: Changed, *, quiet: bool = False) -> Row:
    text = t("briefing.change", candidate=change.candidate, changes=change.changes)
    return Row(text, quiet=quiet, candidate=change.candidate.id, status=change.candidate.status)


def counts(t: Texts, news: News, shown: Sequence[Candidate]) -> list[Markup]:
    """How many new and how many waiting candidates are not among those shown."""
    waiting = sum(each.id in news.waiting_ids for each in shown)
    new = len(shown) - waiting
    left = {"more_new" if new else "new": len(news.new) - new, "waiting": len(news.waiting) - waiting}
    return [t(f"briefing.count.{name}", count=count) for name, count in left.items() if count]


def sort_button(t: Texts, news: News) -> Button:
    return Button(t.plain("candidates.sort.open"), "sort", (news.told.recipient,))


def _named_changes(news: News, room: NewsRoom) -> list[Changed]:
    return [each for each in news.changed if each.is_wanted][: room.changed]


def section(t: Texts, news: News, room: NewsRoom) -> Section:
    top = news.unseen[:TOP]
    new = [row(t, news, each, terse=room.terse) for each in top]
    if room.mark_buttons or len(top) == 1:
        new = [replace(new[at], controls=tuple(candidates.mark_buttons(t, each))) for at, each in enumerate(top)]
    elif top:
        choices = tuple(Choice(each.title, str(each.id)) for each in top)
        new.append(Row(None, (Menu(t.plain("briefing.pick_new"), "candidate", (), choices),)))
    changed = [change_row(t, each, quiet=room.terse) for each in _named_changes(news, room)]
    others = {
        "more_changed": len(news.changed) - len(changed),
        "unchanged": news.no_change if room.old_news else 0,
        "applied": news.applied if room.old_news else 0,
    }
    tally = t.series(
        [*counts(t, news, top), *(t(f"briefing.count.{name}", count=count) for name, count in others.items() if count)]
    )
    rest = [Row(tally if new or changed else t("briefing.no_news", tally=tally), quiet=True)] if tally else []
    only_waiting = all(each.id in news.waiting_ids for each in top)
    return Section(t("briefing.waiting" if only_waiting else "briefing.new") if new else None, new + changed + rest)


def buttons(t: Texts, news: News, room: NewsRoom) -> list[Button]:
    if len(news.unseen) > TOP:
        return [sort_button(t, news)]
    has_more = len(news.changed) > len(_named_changes(news, room))
    return [navigation.to(t, "candidates")] if has_more else []


def sorting(t: Texts, news: News, page_number: int = 0) -> Document:
    """What a recipient has not been shown, the best first. A click marks one, and the next takes its place."""
    last = max(len(news.unseen) - 1, 0) // SORTED_AT_ONCE
    page, recipient = Page(min(page_number, last), SORTED_AT_ONCE), news.told.recipient
    rest = news.unseen[page.offset :]
    rows = [
        replace(
            row(t, news, each, about=90),
            controls=tuple(
                Button(t.plain(f"candidates.do.{status}"), "sort.mark", (recipient, page.number, each.id, status))
                for status in STATUSES[1:]
            ),
        )
        for each in rest[:SORTED_AT_ONCE]
    ]
    back = navigation.to(t, "candidates")
    return Document(
        t("candidates.sort.title", count=len(news.unseen)),
        [
            Section(None, rows or [Row(t("candidates.sort.done"))]),
            controls([*page.buttons(t, len(rest), "sort", recipient), back]),
        ],
    )
