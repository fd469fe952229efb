"""A candidate, and the decisions about it: which one a finding is, and what about it changed."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from statistics import median_low
from typing import Literal
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from msgspec import Struct

from dawnpost.core.facts import Finding
from dawnpost.core.people import DESK

Status = Literal["candidate", "watch", "applied", "dismissed"]
STATUSES: tuple[Status, ...] = ("candidate", "watch", "applied", "dismissed")
Identified = Sequence[tuple[Finding, list[str]]]
"""Findings, each with its aliases."""

_TRACKERS = {"fbclid", "gclid", "dclid", "msclkid", "mc_cid", "mc_eid", "igshid", "yclid", "ref_src", "_hsenc", "_hsmi"}
_PATH_SESSION = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_OWN_TRACKER = re.compile(
    r"(?:\w*(?:rss|tracking|campaign|referr?er|sess(?:ion)?_?id)\w*|(?:at|pk|mtm|wt|ns|itm)[_.].+"
    r"|cmp|cmpid|ncid|ocid|smid|spm|si|ito|ftag|mkt_tok|xtor|guccounter)=.*"
    r"|(?:ref|source|src|from|via|mod|partner|emc|feature)=\D*|[^=]+=(?:rss|atom(?![a-z]))(?:[\W_\d].*)?",
    re.IGNORECASE,
)
"""A `name=value` by which a site of its own accord notes where a reader came from."""
_COUNT_OF = r"(?:comments?|repl(?:y|ies)|answers?|responses?|points?|votes?|likes?|views?|댓글|답글|답변|추천|조회수?)"
_COUNT = rf"(?:(?:\d[\d,.]{{0,9}}k?|no) ?(?:개의 )?{_COUNT_OF}|{_COUNT_OF} ?:? ?\(?\d[\d,]{{0,9}}\)?[개건]?)"
_COUNTER = re.compile(rf"[(\[] ?{_COUNT}(?:[ ,|·/]{{1,3}}{_COUNT}){{0,3}} ?[)\]]|[-–—|·] {_COUNT}$", re.IGNORECASE)
_BARE_COUNTER = re.compile(r"[(\[]\+?\d{1,3}[)\]]$")
"""As notice boards write it. It may also number a series, so it is ignored only in an entry that is known otherwise."""
LONG_BEFORE = timedelta(days=30)
_STRENGTH = ("id", "text", "url", "dated", "guid")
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
    """It is never new: it is old, or its readers added it or knew of it, from another bot or before it was pruned."""
    audience: int = DESK
    published: datetime | None = None
    """The first date that a source gave it."""
    stars: int | None = None
    followed: bool = False
    """Its changes are named without a Watch."""

    @property
    def date(self) -> datetime:
        return min(self.published or self.found_at, self.found_at)

    def is_new_to(self, cursor: "DeliveryCursor") -> bool:
        return self.id > cursor.candidate and not self.imported


class DeliveryCursor(Struct, frozen=True, omit_defaults=True):
    """How far one recipient's delivered briefings reach. Candidate ids and change numbers only ever rise."""

    recipient: str
    candidate: int = 0
    change: int = 0
    at: datetime | None = None
    follows: str = ""
    """Until its first delivery, the recipient whose record it starts from."""
    shown: tuple[int, ...] = ()
    """In the cursor that a message carries, the candidates that it holds."""
    left_out: tuple[int, ...] = ()
    """The new candidates that it only counted."""
    changes_left_out: tuple[int, ...] = ()
    """The candidates whose changes it had no room to name."""


class Sighting(Struct, frozen=True):
    """One source's latest view of a candidate."""

    candidate: int
    fields: dict[str, str]
    published: datetime | None = None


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


def _without_own_trackers(finding: Finding) -> str:
    """The link without the site's own tracking parameters. A GUID that is the link with fewer of them shows which."""
    page, _, query = canonical_url(finding.url).partition("?")
    query, _, fragment = query.partition("#")
    pairs = [pair for pair in query.split("&") if not _OWN_TRACKER.fullmatch(pair)]
    own_page, _, own_query = canonical_url(finding.guid).partition("#")[0].partition("?")
    if own_page == page and set(own_query.split("&")) - {""} <= set(pairs):
        pairs = [own_query]
    return f"{_PATH_SESSION.sub('', page)}?{'&'.join(pairs)}#{fragment}"


def _without_counter(title: str) -> str:
    return " ".join(_COUNTER.sub("", title).split())


def _alias(kind: str, value: str) -> str:
    return f"{kind}:{hashlib.blake2b(value.encode(errors='replace'), digest_size=12).hexdigest()}"


