"""Finds the days and periods that a sentence names, anywhere in it, in English and Korean.

A due date must be one day, so its grammar refuses what is ambiguous. A question only reads, so here every reading
counts: "next Friday" may be two days. Weeks start on Monday.
"""

import re
from collections.abc import Callable
from datetime import date, datetime, timedelta, tzinfo

from msgspec import Struct

from dawnpost.core.dates.days import YEARS, after_span, months_on, readings_of
from dawnpost.core.dates.words import MONTH, WEEKDAY, month_number, respell, weekday_number
from dawnpost.core.errors import BadInput
from dawnpost.core.time import day_end, day_start

MOST_PERIODS = 4

_DAY = timedelta(1)


class Period(Struct, frozen=True, order=True):
    """Whole days, from `first` to `last`, both included."""

    first: date
    last: date

    @classmethod
    def week_of(cls, day: date) -> "Period":
        return cls(monday := day - timedelta(day.weekday()), monday + timedelta(6))

    def bounds(self, zone: tzinfo) -> tuple[datetime, datetime]:
        """Its first moment, and the first moment after it."""
        return day_start(self.first, zone), day_end(self.last, zone)

    def holds(self, day: date) -> bool:
        return self.first <= day <= self.last

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(step) for step in range((self.last - self.first).days + 1)]


class _Asked(Struct, frozen=True):
    today: date
    past: bool
    month_first: bool


_STEPS = {
    "지지난|저저번": -2,
    "last|previous|past|지난|저번|전(?=주)|작(?=년)": -1,
    "다다음": 2,
    "next|coming|following|다음|차(?=주)|내(?=년)": 1,
    "this|current|이번|요번|금(?=[주년])|이(?=달)|올(?=해)": 0,
}
_STEP = f"(?P<step>{'|'.join(_STEPS)})"
_WEEK = rf"{_STEP} ?(?:week|wk|주(?![말소제문]))"
_SHORT = r"(?:(?![가-힣])|(?=[에은도까부]))"
_ANY_WEEKDAY = rf"(?P<weekday>{WEEKDAY})(?:(?<=[a-z])|(?<=요일)|(?<=욜)|{_SHORT})"
_CLEAR_WEEKDAY = rf"(?!(?:sat|sun|[월화수목금토일](?![요욜]))(?![a-z]))(?P<weekday>{WEEKDAY})"
"""Alone, "sat", "sun" and a single syllable are other words."""
_UNIT = r"(?:days?|weeks?|months?|일|주일?|달|개월)"
_SPAN = rf"(?P<span>\d{{1,3}} ?{_UNIT})"
_ORDINAL = "(?:st|nd|rd|th)"
_WRITTEN = "|".join(
    (
        r"\d{4}[./-] ?\d\d?[./-] ?\d\d?",
        rf"{MONTH} ?(?:the )?\d\d?{_ORDINAL}?(?: \d{{4}})?(?![:\d]| ?[ap]m)",
        rf"\d\d?{_ORDINAL}? (?:of )?{MONTH}(?: \d{{4}})?",
        r"(?:\d{4} ?년 ?|[작내]년 ?|올해 ?)?\d\d? ?월 ?\d\d? ?일",
        r"(?:지난|저번|이번|다음) ?달 ?(?:\d\d? ?일|말)",
        r"(?<!/)\d\d?/\d\d?(?:/\d{4})?(?!/)",
        rf"(?<=the )\d\d?{_ORDINAL}(?= ?(?:$|[?.]|at\b|to\b|and\b|or\b))",
        r"(?<!(?:보다|최근|지난) )\d\d?일(?! ?(?:[간치째차전후뒤안내넘]|동안|이[상내]|만에|지[난났]|남))",
        "end of (?:the |this |next )?month|eom|월말",
    )
)
_NEAR = (
    "day after tomorrow|yesterday|today|tomorrow|그저께|그제|어제|오늘|금일|(?:내일|낼)? ?모레|내일|낼(?![가-힣])|글피"
)
_SPELLINGS = (
    (r"\b(?:tom+or+ow|tomoro|tomorow|tmrow|tomo|2moro|2morrow)s?\b", "tomorrow"),
    (r"\b(?:yday|yest|yesterdays)\b", "yesterday"),
    (r"\b(?:todays|tdy|2day|tonite|eod)\b", "today"),
    (r"\b(this|next|last) (week|month)s\b", r"\1 \2"),
    (r"\bwknd\b", "weekend"),
    (r"\bnxt\b", "next"),
    (r"\b(?:a )?(?:few|couple(?: of)?) (?=days|weeks)|며칠(?= ?(?:전|동안|간))", "3 days "),
    (r"3 days (?=weeks|days)", "3 "),
    ("어저께", "어제"),
    (r"(?<![가-힣])낼(?=[은도까])", "내일"),
)
_UNTIL = re.compile(r"\b(?:by|until|till|til|before|through|within)(?: the)? $")
_SINCE = re.compile(r"\bsince(?: the)? $")
_JOINED = re.compile(r" ?(?:to|through|thru|until|till|[-~]|부터|에서)(?: the)? ?")


