"""A day's events and the days ahead, cut to a few rows by what the reader would regret missing."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from itertools import zip_longest

from dawnpost.core import attention
from dawnpost.core.agenda import Appointment, Shift, folded
from dawnpost.core.attention import Habits
from dawnpost.core.documents import Row
from dawnpost.core.time import When
from dawnpost.desk.panels import day
from dawnpost.desk.today.duties import Duty
from dawnpost.templates.texts import Texts

MOST_CHANGED = 8
"""So many changed or clashing events are shown even where there is less room."""
ALL_DAY_NAMES, COMING_NAMES, SHIFTS = 4, 2, 2


def day_rows(
    t: Texts,
    events: Sequence[Appointment],
    on: date,
    room: int,
    *,
    habits: Habits,
    finished: Collection[int],
    up_next: Appointment | None = None,
) -> list[Row]:
    """One line for the all-day entries, then the timed events that rank highest, in order, and a count of the rest.

    `finished` holds places in `events`. The event that is `up_next` is marked, and always shown.
    """
    whole = [each for each in events if day.fills(t, each, on)]
    timed = [at for at, each in enumerate(events) if not day.fills(t, each, on)]
    ahead = [at for at in timed if at not in finished]
    ahead.sort(key=lambda at: (events[at] != up_next, habits.rank(events[at])))
    pressing = sum(attention.is_changed(events[at]) or events[at] == up_next for at in ahead)
    room = max(room - bool(whole), min(pressing, MOST_CHANGED))
    # A count of one would take the room of the row that it stands for.
    shown = next((each for each in (timed, ahead) if len(each) <= room + 1), ahead[:room])
    rows = _all_day_rows(t, sorted(whole, key=habits.rank), on)
    for at in sorted(shown):
        mark = "over" if at in finished else "next" if events[at] == up_next else ""
        row = day.event_rows(t, [events[at]], on)[0]
        rows.append(
            Row(t.series([row.text, t(f"today.stage.{mark}")]), quiet=mark == "over") if mark and row.text else row
        )
    more = len(set(ahead) - set(shown))
    over = len(timed) - len(shown) - more
    counts = [t(key, count=count) for key, count in (("common.more", more), ("today.finished", over)) if count]
    return rows + ([Row(t.series(counts), quiet=True)] if counts else [])


def _all_day_rows(t: Texts, ranked: Sequence[Appointment], on: date) -> list[Row]:
    if len(ranked) < 2:
        return day.event_rows(t, ranked, on)
    return [Row(t("today.all_day", events=ranked[:ALL_DAY_NAMES], more=len(ranked[ALL_DAY_NAMES:])))]


def shift_rows(t: Texts, shifts: Sequence[Shift], habits: Habits) -> list[Row]:
    """A few rows of moves and cancellations, so that a series that was called off does not push out a one-off."""
    return day.capped(t, day.shift_rows(t, sorted(shifts, key=lambda each: habits.is_routine(each.event))), SHIFTS)


def coming_rows(
    t: Texts, duties: Sequence[Duty], events: Sequence[Appointment], room: int, habits: Habits
) -> list[Row]:
    """Rows for the best of the days ahead, and one small line that names the next best and counts the rest.

    Deadlines take turns with clashes and one-offs, so that neither kind pushes the other out. A routine comes last,
    and once, and an everyday one is not named in the small line.
    """
    ranked = sorted(events, key=habits.rank)
    special = [each for each in ranked if attention.is_changed(each) or not habits.is_routine(each)]
    routines: dict[str, Appointment] = {}
    for each in ranked[len(special) :]:
        routines.setdefault(folded(each.title), each)
    best = [each for pair in zip_longest(duties, special) for each in pair if each is not None]
    best += routines.values()
    room += len(best) == room + 1 == len(duties) + len(events)

    def when(each: Duty | Appointment) -> When:
        found = each.due if isinstance(each, Duty) else each.start
        assert found
        return found

    def place(each: Duty | Appointment) -> tuple[bool, date, datetime]:
        is_usual = isinstance(each, Appointment) and not each.clash and habits.is_routine(each)
        return is_usual, when(each).day(t.zone), when(each).start(t.zone)

    rows = [
        row
        for each in sorted(best[:room], key=place)
        for row in (day.duty_rows(t, [each]) if isinstance(each, Duty) else day.later_rows(t, [each]))
    ]
    named = [
        (t.plain("today.duty_name", duty=each) if isinstance(each, Duty) else each.title, when(each))
        for each in best[room : room + COMING_NAMES]
        if isinstance(each, Duty) or each.clash or not habits.is_frequent(each)
    ]
    more = len(duties) + len(events) - len(rows) - len(named)
    if named:
        return [*rows, Row(t("briefing.coming", named=named, more=more), quiet=True)]
    return rows + ([Row(t("common.more", count=more), quiet=True)] if more else [])
