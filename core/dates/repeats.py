"""Reads a schedule as people type it, in English and Korean, into a crontab expression."""

import re
import unicodedata
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from dawnpost.core.dates import crontab
from dawnpost.core.dates.days import parse_day
from dawnpost.core.dates.times import split_time
from dawnpost.core.dates.when import parse_when
from dawnpost.core.dates.words import LENGTH_LIMIT, MONTH, WEEKDAY, normalize, trim, weekday_number
from dawnpost.core.errors import BadInput
from dawnpost.core.markup import one_line

Days = tuple[str, str, set[int] | str]
"""Crontab's day of the month and month, and the weekdays: a set with 0 for Monday, or the field itself."""

_CRONTAB = r"@[a-z]+|(?:[\d*][\d*,/-]*\s+){2}[\d*l][\w*,/-]*\s+\S+\s+\S+"
_PLURAL = r"\b((?:mon|tues|wednes|thurs|fri|satur|sun)day)s\b"
_MARKER = (
    rf"\b(?:every\w*|each|(?:hour|dai|night|week|month|year)ly|weekdays|weekends)\b|{_PLURAL}"
    r"|\b(?:mornings|afternoons|evenings|nights|(?:once|twice) 1 (?:day|week|month))\b"
    "|매[일주달월년시]|마다|평일|주중(?!에)|격[주일월]"
)
_SYNONYMS = (
    (_PLURAL, r"\1"),
    (r"nightly", "daily night"),
    (r"^(?=(?:morning|afternoon|evening|night)s\b)", "every "),
    (r"\b(morning|afternoon|evening|night)s\b", r"\1"),
    (r"\bonce 1 ", "every "),
    (r"(\d ?시(?: ?\d\d? ?분| ?반)?|:\d\d) ?마다$", r"\1"),
)
_UNEVEN = (
    r"\bevery (?:other|(?:[2-9]|\d\d+) ?(?:day|week|month))|biweekly|fortnight"
    r"|격[주일월]|(?<![달월] )(?<![달월\d])(?:[2-9]|\d\d) ?(?:[일주달]|개월) ?마다"
)
_INTERVAL = (
    r"\b(?:every|each) (?:(?P<count>\d{1,4}) ?)?(?P<unit>min(?:ute)?s?|m|hours?|hrs?|h)\b",
    r"(?:매 ?)?(?<!시 )(?<![\d시])(?P<count>\d{1,4}) ?(?P<unit>분|시간) ?(?:마다|간격(?:으로)?)",
    r"(?P<count>)(?P<unit>\bhourly\b|매 ?시간?(?: ?마다)?(?: 정각)?)",
)
_WEEK = frozenset(range(7))
_NAMED_DAYS = {
    "(?:every|each)(?: ?(?:1 )?day)?|daily|매일|날마다|1일마다|(?:매일 ?)?마다": _WEEK,
    "(?:(?:every|each) )?(?:week|work|business) ?days?|(?:매주? ?)?평일(?: ?마다)?": _WEEK - {5, 6},
    "(?:(?:every|each) )?weekends?|(?:매주? ?)?주말(?: ?마다)?": frozenset({5, 6}),
}
_NTH = {
    "first|1st|첫|1": "#1",
    "second|2nd|둘|2": "#2",
    "third|3rd|셋|3": "#3",
    "fourth|4th|넷|4": "#4",
    "last|마지막": "L",
}
_MONTHLY = r"(?:\bof )?\b(?:(?:every|each|the) month|monthly)\b|^month\b|매 ?[달월]|달마다"
_YEARLY = r"\b(?:(?:every|each) year|yearly|annually)\b|매년|해마다"


def parse_schedule(text: str) -> str:
    """Turns a schedule in words into a crontab expression.

    Also takes a crontab expression. Raises BadInput for what is unknown, ambiguous or not regular.
    """
    if len(text) > LENGTH_LIMIT:
        raise BadInput("dates.too_long", limit=LENGTH_LIMIT)
    if re.fullmatch(_CRONTAB, text.strip().lower()):
        crontab.check(text)
        return one_line(text)
    phrase = normalize(unicodedata.normalize("NFKC", text).replace("주중", "평일"))
    if re.search(_UNEVEN, phrase):
        raise BadInput("repeats.uneven")
    for pattern, replacement in _SYNONYMS:
        phrase = re.sub(pattern, replacement, phrase)
    if not (expression := _interval(phrase) or _at_a_time(phrase)):
        raise BadInput("repeats.unknown", text=one_line(text))
    return expression


def parse_once_or_schedule(text: str, now: datetime, zone: ZoneInfo, language: str) -> datetime | str:
    """A moment to come, or a crontab expression when the words say that it repeats."""
    if len(text) > LENGTH_LIMIT or re.search(_MARKER, normalize(text)) or re.fullmatch(_CRONTAB, text.strip().lower()):
        return parse_schedule(text)
    try:
        when = parse_when(text, now, zone, language)
    except BadInput as refusal:
        if refusal.phrase.key != "dates.unknown":
            raise
        try:
            return parse_schedule(text)
        except BadInput:
            raise refusal from None
    if when.all_day:
        raise BadInput("repeats.no_time")
    if when.start(zone) <= now:
        raise BadInput("repeats.past", at=when.iso())
    return when.start(zone)


