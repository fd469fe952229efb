"""Reads a day from a normalized phrase. Each rule gives every day that it could mean, and only a single one passes."""

import re
from calendar import monthrange
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta

from dawnpost.core.dates.words import LATER, MONTH, WEEKDAY, month_number, trim, weekday_number
from dawnpost.core.errors import BadInput

YEARS = range(1970, 2200)
RECENT = timedelta(days=14)
"""A date with no year that passed this recently may be a late entry, so it is not silently moved a year on."""

_NEAR = {
    "그저께|그제": -2,
    "yesterday|어제": -1,
    "today|오늘|금일": 0,
    "tomorrow|내일|낼|명일": 1,
    "day after tomorrow|(?:내일|낼)? ?모레": 2,
    "글피": 3,
}
_STEPS = {"last|지난|저번|작": -1, "this|이번|금|이|올": 0, "next|다음|차|내": 1, "다다음": 2}
_STEP = f"(?P<step>{'|'.join(_STEPS)})"
_WEEK = rf"{_STEP} ?(?:week|주)"
_DAY = r"(?P<day>\d\d?)"
_ORDINAL = "(?:st|nd|rd|th)"
_YEAR = r"(?P<year>\d{4})"
_BETWEEN = r"(?:[./-] ?)"
_WRITTEN = (
    rf"{_YEAR}{_BETWEEN}(?P<month>\d\d?){_BETWEEN}{_DAY}\.?",
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?P<month>{MONTH})[ -]?(?:the )?{_DAY}{_ORDINAL}?(?:[ -]{_YEAR})?\.?",
    rf"{_DAY}{_ORDINAL}?(?: of |[ -]?)(?P<month>{MONTH})(?:[ -]{_YEAR})?\.?",
    rf"(?:(?P<year>\d{{4}}|\d\d) ?년 ?|{_STEP}[년해] ?)?(?P<month>\d\d?) ?월 ?{_DAY} ?일?",
)
_UNITS = {
    "days?|d|일": (1, 0),
    "weeks?|wks?|w|주일?": (7, 0),
    "months?|mos?|달|개월": (0, 1),
    "years?|yrs?|y|년": (0, 12),
}
_SPAN_PART = rf"(\d{{1,3}}) ?({'|'.join(_UNITS)})(?![a-z])"
SPAN = rf"(?:{_SPAN_PART}(?: and(?= \d))? ?)+"
"""Days, weeks, months and years, such as `3 days` or `1w2d`."""


def parse_day(text: str, today: date, *, month_first: bool) -> date | None:
    """Reads a day. None when the text is not a day. Raises BadInput when it is an impossible or an ambiguous one."""
    weekday = None
    readings = readings_of(text, today, month_first)
    if readings is None:
        weekday, rest = split_weekday(text)
        if weekday is None or (readings := readings_of(rest, today, month_first)) is None:
            return None
    days = sorted(set(readings))
    if not days:
        raise BadInput("dates.no_such_day")
    fitting = [day for day in days if weekday in (None, day.weekday())]
    if not fitting:
        raise BadInput("dates.wrong_weekday", words=text, days=[day.isoformat() for day in days])
    if len(fitting) > 1:
        raise BadInput("dates.which_day", words=text, days=[day.isoformat() for day in fitting])
    check_year(fitting[0].year)
    return fitting[0]