def find_periods(text: str, today: date, *, past: bool = False, month_first: bool = True) -> tuple[list[Period], str]:
    """The periods that a text names, and the text without them, in lower case.

    With `past`, a weekday or a month with no "next" or "last" is the latest one, and otherwise the coming one.
    """
    asked, text = _Asked(today, past, month_first), respell(text)
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    found: list[tuple[int, int, list[Period]]] = []
    for form, read in _FORMS:
        for match in list(form.finditer(text))[:MOST_PERIODS]:
            try:
                periods = read(match, asked)
            except BadInput:
                continue
            if periods and all(each.first.year in YEARS for each in periods):
                found.append((match.start(), match.end(), periods))
                text = text[: match.start()] + "\0" * len(match[0]) + text[match.end() :]
    return _ranges(text, sorted(found), today)[:MOST_PERIODS], " ".join(re.sub("\0+[가-힣]*", " ", text).split())


def _ranges(text: str, found: list[tuple[int, int, list[Period]]], today: date) -> list[Period]:
    """Joins "from Monday to Friday", and stretches "by Friday" and "since Monday" to today."""
    periods: list[Period] = []
    before = 0
    for start, end, named in found:
        first, last = named[0].first, named[-1].last
        if periods and _JOINED.fullmatch(text[before:start]):
            begins = periods.pop().first
            named = [Period(begins, last if last >= begins else max(last + timedelta(7), begins))]
        elif first > today and (_UNTIL.search(text[:start]) or re.match(" ?(?:까지|전에|전까지|안에)", text[end:])):
            named = [Period(today, last)]
        elif _SINCE.search(text[:start]):
            named = [Period(min(first if first <= today else first - timedelta(7), today), today)]
        elif last < today and re.match(" ?(?:부터|이후)", text[end:]):
            named = [Period(first, today)]
        periods += named
        before = end
    return list(dict.fromkeys(periods))


def _step(match: re.Match[str]) -> int:
    rest = match.string[match.start("step") :] if match["step"] else "this"
    return next(step for words, step in _STEPS.items() if re.match(words, rest))


def _on(*days: date) -> list[Period]:
    return [Period(day, day) for day in sorted(set(days))]


def _monday(match: re.Match[str], asked: _Asked) -> date:
    return asked.today + timedelta(7 * _step(match) - asked.today.weekday())


def _day_of_week(match: re.Match[str], asked: _Asked) -> list[Period]:
    return _on(_monday(match, asked) + timedelta(weekday_number(match["weekday"])))


def _week(match: re.Match[str], asked: _Asked) -> list[Period]:
    return [Period.week_of(_monday(match, asked))]


def _week_after_next(_: re.Match[str], asked: _Asked) -> list[Period]:
    return [Period.week_of(asked.today + timedelta(14))]


def _weekend(match: re.Match[str], asked: _Asked) -> list[Period]:
    saturday = _monday(match, asked) + timedelta(5)
    if asked.past and not match["step"] and saturday > asked.today:
        saturday -= timedelta(7)
    return [Period(saturday, saturday + _DAY)]


def _weekday(match: re.Match[str], asked: _Asked) -> list[Period]:
    today, weekday = asked.today, weekday_number(match["weekday"])
    step = _step(match) if match.groupdict().get("step") else None
    coming = today + timedelta((weekday - today.weekday()) % 7)
    if step is not None and step < 0:
        return _on(coming + timedelta(7 * step))
    if step and match["step"] != "coming":
        in_that_week = _monday(match, asked) + timedelta(weekday)
        return _on(in_that_week, coming) if step == 1 and coming > today else _on(in_that_week)
    return _on(coming - timedelta(7) if asked.past and coming > today else coming)


def _whole_month(day: date, step: int = 0) -> list[Period]:
    return [Period(months_on(day, step, 1), months_on(day, step, 31))]


def _month(match: re.Match[str], asked: _Asked) -> list[Period]:
    return _whole_month(asked.today, _step(match))


def _named_month(match: re.Match[str], asked: _Asked) -> list[Period]:
    month = month_number(match["month"])
    if year := match.groupdict().get("year"):
        return _whole_month(date(int(year), month, 1))
    ahead = (month - asked.today.month) % 12
    back = asked.past or match.string[: match.start("month")].endswith(("last ", "since ", "지난 ", "작년 "))
    return _whole_month(asked.today, ahead - 12 if ahead and back else ahead)


