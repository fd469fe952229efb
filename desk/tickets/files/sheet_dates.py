"""Dates as spreadsheets write them. Whether 3/4/2026 is in March or April is never guessed."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo

from dawnpost.core.errors import BadInput
from dawnpost.core.imports import Order
from dawnpost.core.time import When

ORDERS: tuple[Order, ...] = ("day-first", "month-first")

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b[.,]*|\(?[월화수목금토일]요일\)?|\([월화수목금토일]\)"
_ZONES = {
    "kst": 9,
    "jst": 9,
    "est": -5,
    "edt": -4,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
    "cet": 1,
    "cest": 2,
}
"""The abbreviations that mean one thing."""
_OFFSET = r"(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?|z|utc|gmt|" + "|".join(_ZONES)
_TIME = re.compile(
    r"(?:^|(?: at)?[ t,]{1,3}|(?<=[일日.]))(?P<before>오전|오후)? ?(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|(?= ?[ap]m))"
    rf" ?(?P<after>[ap]|오전|오후)?(?:\.?m\.?)? ?(?:\(?(?P<zone>{_OFFSET})\)?(?: \([^()]*\))?)?$"
)
_YEAR_LAST = re.compile(r"(\d\d?) ?([./-]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)")
_SERIAL_ZERO = date(1899, 12, 30)
_LONGEST = 200


def _split(text: str) -> tuple[str, dict[str, str]]:
    """Split a date cell into the day as written and the parts of the time.

    A range gives its end, which may leave out the day or zone.
    """
    day, clock = "", dict[str, str]()
    for end in unicodedata.normalize("NFKC", text[:_LONGEST]).lower().split("→"):
        end = re.sub(r"(?<=\d)시(?: ?(\d\d?)분)?", lambda said: f":{said[1] or 0:0>2}", end)
        end = " ".join(re.sub(_WEEKDAY, " ", end).split())
        match = _TIME.search(end)
        day = (end[: match.start()] if match else end).strip(" .,'@") or day
        clock = match.groupdict("") | {"zone": match["zone"] or clock.get("zone", "")} if match else {}
    return day, clock


def _ends_in_year(match: re.Match[str]) -> bool:
    """Whether a date's last number is its year.

    Korean Excel writes 9 March 2026 as 26-03-09 or 26/03/09, so two digits are surely the year only in 3/14/26.
    """
    return len(match[4]) == 4 or (match[2] == "/" and int(match[1]) <= 12)


def order_shown(cells: Iterable[str]) -> Order | None:
    """The order of day and month that a file's own dates prove, by a day past the twelfth."""
    found = [match for cell in cells if (match := _YEAR_LAST.fullmatch(_split(cell)[0])) and _ends_in_year(match)]
    proven = [order for order, day in zip(ORDERS, (1, 3), strict=True) if any(int(each[day]) > 12 for each in found)]
    return proven[0] if len(proven) == 1 else None


def read(text: str, zone: tzinfo, order: Order | None, *, whole_day: bool = False) -> When | None:
    """Parse a date cell, or return None if it is no date with a year.

    Midnight with no offset is how a spreadsheet writes a whole day.
    """
    written, clock = _split(text)
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{5}(?:[.,]\d+)?", written):
            whole, part = divmod(float(written.replace(",", ".")), 1)
            day = _SERIAL_ZERO + timedelta(days=whole)
            return When(datetime.combine(day, time(), zone) + timedelta(minutes=round(part * 1440)) if part else day)
        if 1900 <= (day := _day(written, order)).year <= 2999:
            return When(_moment(day, clock, zone) if clock and not whole_day else day)
    return None


def _day(text: str, order: Order | None) -> date:
    if match := re.fullmatch(r"(\d{4})\D{1,2}(\d\d?)\D{1,2}(\d\d?)[일日]?|(\d{4})(\d\d)(\d\d)", text):
        return date(*(int(part) for part in match.groups() if part))
    if match := re.fullmatch(r"(\d\d?)/(\d\d?)월/(\d{4}|\d\d)", text):
        return date(_year(match[3]), int(match[2]), int(match[1]))
    if match := _YEAR_LAST.fullmatch(text):
        first, second = int(match[1]), int(match[3])
        if order is None and not _ends_in_year(match):
            raise BadInput("transfer.short_year", value=text)
        if order is None and first != second and max(first, second) <= 12:
            raise BadInput("transfer.unclear_date", value=text)
        day_first = order == "day-first" if order else first > 12
        return date(_year(match[4]), *((second, first) if day_first else (first, second)))
    words, numbers = re.findall("[a-z]{3,}", text), re.findall(r"\d+", text)
    [word], [day, year] = words, numbers[::-1] if numbers and len(numbers[0]) == 4 else numbers
    [month] = [number for number, name in enumerate(_MONTHS.split(), 1) if name.startswith(word)]
    return date(_year(year), month, int(day))


def _year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) == 2 else 0)


def _moment(day: date, clock: dict[str, str], zone: tzinfo) -> date | datetime:
    hour, half = int(clock["hour"]), clock["before"] or clock["after"]
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in ("오후", "p") else 0)
    at = time(hour, int(clock["minute"] or 0), int(clock["second"] or 0))
    if offset := clock["zone"]:
        digits = re.sub(r"\D", "", offset)
        hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits or _ZONES.get(offset, 0)), 0)
        shift = timedelta(hours=hours, minutes=minutes)
        return datetime.combine(day, at, timezone(-shift if "-" in offset else shift))
    return day if at == time() else datetime.combine(day, at, zone)
