"""Reads a schedule as people type it, in English and Korean."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from dawnpost.core.dates import crontab
from dawnpost.core.dates.bounds import split_days, split_interval
from dawnpost.core.dates.days import parse_day
from dawnpost.core.dates.refusals import explained
from dawnpost.core.dates.repeat import LONGEST_INTERVAL, Repeat
from dawnpost.core.dates.times import split_time
from dawnpost.core.dates.when import STAMP, is_month_first, read_when
from dawnpost.core.dates.words import MONTH, WEEKDAY, month_number, respell, trim, weekday_number
from dawnpost.core.dates.zoned import one_zone, with_any_zone
from dawnpost.core.errors import BadInput
from dawnpost.core.markup import one_line

LENGTH_LIMIT = 250
"""Of a schedule's words. A crontab expression has its own limit."""

Days = tuple[str, str, set[int] | str]
"""Crontab's day of the month and month, and the weekdays: a set with 0 for Monday, or the field itself."""

_CRONTAB = r"(?i)\s*(@[a-z]+|(?:[\d*][\d*,/-]*\s+){2}[\d*l][\w*,/-]*\s+\S+\s+\S*[^\s,]),?(?!\S)"
_PLURAL = r"\b((?:mon|tues|wednes|thurs|fri|satur|sun)day)s\b"
_MARKER = (
    rf"\b(?:every\w*|each|(?:hour|dai|night|week|month|year)ly|weekdays|weekends)\b|{_PLURAL}"
    r"|\b(?:mornings|afternoons|evenings|nights|(?:once|twice) 1 (?:day|week|month))\b"
    r"|매[일주달월년시]|마다|평일|주중(?!에)|격[주일월]|간격|매 ?\d|에 1 ?번|fortnightly|biweekly|alternate"
)
_SYNONYMS = (
    (_PLURAL, r"\1"),
    (r"주중", "평일"),
    (r"^twice (?:1 day|daily)\b(?=.* and )", "daily"),
    (r"nightly", "daily night"),
    (r"^(?=(?:morning|afternoon|evening|night)s\b)", "every "),
    (r"\b(morning|afternoon|evening|night)s\b", r"\1"),
    (r"\bonce 1 ", "every "),
    (r"(\d ?시(?: ?\d\d? ?분| ?반)?|:\d\d) ?마다$", r"\1"),
)
_INTERVAL = (
    r"\b(?:every|each) (?:(?P<count>\d{1,4}) ?)?(?P<unit>min(?:ute)?s?|m|hours?|hrs?|h)\b",
    r"(?:매 ?)?(?<!시 )(?<![\d시])(?P<count>\d{1,4}) ?(?P<unit>분|시간) ?마다",
    r"(?P<count>)(?P<unit>\bhourly\b|매 ?시간?(?: ?마다)?(?: 정각)?)",
)
_PART = "(?:오전|오후|아침|낮|저녁|밤|새벽) ?"
_TIME = rf"(?:noon|midnight|정오|자정|(?:{_PART})?\d\d?(?:(?::\d\d)? ?[ap]m?\b|:\d\d| ?시(?!간)(?: ?\d\d? ?분| ?반)?))"
_TIMES = rf"(?:\bat )?(?<![\d:]){_TIME}(?:(?: and| &|[와과]|이?랑)? (?:at )?{_TIME})+에?"
_HOURS = (
    rf"(?:\b(?:from|between) )?(?<![\d:])({_TIME}|\d\d?) ?(?:to|and|until|till|[-~]|부터|에서) ?({_TIME}|\d\d?)"
    r"(?: ?(?:까지|사이에?))?(?!\S)"
)
_PAST_THE_HOUR = r"\bat:([0-5]\d)\b|(?<!\S)([0-5]?\d) ?분(?:에|마다)?(?!\S)"
_IN_MONTHS = rf"\b(?:only )?in {MONTH}(?: (?:and )?{MONTH})*\b|(?<!\d)(?:(?:1[0-2]|[1-9])월 ?)+에만"
_WEEK = frozenset(range(7))
_WEEKDAY_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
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


def parse_schedule(text: str, now: datetime, zone: ZoneInfo, language: str = "en") -> Repeat:
    """Reads a schedule in words, or a crontab expression. Raises BadInput if it is unknown, ambiguous or over."""
    return explained(lambda typed: _schedule(typed, now, zone, language), text, now, "schedule")


