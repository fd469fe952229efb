"""Takes from a typed schedule what crontab cannot say: its first and last day, and `every other` or `every 3 days`."""

import re
from datetime import date, timedelta

from dawnpost.core.dates.days import SPAN, after_span, parse_day
from dawnpost.core.dates.words import WEEKDAY, trim

_WEEKDAY_RANGE = rf"(?:from )?(?<![^ 주])({WEEKDAY})s? ?(?:to|through|thru|부터) ?({WEEKDAY})(?:s?\b|까지)"
_FIRST = r"\b(?:(?:start|beginn?)(?:s|ing)?(?: from)?|from) ", "부터"
_LAST = r"\b(?:until|till?|through|thru|to|end(?:s|ing)(?= on| \D)) ", "까지[만요]?"
_LASTING = rf"\bfor (?:the next )?(?P<english>{SPAN})|(?<!\d)(?P<korean>{SPAN})(?:동안만?|간(?!격))"
_UNITS = {"day": "days?|d|일", "week": "weeks?|wks?|w|주일?", "month": "months?|달|개월", "hour": "hours?|h|시간"}
_UNIT = "|".join(_UNITS.values())
_INTERVAL_SYNONYMS = (
    (r"\bonce (?=every)", ""),
    (r"\bevery (?:other|second|2nd) (hour|day|week|month)\b", r"every 2 \1s"),
    (rf"\b(?:every other|(?:on )?alternate) (?=(?:{WEEKDAY}|weekend)s?\b)", "every 2 weeks "),
    (r"\b(?:bi-?weekly|fortnightly|every fortnight)\b", "every 2 weeks"),
    (r"격([주일])(?:로|마다)?", r"2\1마다 "),
    (r"매 ?(\d+ ?(?:일|주일?|달|개월|시간|분))(?= |$)(?! 마다| 간격)", r"\1마다"),
    (r"격월(?:로|마다)?", "2개월마다 "),
    (r"(?<=\d)( ?(?:[일주달분]|주일|개월|시간)) ?(?:에 1 ?번씩?|간격(?:으로)?)", r"\1마다"),
)
_INTERVAL = (
    rf"\b(?:every|each) (\d{{1,4}}) ?({_UNIT})\b",
    rf"^(?:매 ?)?(\d{{1,4}}) ?({_UNIT}) ?마다",
    rf"^(?!.*매 ?[달월년]).*?(?<!\d)(?:매 ?)?(\d{{1,4}}) ?({_UNIT}) ?마다",  # `매달 15일마다` is a day of the month.
)


def split_days(phrase: str, today: date, month_first: bool) -> tuple[date | None, date | None, str]:
    """The first day and the last, where they are given, and the rest of a phrase that has not been trimmed."""
    phrase = re.sub(_WEEKDAY_RANGE, r"\1-\2 ", phrase)
    last, phrase = _split_day(phrase, *_LAST, today, month_first)
    first, phrase = _split_day(phrase, *_FIRST, today, month_first)
    if not last and (match := re.search(_LASTING, phrase)):
        last = after_span(match["english"] or match["korean"], first or today) - timedelta(days=1)
        phrase = phrase.replace(match[0], " ")
    return first, last, " ".join(phrase.split())


def _split_day(phrase: str, before: str, after: str, today: date, month_first: bool) -> tuple[date | None, str]:
    """The longest day that follows the English word, or comes before the Korean one."""
    cuts = [match.start() for match in re.finditer(r"^|$| |(?<=[시분다])", phrase)]
    places = [
        (word.start(), cut, phrase[word.end() : cut])
        for word in re.finditer(before, phrase)
        for cut in reversed(cuts)
        if cut > word.end()
    ]
    places += [
        (cut, word.end(), phrase[cut : word.start()])
        for word in re.finditer(after, phrase)
        for cut in cuts
        if cut < word.start() and not re.match(rf" ?{WEEKDAY} \S", phrase[cut : word.start()])
    ]
    for start, end, words in places:
        hours = re.fullmatch(r"\d\d?-\d\d?", words)
        if not hours and (day := parse_day(trim(words), today, month_first=month_first)):
            return day, f"{phrase[:start]} {phrase[end:]}"
    return None, phrase


def split_interval(phrase: str) -> tuple[int, str, str]:
    """The count and unit of an interval of days, weeks or months, and the rest. The unit is empty if there is none."""
    for pattern, replacement in _INTERVAL_SYNONYMS:
        phrase = re.sub(pattern, replacement, phrase)
    for match in (found for pattern in _INTERVAL for found in re.finditer(pattern, phrase)):
        count, unit = int(match[1]), next(unit for unit, words in _UNITS.items() if re.fullmatch(words, match[2]))
        if unit == "hour" and count and count % 24 == 0:
            count, unit = count // 24, "day"
        if unit != "hour":
            before = re.sub(r"(?:every|each|매) ?$", "", phrase[: match.start(1)])
            return count, unit, trim(f"{before} {phrase[match.end() :]}")
    return 0, "", trim(phrase)
