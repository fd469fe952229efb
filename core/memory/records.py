"""A memory, where it came from, and what becomes of the others when it is added."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.memory.statements import PROFILE_TOPICS, TASTES, Link, clash, gist, outdates, read
from dawnpost.core.people import DESK, id_text

Form = Literal["fact", "profile", "preference", "summary"]
Status = Literal["active", "proposed", "superseded", "archived"]
Scope = Literal["user", "session", "desk"]
Way = Literal["said", "extracted", "image", "imported", "agent", "edited", "dreaming"]

STATUSES: tuple[Status, ...] = ("active", "proposed", "superseded", "archived")
TEXT_LIMIT = 500
RECENT_SHOWN = 5
"""So many of a user's facts are in every pack. Beyond that, a summary stands for them."""
_SOURCES_KEPT = 20
_ALSO_CALLED = {
    "home": "home live city 집 사는 살아 거주",
    "employer": "employer work job 직장 회사",
    "name": "name 이름",
    "language": "language 언어",
}


class Provenance(Struct, frozen=True, omit_defaults=True):
    way: Way
    at: datetime
    event: int | None = None
    """The message, for as long as its session is kept."""
    quote: str = ""
    """The user's words in that message."""
    label: str = ""
    """The file or the agent that it came from."""


class Memory(Struct, frozen=True, kw_only=True):
    id: int = 0
    text: str
    form: Form = "fact"
    status: Status = "active"
    claims: dict[str, str] = {}
    link: Link | None = None
    session: int | None = None
    author: int
    provenance: tuple[Provenance, ...]
    """Each time that it was said, the first one first."""
    replaces: tuple[int, ...] = ()
    """For one that is proposed, what it would replace."""
    rivals: tuple[int, ...] = ()
    """What a model thinks that it makes untrue. The user decides."""
    confirmed_at: datetime
    used_at: datetime | None = None
    audience: int

    @property
    def scope(self) -> Scope:
        return "session" if self.session else "desk" if self.audience == DESK else "user"

    @property
    def searchable(self) -> str:
        """The text to index, with the words in which people ask for it: "where do I live?" finds "I moved to Busan"."""
        linked = [self.link.subject, self.link.object] if self.link else []
        return " ".join([self.text, *linked, *(_ALSO_CALLED.get(topic, "") for topic in self.claims)])


class Profile(Struct, frozen=True):
    name: str | None = None
    zone: str | None = None
    language: str | None = None
    preferences: tuple[str, ...] = ()


def shape(memory: Memory) -> dict[str, object]:
    """A memory as plain values, for other programs."""
    return {
        "id": memory.id,
        "text": memory.text,
        "form": memory.form,
        "status": memory.status,
        "scope": memory.scope,
        "author": id_text(memory.author),
        "provenance": [
            {"way": each.way, "at": each.at, "quote": each.quote, "label": each.label} for each in memory.provenance
        ],
        "replaces": memory.replaces,
        "confirmed_at": memory.confirmed_at,
        "used_at": memory.used_at,
    }


def form_of(claims: Mapping[str, str]) -> Form:
    if not claims.keys().isdisjoint(PROFILE_TOPICS):
        return "profile"
    return "preference" if any(topic.startswith(TASTES) for topic in claims) else "fact"


def repeats(one: Memory, other: Memory) -> bool:
    """Whether two memories say the same, even in other words: "I live in Busan" and "I moved to Busan"."""
    if gist(one.text) == gist(other.text) or (_setting(one) and _setting(one) == _setting(other)):
        return True
    # To use a thing and to love it make one claim, but are two facts. "From Seoul" says more than its claim.
    if one.claims.keys() != other.claims.keys() or clash(one.claims, other.claims) or one.form == "preference":
        return False
    says_more = any(re.search(r"(?i)\bfrom\b|에서 .+로 ", each.text) for each in (one, other))
    return bool(
        one.claims and not says_more and (settled := read(one.text).settled) and settled == read(other.text).settled
    )


def supersedes(new: Memory, old: Memory) -> bool:
    """Whether it is certain that the old one no longer holds."""
    return clash(_setting(new), _setting(old)) or outdates(new.text, old.text)


def _setting(memory: Memory) -> dict[str, str]:
    """The memory's claims about zone and language, of which a user has one each."""
    return {topic: value for topic, value in memory.claims.items() if topic in ("zone", "language")}


def merged(kept: Memory, repeat: Memory) -> Memory:
    sources = tuple(dict.fromkeys((*kept.provenance, *repeat.provenance)))
    return replace(
        kept,
        provenance=(sources[0], *sources[1:][-_SOURCES_KEPT:]),
        replaces=tuple(dict.fromkeys(each for each in (*kept.replaces, *repeat.replaces) if each != kept.id)),
        rivals=tuple(dict.fromkeys((*kept.rivals, *repeat.rivals))),
        confirmed_at=max(kept.confirmed_at, repeat.confirmed_at),
        used_at=max(filter(None, (kept.used_at, repeat.used_at)), default=None),
    )
