"""Dates as spreadsheets write them. Whether 3/4/2026 is in March or April is never guessed."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal

from dawnpost.core.errors import BadInput
from dawnpost.core.time import When

Order = Literal["day-first", "month-first"]
ORDERS: tuple[Order, ...] = ("day-first", "month-first")

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b[.,]*|\(?[월화수목금토일]요일\)?|\([월화수목금토일]\)"
_TIME = re.compile(
    r"(?:[ t,]+|(?<=[일日.]))(?P<before>오전|오후)? ?(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?P<after>[ap])?(?:\.?m\.?)? ?(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$"
)
_YEAR_LAST = re.compile(r"(\d\d?) ?([./-]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)")
_SERIAL_ZERO = date(1899, 12, 30)


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    text = " ".join(re.sub(_WEEKDAY, " ", unicodedata.normalize("NFKC", text).lower()).split())
    clock = _TIME.search(text)
    return (text[: clock.start()] if clock else text).strip(" .,'"), clock


def _ends_in_year(match: re.Match[str]) -> bool:
    """Korean Excel writes 9 March 2026 as 26-03-09 or 26/03/09, so two digits are surely the year only in 3/14/26."""
    return len(match[4]) == 4 or (match[2] == "/" and int(match[1]) <= 12)


def order_shown(cells: Iterable[str]) -> Order | None:
    """The order that a file's own dates prove, by a day past the twelfth."""
    found = [match for cell in cells if (match := _YEAR_LAST.fullmatch(_split(cell)[0])) and _ends_in_year(match)]
    proven = [order for order, day in zip(ORDERS, (1, 3), strict=True) if any(int(each[day]) > 12 for each in found)]
    return proven[0] if len(proven) == 1 else None


def read(text: str, zone: tzinfo, order: Order | None) -> When:
    """Midnight with no offset is how a spreadsheet writes a whole day."""
    written, clock = _split(text)
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{5}(?:[.,]\d+)?", written):
            whole, part = divmod(float(written.replace(",", ".")), 1)
            day = _SERIAL_ZERO + timedelta(days=whole)
            return When(datetime.combine(day, time(), zone) + timedelta(minutes=round(part * 1440)) if part else day)
        if 1900 <= (day := _day(written, order)).year <= 2999:
            return When(_moment(day, clock, zone) if clock else day)
    raise BadInput("transfer.bad_date", value=text[:40])


def _day(text: str, order: Order | None) -> date:
    if match := re.fullmatch(r"(\d{4})\D{1,2}(\d\d?)\D{1,2}(\d\d?)[일日]?|(\d{4})(\d\d)(\d\d)", text):
        return date(*(int(part) for part in match.groups() if part))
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


def _moment(day: date, clock: re.Match[str], zone: tzinfo) -> date | datetime:
    hour, half = int(clock["hour"]), clock["before"] or clock["after"]
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in ("오후", "p") else 0)
    at = time(hour, int(clock["minute"]), int(clock["second"] or 0))
    if offset := clock["zone"]:
        digits = re.sub(r"\D", "", offset).ljust(4, "0")
        shift = timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
        return datetime.combine(day, at, timezone(-shift if offset[0] == "-" else shift))
    return day if at == time() else datetime.combine(day, at, zone)
