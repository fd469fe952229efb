"""The briefing as it is posted: what needs the reader first, on one phone screen, with the rest behind buttons."""

import re
from math import ceil
from unicodedata import east_asian_width

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.desk.panels import day, dreaming, navigation, news
from dawnpost.desk.today.briefing import Briefing
from dawnpost.templates.texts import Texts

GAPS, SHIFTS = 2, 2
MOST_SQUEEZED = 15
"""More urgent tickets than this may take a second message, since one has no room for their names."""


class _Room(news.NewsRoom, frozen=True):
    """How many rows each list may have, and which controls are shown."""

    needs: int = 5
    events: int = 6
    coming: int = 3
    troubles: int = 2
    duty_menu: bool = True


_CUTS = (
    {"duty_menu": False},
    {"coming": 2},
    {"mark_buttons": False},
    {"terse": True},
    {"old_news": False},
    {"troubles": 1, "changed": 2},
    {"coming": 1, "changed": 1},
    {"needs": 4, "events": 5},
)
"""What gives way, in turn, until it fits. Past these it scrolls: the day itself matters more than the fold."""


def draw(t: Texts, briefing: Briefing) -> Document:
    room = _Room()
    document = _draw(t, briefing, room)
    for cut in _CUTS:
        if height(document) <= HEIGHT:
            break
        room = replace(room, **cut)
        document = _draw(t, briefing, room)
    urgent = sum(duty.urgent for duty in briefing.overview.duties.now)
    return document if urgent > MOST_SQUEEZED else squeezed(document)


def _draw(t: Texts, briefing: Briefing, room: _Room) -> Document:
    overview, duties = briefing.overview, briefing.overview.duties
    late = [Row(t("briefing.late", slot=briefing.late_for), quiet=True)] if briefing.late_for else []
    needs = day.needs_rows(t, duties.now, room.needs)
    needs += day.long_overdue_rows(t, duties.long_overdue)
    events = day.event_rows(t, [each.fact for each in overview.events[: room.events + 1]], overview.day)
    events = day.capped(t, events, room.events, len(overview.events))
    gone_today, gone_later = day.parted_shifts(t, [each.fact for each in overview.shifts], overview.day)
    today = events if events or needs or duties.hidden else [day.nothing_row(t, overview.gaps)]
    (needs if needs else today).extend(day.hidden_rows(t, len(duties.hidden)))
    today += day.capped(t, day.shift_rows(t, gone_today), SHIFTS)
    coming = day.capped(t, day.shift_rows(t, gone_later), SHIFTS)
    if room.terse:
        today, coming = today + coming + _coming_line(t, briefing, room), []
    else:
        coming += _coming(t, briefing, room)
    sections = [
        Section(None, late),
        Section(t("today.needs"), needs + (day.duty_menu(t, duties.now) if room.duty_menu else [])),
        Section(t("today.today"), today),
        Section(t("today.coming"), coming),
        news.section(t, briefing.news, room),
        Section(None, _footer(t, briefing, room)),
        controls(_buttons(t, briefing, room)),
    ]
    return Document(t("briefing.title", day=overview.day), sections, "warning" if overview.gaps else "plain")


def _coming_line(t: Texts, briefing: Briefing, room: _Room) -> list[Row]:
    later, events = briefing.overview.duties.later, day.unmoved(briefing.overview.later_events)
    named = [(t.plain("today.duty_name", duty=each), each.due) for each in later[: room.coming]]
    named = [*named, *((each.title, each.start) for each in events[: room.coming])][: room.coming]
    more = len(later) + len(events) - len(named)
    return [Row(t("briefing.coming", named=named, more=more), quiet=True)] if named else []


def _coming(t: Texts, briefing: Briefing, room: _Room) -> list[Row]:
    later, events = briefing.overview.duties.later, day.unmoved(briefing.overview.later_events)
    rows = day.coming_rows(t, later[: room.coming + 1], events[: room.coming + 1])[: room.coming + 1]
    return day.capped(t, rows, room.coming, len(later) + len(events))


def _footer(t: Texts, briefing: Briefing, room: _Room) -> list[Row]:
    overview = briefing.overview
    well = [tile for tile in overview.tiles if tile.state == "ok"]
    troubled = [tile for tile in overview.tiles if tile.state != "ok"]
    errors = day.error_rows(t, briefing.errors[: room.troubles + 1])
    return [
        *day.capped(t, day.tile_rows(t, troubled[: room.troubles + 1]), room.troubles, len(troubled)),
        *([Row(t("briefing.well", tiles=well), quiet=True)] if well else []),
        *day.capped(t, errors, room.troubles, len(briefing.errors)),
        *_ticket_rows(t, briefing, room),
        *(replace(row, controls=()) if room.terse else row for row in dreaming.briefing_rows(t, briefing.overnight)),
        *day.gap_rows(t, overview.gaps, GAPS),
    ]