def _interval(phrase: str) -> str | None:
    match = next((found for pattern in _INTERVAL if (found := re.search(pattern, phrase))), None)
    if not match:
        return None
    days = _days(trim(phrase.replace(match[0], " ")) or "daily")
    if days is None:
        return None
    minutes = int(match["count"] or 1) * (1 if match["unit"][0] in "m분" else 60)
    hours, odd = divmod(minutes, 60)
    if not minutes or (60 % minutes if not hours else odd or 24 % hours or hours == 24):
        raise BadInput("repeats.uneven")
    return _expression(f"*/{minutes} *" if not hours else "0 *" if hours == 1 else f"0 */{hours}", days)


def _at_a_time(phrase: str) -> str | None:
    clock, rest = _time_of(phrase)
    days = _days(rest)
    if days is None:
        return None
    if clock is None:
        raise BadInput("repeats.no_time")
    day, month, weekdays = days
    if clock.days:  # `fri midnight` is on Saturday.
        if isinstance(weekdays, str):
            return None
        weekdays = {(weekday + 1) % 7 for weekday in weekdays}
    return _expression(f"{clock.seconds // 60 % 60} {clock.seconds // 3600}", (day, month, weekdays))


def _time_of(phrase: str) -> tuple[timedelta | None, str]:
    """Splits a schedule into its time of day and the rest.

    A bare hour from 7 to 12 is read as on the 24-hour clock, since a schedule is shown before it is saved.
    """
    if not re.search(rf"(?:\b(?:at|on|the|{MONTH})|매 ?[달월]|월) \d\d?$", phrase):
        phrase = re.sub(r" (\d\d?)$", r" at \1", phrase)
    try:
        return split_time(phrase)
    except BadInput as refusal:
        early = refusal.phrase.values.get("early", "01")
        if "01" <= early < "07":
            raise
        return split_time(f"{'afternoon' if early < '01' else 'morning'} {phrase}")


def _days(text: str) -> Days | None:
    for words, weekdays in _NAMED_DAYS.items():
        if re.fullmatch(words, text):
            return "*", "*", set(weekdays)
    if not text or re.fullmatch("every week|weekly|매주", text):
        raise BadInput("repeats.no_days")
    for pattern, read in ((_MONTHLY, _in_each_month), (_YEARLY, _in_each_year)):
        if re.search(pattern, text):
            if not (rest := trim(re.sub(rf"{pattern}|\bevery\b|마다", " ", text))):
                raise BadInput("repeats.no_days")
            return read(rest)
    if but := re.fullmatch(r"(.+?) (?:except|but) (.+)", text):
        days, left_out = _days(but[1]), _weekdays(but[2])
        listed = days[2] - left_out if days and isinstance(days[2], set) and left_out else set()
    else:
        listed = _weekdays(text)
    return ("*", "*", listed) if listed else None


def _weekdays(text: str) -> set[int]:
    """Reads weekdays: `mon and thu`, `mon-fri`, `월수금`, `월요일부터 금요일까지`. Else empty."""
    text = re.sub(r"\b(?:every|each|week|weekly|on|and|from)\b|매주|마다|까지|그리고|이랑|[과와에&/·]", " ", text)
    item = re.compile(rf" *({WEEKDAY})(?![a-z])(?: ?(?:[-~]|to|through|thru|부터) ?({WEEKDAY})(?![a-z]))? *")
    weekdays: set[int] = set()
    while match := item.match(text):
        first, last = weekday_number(match[1]), weekday_number(match[2] or match[1])
        weekdays |= {(first + step) % 7 for step in range((last - first) % 7 + 1)}
        text = text[match.end() :]
    return set() if text else weekdays


def _in_each_month(text: str) -> Days | None:
    if re.fullmatch("last day|end|말일?|마지막 ?날", text):
        return "L", "*", "*"
    if match := re.fullmatch(r"(?:day )?(\d\d?)(?:st|nd|rd|th| ?일)?|first(?: day)?|첫날", text):
        day = int(match[1] or 1)
        if not 1 <= day <= 28:
            raise BadInput("repeats.short_months" if 28 < day <= 31 else "dates.no_such_day")
        return str(day), "*", "*"
    for words, suffix in _NTH.items():
        if match := re.fullmatch(rf"(?:{words}) ?(?:번?째)? ?({WEEKDAY})", text):
            return "*", "*", f"{(weekday_number(match[1]) + 1) % 7}{suffix}"
    return None


def _in_each_year(text: str) -> Days | None:
    """Reads a yearly date. The month must be named, which also keeps out `tomorrow` and `3/4`."""
    if not re.search(rf"\d.*{MONTH}|{MONTH}.*\d|\d ?월 ?\d", text):
        return None
    day = parse_day(f"2000년 {text}" if "월" in text else f"{text} 2000", date(2000, 1, 1), month_first=True)
    return (str(day.day), str(day.month), "*") if day else None


def _expression(time: str, days: Days) -> str:
    day, month, weekdays = days
    if not isinstance(weekdays, str):
        listed = ",".join(str(number) for number in sorted((weekday + 1) % 7 for weekday in weekdays))
        weekdays = "*" if weekdays == _WEEK else "1-5" if listed == "1,2,3,4,5" else listed
    return f"{time} {day} {month} {weekdays}"