def _looser_aliases(source: str, finding: Finding) -> list[str]:
    """The aliases that hold when a link's tracking parameters, or the whole link, differ at each read."""
    aliases = []
    if finding.url and (bare := _without_own_trackers(finding)) != canonical_url(finding.url):
        aliases.append(_alias("url", bare))
    if finding.published:
        aliases.append(_alias("dated", f"{source}\n{_without_counter(finding.title)}\n{finding.published.timestamp()}"))
    return aliases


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
    return {kind: _alias(kind, value) for kind, value in parts.items() if value}


def identify(source: str, findings: Sequence[Finding]) -> list[tuple[Finding, list[str]]]:
    """Each distinct finding of one read with its aliases. An alias that several of them share names none."""
    distinct: dict[tuple[str, ...], Finding] = {}
    for finding in findings:
        distinct.setdefault(tuple(_aliases(source, finding).values()), finding)
    looser = {aliases: _looser_aliases(source, finding) for aliases, finding in distinct.items()}
    counts = Counter(alias for aliases in distinct for alias in aliases)
    all_counts = counts + Counter(alias for aliases in looser.values() for alias in aliases)
    identified = []
    for aliases, finding in distinct.items():
        own = [alias for alias in aliases if counts[alias] == 1] or ["+".join(aliases)]
        identified.append((finding, own + [alias for alias in looser[aliases] if all_counts[alias] == 1]))
    return identified


def owner(aliases: Sequence[str], known: Mapping[str, int], kind: str) -> int | None:
    """The candidate that an alias of this kind names."""
    return next((known[alias] for alias in aliases if alias.startswith(kind) and alias in known), None)


def match(aliases: Sequence[Sequence[str]], known: Mapping[str, int]) -> list[int | None]:
    """For each finding's aliases, the id of the candidate that it is, or None for a new one. No id is used twice."""
    matched: list[int | None] = [None] * len(aliases)
    taken: set[int] = set()
    # A GUID and a date that agree outweigh a link, which a later entry may have taken over.
    for kinds in (("guid", "dated"), *((kind,) for kind in _STRENGTH)):
        for index, own in enumerate(aliases):
            found, *others = {owner(own, known, kind) for kind in kinds}
            if matched[index] is None and found is not None and not others and found not in taken:
                matched[index] = found
                taken.add(found)
    return matched


def has_own_id(finding: Finding) -> bool:
    """Whether its GUID says more than its link. One that adds a version to it, as arXiv's does, names the same page."""
    if not finding.guid or finding.provider_id:
        return False
    page, link = canonical_url(finding.guid), canonical_url(finding.url)
    last = link.partition("?")[0].partition("/")[2].rpartition("/")[2]
    return page != link and not (last and re.search(rf"{re.escape(last)}v\d+$", finding.guid))


def reissued(identified: Identified, before: Sequence[Sighting | None], known: Mapping[str, int]) -> set[int]:
    """The positions of the findings that have a new id, and only look like the candidate that they matched.

    One has a later date on a known link, as on a status page. When several do so with the same words as before, the
    feed was only generated anew. Another has a known title and date, with a new link and another text.
    """
    same_words = {}
    for index, ((finding, own), seen) in enumerate(zip(identified, before, strict=True)):
        new_id = any(alias.startswith("guid") and alias not in known for alias in own) and has_own_id(finding)
        if new_id and seen and seen.published and finding.published:
            same = not changes_between(seen.fields, fields_of(finding))
            new_link = finding.url and not (owner(own, known, "url") or owner(own, known, "text"))
            if finding.published > seen.published or (new_link and not same):
                same_words[index] = same
    regenerated = sum(same_words.values()) > 2
    return {index for index, same in same_words.items() if not (same and regenerated)}


def worth_keeping(finding: Finding, aliases: list[str], seen: Sighting | None, known: Mapping[str, int]) -> list[str]:
    """The aliases to store. Those of a link or a date that differs at each read would pile up, and never be of use."""
    if seen is None or seen.published is None:
        return aliases
    if owner(aliases, known, "dated") == seen.candidate:
        return [] if finding.url and owner(aliases, known, "text") is None else aliases
    retitled = seen.fields["title"] != finding.title
    return [alias for alias in aliases if retitled or not alias.startswith("dated")]


def old_before(known_dates: Sequence[datetime], now: datetime) -> datetime | None:
    """The date before which an entry is too old to be new. It goes by the median, which a pinned entry cannot move."""
    return min(median_low(known_dates), now) - LONG_BEFORE if known_dates else None


def fields_of(finding: Finding) -> dict[str, str]:
    return {"title": finding.title, **finding.tracked}


def changes_between(before: Mapping[str, str], after: Mapping[str, str]) -> tuple[Change, ...]:
    pairs = ((name, before.get(name, ""), after.get(name, "")) for name in {**before, **after})
    return tuple(Change(name, old, new) for name, old, new in pairs if _gist(name, old) != _gist(name, new))


def _gist(field: str, value: str) -> str:
    return _BARE_COUNTER.sub("", _without_counter(value)).rstrip() if field == "title" else value