def _ticket_rows(t: Texts, briefing: Briefing, room: _Room) -> list[Row]:
    counts, terse = briefing.ticket_counts, room.terse
    parts = [
        t(f"tickets.count.{status}", count=counts[status]) for status in ("open", "in_progress") if status in counts
    ]
    if briefing.blocked:
        parts.append(t("briefing.blocked", count=counts.get("blocked", 1), ticket=briefing.blocked, terse=terse))
    if briefing.closed:
        parts.append(
            t(
                "briefing.closed",
                count=briefing.closed,
                unverified=briefing.unverified,
                since=briefing.since,
                today=briefing.since.astimezone(t.zone).date() == briefing.overview.day,
                terse=terse,
            )
        )
    if assigned := briefing.overview.duties.assigned:
        parts.append(t("briefing.assigned", count=len(assigned)))
    return [Row(t("briefing.tickets", counts=t.series(parts)), quiet=True)] if parts else []


def _buttons(t: Texts, briefing: Briefing, room: _Room) -> list[Button]:
    return [
        Button(t.plain("briefing.whole_day"), "today"),
        *news.buttons(t, briefing.news, room),
        navigation.home(t),
        Button(t.plain("briefing.ask", terse=room.terse), "ask.about", ("briefing",)),
    ]


# Fitting a document to a phone's screen and to one message.


HEIGHT = 700
"""In points, between the channel's header and the message box of a phone that is 390 wide."""
TEXT_BUDGET = 3800

_FRAME, _RULE, _LINE, _SMALL_LINE, _CONTROLS = 70, 17, 22, 19, 44
_COLUMNS, _SMALL_COLUMNS = 33, 38
_NAME = 9
"""A mention shows a name, not its long id."""
_SINGLE = re.compile(r"[^\W_\U00010000-\U0010ffff]+")
"""The letters and digits, which are never escaped and take one UTF-16 unit."""


def _width(text: str) -> float:
    return sum(1.8 if east_asian_width(letter) in "WF" else 1 for letter in text)


def _text_height(text: Markup | None, *, small: bool = False) -> int:
    columns, line = (_SMALL_COLUMNS, _SMALL_LINE) if small else (_COLUMNS, _LINE)
    spans = markup.spans(text) if text else ()
    return ceil(sum(_NAME if span.tag == "user" else _width(span.text) for span in spans) / columns) * line


def _row_height(row: Row) -> int:
    labels = sum(_width(each.label) + 4 if isinstance(each, Button) else _COLUMNS for each in row.controls)
    controls = ceil(labels / (_COLUMNS + 2)) * _CONTROLS
    return _text_height(row.text, small=row.quiet) + _text_height(row.note, small=True) + controls


def height(document: Document) -> int:
    sections = [section for section in document.sections if section.rows]
    return (
        _text_height(document.title)
        + _FRAME
        + _RULE * (len(sections) - 2)
        + sum(_text_height(each.title) + sum(map(_row_height, each.rows)) for each in sections)
    )


def _size(text: Markup | None) -> int:
    """An upper bound on the text's length once it is escaped, with its links' addresses."""
    spans = markup.spans(text) if text else ()
    return sum(
        len(both := span.text + span.url)
        + len(_SINGLE.sub("", both))
        + 8
        + 2 * (span.url.count("(") + span.url.count(")"))
        for span in spans
    )


def _texts(document: Document) -> list[Markup]:
    texts = [text for section in document.sections for row in section.rows for text in (row.text, row.note)]
    return list(filter(None, [document.title, *(section.title for section in document.sections), *texts]))


def size(document: Document) -> int:
    return sum(map(_size, _texts(document)))


def _surely_fits(document: Document) -> bool:
    """Whether the document fits `TEXT_BUDGET`, by a quick bound that needs no parsing.

    A tag's own characters nearly pay for the two spans that it adds.
    """
    texts = _texts(document)
    whole = "".join(texts)
    return 2 * (len(whole) + sum(map(whole.count, "<()"))) + 8 * len(texts) <= TEXT_BUDGET


def squeezed(document: Document) -> Document:
    """Shrink the document to `TEXT_BUDGET`: the longest rows lose their links, and then their ends."""

    def cut(text: Markup | None, room: int) -> Markup | None:
        if text is None or _size(text) <= room:
            return text
        bare = markup.plain(text)
        return Markup.escape(bare if _size(Markup.escape(bare)) <= room else markup.shorten(bare, room // 2))

    for room in (400, 300, 200, 150, 100, 60, 30):
        if _surely_fits(document) or size(document) <= TEXT_BUDGET:
            break
        sections = [
            replace(each, rows=[replace(row, text=cut(row.text, room), note=cut(row.note, room)) for row in each.rows])
            for each in document.sections
        ]
        document = replace(document, sections=sections)
    return document
