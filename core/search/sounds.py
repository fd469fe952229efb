"""Whether a Korean word is a Latin one written by its sound, as 톰 is Tom and 스트라이프 is Stripe."""

import re
from functools import lru_cache

_MOST_SYLLABLES = 8
_ONSETS = (
    "g|k|c|gu|gh", "kk|gg|k", "n|nn|kn", "d|dd|t|th", "tt|dd|t", "r|rr|l|ll|rh|wr", "m|mm", "b|bb|v|p", "pp|bb|p",
    "s|ss|sh|c|sc|th|ch|t|z", "ss|s|th|c", "h?", "j|z|g|dg|s|ch|ts", "jj|z", "ch|tch|c|t|ts", "k|c|ck|ch|q|cc|x",
    "t|tt|th", "p|pp|f|ff|ph", "h|wh|j|f",
)  # fmt: skip
_VOWELS = (
    "a|ah|aa|ar|o|er", "ae|a|e|ai", "[yji]?a", "yae|ya|a", "eo|u|o|e|a|ou|oo|[aeiou]r|ear", "e|eh|ae|ai|ay|ea|a",
    "[yj](?:eo|u|ou|oo)|io|ia|u", "[yj]?e|yeh", "o|oh|oa|au|aw|ow|or|oe", "wa|ua|oi", "wae|wa", "oe|oi|we", "[yji]o|o",
    "u|oo|ou|w|wo|woo|o|ew|ue", "w[oae]r?|uo|uar?", "we|ue|wa", "wi|ui|wee|ee", "[yj]?u|yoo|you|ew|ue|iew",
    "eu|u|e|", "ui|eui|ee", "i|ee|y|ie|ea|e|ey|yi",
)  # fmt: skip
_CODAS = (
    "", "k|g|c|ck|x", "k", "k", "n|nn|ne", "n", "n", "t|d", "l|ll|le|r", "k", "m", "l", "l", "l", "p", "l", "m|mm|me",
    "p|b|pp", "p", "t|tt|s|d", "t", "ng|n", "t", "t", "k", "t", "p", "",
)  # fmt: skip
"""How each letter of a syllable may be spelt, in Unicode's order of the letters."""
_SILENT, _L, _R, _I, _A, _E = 11, 8, 5, 20, 0, 5
_SURNAMES = {"이": "lee|yi|rhee", "박": "park|pak|bak", "최": "choi|choe"}


def letters_of(syllable: str) -> tuple[int, int, int]:
    """A Hangul syllable's onset, vowel and coda, each by its place in Unicode. No coda is 0."""
    code = ord(syllable) - ord("가")
    return code // 588, code // 28 % 21, code % 28


def sounds_alike(hangul: str, latin: str) -> bool:
    """Whether `latin` is a usual spelling of what `hangul` says. Both are single words, with no particle."""
    if not (latin.isascii() and re.fullmatch(f"[가-힣]{{1,{_MOST_SYLLABLES}}}", hangul)):
        return False
    return bool(spellings(hangul).fullmatch(latin.lower().replace("-", "")))


def initials(hangul: str) -> set[str]:
    """The letters with which a word's Latin spellings may begin. None for a word that is not all Hangul."""
    if not re.fullmatch(f"[가-힣]{{1,{_MOST_SYLLABLES}}}", hangul):
        return set()
    onset = letters_of(hangul[0])[0]
    return set("aeijouwy") if onset == _SILENT else {each[0] for each in _ONSETS[onset].split("|")}


@lru_cache(maxsize=1024)
def spellings(hangul: str) -> re.Pattern[str]:
    """A pattern for the lower-case Latin spellings of a word of whole Hangul syllables."""
    letters = list(map(letters_of, hangul))
    pattern = ""
    for at, (onset, vowel, coda) in enumerate(letters):
        before, after = letters[at - 1] if at else None, letters[at + 1] if at + 1 < len(letters) else None
        first, middle = _ONSETS[onset], _VOWELS[vowel]
        if before and ((before[2], onset) == (_L, _R) or (before[2], onset) == (1, 9)):
            first += "|"  # One l stands for ㄹㄹ, and one x for ㄱㅅ.
        if after and after[:2] == (_SILENT, _I) and vowel == _A:
            middle += "|i|y|igh"
        if (onset, vowel) == (_SILENT, _I) and before and before[1] in (_A, _E) and not before[2]:
            middle += "|"
        if (onset, vowel) == (_SILENT, 0) and before and before[1] == _I:
            first = "[hy]?"
        if vowel == _I and not after and onset in (9, 12, 14):
            middle += "|"  # As in George and Josh.
        pattern += f"(?:{first})(?:{middle})(?:{_CODAS[coda]})"
    return re.compile(f"{pattern}|{_SURNAMES[hangul]}" if hangul in _SURNAMES else f"{pattern}[eh]?")
