"""Reads quiet hours, and how long before a due time to give notice, as people type them."""

import re
from datetime import timedelta

from dawnpost.core.dates.quiet import QuietHours
from dawnpost.core.dates.times import split_time
from dawnpost.core.dates.when import LENGTH_LIMIT
from dawnpost.core.dates.words import normalize, trim
from dawnpost.core.errors import BadInput

MOST_NOTICES = 4
LONGEST_LEAD = 14 * 1440

_OFF = "off|none|no|never|-|없음|끄기|끔|해제"
_MINUTES = {"minutes?|mins?|m|분": 1, "hours?|hrs?|h|시간": 60, "days?|d|일": 1440, "weeks?|w|주일?": 10080}
_LEAD = rf" *(\d{{1,5}}) ?({'|'.join(_MINUTES)})\b"


def parse_quiet_hours(text: str) -> str:
    """As `22:00-07:00`, or empty for none."""
    phrase = _normalized(text)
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
    """In minutes, the longest first, from such as `1d, 1h` or `하루 전, 30분 전`."""
    if re.fullmatch(_OFF, _normalized(text)):
        return ()
    leads = set()
    for part in re.split(r",|\band\b|그리고|[과와]", text):
        phrase = re.sub(r" ?(?:before|ahead|전)$", "", normalize(part))
        if not (match := re.fullmatch(_LEAD, phrase)):  # `1h 30m` could be one notice or two.
            raise BadInput("schedules.bad_notices", most=MOST_NOTICES)
        leads.add(int(match[1]) * next(size for words, size in _MINUTES.items() if re.fullmatch(words, match[2])))
    if len(leads) > MOST_NOTICES or not all(1 <= lead <= LONGEST_LEAD for lead in leads):
        raise BadInput("schedules.bad_notices", most=MOST_NOTICES)
    return tuple(sorted(leads, reverse=True))


def _normalized(text: str) -> str:
    if len(text) > LENGTH_LIMIT:
        raise BadInput("dates.too_long", limit=LENGTH_LIMIT)
    return normalize(text)
