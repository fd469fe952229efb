"""The grammatical form of a folded text, which says what kind of answer it wants even when its words name nothing."""

import re
from datetime import timedelta
from typing import Literal

from dawnpost.agent.context import words
from dawnpost.core.dates.days import months_on
from dawnpost.core.dates.periods import Period
from dawnpost.core.search.sounds import letters_of

Form = Literal["how_to", "fact", "open", "check", "order", "remark"]
"""In turn: "how do I…", "what's our…", any other question word, yes or no and "why", "push it…", and the rest."""

_LEAD_IN = re.compile(
    r"^(?:(?:ok|okay|so|and|also|then|now|just|hey|hi|oh|btw|actually|please|pls|plz|let'?s|(?:can|could|would|will) "
    r"(?:you|u))\b\W*)+"
)
_FORMS: tuple[tuple[Form, re.Pattern[str]], ...] = (
    (
        "how_to",
        re.compile(
            r"\b(?:how|where) (?:do|can|would|should) (?:i|we|you)\b|\bhow to\b|is there a way|[가-힣] ?방법|는 법"
            r"|(?:어떻게|어케) (?![돼됐되됨]|생각|진행)[가-힣]+\W*$"
        ),
    ),
    ("check", re.compile(r"\b(?:why|how(?:'?s| is| are)|status|progress)\b|왜|어떻게|어때|어디까지")),
    (
        "fact",
        re.compile(
            r"^(?:what|who)(?:'?s| is| was| are) (?:my|our|the)\b|^how much\b"
            r"|(?:뭐|누구)(?:였|예|야|지|더라|임)|얼마(?!나)"
        ),
    ),
    (
        "open",
        re.compile(
            r"\b(?:what|which|who|whose|when|where|how)(?:'?s)?\b|[뭐뭘뭔몇]|머[있해야]|무슨|어디|누[가구]|언제"
        ),
    ),
    (
        "check",
        re.compile(
            r"^(?:is|are|am|was|were|did|do|does|has|have(?! an? )|any\w*|can|should|will)(?:n'?t)?\b"
            r"(?! (?:it|that|do)\W*$)"
            r"|(?:[있없됐][어나니냐음지]|[나니냐까]|던가|[했었았]지)요?\W*$|\?\W*$"
        ),
    ),
)
_ORDER = re.compile(r"([a-z-]+) (?:(it|that|this|them|those|#\d+)|(?!me\b)\S+)(?!\S)")
_ORDER_IN_KOREAN = re.compile(
    r"\S{1,12}? ?(?:줘요?|주세요|줄래요?|주라|ㄱㄱ|ᄀᄀ)\W*$|\S{0,12}[하쉬두루끄닫열빼넣우꾸]자[.!~ ]*$"
)
_STEP = re.compile(
    r"\b(?:the )?(?:(day|week|month) (after|before)(?: that)?(?=\W*$)"
    r"|(following|previous|next(?= day)) (day|week|month))"
    r"|(?:그 ?|(?=\S\S? ?날))(다음|담|전) ?(날|주|달)[가-힣]*"
)


def of(folded: str) -> Form:
    text = _LEAD_IN.sub("", folded)
    form: Form = next((form for form, pattern in _FORMS if pattern.search(text)), "remark")
    if form == "how_to" and any(map(is_past_ending, text.rpartition(" ")[2])):
        return "check"
    return "order" if form in ("check", "remark") and _orders(text) else form


def _orders(text: str) -> bool:
    """Whether it asks for something to be done, and not for something to be told or shown."""
    if korean := _ORDER_IN_KOREAN.search(text):
        return not words.found(words.listed("reading"), korean[0])
    if not (english := _ORDER.match(text.rstrip("?!. "))):
        return False
    verb, pointed_at = english[1], english[2]
    if verb in words.listed("doing"):
        return True
    return bool(pointed_at) and verb not in (*words.listed("reading"), *words.listed("asking"), *words.listed("common"))


def is_past_ending(letter: str) -> bool:
    """Whether it is a syllable such as 했 or 았."""
    return "가" <= letter <= "힣" and letters_of(letter)[2] == 20 and letter not in "있겠"


def stepped(folded: str, last_asked: Period) -> tuple[Period, str] | None:
    """The period that "the day after" or "그 전 주" counts from the one last asked about, and the other words."""
    if not (match := _STEP.search(folded)):
        return None
    said = set(match.groups())
    step = -1 if said & {"before", "previous", "전"} else 1
    day, rest = last_asked.first if step < 0 else last_asked.last, _STEP.sub(" ", folded)
    if said & {"day", "날"}:
        return Period(day + timedelta(step), day + timedelta(step)), rest
    if said & {"week", "주"}:
        monday = day + timedelta(7 * step - day.weekday())
        return Period(monday, monday + timedelta(6)), rest
    return Period(months_on(day, step, 1), months_on(day, step, 31)), rest
