"""Finds the addresses in a tool's arguments, and tells whether the model could have made one up."""

import re
import unicodedata
from collections.abc import Iterator

from dawnpost.agent.tools.call import Call

_LINK = re.compile(r"(?i)\b[a-z][a-z0-9+.-]{0,30}://\S+")
_BARE = re.compile(
    r"""(?ix) (?<![\w.%+-]) (?<![\w.]/) (?:[\w.%+-]{1,64}@)?
    (?P<host> (?:[\w-]+[.。])+ (?P<end> [a-z][a-z0-9-]+ | [^\W\da-z_]{2,} )
        | \d{1,3}(?:\.\d{1,3}){3} | \[[0-9a-f]*:[0-9a-f:.]+\] | localhost | [a-z][\w-]*(?=:\d{2,5}/) )
    (?: \.?[:/?\#\\]\S* )?"""
)
_ONLY_FILES = re.compile(
    r"(?i)txt|csv|tsv|jsonl?|ya?ml|toml|ini|xml|html?|css|[jt]sx?|log|pdf|png|jpe?g|docx?|xlsx?|hwpx?"
)
"""Endings that no domain has."""
_ALSO_FILES = re.compile(r"(?i)md|py|rs|sh|zip")
_AFTER = ".,;:!?'\")]"


def are_supplied(arguments: object, call: Call) -> bool:
    """Whether each link and bare host name in the arguments came from the user or from a source's entry."""
    links, top = call.links, call.caller or call
    asked = " ".join((top.pack.intent, *(each.question for each in top.pack.history)))
    given = [*_BARE.finditer(asked), *(found for link in links if (found := _BARE.match(link.partition("://")[2])))]
    known = {form for found in given for form in (_whole(found), found["host"].lower())}

    def is_file(found: re.Match[str]) -> bool:
        """Whether a match is a file name.

        `plan.md` could be a host too, so it must be a name that the model was shown.
        """
        name, end = found["host"], found["end"] or ""
        shown = _ALSO_FILES.fullmatch(end) and any(name in item.text for item in call.evidence)
        return _whole(found) == name.lower() and bool(shown or _ONLY_FILES.fullmatch(end))

    for text in _texts(arguments):
        bare = _BARE.finditer(unicodedata.normalize("NFKC", _LINK.sub(" ", text)))
        if set(_LINK.findall(text)) - links or not all(_whole(each) in known or is_file(each) for each in bare):
            return False
    return True


def _whole(found: re.Match[str]) -> str:
    return found[0].replace(found["host"], found["host"].lower(), 1).rstrip(_AFTER + "/")


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.items() if isinstance(value, dict) else value:
            yield from _texts(each)
