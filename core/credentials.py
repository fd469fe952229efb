"""Finds the secrets in text that people type: tokens of a known shape, and values that are plainly called secret."""

import re
from collections.abc import Iterable, Iterator

from dawnpost.core.secrets import Secret, redact

MASK = "[redacted]"

# Each pattern's group is the secret. Every repeat is bounded or starts at a word's edge, so time stays linear.
_TOKENS = (
    r"(?s)(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----.*?(?:-----END [A-Z ]{1,50}-----|\Z))",
    r"(?a)(?<![\w-])((?:sk-(?:ant|proj|or)-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-\d|AIza"
    r"|ya29\.|whsec_|GOCSPX-|lin_api_|dckr_pat_|dop_v1_|shpat_|glsa_|tskey-|pypi-AgE|ATATT3|AGE-SECRET-KEY-)"
    r"(?=[\w-]{0,60}[A-Z\d]|\w{30}|(?<=sk-ant-))[\w-]{16,})",
    # Ordinary names begin like these too, but go on in words.
    r"(?a)(?<![\w-])((?:sk[-_]|hf_|npm_|gsk_|ntn_|secret_|sbp_|xai-|pplx-)"
    r"(?=[A-Za-z]{0,60}\d|[A-Za-z]{32})[A-Za-z\d]{20}[\w-]*)",
    r"(?a)\b((?:AKIA|ASIA)[A-Z\d]{16})\b",
    r"(?a)(?<![\w.-])((?=[\w-]{0,40}[A-Z])(?=[\w.-]{0,80}\d)[A-Za-z\d]{20,}\.[\w-]{6}\.[\w-]{25,}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}|SG\.[\w-]{22}\.[\w-]{43})",
    r"(?a)(?<![\w:])(\d{8,10}:AA[\w-]{30,}|\d{1,10}~[A-Za-z\d]{30,})",
    r"(?a)(?:/api/webhooks/\d+/|hooks\.slack\.com/services/|/private-(?=[\da-f]{20})|/feeds/calendars/|/published/\d/)"
    r"([\w/-]{20,})",
)
_IS = r"(?: is|[은는이가]| ?[:=])? ?"
_NO_UNIT = r"(?![\d년월일자개원번호에]|[a-z]|-\d| (?:times|digits|characters)\b)"
_CALLED_SECRET = (
    r"(?ai)\b(?:bearer|authorization: ?(?:basic|bot|token)) "
    r"(?![a-z]+(?:-[a-z]+){2,}\d?\b)((?=\S{0,60}[\d=])[\w.~+/=-]{12,})",
    r"(?<=://)[^\s/:@]{0,100}:(?![$<{*\[]|pass(?:word)?@)([^\s/@]{1,200})@",
    r"(?ai)[?&](?:[\w-]{0,30}(?:token|secret|password|api_?key)|auth|sig|[\w-]{0,30}signature|key(?==[\w-]{16}))"
    r"=((?=[\w.~%+/=-]{0,60}\d|\w{20})[\w.~%+/=-]{8,})",
    r"(?<![\d-])(\d\d[01]\d[0-3]\d-[1-8]\d{6})(?![\d-])",
    rf"(?i)\b(?:ssn|social security(?: number)?){_IS}(\d{{3}}-?\d\d-?\d{{4}})(?!\d)",
    rf"(?i)\bcv[vc]{_IS}(\d{{3,4}})(?!\d)",
    # In India a "PIN code" of six digits is the postcode.
    r"(?i)(?:(?<![a-z])(?:otp|(?-i:PIN)|pin(?= is| ?[:=]|[은이])|pin number|pin code(?!\D{1,4}\d{6}\b)"
    r"|(?:2fa|backup|recovery|verification|security|alarm|lock|door|gate) code|(?:safe|lock) combination)"
    r"(?: (?:for|to|of)(?: [a-z'-]{1,20}){1,3}?(?= is))?|\bcode (?:for|to) (?:the|my|our) (?:\w{1,20} )?"
    r"(?:door|gate|garage|safe|lock|alarm|locker)|(?:인증|보안|도어락|핀) ?(?:번호|코드)|현관 ?(?:번호|코드))"
    rf"{_IS}(?!20\d\d [a-z]{{5}})([*#]?\d{{4}}[\d*#]{{0,12}}(?:-\d{{4}}){{0,3}}){_NO_UNIT}",
    r"(?i)\b(?:(?:recovery|seed) phrase|pass(?:phrase|word))(?: is| ?[:=]) ?"
    r"((?:(?!(?:\w{1,12}(?:[^e]ed|ly)|the|and|but|not|for|too|very|with|that|kept|long|wrong|\w{2,5}thing|still|must"
    r"|should|you|your|than|what\w{0,4}|from|every|never|always|because|when|about|being|just|same|this|there|after"
    r"|enough|now|again|into|inside|under|our|her|his|their|they|can|has|have|are|was|will|use|please|least)\b)"
    r"[a-z]{3,12}\b ?){4,24})(?![^.\n])",
    r"(?i)(?<![!-~])((?=[a-z]{0,60}[\d!@#$%^&*_])[!-~]{4,100})"
    r" is (?:my|our|the) (?:\w{1,20} )?(?:password|passcode|(?-i:PIN))[.!]?$",
    r"(?i)\b(?:changed?|set|reset) (?:\w{1,20} ){1,2}password to ((?=[a-z]{0,60}[\d@#$%^&*])[!-~]{5,99}[^\s.,])",
    r"(?:비밀 ?번호|비번|패스워드)[은는:] ?([가-힣]{1,20}\d{2,20}[!-~]{0,20})(?![\d년월일자개번회분초시])",
)
_LABEL = re.compile(
    r"(?i)(?:(?P<password>pass(?:word|wd|phrase|code)|(?<![a-z])pwd?|(?-i:_PASS)|비밀 ?번호|비번|패스워드|암호)"
    r"|(?P<key>(?:api|access|auth|bot|client|secret|private|licen[cs]e)[ _-]?(?:key|token|secret)"
    r"|(?-i:(?<!PRIMARY)(?<!FOREIGN)(?<!SORT)(?<!CACHE)(?<!PUBLIC)_KEY)"
    r"|(?:api|인증|비밀|액세스) ?(?:키|토큰))|token|secret|credentials?|토큰|시크릿)(?![a-z])"
)
_VALUE = re.compile(
    r"(?i)(?:(?P<assigned>[\"']? ?[:=] ?)"
    r"|(?P<told>(?: (?:for|to|of|on|at)(?: [\w.'-]{1,30}){1,4}?)? (?:is|was)(?: now)?:? |[은는이가]:? )| |[을를] )"
    r"(?P<quote>[\"'`“‘])?(?P<value>(?(quote)[^\n\"'`”’]{4,200}|[!-~]{4,200}))"
)
_REST = re.compile(r"[!-~]*")
_NO_VALUE = (
    r"(?i)[$<%]\{?[a-z_]+[}>%]?$|\$[{(]|[{(/~]|\[redacted|\*\*\*|\.\.\.|x{4,}$|https?:|your[_-]|\d\d?:\d\d|#\d{1,3}$"
    r"|[a-z_][\w.]*[(\[]|[a-z_]+(?:\.[a-z_]+)+$|\d{4}-\d\d-\d\d|v?\d+(?:\.\d+)+$|\d+(?:-\d+)?\+?-?(?:bit|char|digit|day)"
    r"|(?:base|sha|aes|md|rsa|utf|argon|pbkdf|ed|erc)-?\d+(?:id|-[a-z]+)?$|1password$"
    r"|(?:[a-z]+_)*(?:password|token|secret|key)(?:_[a-z]+)*$|id_(?:rsa|ed25519|ecdsa)|v\d+-[a-z]+$"
)
_DESCRIPTION = (
    r"(?i)(?:\w+(?:[^e]ed|ing|ble|less|ive|ory|ary|ous|ful|ly|ish|where)|[a-z]+-(?:\w+ed|sensitive|only|free|time|use)"
    r"|(?:in|un)?(?:correct|valid|secure|safe|known|set|clear)|wrong|weak\w*|strong\w*|long\w*|short\w*|fine|empty|blank"
    r"|lost|forgotten|gone|broken|stolen|hidden|written|different|private|public|right|okay|good|best|better|worse|there"
    r"|here|optional|important|easy|hard|simple|complex|random|unique|same|mine|yours|ours|enough|ready|what|this|that"
    r"|below|above|reset|default|none|null|true|false|text|bytes|bitwarden|keepass\w*|lastpass|keychain|b?s?crypt"
    r"|ancient|plaintext|(?:low|upp)ercase|(?:alpha)?numeric|mismatch|insufficient|absent|present|stale|error)"
)
_COPULA = r" ?(?:이?(?:야|다|고|라|니|요|었|에요|지|거든)|입니|예요|였|임|인데|으?로 ?(?:바[꾸꿨꿔]|변경|설정|했|해))"
_CARD = (
    r"(?i)(?<![\d-])([3-6]\d{3}(?:[ -]\d{4}){3})(?![\d-])"
    r"|(?:\b(?:card|visa|mastercard|amex)\b|카드)\D{0,20}([3-6]\d{14,15})(?!\d)"
)