def _year(match: re.Match[str], asked: _Asked) -> list[Period]:
    year = asked.today.year + _step(match)
    return [Period(date(year, 1, 1), date(year, 12, 31))]


def _back(span: str, today: date) -> date:
    if re.search("month|달|개월", span):
        return months_on(today, -int(re.split(r"\D", span)[0]), today.day)
    return today - (after_span(span, today) - today)


def _latest_days(match: re.Match[str], asked: _Asked) -> list[Period]:
    return [Period(_back(match["span"], asked.today), asked.today)]


def _coming_days(match: re.Match[str], asked: _Asked) -> list[Period]:
    return [Period(asked.today, after_span(match["span"], asked.today))]


def _around(day: date, span: str) -> list[Period]:
    """The day, week or month that is meant by "two weeks ago" or "in three days"."""
    if re.search("week|주", span):
        return [Period.week_of(day)]
    return _whole_month(day) if re.search("month|달|개월", span) else _on(day)


def _ago(match: re.Match[str], asked: _Asked) -> list[Period]:
    return _around(_back(match["span"], asked.today), match["span"])


def _later(match: re.Match[str], asked: _Asked) -> list[Period]:
    return _around(after_span(match["span"], asked.today), match["span"])


def _night(_: re.Match[str], asked: _Asked) -> list[Period]:
    return [Period(asked.today - _DAY, asked.today)]


def _by_grammar(match: re.Match[str], asked: _Asked) -> list[Period]:
    days = readings_of(match[0].strip(), asked.today, asked.month_first) or []
    if asked.past and days and min(days) > asked.today and re.fullmatch(rf"\d+(?:일|{_ORDINAL})", match[0]):
        return _on(months_on(days[0], -1, days[0].day))
    if days and not re.search(r"\d{4}|년", match[0]):
        # With no year, a date of last month is not that of next year.
        days = [min(day, months_on(day, -12, day.day), key=lambda each: abs(each - asked.today)) for day in days]
    return _on(*days)


_FORMS: tuple[tuple[re.Pattern[str], Callable[[re.Match[str], _Asked], list[Period]]], ...] = tuple(
    (re.compile(rf"(?<![a-z0-9#])(?:(?<![가-힣])|(?=\d|오늘|내일|어제|다음|이번|지난))(?:{form})(?![a-z])"), read)
    for form, read in (
        ("last night|overnight|어젯밤|어제 ?밤|간밤|밤새|밤사이|지난 ?밤", _night),
        ("(?:the )?week after next", _week_after_next),
        (rf"(?:last|past|previous|지난|최근) ?{_SPAN}", _latest_days),
        (rf"(?:next|coming|within|앞으로|향후) ?{_SPAN}", _coming_days),
        (rf"{_SPAN} ?(?:안에|이내|내로|내에)", _coming_days),
        (rf"{_SPAN} ?(?:ago|전(?![가-힣])|전에)", _ago),
        (rf"in {_SPAN}", _later),
        (rf"{_SPAN} ?(?:from now|later|후|뒤)", _later),
        (rf"(?:{_WRITTEN})(?!\d)", _by_grammar),
        (rf"(?:{_STEP} ?)?(?:weekend|(?:주 ?)?주말)", _weekend),
        (rf"{_WEEK} ?(?:on )?{_ANY_WEEKDAY}", _day_of_week),
        (rf"{_ANY_WEEKDAY} (?:of )?{_WEEK}", _day_of_week),
        (rf"{_WEEK}|(?<=of )the week|(?<=for )the week|eow", _week),
        (rf"{_STEP} ?(?:month|달)", _month),
        (rf"{_STEP} ?{_ANY_WEEKDAY}(?<![ 난번음][월화수목금토일])", _weekday),
        (_CLEAR_WEEKDAY, _weekday),
        (r"(?<=on |nd |ut |by )(?P<weekday>sat|sun)", _weekday),
        (r"(?P<weekday>sat|sun)(?= ?(?:$|\?|morning|afternoon|evening|night|at \d|\d))", _weekday),
        (_NEAR, _by_grammar),
        (rf"(?P<month>{MONTH}) (?P<year>(?:19|20)\d\d)", _named_month),
        (r"(?:(?P<year>(?:19|20)\d\d) ?년 ?)?(?P<month>1[0-2]|0?[1-9]) ?월", _named_month),
        (
            rf"(?:in|for|during|of|early|late|mid|next|last|this|about|and) (?P<month>{MONTH})(?! (?:i|we|be)\b)",
            _named_month,
        ),
        (rf"(?:(?<=since )|(?<=until )|(?<=by )|(?=[a-z]{{4}})(?!march))(?P<month>{MONTH})", _named_month),
        (rf"{_STEP} ?(?:year|년|(?<=올)해)", _year),
    )
)
"""Tried in this order, each on what those before it have left."""
