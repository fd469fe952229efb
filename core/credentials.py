"""Finds what looks like a secret in text that people type, so that it is never stored or remembered."""

import re
from collections.abc import Iterator
from itertools import pairwise

MASK = "[redacted]"

# Each pattern's group is the secret. Every repeat is bounded or starts at a word's edge, so time stays linear.
_KNOWN_SHAPES = (
    r"(?s)(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----.*?(?:-----END [A-Z ]{1,50}-----|\Z))",
    r"(?a)(?<![\w-])((?:sk|rk|pk)[-_](?=[\w-]{0,60}\d|ant-)[\w-]{16,})",
    r"(?a)(?<![\w-])((?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|hf_|npm_|pypi-|AIza|ya29\.|whsec_)"
    r"(?=[\w-]{0,60}[A-Z\d]|\w{30})[\w-]{16,})",
    r"(?a)\b((?:AKIA|ASIA)[A-Z\d]{16})\b",
    r"(?a)(?<![\w.-])([\w-]{20,}\.[\w-]{6}\.[\w-]{25,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})",
    r"(?a)(?<![\w:])(\d{4,10}[:~][\w-]{30,})",
    r"(?ai)\b(?:bearer|authorization: ?(?:basic|bot|token)) ((?=\S{0,60}[\d=])[\w.~+/=-]{12,})",
    r"(?<=://)[^\s/:@]{0,100}:([^\s/@]{1,200})@",
    r"(?ai)[?&][\w-]{0,30}(?:token|key|secret|auth|sig|signature|password)=([\w.~%+/=-]{8,})",
    r"(?a)(?:/api/webhooks/\d+/|hooks\.slack\.com/services/|/private-|/feeds/calendars/|/published/\d/)([\w/-]{20,})",
    r"(?<![\d-])(\d\d[01]\d[0-3]\d-[1-8]\d{6}|\d{3}-\d\d-\d{4})(?![\d-])",
    r"(?i)(?:\b(?:otp|cv[vc]|(?:2fa|backup|recovery|verification|security|alarm|lock) code|(?:safe|lock) combination)"
    r"|(?:인증|보안|도어락|현관) ?(?:번호|코드))(?: is|[은는이가]| ?[:=])? ?(\d[\d*#-]{2,19})(?![\d년]|\w*[a-z])",
    r"(?i)\b(?:(?:recovery|seed) phrase|pass(?:phrase|word))(?: is| ?[:=]) ?"
    r"((?:(?!(?:\w{1,12}ed|the|and|but|not|for|too|very|with|that|kept|long|wrong|\w{2,5}thing|only|still)\b)"
    r"[a-z]{3,12}\b ?){4,24})(?![^.\n])",
    r"(?i)(?<![!-~])((?=[a-z]{0,60}[\d!@#$%^&*_])[!-~]{4,100})"
    r" is (?:my|our|the) (?:\w{1,20} )?(?:password|passcode|pin)\W?$",
    # Called by what it opens, and not by what it is.
    r"(?ai)\b(?:(?:log|sign)s? ?in(?:to)?|unlocks?|opens|open(?: \w{1,20}){1,2} (?:door|gate|garage|safe|lock(?:er)?))"
    r"(?: [\w.'-]{1,30}){0,4}? (?:with|using) "
    r"((?=[a-z]{0,30}\d{3})(?!ed25519|rsa\d|x509)[a-z\d]{4,30})(?![\w@-]|\.\w| [a-z]{1,20}s\b)",
    r"(?ai)(?:\b(?:log ?in|account|creds)\b|계정|로그인)[^\n/]{0,30}?[\w@.-] / ((?=[a-z]{0,30}\d)[a-z][!-~]{5,40})",
    r"(?ai)(?:\bwi-?fi is |와이파이는 )([a-z]{3,30}\d{3,20})(?![\w-])",
    r"(?i)(?:\bcode (?:for|to) (?:the|my|our) (?:\w{1,20} )?(?:door|gate|garage|safe|lock|alarm|locker) is "
    r"|(?:도어락|현관문?|금고)[은는] )(\d{4}[\d*#]{0,8})(?![\d년호동])",
    r"(?:비밀 ?번호|비번|패스워드)[은는:] ?([가-힣]{1,20}\d{2,20}[!-~]{0,20})(?![\d년월일자개])",
)
_LABELLED = (
    r"(?i)(?P<label>(?<![a-z])(?:(?P<weak>pass(?:word|wd|phrase|code)|pwd?|pin(?: (?:code|number))?|(?:door|gate) code)"
    r"|token|secret|credentials?|(?:api|access|secret|private|licen[cs]e)[ _-]?key)(?![a-z])"
    r"|(?P<weak_ko>비밀 ?번호|비번|패스워드|암호|핀 ?번호)|토큰|시크릿|(?:api|인증|비밀|액세스) ?키)"
    r"(?:(?P<assigned>[\"']? ?[:=] ?)|(?: (?:for|to|of|on|at)(?: [\w.'-]{1,30}){1,4}?)?(?P<told> "
    r"(?:is|was)(?: now)?:? )"
    r"|(?P<told_ko>[은는이가]:? )| )"
    r"(?P<quote>[\"'`“‘])?(?P<value>(?(quote)[^\n\"'`”’]{3,200}|[!-~]{3,}))"
)
_CARD = r"(?<![\d-])[3-6]\d{3}(?:[ -]\d{4}){3}(?![\d-])|(?<![\w/=@#<-])[3-6]\d{15}(?!\d)"
_MIXED = r"(?<![^\s\"'`])[A-Za-z\d!@#][A-Za-z\d!@#$%^&*]{7,39}(?![\"'`.,]?[!-~])"
_RANDOM = r"(?a)(?<![\w+/=.:%-])[\w+][\w+/-]{31,}={0,2}"