def redact_secrets(text: str, settings: Iterable[Secret] = ()) -> str:
    """The text with a mask in place of each token, labelled secret, card number, national id and one of `settings`."""
    text, kept, position = redact(text, settings, MASK), [], 0
    for start, end in sorted(_spans(text)):
        if start >= position:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join(kept) + text[position:]


def holds_token(text: str) -> bool:
    """Whether the text has a token of a known shape, which leaves no doubt."""
    return any(re.search(shape, text) for shape in _TOKENS)


def holds_secret(text: str) -> bool:
    """Whether the text holds a secret, or the mask of one that was removed."""
    return MASK in text or any(_spans(text))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for shape in (*_TOKENS, *_CALLED_SECRET):
        yield from (found.span(1) for found in re.finditer(shape, text))
    yield from _labelled(text)
    for found in re.finditer(_CARD, text):
        if _passes_luhn(found[1] or found[2]):
            yield found.span(1 if found[1] else 2)


def _labelled(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while label := _LABEL.search(text, position):
        position = label.end()
        if not (found := _VALUE.match(text, position)):
            continue
        value = found["value"] if found["quote"] else found["value"].rstrip(".,;)}\"'")
        value = re.split(r"&\w+=", value)[0]  # The next parameter of an address.
        start, end = found.start("value"), found.start("value") + len(value)
        if len(value) < 4 or re.match(_NO_VALUE, value.rstrip("?!")):
            continue
        if _is_password(value, found, text[end : end + 20]) if label["password"] else _is_key(value, found, label):
            rest = _REST.match(text, end) if len(found["value"]) == 200 else None
            position = rest.end() if rest else end
            yield start, position


def _is_password(value: str, found: re.Match[str], after: str) -> bool:
    """Tells "my password is hunter2" from "my password is wrong" and "비밀번호는 Bitwarden에 보관해"."""
    has_copula = bool(re.match(_COPULA, after))
    if re.match("[가-힣]", after) and not has_copula:
        return False
    ends = has_copula or bool(re.match(r"[.,;)}\"']| *(?:\r?\n|$)", after))
    has_digit = any(map(str.isdigit, value))
    if not (found["assigned"] or found["told"]):
        is_topic = re.search(
            r"(?i)(?:reset|forgot|change) password$", found.string[max(found.start() - 20, 0) : found.start()]
        )
        return has_digit and ends and not (is_topic or re.fullmatch(r"20\d\d|.*\?", value))
    if found["assigned"] == "=":
        return not re.fullmatch(_DESCRIPTION, value)
    if has_digit or re.search(r"[!@#$%^&*]\w", value):
        return True
    return bool(found["quote"] or ends) and "?" not in value and not re.fullmatch(_DESCRIPTION, value.rstrip("!"))


def _is_key(value: str, found: re.Match[str], label: re.Match[str]) -> bool:
    """Tells "token: 9f8a7b6c5d4e" from "token: undefined" and "the secret is consistency"."""
    if " " in value or len(value) < 8 or not value.isascii() or (value.isdigit() and len(value) < 12):
        return False
    if found["assigned"] and (found["quote"] or (found["assigned"] == "=" and label[0].isupper())):
        return not re.fullmatch(_DESCRIPTION, value)
    if label["key"] and (found["assigned"] or found["told"]) and any(map(str.isdigit, value)):
        return True
    if re.fullmatch(r"[A-Za-z]+(?:[_-][A-Za-z]+)*(?:[_-]v?\d{1,4}|20\d\d)?[?!]*", value):  # Words, and perhaps a year.
        return bool(found["assigned"] or found["told"]) and len(value) >= 24 and value.isalpha()
    return any(map(str.isdigit, value)) and len(value) >= (8 if found["assigned"] else 12 if found["told"] else 16)


def _passes_luhn(number: str) -> bool:
    digits = [int(each) for each in reversed(number) if each.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
