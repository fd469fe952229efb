"""Finds the past day, month or year that a search names, in English, Korean or ISO form.

Unlike `core.dates.periods`, it takes a bare year, never looks ahead, and leaves "today" and weekdays as words.
"""

import re
from datetime import date, timedelta

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = _MONTH_NAMES.split()
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = tuple(
    re.compile(form)
    for form in (
        rf"\b{_YEAR}-(?P<month>\d\d)(?:-{_DAY})?(?!\d)",
        rf"(?<!\d)(?:{_YEAR}년 ?)?(?P<month>\d\d?)월(?: ?{_DAY}일)?",
        rf"\b{_DAY} (?:of )?(?P<month>{_MONTH})\b(?:,? ?{_YEAR})?",
        rf"\b(?P<month>{_MONTH}) {_DAY}\b(?:,? ?{_YEAR})?",
        rf"\b(?P<month>{_MONTH}),? (?:of )?{_YEAR}",
        # A bare "may" or "march" is usually no month.
        rf"\b(?:in|of|during|last|since|early|late|mid) (?P<month>{_MONTH})\b",
        rf"\b{_YEAR}(?!\d)",
    )
)


def period(query: str, today: date) -> tuple[date, date] | None:
    """The period that a query names, as its first day and the day after its last. With no year, the latest such."""
    found = next(filter(None, (form.search(query.casefold()) for form in _FORMS)), None)
    if found is None:
        return _relative(query.casefold(), today)
    year, name, day = (found.groupdict().get(part) for part in ("year", "month", "day"))
    if name is None:
        return date(int(found["year"]), 1, 1), date(int(found["year"]) + 1, 1, 1)
    month = int(name) if name.isdigit() else [m[:3] for m in _MONTHS].index(name[:3]) + 1
    ahead = (month, int(day or 1)) > (today.month, today.day)
    try:
        start = date(int(year or today.year - ahead), month, int(day or 1))
    except ValueError:
        return None
    return start, start + timedelta(1) if day else (start + timedelta(31)).replace(day=1)


def _relative(query: str, today: date) -> tuple[date, date] | None:
    monday, first = today - timedelta(today.weekday()), today.replace(day=1)
    periods = (
        (r"\byesterday\b|어제", today - timedelta(1), today),
        (r"\blast week\b|(?:지난|저번) ?주", monday - timedelta(7), monday),
        (r"\blast month\b|(?:지난|저번) ?달", (first - timedelta(1)).replace(day=1), first),
    )
    return next(((start, end) for form, start, end in periods if re.search(form, query)), None)