def parse_once_or_schedule(text: str, now: datetime, zone: ZoneInfo, language: str) -> datetime | Repeat:
    """A moment to come, or a schedule when the words say that it repeats."""
    return explained(lambda typed: _once_or_schedule(typed, now, zone, language), text, now, "reminder")


def _once_or_schedule(text: str, now: datetime, zone: ZoneInfo, language: str) -> datetime | Repeat:
    if len(text) > LENGTH_LIMIT or re.search(_MARKER, respell(text)) or re.match(_CRONTAB, text):
        return _schedule(text, now, zone, language)
    try:
        when = read_when(text, now, zone, language, timed=True)
    except BadInput as refusal:
        if refusal.phrase.key != "dates.unknown":
            raise
        try:
            return _schedule(text, now, zone, language)
        except BadInput:
            raise refusal from None
    if when.all_day:
        raise BadInput("repeats.no_time")
    if when.start(zone) <= now:
        raise BadInput("repeats.past", at=when.iso())
    return when.start(zone)


def _schedule(text: str, now: datetime, own: ZoneInfo, language: str) -> Repeat:
    cron = ""
    if typed := re.match(_CRONTAB, text[: crontab.LENGTH_LIMIT + LENGTH_LIMIT]):
        crontab.check(typed[1])
        cron, text = one_line(typed[1]), text[typed.end() :]
    if len(text) > LENGTH_LIMIT:
        raise BadInput("dates.too_long", limit=LENGTH_LIMIT)
    phrase = re.sub(STAMP, lambda stamp: f"{datetime.fromtimestamp(int(stamp[1]), own):%Y-%m-%d}", respell(text))
    starts, until, phrase = split_days(phrase, now.astimezone(own).date(), is_month_first(text, language))
    count, unit, phrase = split_interval(phrase)
    if unit and not 1 <= count <= LONGEST_INTERVAL:
        raise BadInput("repeats.long_interval", limit=LONGEST_INTERVAL)

    def read(rest: str, named: str) -> Repeat:
        zone = one_zone(named) if named else own
        local, first = now.astimezone(zone), starts
        if cron:
            expression = None if rest else cron
        elif unit and not rest:  # A bare `every 3 days` is counted from this moment.
            first = first or local.date()
            expression = _in_words(f"{local:%H:%M}", unit, first)
        else:
            expression = _in_words(rest, unit, first or local.date())
        if not expression:
            raise BadInput("repeats.unknown")
        crontab.check(expression)
        repeat = Repeat(expression, starts=starts, until=until, timezone=zone.key if named else "")
        if count > 1 and (run := next(repeat.runs_after(zone, now), None)):
            repeat = replace(repeat, interval=f"{count} {unit}s", starts=first or run.astimezone(zone).date())
        if next(repeat.runs_after(zone, now), None) is None:
            raise BadInput("repeats.over")
        return repeat

    if cron and phrase:  # The words after an expression can only be its zone.
        return with_any_zone(lambda rest, named: read(rest.removeprefix("*"), named), f"* {phrase}")
    return with_any_zone(read, phrase)


def _in_words(phrase: str, unit: str, first: date) -> str | None:
    """The crontab expression. With the `unit` of an interval, days that are not named are those of `first`."""
    for pattern, replacement in _SYNONYMS:
        phrase = re.sub(pattern, replacement, phrase)
    months = re.search(_IN_MONTHS, phrase)
    phrase = _without(months) if months else phrase
    clocks: list[timedelta] = []
    if interval := _interval(phrase):
        time, rest = interval
        rest = rest or ("" if unit else "daily")
    else:
        time, (clocks, rest) = "", _times_of(phrase)
    if unit == "month":
        rest = f"monthly {rest or first.day}"
    elif unit and not rest:
        rest = "daily" if unit == "day" else _WEEKDAY_NAMES[first.weekday()]
    if (days := _days(rest)) is None:
        return None
    day, month, weekdays = days
    if months and month != "*":
        return None
    if months:
        month = _listed(map(month_number, re.findall(rf"\d+|{MONTH}", months[0])))
    if weekdays != set(_WEEK) and any(clock.days for clock in clocks):  # `fri midnight` is on Saturday.
        if isinstance(weekdays, str) or len(clocks) > 1:
            return None
        weekdays = {(weekday + 1) % 7 for weekday in weekdays}
    return _expression(time or _at(clocks), (day, month, weekdays))


