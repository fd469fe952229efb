"""The news section of a briefing."""

from msgspec import Struct

from dawnpost.core.documents import Button, Choice, Menu, Row, Section
from dawnpost.desk.panels import candidates
from dawnpost.desk.sources.candidates import News
from dawnpost.templates.texts import Texts

NEW = 3


class NewsRoom(Struct, frozen=True):
    """How much of the news a briefing has room for."""

    changed: int = 3
    mark_buttons: bool = True
    old_news: bool = True
    terse: bool = False
    """Lesser things are in small print, and in fewer words."""


def section(t: Texts, news: News, room: NewsRoom) -> Section:
    top = news.new[:NEW]
    with_buttons = room.mark_buttons or len(top) == 1
    new = [
        Row(t("candidates.name", candidate=each), tuple(candidates.mark_buttons(t, each)) if with_buttons else ())
        for each in top
    ]
    if top and not with_buttons:
        choices = tuple(Choice(each.title, str(each.id)) for each in top)
        new.append(Row(None, (Menu(t.plain("briefing.pick_new"), "candidate", (), choices),)))
    watched = [each for each in news.changed if each.candidate.status == "watch"][: room.changed]
    changed = [
        Row(t("briefing.change", candidate=each.candidate, changes=each.changes), quiet=room.terse) for each in watched
    ]
    counts = {
        "more_new": len(news.new) - len(top),
        "more_changed": len(news.changed) - len(changed),
        "unchanged": news.no_change if room.old_news else 0,
        "applied": news.applied if room.old_news else 0,
    }
    tally = t.series(t(f"briefing.count.{name}", count=count) for name, count in counts.items() if count)
    rest = [Row(tally if new or changed else t("briefing.no_news", tally=tally), quiet=True)] if tally else []
    return Section(t("briefing.new") if new else None, new + changed + rest)


def buttons(t: Texts, news: News, room: NewsRoom) -> list[Button]:
    watched = sum(each.candidate.status == "watch" for each in news.changed)
    has_more = len(news.new) > NEW or len(news.changed) > min(watched, room.changed)
    return [Button(t.plain("dashboard.to.candidates"), "candidates")] if has_more else []
