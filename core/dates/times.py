"""Reads times of day, quiet hours and lengths of notice, as people type them."""

import re
from contextlib import suppress
from datetime import timedelta

from dawnpost.core.dates.quiet import QuietHours
from dawnpost.core.dates.refusals import quoted
from dawnpost.core.dates.words import LENGTH_LIMIT, WEEKDAY, normalize, trim
from dawnpost.core.errors import BadInput

# The hours that each part of the day can mean. From 24 on they are in the night after it.
_PARTS = {
    "morning|오전|아침": range(12),
    "새벽": range(8),
    "낮|점심": range(10, 19),
    "afternoon|오후": range(12, 24),
    "evening|저녁": range(16, 25),
    "night|밤": range(17, 30),
}
_PART = rf"(?:\b(?:in the|at) )?(?<![a-z])({'|'.join(_PARTS)})(?![a-z])에?"
_HOUR = r"(?<![\d:./-])(?P<hour>\d\d?)"
_AT = r"(?:\bat |@ ?)"
_CLOCKS = (
    rf"{_AT}?{_HOUR}(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d))?)? ?(?P<half>[ap])m?\b",
    rf"{_AT}?{_HOUR}(?P<colon>:)(?P<minute>\d\d)(?::(?P<second>\d\d))?(?![\d:])",
    rf"{_HOUR} ?시(?!간)(?: ?(?P<minute>\d\d?(?= ?분|$)|반)(?: ?분)?| ?정각)?(?: ?[경쯤])?",
    rf"{_AT}?{_HOUR} ?o['’ ]?clock\b",
    rf"{_AT}{_HOUR}(?= |$)",
)
_NAMED = (
    (r"\b(?:noon|midday)\b|정오", timedelta(hours=12)),
    (r"\bmidnight\b|자정", timedelta(hours=24)),
)
_END_OF_DAY = r"\b(?:eod|(?:the )?end of (?:the )?day)\b"
_DAY_WORD = rf"(?:today|tomorrow|오늘|내일|모레|{WEEKDAY})?"


def split_time(text: str) -> tuple[timedelta | None, str]:
    """The time as the clock shows it, counted from 00:00, and the rest of the text.

    It is 24 hours or more for midnight and the small hours of a night. A phrase that only says "by the end of the
    day" has no time, and its rest is `today` unless it names another day.
    """
    hours = None
    if part := re.search(_PART, text):
        hours = next(hours for words, hours in _PARTS.items() if re.fullmatch(words, part[1]))
        text = _without(part)
    for pattern, named in _NAMED:
        if match := _at_an_end(f"{_AT}?(?:{pattern})", text):
            if hours and named // timedelta(hours=1) not in hours:
                raise BadInput("dates.no_such_time")
            return named, _without(match)
    for pattern in _CLOCKS:
        if match := _at_an_end(pattern, text):
            return _read_clock(match, hours), _without(match)
    # A lone number is an hour only where it cannot be a day of the month: not in `mar 9` or `fri 13`.
    match = _at_an_end(rf"{_HOUR}(?= |$)", text)
    if match and 1 <= int(match["hour"]) <= 12 and re.fullmatch(_DAY_WORD, _without(match)):
        return _read_clock(match, hours), _without(match)
    if hours:
        if 24 not in hours:
            raise BadInput("dates.which_hour")
        return None, text or "today"
    if match := _at_an_end(_END_OF_DAY, text):
        return None, _without(match) or "today"
    return None, text