def _without(match: re.Match[str]) -> str:
    return trim(f"{match.string[: match.start()]} {match.string[match.end() :]}")


def _interval(phrase: str) -> tuple[str, str] | None:
    """Crontab's minute and hour for such as `every 2 hours from 9am to 5pm`, and the rest."""
    match = next((found for pattern in _INTERVAL if (found := re.search(pattern, phrase))), None)
    if not match:
        return None
    rest = _without(match)
    minutes = int(match["count"] or 1) * (1 if match["unit"][0] in "m분" else 60)
    hours, odd = divmod(minutes, 60)
    if not minutes or (odd if hours else 60 % minutes) or hours > 23:
        raise BadInput("repeats.uneven")
    if between := re.search(_HOURS, rest):
        return _between(between[1], between[2], minutes), _without(between)
    if not hours:
        return f"*/{minutes} *", rest
    if 24 % hours:
        raise BadInput("repeats.uneven")
    hour = "*" if hours == 1 else f"*/{hours}"
    past = re.search(_PAST_THE_HOUR, rest)
    return (f"{int(past[1] or past[2])} {hour}", _without(past)) if past else (f"0 {hour}", rest)


def _between(start: str, end: str, minutes: int) -> str:
    """An interval of minutes fills whole hours, so it stops short of an end that is on the hour."""
    first, last = ((_time_of(f"daily {words}")[0] or timedelta()) // timedelta(minutes=1) for words in (start, end))
    last = min(last, 1439)
    if first >= last or (minutes < 60 and (first % 60 or 0 < last % 60 < 60 - minutes)):
        raise BadInput("repeats.bad_hours")
    if minutes < 60:
        return f"*/{minutes} {first // 60}-{(last - 1) // 60}"
    hours = range(first // 60, (last - first % 60) // 60 + 1, minutes // 60)
    field = f"{hours[0]}-{hours[-1]}/{hours.step}".removesuffix("/1") if hours[1:] else hours[0]
    return f"{first % 60} {field}"


def _at(clocks: list[timedelta]) -> str:
    """Crontab's minute and hour, which run in every combination."""
    if not clocks:
        raise BadInput("repeats.no_time")
    times = {divmod(clock.seconds // 60, 60) for clock in clocks}
    hours, minutes = ({time[field] for time in times} for field in (0, 1))
    if len(hours) * len(minutes) != len(times):
        raise BadInput("repeats.mixed_times")
    return f"{_listed(minutes)} {_listed(hours)}"


def _times_of(phrase: str) -> tuple[list[timedelta], str]:
    if not (several := re.search(_TIMES, phrase)):
        clock, rest = _time_of(phrase)
        return [] if clock is None else [clock], rest
    clocks, part = [], ""
    for words in re.findall(_TIME, several[0]):
        clocks.append(_time_of(f"{part} {words}".strip() if re.match(r"\d\d? ?시", words) else words)[0] or timedelta())
        part = next(iter(re.findall("오후|저녁|밤", words)), "" if re.match(_PART, words) else part)  # `오후 2시, 7시`
    return clocks, _without(several)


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
    one = r"\d\d?(?:st|nd|rd|th| ?일)?"
    if re.fullmatch(rf"(?:day )?{one}(?:(?: and| &|과)? (?:the )?{one})*|first(?: day)?|첫날", text):
        days = sorted({int(day) for day in re.findall(r"\d+", text)} or {1})
        if days[0] < 1 or days[-1] > 28:
            raise BadInput("repeats.short_months" if 28 < days[-1] <= 31 else "dates.no_such_day")
        return _listed(days), "*", "*"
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


def _listed(numbers: Iterable[int]) -> str:
    return ",".join(map(str, sorted(set(numbers))))


def _expression(time: str, days: Days) -> str:
    day, month, weekdays = days
    if not isinstance(weekdays, str):
        listed = _listed((weekday + 1) % 7 for weekday in weekdays)
        weekdays = "*" if weekdays == _WEEK else "1-5" if listed == "1,2,3,4,5" else listed
    return f"{time} {day} {month} {weekdays}"