def after_span(span: str, day: date) -> date:
    """The day that is a `SPAN` later."""
    days = months = 0
    for count, unit in re.findall(_SPAN_PART, span):
        size = next(size for words, size in _UNITS.items() if re.fullmatch(words, unit))
        days, months = days + int(count) * size[0], months + int(count) * size[1]
    check_year(day.year + months // 12)
    return months_on(day, months, day.day) + timedelta(days)


def check_year(year: int) -> None:
    if year not in YEARS:
        raise BadInput("dates.out_of_range", year=year, first=YEARS[0], last=YEARS[-1])


def span_from_now(text: str) -> bool:
    """Whether the text is such as `in 3 days`. A bare `3일` is a day of the month, and a bare `26년` is a year."""
    return bool(re.fullmatch(rf"(?:(?:with)?in |after |\+)?{SPAN}(?:(?<![일년])|{LATER})", text))


def split_weekday(text: str) -> tuple[int | None, str]:
    """The weekday at either end of the text (0 for Monday), and the rest."""
    match = re.search(rf"^{WEEKDAY}(?= |$)|(?:(?<= )|(?=.요일)){WEEKDAY}$", text)
    if not match:
        return None, text
    return weekday_number(match[0]), trim(text[: match.start()] + text[match.end() :])


def readings_of(text: str, today: date, month_first: bool) -> list[date] | None:
    """Every day that the text could mean. None when it is not a day."""
    for rule in (_near, _in_a_week, _in_a_month, _after_a_span, _written):
        if (days := rule(text, today)) is not None:
            return days
    return _numeric(text, today, month_first)


def _near(text: str, today: date) -> list[date] | None:
    return next(([today + timedelta(days)] for words, days in _NEAR.items() if re.fullmatch(words, text)), None)


def _in_a_week(text: str, today: date) -> list[date] | None:
    """Reads a day that is named by its weekday or week. Weeks start on Monday."""

    def in_week(step: int, weekday: int) -> date:
        return today + timedelta(7 * step + weekday - today.weekday())

    name = f"(?P<weekday>{WEEKDAY})"
    if match := re.fullmatch(rf"(?:(?:this )?(?:coming )?|(?:이번|오는|돌아오는) ?){name}", text):
        return [today + timedelta((weekday_number(match["weekday"]) - today.weekday()) % 7)]
    if match := re.fullmatch(rf"(?:next |다음 ?){name}", text):
        weekday = weekday_number(match["weekday"])
        return [in_week(0 if weekday > today.weekday() else 1, weekday), in_week(1, weekday)]
    if match := _first(text, rf"{_WEEK} ?(?:on )?{name}", rf"{name} (?:of )?{_WEEK}"):
        step, weekday = _step(match), weekday_number(match["weekday"])
        passed = step == 0 and weekday < today.weekday()
        return [in_week(step, weekday), *([in_week(1, weekday)] if passed else [])]
    if match := _first(text, rf"(?:{_STEP} ?)?(?:weekend|(?:주 ?)?주말)"):
        return [day for weekday in (5, 6) if (day := in_week(_step(match), weekday)) >= today or _step(match)]
    if match := _first(text, rf"(?:end of )?{_WEEK}", "end of (?:the )?week|eow"):
        return [day for weekday in (4, 6) if (day := in_week(_step(match), weekday)) >= today or _step(match)]
    return None


def _in_a_month(text: str, today: date) -> list[date] | None:
    end = "말일?"
    if match := _first(text, rf"end of (?:the |{_STEP} )?month|eom", rf"(?:{_STEP} ?달|월)? ?{end}"):
        return [months_on(today, _step(match), 31)]
    if match := _first(text, rf"end of (?P<month>{MONTH})", rf"(?P<month>0?[1-9]|1[0-2]) ?월 ?{end}"):
        return [months_on(today, (month_number(match["month"]) - today.month) % 12, 31)]
    if re.fullmatch("end of (?:the |this )?year|eoy|연말|올해 ?말", text):
        return [date(today.year, 12, 31)]
    if match := _first(text, rf"{_STEP} ?달 ?{_DAY} ?일", rf"{_DAY}{_ORDINAL} (?:of )?{_STEP} month"):
        month = months_on(today, _step(match), 1)
        return _real([(month.year, month.month, int(match["day"]))])
    if match := re.fullmatch(rf"{_DAY}(?:{_ORDINAL}| ?일)", text):
        months = (months_on(today, step, 1) for step in range(3))
        return [day for day in _real((m.year, m.month, int(match["day"])) for m in months) if day >= today][:1]
    return None


def _after_a_span(text: str, today: date) -> list[date] | None:
    return [after_span(text, today)] if span_from_now(text) else None


def _written(text: str, today: date) -> list[date] | None:
    """Dates whose month is certain: it is named, or follows the year."""
    if not (match := _first(text, *_WRITTEN)):
        return None
    month, day = month_number(match["month"]), int(match["day"])
    if match["year"]:
        return _real([(_full_year(match["year"]), month, day)])
    if match.groupdict().get("step"):
        return _real([(today.year + _step(match), month, day)])
    return _with_no_year(month, day, today)


def _numeric(text: str, today: date, month_first: bool) -> list[date] | None:
    if match := re.fullmatch(rf"(\d\d?)({_BETWEEN})(\d\d?)(\.?)", text):
        if match[2] == "." and not match[4] and not month_first:  # `9.30` is also how many write 09:30.
            return None
        first, second = int(match[1]), int(match[3])
        days = _with_no_year(first, second, today)
        return days if days and month_first else days + _with_no_year(second, first, today)
    if match := re.fullmatch(rf"(\d\d?){_BETWEEN}(\d\d?){_BETWEEN}(\d{{4}}|\d\d?)\.?", text):
        first, second, year = int(match[1]), int(match[2]), _full_year(match[3])
        days = _real([(year, first, second), (year, second, first)])
        if len(match[3]) == 4:
            return days
        # Any of the short numbers could be the year, so only one near the present counts as that.
        near = range(today.year - 1, today.year + 6)
        year_first = [day for day in _real([(_full_year(match[1]), second, int(match[3]))]) if day.year in near]
        if year_first and month_first:
            return year_first
        return year_first + [day for day in days if day.year in near] or None
    return None


def _with_no_year(month: int, day: int, today: date) -> list[date]:
    days = _real((today.year + step, month, day) for step in range(-1, 9))  # Leap days can be eight years apart.
    return [day for day in days if today - RECENT <= day < today] + [day for day in days if day >= today][:1]


def _real(triples: Iterable[tuple[int, int, int]]) -> list[date]:
    days = []
    for triple in triples:
        with suppress(ValueError):
            days.append(date(*triple))
    return days


def months_on(today: date, months: int, day: int) -> date:
    """That day of a later month, or its last day if it is shorter."""
    year, month = divmod(today.year * 12 + today.month - 1 + months, 12)
    return date(year, month + 1, min(day, monthrange(year, month + 1)[1]))


def _full_year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) <= 2 else 0)


def _first(text: str, *patterns: str) -> re.Match[str] | None:
    return next((match for pattern in patterns if (match := re.fullmatch(pattern, text))), None)


def _step(match: re.Match[str]) -> int:
    word = match.groupdict().get("step") or "this"
    return next(step for words, step in _STEPS.items() if word in words.split("|"))
