"""Words a schedule so that typing those words gives the same schedule."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING

from cronsim import CronSim

from dawnpost.core.dates import crontab
from dawnpost.core.dates.repeat import Repeat

if TYPE_CHECKING:
    from dawnpost.templates.texts import Texts

MOST_LISTED = 6
"""More times or days of the month than this are not listed."""


def in_words(t: "Texts", repeat: Repeat) -> str:
    """Words a schedule as plain text. The rare crontab expression that words cannot say is kept as it is."""
    count, unit = repeat.step if repeat.step[0] > 1 else (1, "")
    words = _worded(t, crontab.split_fields(repeat.cron), count, unit) or " ".join(
        [*repeat.cron.split(), *([t.plain(f"repeats.say.{unit}s", count=count, on="")] if unit else [])]
    )
    starts, until = (day and _date(t, day) for day in (repeat.starts, repeat.until))
    return t.plain("repeats.say.whole", words=words, zone=repeat.timezone, starts=starts, until=until)


def _worded(t: "Texts", fields: list[str], count: int, unit: str) -> str | None:
    parsed = CronSim(" ".join(fields), datetime(2000, 1, 1, tzinfo=UTC))
    minutes, hours, months = sorted(parsed.minutes), sorted(parsed.hours), sorted(parsed.months)
    interval = _interval(t, fields, minutes, hours)
    times = [f"{hour:02}:{minute:02}" for hour in hours for minute in minutes]
    if not interval and (len(times) > MOST_LISTED or "*" in (fields[0][0], fields[1][0])):
        return None

    day, weekday = fields[2], fields[4]
    nth = re.fullmatch(r"([0-7]|[a-z]{3})(?:#([1-4])|l)", weekday)
    days = sorted(each for each in parsed.days if each > 0)
    if "*" not in (day, weekday):
        return None
    if day == "*" and not re.search("[#l]", weekday):
        said = _weekly(t, {(each - 1) % 7 for each in parsed.weekdays if isinstance(each, int)}, count, unit)
        said = "" if interval and said == t.plain("repeats.say.days", count=1, on="") else said
    elif unit not in ("", "month"):
        return None
    elif len(months) == 1 and day.isdecimal() and not unit:
        said = t.plain("repeats.say.years", day=days[0], month=t.month_name(months[0]))
        months = []
    elif nth and day == "*":
        [entry] = parsed.weekdays
        name = t.weekday_name(((entry[0] if isinstance(entry, tuple) else entry) - 1) % 7)
        said = t.plain("repeats.say.months", count=count, on=t.plain(f"repeats.say.nth.{nth[2] or 'last'}", day=name))
    elif day == "l":
        said = t.plain("repeats.say.months", count=count, on=t.plain("repeats.say.last_day"))
    elif "l" not in day and len(days) <= MOST_LISTED and days[-1] <= 28:
        on = _series(t, (t.plain("repeats.say.day_of_month", day=each) for each in days))
        said = t.plain("repeats.say.months", count=count, on=on)
    else:
        return None
    if said is None:
        return None
    only = _series(t, map(t.month_name, months)) if 0 < len(months) < 12 else ""
    if interval:
        return t.plain("repeats.say.through_the_day", days=said, interval=interval, months=only)
    return t.plain("repeats.say.at", days=said, times=_series(t, times), months=only)


def _interval(t: "Texts", fields: list[str], minutes: list[int], hours: list[int]) -> str | None:
    """A field with `*` is never worded as a list of times, nor the reverse: a clock change treats them differently."""
    all_day = len(hours) == 24
    first, last = f"{hours[0]:02}:{minutes[0]:02}", f"{hours[-1]:02}:{minutes[-1]:02}"
    gap = hours[1] - hours[0] if hours[1:] else 1
    if hours != list(range(hours[0], hours[-1] + 1, gap)):
        return None
    wild = "*" in (fields[0][0], fields[1][0])
    if minutes[1:]:
        if not wild or gap > 1 or 60 % minutes[1] or minutes != list(range(0, 60, minutes[1])):
            return None
        every = t.plain("repeats.say.minutes", count=minutes[1])
        return every if all_day else t.plain("repeats.say.between", every=every, first=first, last=last)
    if wild:
        even = hours == list(range(0, 24, gap)) and 24 % gap == 0
        return t.plain("repeats.say.hours", count=gap, past=minutes[0]) if even else None
    every = t.plain("repeats.say.hours", count=gap, past=0)
    return t.plain("repeats.say.between", every=every, first=first, last=last) if len(hours) > 3 else None


def _weekly(t: "Texts", weekdays: set[int], count: int, unit: str) -> str | None:
    if len(weekdays) == 7 and unit in ("", "day"):
        return t.plain("repeats.say.days", count=count, on="")
    if weekdays == set(range(5)) and not unit:
        return t.plain("repeats.say.weekdays")
    on = _series(t, map(t.weekday_name, sorted(weekdays)))
    return t.plain("repeats.say.weeks", count=count, on=on) if unit in ("", "week") else None


def _series(t: "Texts", words: Iterable[str]) -> str:
    return t.plain("repeats.say.series", words=list(words))


def _date(t: "Texts", day: date) -> str:
    return t.plain("repeats.say.date", year=day.year, month=t.month_name(day.month), day=day.day)
