"""The briefing as it is posted: what needs the reader first, on one phone screen, with the rest behind buttons."""

import re
from itertools import accumulate, product
from math import ceil
from unicodedata import east_asian_width

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.core import attention, markup
from dawnpost.core.alerts import Headline
from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.desk.panels import alerts, day, dreaming, events, navigation, news
from dawnpost.desk.panels import runs as runs_panel
from dawnpost.desk.today.briefing import Briefing
from dawnpost.state.alerts import Listing
from dawnpost.templates.texts import Texts

GAPS, MISHAPS = 2, 3
MOST_SQUEEZED = 15
"""More urgent tickets than this may take a second message, since one has no room for their names."""


class _Room(news.NewsRoom, frozen=True):
    """How many rows each list may have, and which controls are shown."""

    needs: int = 5
    events: int = 6
    coming: int = 3
    troubles: int = 2
    duty_menu: bool = True


_CUTS: tuple[dict[str, int], ...] = (
    {"duty_menu": False},
    {"coming": 2},
    {"mark_buttons": False},
    {"terse": True},
    {"old_news": False},
    {"troubles": 1, "changed": 2},
    {"changed": 1},
    {"needs": 4, "events": 5},
)
"""What gives way, in turn, until it fits. Past these it scrolls: the day itself matters more than the fold."""


def draw(t: Texts, briefing: Briefing) -> Document:
    *roomier, tightest = accumulate(_CUTS, lambda room, cut: replace(room, **cut), initial=_Room())
    document = _draw(t, briefing, tightest)
    if height(document) <= HEIGHT:
        drafts = (_draw(t, briefing, room) for room in roomier)
        document = next((each for each in drafts if height(each) <= HEIGHT), document)
    urgent = sum(duty.urgent for duty in briefing.overview.duties.now)
    return document if urgent > MOST_SQUEEZED else squeezed(document)


def _draw(t: Texts, briefing: Briefing, room: _Room) -> Document:
    overview, duties = briefing.overview, briefing.overview.duties
    late = [Row(t("briefing.late", slot=briefing.late_for), quiet=True)] if briefing.late_for else []
    needs = day.needs_rows(t, duties.now, room.needs)
    needs += day.long_overdue_rows(t, duties.long_overdue)
    known = [each.fact for each in (*overview.events, *overview.later_events)]
    habits, todays = attention.Habits(known), known[: len(overview.events)]
    finished = {at for at, each in enumerate(todays) if attention.is_over(each, briefing.at, t.zone)}
    today = events.day_rows(t, todays, overview.day, room.events, habits=habits, finished=finished)
    gone_today, gone_later = day.parted_shifts(t, [each.fact for each in overview.shifts], overview.day)
    today = today if today or needs or duties.hidden else [day.nothing_row(t, overview.gaps)]
    (needs if needs else today).extend(day.hidden_rows(t, len(duties.hidden)))
    gone_today.sort(key=lambda shift: attention.is_over(shift.event, briefing.at, t.zone))
    today += events.shift_rows(t, gone_today, habits)
    coming = events.shift_rows(t, gone_later, habits)
    coming += events.coming_rows(t, duties.later, day.unmoved(overview.later_events), room.coming, habits)
    headlines, count = _besides_mishaps(briefing, briefing.alerts)
    alarms = alerts.head_rows(t, headlines, count) + alerts.cleared_rows(
        t, *_besides_mishaps(briefing, briefing.cleared)
    )
    sections = [
        Section(None, [*alarms, *day.gap_rows(t, overview.gaps, GAPS), *late, *_mishap_rows(t, briefing)]),
        Section(t("today.needs"), needs + (day.duty_menu(t, duties.now) if room.duty_menu else [])),
        Section(t("today.today"), today),
        Section(None, runs_panel.rows(t, briefing.runs)),
        Section(t("today.coming"), coming),
        news.section(t, briefing.news, room),
        Section(None, _footer(t, briefing, room)),
        controls(_buttons(t, briefing, room)),
    ]
    troubled = overview.gaps or any(not each.recovered for _, each in briefing.mishaps)
    tone = alerts.tone(headlines, "warning" if troubled else "plain")
    return Document(t("briefing.title", day=overview.day), sections, tone)


def _besides_mishaps(briefing: Briefing, listing: Listing) -> tuple[list[Headline], int]:
    """The alerts and their number, without those of a failing job that has a row of its own."""
    named = {job.name for job, _ in briefing.mishaps}
    kept = [Headline.of(each) for each in listing.first if each.failing_job not in named]
    return kept, listing.total - len(listing.first) + len(kept)


def _mishap_rows(t: Texts, briefing: Briefing) -> list[Row]:
    rows = [
        Row(t("briefing.mishap", job=job, runs=runs), quiet=runs.recovered) for job, runs in briefing.mishaps[:MISHAPS]
    ]
    rest = [t("jobs.label", job=job) for job, _ in briefing.mishaps[MISHAPS:]]
    return rows + ([Row(t("briefing.more_mishaps", names=t.series(rest)), quiet=True)] if rest else [])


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
_STAMP, _SHORT_STAMP = 25, 8
"""Discord words a timestamp itself: "March 10, 2026 at 9:30 AM", or "9:30 AM"."""
_SINGLE = re.compile(r"[^\W_\U00010000-\U0010ffff]+")
"""The letters and digits, which are never escaped and take one UTF-16 unit."""


def _width(text: str) -> float:
    return sum(1.8 if east_asian_width(letter) in "WF" else 1 for letter in text)


def _span_width(span: markup.Span) -> float:
    if span.tag == "time":
        return _STAMP if ":f" in span.url else _SHORT_STAMP
    return _NAME if span.tag == "user" else _width(span.text)


def _text_height(text: Markup | None, *, small: bool = False) -> int:
    columns, line = (_SMALL_COLUMNS, _SMALL_LINE) if small else (_COLUMNS, _LINE)
    if text and text.startswith("<pre"):
        return (text.count("\n") + 2) * _LINE
    spans = markup.spans(text) if text else ()
    return ceil(sum(map(_span_width, spans)) / columns) * line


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
    """Shrink the document to `TEXT_BUDGET`: the longest rows lose their links, and then their ends.

    The last rows go first, so that the next meeting keeps the link to its call.
    """

    def cut(text: Markup | None, room: int) -> Markup | None:
        if text is None or _size(text) <= room:
            return text
        bare = markup.plain(text)
        return Markup.escape(bare if _size(Markup.escape(bare)) <= room else markup.shorten(bare, room // 2))

    if _surely_fits(document):
        return document
    excess, sections = size(document) - TEXT_BUDGET, [list(each.rows) for each in document.sections]
    places = [(rows, at) for rows in sections for at in range(len(rows))]
    for room, (rows, at) in product((400, 300, 200, 150, 100, 60, 30), reversed(places)):
        if excess <= 0:
            break
        row = rows[at]
        rows[at] = less = replace(row, text=cut(row.text, room), note=cut(row.note, room))
        if less != row:
            excess -= _size(row.text) + _size(row.note) - _size(less.text) - _size(less.note)
    return replace(
        document, sections=[replace(each, rows=rows) for each, rows in zip(document.sections, sections, strict=True)]
    )