def redact_secrets(text: str) -> str:
    """The text with a mask in place of each token, password, key, card number and national id."""
    kept, position = [], 0
    for start, end in sorted(_spans(text)):
        if start >= position:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join(kept) + text[position:]


def holds_secret(text: str) -> bool:
    """Also true of text from which a secret was taken already."""
    return MASK in text or any(_spans(text))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for shape in _KNOWN_SHAPES:
        yield from (found.span(1) for found in re.finditer(shape, text))
    for found in re.finditer(_LABELLED, text):
        value = found["value"] if found["quote"] else found["value"].rstrip(".,;)\"'")
        if _is_secret_value(value, found, text[found.end() : found.end() + 40]):
            yield found.start("value"), found.start("value") + len(value)
    yield from (found.span() for found in re.finditer(_CARD, text) if _passes_luhn(found[0]))
    yield from (found.span() for found in re.finditer(_RANDOM, text) if _is_random(found[0]))
    yield from (found.span() for found in re.finditer(_MIXED, text) if _is_password(found[0]))


def _is_secret_value(value: str, found: re.Match[str], after: str) -> bool:
    """Tells "my password is hunter2" from "my password is wrong" and "the token is valid for 30 days"."""
    if (
        len(value) < 4
        or value.startswith((MASK, "$", "<", "***", "http"))
        or re.match(r"에(?:서|다|만)? ?(?:보관|저장|적어|넣어|관리|있)", after)
        or re.match(r"\d\d?:\d\d|#\d|\w+\.\w+[(\[]", value)
    ):
        return False
    has_digit = any(map(str.isdigit, value))
    if not (found["weak"] or found["weak_ko"]):
        return len(value) >= 8 and " " not in value and (has_digit or bool(found["assigned"]) or len(value) >= 20)
    if not (found["assigned"] or found["told"] or found["told_ko"]):
        return has_digit and found["label"].lower() != "pin" and "." not in value
    if (
        has_digit
        or found["assigned"]
        or found["quote"]
        or found["told_ko"]
        or re.search(r"[!@#$%^&*_]\w|[a-z][A-Z]", value)
    ):
        return True
    ends_sentence = found["value"] != value or not after[:8].strip(" ") or after.startswith("\n")
    return ends_sentence and not re.fullmatch(
        r"(?i)(?:\w+ed|\w+ing|wrong|incorrect|correct|invalid|weak|strong|long|short|fine|secure|safe|empty|lost"
        r"|forgotten|gone|broken|different|private|secret|right|okay|good|there|here)[!?]*",
        value,
    )


def _passes_luhn(number: str) -> bool:
    digits = [int(each) for each in reversed(number) if each.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _is_password(word: str) -> bool:
    """Letters, digits and a sign in one word, but for `node@22`, `issue#12`, `@sam1990`, `100%wool` and `iPhone15!`."""
    if re.fullmatch(
        r"[A-Za-z\d]+[@#^*]v?\d+!*|[@#!][A-Za-z\d]+!*|\d+%[A-Za-z]+|\w+@[a-z]+\d*|\d*[A-Za-z]+\d\d?!+", word
    ):
        return False
    if re.fullmatch(r"\w+\*\*|[\da-f]{7,}\^+|\w+@[\da-f]{7,}", word):  # The end of bold text, or a commit.
        return False
    # A login at a host, or a product of factors.
    if re.fullmatch(r"[a-z]{3,}@[a-z\d]{3,}|[a-z\d]+(?:\*[a-z\d]+){2,}", word):
        return False
    return len(re.findall("[A-Za-z]", word)) >= 4 and not word.isalnum() and any(map(str.isdigit, word))


def _is_random(run: str) -> bool:
    """Capitals, small letters and digits that alternate as no name or path does. A commit's hash has no capitals."""
    kinds = ["9" if each.isdigit() else "A" if each.isupper() else "a" for each in run if each.isalnum()]
    return len(set(kinds)) == 3 and sum(one != other for one, other in pairwise(kinds)) > 0.45 * len(run)
