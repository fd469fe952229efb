"""The vocabulary of the date grammar, and the one spelling that typed text is brought to before it is read."""

import re
import unicodedata

_WEEKDAYS = (
    "mon(?:day)?|월(?:요일|욜)?",
    "tue(?:s|sday)?|화(?:요일|욜)?",
    "wed(?:s|nesday)?|수(?:요일|욜)?",
    "thu(?:r|rs|rsday)?|목(?:요일|욜)?",
    "fri(?:day)?|금(?:요일|욜)?",
    "sat(?:urday)?|토(?:요일|욜)?",
    "sun(?:day)?|일(?:요일|욜)?",
)
_MONTHS = (
    "jan(?:uary)?",
    "feb(?:ruary)?",
    "mar(?:ch)?",
    "apr(?:il)?",
    "may",
    "june?",
    "july?",
    "aug(?:ust)?",
    "sep(?:t|tember)?",
    "oct(?:ober)?",
    "nov(?:ember)?",
    "dec(?:ember)?",
)
WEEKDAY = f"(?:{'|'.join(_WEEKDAYS)})"
MONTH = f"(?:{'|'.join(_MONTHS)})"
LATER = "(?:from now|later|후|뒤|이내|안(?:으로)?|내로?)"

_NUMBERS = (
    "one|한",
    "two|두",
    "three|세",
    "four|네",
    "five|다섯",
    "six|여섯",
    "seven|일곱",
    "eight|여덟",
    "nine|아홉",
    "ten|열",
    "eleven|열 ?한",
    "twelve|열 ?두",
)
_NUMBER = (
    r"(?<![a-z])(?:(?<![가-힣])|(?<=오[전후]|아침|저녁|새벽|오늘|내일|모레|요일)|(?<=[밤낮])|(?=[가-힣]{1,2}[시달]))"
    rf"(?:{'|'.join(reversed(_NUMBERS))})(?![a-z])(?:(?![가-힣])|(?=[시달주번째개분일년]))"
)
"""The last syllable of 기한 or 만두 is no number."""
_SYNONYMS = (
    (r"(?<![a-z])([ap])\.m\b\.?", r"\1m"),
    (r"(?<=[a-z가-힣])\.|(?<=:\d\d)\.(?!\d)|[,()!]", " "),
    (r"[‐-―−]", "-"),
    (r"\s+", " "),
    (r" ?([/:]) ?", r"\1"),
    (r"(?<![^ @])(1[0-2]|0?[1-9])([0-5]\d)(?=[ap]m?\b| [ap]m\b)", r"\1:\2"),
    (r"(?:(?<=:\d\d)|(?<=\d[ap]m))(?=utc|gmt|[a-z]{2,3}t\b)", " "),
    (r"\b(?:tmrw?|tmw)\b", "tomorrow"),
    (r"\btonight\b", "today night"),
    (r"\bthis (?=morning|afternoon|evening)", "today "),
    (r"\b(?:an?|one|1) hour and a half\b", "90 min"),
    (r"\bhalf(?: an |[ -])hour\b|(?<![가-힣])반 ?시간", "30 min"),
    (r"\bfifteen\b", "15"),
    (r"\btwenty(?= min)", "20"),
    (r"\bthirty(?= min)", "30"),
    (r"\bforty[ -]five(?= min)", "45"),
    (r" ?있다가?$", " 후"),
    (r"^ ?이따가? ", ""),
    (r"\ban? (?=minute|hour|day|week|month|year)", "1 "),
    (rf"((?<!\d )\b{MONTH} 12 )|(?<![^ @])12 ?(?=noon|midday|midnight)", r"\1"),  # The 12 of `mar 12 noon` is a day.
    (r"(?<=오늘|내일) ?(?:안|내)(?:에|으?로)?(?= ?$)", ""),
    (r" 요일", "요일"),
    (r"(?<![면상부전회])담 ?(?=주|달)", "다음 "),
    (r"하루", "1일"),
    (r"이틀", "2일"),
    (r"사흘", "3일"),
    (r"나흘", "4일"),
    (r"닷새", "5일"),
    (r"열흘", "10일"),
    (r"보름", "15일"),
    (r"일주일", "1주"),
)
_FILLER = r"^(?:(?:due|by|on|until|till|the)\b ?)+|(?: ?(?:\b(?:by|on)|까지요?|에|중(?:으로)?|마감))+$"


def normalize(text: str) -> str:
    """The text as the date parsers expect it: respelt and trimmed."""
    return trim(respell(text))


def respell(text: str) -> str:
    """The text in lower case, composed, half-width and single-spaced, with numbers as digits."""
    visible = "".join(character for character in text if unicodedata.category(character) != "Cf")
    text = unicodedata.normalize("NFKC", visible).lower()
    for pattern, replacement in _SYNONYMS:
        text = re.sub(pattern, replacement, text)
    return " ".join(re.sub(_NUMBER, lambda match: str(_position(match[0], _NUMBERS) + 1), text).split())


def trim(text: str) -> str:
    """The text without the words at either end that add nothing, such as `by` and `까지`."""
    return re.sub(_FILLER, "", " ".join(text.split())).strip()


def weekday_number(word: str) -> int:
    """The number of a word that matches `WEEKDAY`; 0 is Monday."""
    return _position(word, _WEEKDAYS)


def month_number(word: str) -> int:
    """The number of a month, from digits or a word that matches `MONTH`; 1 is January."""
    return int(word) if word.isdecimal() else _position(word, _MONTHS) + 1


def _position(word: str, patterns: tuple[str, ...]) -> int:
    return next(index for index, pattern in enumerate(patterns) if re.fullmatch(pattern, word))


LENGTH_LIMIT = 100
