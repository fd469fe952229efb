"""The rows about a day that the briefing, the dashboard and the Today panel share."""

from collections.abc import Sequence
from datetime import date

from dawnpost.core.agenda import Appointment, Shift
from dawnpost.core.documents import MOST_CHOICES, Choice, Menu, Row
from dawnpost.core.markup import plain
from dawnpost.core.settings.entries import shown_name
from dawnpost.desk.today.duties import Duty
from dawnpost.desk.today.overview import Gap
from dawnpost.desk.today.systems import ErrorGroup, ShownTile
from dawnpost.state.snapshots import Sourced
from dawnpost.templates.texts import Texts

_BESIDE_URGENT = 2


def capped(t: Texts, rows: Sequence[Row], limit: int, total: int | None = None) -> list[Row]:
    """The first rows and a count of the rest. A count never stands for just one row, which would take the same room."""
    total = len(rows) if total is None else total
    if total <= limit + 1 and total == len(rows):
        return list(rows)
    return [*rows[:limit], Row(t("common.more", count=total - limit), quiet=True)]


def duty_rows(t: Texts, duties: Sequence[Duty]) -> list[Row]:
    return [
        Row(t("today.duty", duty=duty), note=None if duty.task else t("today.duty_note", duty=duty), duty=duty.key)
        for duty in duties
    ]


def long_overdue_rows(t: Texts, count: int) -> list[Row]:
    return [Row(t("today.long_overdue", count=count), quiet=True)] if count else []


def hidden_rows(t: Texts, count: int) -> list[Row]:
    return [Row(t("today.hidden", count=count), quiet=True)] if count else []


def needs_rows(t: Texts, duties: Sequence[Duty], limit: int, total: int | None = None) -> list[Row]:
    """Rows for what needs attention: every urgent ticket, and as many other duties as fit, with a few always shown."""
    urgent, rest = [duty for duty in duties if duty.urgent], [duty for duty in duties if not duty.urgent]
    room = min(max(limit - len(urgent), _BESIDE_URGENT), len(rest))
    left = (len(duties) if total is None else total) - len(urgent)
    return duty_rows(t, urgent) + capped(t, duty_rows(t, rest[: room + 1]), room, left)


def duty_menu(t: Texts, duties: Sequence[Duty]) -> list[Row]:
    choices = {duty.key: Choice(plain(t("today.duty_name", duty=duty)), duty.key) for duty in duties[:MOST_CHOICES]}
    return [Row(None, (Menu(t.plain("today.pick_duty"), "duty", (), tuple(choices.values())),))] if choices else []


def fills(t: Texts, event: Appointment, day: date) -> bool:
    """Whether the event takes the whole day, by its kind or by its length."""
    ends_that_day = event.end is not None and event.end.day(t.zone) == day
    return event.start.all_day or (event.start.day(t.zone) < day and not ends_that_day)


def event_rows(t: Texts, events: Sequence[Appointment], day: date) -> list[Row]:
    return [
        Row(t("today.event", event=each, all_day=fills(t, each, day), began_earlier=each.start.day(t.zone) < day))
        for each in events
    ]


def later_rows(t: Texts, events: Sequence[Appointment]) -> list[Row]:
    return [Row(t("today.later_event", event=event)) for event in events]


def unmoved(events: Sequence[Sourced[Appointment]]) -> list[Appointment]:
    """The events that were not moved. A moved one is shown by its shift's row instead."""
    return [each.fact for each in events if not each.fact.moved_from]


def parted_shifts(t: Texts, shifts: Sequence[Shift], day: date) -> tuple[list[Shift], list[Shift]]:
    """Split moved and cancelled events into those that left the day and those of other days.

    One that is on the day now is marked in its own row.
    """
    gone = [shift for shift in shifts if not (shift.to and shift.to.day(t.zone) == day)]
    left = [shift for shift in gone if shift.event.start.day(t.zone) == day]
    return left, [shift for shift in gone if shift not in left]


def shift_rows(t: Texts, shifts: Sequence[Shift]) -> list[Row]:
    return [Row(t("today.shift", shift=shift)) for shift in shifts]


def tile_rows(t: Texts, tiles: Sequence[ShownTile]) -> list[Row]:
    return [Row(t("today.tile", tile=tile)) for tile in tiles]


def error_rows(t: Texts, errors: Sequence[ErrorGroup], room: int = 70) -> list[Row]:
    return [Row(t("today.error", error=error, room=room), quiet=True) for error in errors]


def gap_rows(t: Texts, gaps: Sequence[Gap], limit: int | None = None) -> list[Row]:
    """A row for each source with a problem. Those past the limit are named together in one more row."""
    rows = [Row(t("sources.gap", gap=gap)) for gap in gaps[:limit]]
    if rest := gaps[len(rows) :]:
        rows.append(Row(t("sources.more_gaps", names=", ".join(shown_name(gap.source) for gap in rest))))
    return rows


def nothing_row(t: Texts, gaps: Sequence[Gap]) -> Row:
    """The row for an empty day. It says that the day is empty only when every source could be read."""
    return Row(t("today.nothing_known" if gaps else "today.nothing"))