def _at_an_end(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(f"(?:{pattern})$", text) or re.match(pattern, text)


def _without(match: re.Match[str]) -> str:
    return trim(f"{match.string[: match.start()]} {match.string[match.end() :]}")


def _read_clock(match: re.Match[str], part: range | None) -> timedelta:
    fields, words = match.groupdict(), re.sub(f"^{_AT}", "", match[0])
    digits, half = fields["hour"] or "", fields.get("half")
    hour, second = int(digits), int(fields.get("second") or 0)
    minute = 30 if fields.get("minute") == "반" else int(fields.get("minute") or 0)
    if minute > 59 or second > 59 or (hour, minute, second) > (24, 0, 0):
        raise BadInput("dates.no_such_time")

    if hour > 12 or not (part or half):
        if 1 <= hour <= 12 and not fields.get("colon") and not digits.startswith("0"):
            raise _either_half(words, hour, minute)
        readings = [hour]
    else:
        readings = [hour % 12 + shift for shift in ((0, 12, 24) if hour else (0, 24))]
    if half:
        readings = [reading for reading in readings if (reading % 24 >= 12) == (half == "p")]
    readings = [reading for reading in readings if reading in part] if part else readings[:1]
    if not readings:
        raise BadInput("dates.no_such_time")
    if len(readings) > 1:
        raise _either_half(words, hour, minute)
    return timedelta(hours=readings[0], minutes=minute, seconds=second)


def _either_half(words: str, hour: int, minute: int) -> BadInput:
    return BadInput(
        "dates.which_half", words=words, early=f"{hour % 12:02}:{minute:02}", late=f"{hour % 12 + 12}:{minute:02}"
    )


# Quiet hours and notice times, as people type them.


MOST_NOTICES = 4
LONGEST_LEAD = 14 * 1440

_OFF = "off|none|no|never|-|없음|끄기|끔|해제"
_MINUTES = {"minutes?|mins?|m|분": 1, "hours?|hrs?|h|시간": 60, "days?|d|일": 1440, "weeks?|w|주일?": 10080}
_LEAD = rf" *(\d{{1,5}}) ?({'|'.join(_MINUTES)})\b"


def parse_quiet_hours(text: str) -> str:
    """Reads typed quiet hours, and returns them as `22:00-07:00`, or empty for none."""
    if len(text) <= LENGTH_LIMIT:
        with suppress(BadInput):
            return _quiet_hours(normalize(text))
    raise BadInput("dates.bad_quiet_hours", text=quoted(text))


def _quiet_hours(phrase: str) -> str:
    if re.fullmatch(_OFF, phrase):
        return ""
    ends = re.split(r"[-~]|\b(?:to|until|till)\b|부터|에서", phrase.removeprefix("from "))
    clocks = []
    for end in ends:
        # In `22-7`, the other end shows that both are on the 24-hour clock.
        bare = end.strip().removesuffix("시")
        on_24_hours = bare.isdecimal() and re.search(r"(?<![\d:])(?:1[3-9]|2[0-4]|0)(?!\d)", phrase)
        clock, rest = split_time(f"{bare}:00" if on_24_hours else trim(end))
        if clock is None or rest:
            raise BadInput("schedules.bad_quiet_hours")
        clocks.append(f"{clock // timedelta(hours=1) % 24:02}:{clock.seconds // 60 % 60:02}")
    QuietHours.parse("-".join(clocks))
    return "-".join(clocks)


def parse_leads(text: str) -> tuple[int, ...]:
    """Reads notice times such as `1d, 1h` or `하루 전, 30분 전` as minutes, the longest first."""
    refusal = BadInput("dates.bad_notices", text=quoted(text), most=MOST_NOTICES)
    if len(text) > LENGTH_LIMIT:
        raise refusal
    if re.fullmatch(_OFF, normalize(text)):
        return ()
    leads = set()
    for part in re.split(r",|\band\b|그리고|[과와]", text):
        phrase = re.sub(r" ?(?:before|ahead|전)$", "", normalize(part))
        if not (match := re.fullmatch(_LEAD, phrase)):  # `1h 30m` could be one notice or two.
            raise refusal
        leads.add(int(match[1]) * next(size for words, size in _MINUTES.items() if re.fullmatch(words, match[2])))
    if len(leads) > MOST_NOTICES or not all(1 <= lead <= LONGEST_LEAD for lead in leads):
        raise refusal
    return tuple(sorted(leads, reverse=True))
