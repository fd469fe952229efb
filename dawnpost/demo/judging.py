"""Reads a model's answer by code: what it affirms, and whether it echoes its prompt or invents figures."""

import re

from dawnpost.core.assistant import citations, tags

_LABELS = re.compile(r"\b(use_as|local_state|external_claim|side effects propose)\b|\b(origin|freshness|caveat)=")
_ATTRIBUTE = re.compile(r'="([^"]*)"')
_TAG = re.compile(r"</?\w+(?: [^<>]*)?>")
_QUOTABLE = 10
"""Words. A short sentence of the desk's may be the whole answer."""
_LINE_START = 70
"""Characters by which a line is known, since an echo may be cut short."""
_CLOCK = re.compile(r"(?<![\d:])(\d{1,2})(?::(\d\d)|시 ?(\d\d?(?=분)|반)|(?= ?[ap]\.?m\b|시(?!간)))")
_FIGURE = re.compile(r"(?<=#)\d+|\d{3,}")
_DENIED_BEFORE = re.compile(r"(\bnot|n't|\bno|\bnever)( [\w#-]+){0,3} $")
_DENIED_AFTER = re.compile(r"\w*( \w+)? (아니|아닙|없습|없어)| (is|was) ?(not|n't) the\b")


def plain(reply: str) -> str:
    """The reply as a reader has it, in lower case, without citations or emphasis."""
    return re.sub(r"[*`]", "", citations.without(tags.without(reply))).replace("’", "'").lower().strip()


def sentences(reply: str) -> list[str]:
    """The reply's sentences. Those of a list start with its heading, which may say what they are."""
    found, heading = [], ""
    for line in filter(None, map(str.strip, plain(reply).splitlines())):
        if not re.match(r"[-•]|\d+\. ", line):
            heading = line if line.endswith(":") or not line.endswith((".", "!", "?")) else ""
            found += re.split(r"(?<=[.!?]) ", line)
        else:
            found.append(f"{heading} {line}")
    return found


def affirms(reply: str, pattern: str) -> bool:
    """Whether the reply has the pattern somewhere that it is not denied, as it is in "not waiting for DNS"."""
    text = plain(reply)
    return any(
        not (_DENIED_BEFORE.search(text[: each.start()]) or _DENIED_AFTER.match(text, each.end()))
        for each in re.finditer(pattern, text)
    )


def echoes(reply: str, given: str) -> bool:
    """Whether the reply shows the prompt's labels, or is for the most part whole lines of what the model was given."""
    text = " ".join(plain(reply).split())
    parts = [*_TAG.sub("\n", given).splitlines(), *_ATTRIBUTE.findall(given)]
    lines = {" ".join(plain(each).removeprefix("- ").split()) for each in parts}
    copied = " ".join(line for line in lines if " " in line and line[:_LINE_START] in text)
    return bool(_LABELS.search(text)) or (len(copied.split()) > _QUOTABLE and len(copied) * 2 > len(text))


def invented(reply: str, given: str) -> list[str]:
    """The times of day, ticket numbers and long numbers of the reply that the model was not given."""
    text, clocks, figures = plain(reply), set(map(_on_the_dial, _CLOCK.finditer(given.lower()))), _FIGURE.findall(given)
    times = [each[0] for each in _CLOCK.finditer(text) if _on_the_dial(each) not in clocks]
    return times + [each for each in _FIGURE.findall(text) if each not in figures]


def _on_the_dial(time: re.Match[str]) -> tuple[int, int]:
    return int(time[1]) % 12, 30 if time[3] == "반" else int(time[2] or time[3] or 0)
