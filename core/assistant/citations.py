"""Turns the evidence ids in a reply into numbered sources, and drops any that were not in the turn."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from dawnpost.core.assistant.evidence import EvidenceItem

_CODE = r"```.*?(?:```|\Z)|`[^`\n]+`"
_ONE = r"\[\^?e\d{1,6}(?:(?:, ?|; ?| |[-–])e?\d{1,6}){0,30}\]"
_CITATION = re.compile(rf"{_CODE}|(?P<ids> ?{_ONE}(?:,? ?{_ONE})*)", re.DOTALL)
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Cited(Struct, frozen=True):
    text: str
    sources: dict[str, str]
    """By origin, the mark that stands for it in the text."""
    items: list[EvidenceItem]


def resolve(reply: str, evidence: Iterable[EvidenceItem]) -> Cited:
    by_id = {item.id: item for item in evidence}
    sources: dict[str, str] = {}
    items: dict[str, EvidenceItem] = {}

    def marks(match: re.Match[str]) -> str:
        if not match["ids"]:
            return match[0]
        named = [by_id[key] for number in re.findall(r"\d+", match["ids"]) if (key := f"e{number}") in by_id]
        for item in named:
            items[item.id] = item
            sources.setdefault(item.origin, str(len(sources) + 1).translate(_RAISED))
        return f" {'˒'.join(dict.fromkeys(sources[item.origin] for item in named))}".rstrip()

    return Cited(_CITATION.sub(marks, reply), sources, list(items.values()))


def without(reply: str) -> str:
    """The reply without its citations, since an id means something else in the next turn."""
    return resolve(reply, ()).text


def stale_grounds(cited: Cited, evidence: Sequence[EvidenceItem]) -> list[EvidenceItem]:
    """The stale evidence behind a reply, one item for each origin.

    A reply that cites nothing may rest on anything but the background.
    """
    grounds = cited.items or [item for item in evidence if item.use_as != "background"]
    return list({item.origin: item for item in grounds if item.freshness == "stale"}.values())
