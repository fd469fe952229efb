"""A candidate, and the decisions about it: which one a finding is, and what about it changed."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from msgspec import Struct

from dawnpost.core.facts import Finding
from dawnpost.core.people import DESK

Status = Literal["candidate", "watch", "applied", "dismissed"]
STATUSES: tuple[Status, ...] = ("candidate", "watch", "applied", "dismissed")

_TRACKERS = {"fbclid", "gclid", "dclid", "msclkid", "mc_cid", "mc_eid", "igshid", "yclid", "ref_src", "_hsenc", "_hsmi"}
_STRENGTH = ("id", "text", "url", "guid")
"""Which alias decides when they disagree. A GUID comes last, because some feeds number entries by position."""


class Change(Struct, frozen=True):
    field: str
    before: str
    after: str


class Candidate(Struct, frozen=True, kw_only=True):
    id: int
    title: str
    url: str = ""
    summary: str = ""
    status: Status = "candidate"
    source: str = ""
    """The source that found it first; empty when it was added by hand."""
    priority: int = 0
    found_at: datetime
    last_change: tuple[Change, ...] = ()
    ticket: int | None = None
    imported: bool = False
    """Its readers knew of it before it was added, from another bot or from before it was pruned."""
    audience: int = DESK

    def is_new_to(self, cursor: "DeliveryCursor") -> bool:
        return self.id > cursor.candidate and not self.imported


class DeliveryCursor(Struct, frozen=True):
    """How far one recipient's delivered briefings reach. Candidate ids and change numbers only ever rise."""

    recipient: str
    candidate: int = 0
    change: int = 0
    at: datetime | None = None


def canonical_url(url: str) -> str:
    """What stays of a link when its scheme, `www.`, trackers and other spellings change."""
    try:
        parts = urlsplit(url.strip())
        port = f":{parts.port}" if parts.port not in (None, 80, 443) else ""
    except ValueError:
        return url
    # latin-1 keeps every byte apart, so that two queries in a legacy encoding cannot collapse into one.
    pairs = parse_qsl(parts.query, keep_blank_values=True, encoding="latin-1")
    query = sorted(pair for pair in pairs if not (pair[0].lower().startswith("utm_") or pair[0].lower() in _TRACKERS))
    host = (parts.hostname or "").removeprefix("www.")
    path = unquote(parts.path, errors="backslashreplace").rstrip("/")
    fragment = "" if parts.fragment.startswith(("utm_", "xtor=", "ref=")) else parts.fragment
    return f"{host}{port}{path}?{urlencode(query)}#{fragment}"


def _aliases(source: str, finding: Finding) -> dict[str, str]:
    url = canonical_url(finding.url) if finding.url else ""
    # With no link, a title alone says too little: every issue of a newsletter may have the same one.
    text = (finding.title, url) if url else (finding.title, finding.summary, finding.provider_id)
    parts = {
        "id": finding.provider_id,
        "text": "\n".join((source, *text)),
        "url": url,
        "guid": f"{source}\n{finding.guid}" if finding.guid else "",
    }
    return {
        kind: f"{kind}:{hashlib.blake2b(value.encode(errors='replace'), digest_size=12).hexdigest()}"
        for kind, value in parts.items()
        if value
    }


def identify(source: str, findings: Sequence[Finding]) -> list[tuple[Finding, list[str]]]:
    """Each distinct finding of one read with its aliases. An alias that several of them share names none."""
    distinct: dict[tuple[str, ...], Finding] = {}
    for finding in findings:
        distinct.setdefault(tuple(_aliases(source, finding).values()), finding)
    counts = Counter(alias for aliases in distinct for alias in aliases)
    return [
        (finding, [alias for alias in aliases if counts[alias] == 1] or ["+".join(aliases)])
        for aliases, finding in distinct.items()
    ]


def match(aliases: Sequence[Sequence[str]], known: Mapping[str, int]) -> list[int | None]:
    """For each finding's aliases, the id of the candidate that it is, or None for a new one. No id is used twice."""
    matched: list[int | None] = [None] * len(aliases)
    taken: set[int] = set()
    for kind in _STRENGTH:
        for index, own in enumerate(aliases):
            found = next((known[alias] for alias in own if alias.startswith(kind) and alias in known), None)
            if matched[index] is None and found is not None and found not in taken:
                matched[index] = found
                taken.add(found)
    return matched


def fields_of(finding: Finding) -> dict[str, str]:
    return {"title": finding.title, **finding.tracked}


def changes_between(before: Mapping[str, str], after: Mapping[str, str]) -> tuple[Change, ...]:
    pairs = ((name, before.get(name, ""), after.get(name, "")) for name in {**before, **after})
    return tuple(Change(name, old, new) for name, old, new in pairs if old != new)


def best_first(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Sorts candidates by priority. Sources of equal priority take turns, so that a busy feed cannot fill the top."""
    turns: Counter[str] = Counter()
    ranked = []
    for candidate in sorted(candidates, key=lambda each: (-each.found_at.timestamp(), each.id)):
        turns[candidate.source] += 1
        ranked.append((-candidate.priority, turns[candidate.source], candidate.id, candidate))
    return [entry[-1] for entry in sorted(ranked)]
