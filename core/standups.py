"""A day's stand-up, each person's turn in it, and the limits on what they say."""

import hashlib
import re
from datetime import date, datetime
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct
from msgspec.structs import asdict

from dawnpost.core import markup
from dawnpost.core.errors import BadInput
from dawnpost.core.people import DESK, id_text
from dawnpost.core.settings import Id
from dawnpost.core.tables import Options

KIND = "standup"
TEXT_LIMIT = 1000
BLOCKERS_LIMIT = 5

FactKind = Literal["closed", "merged", "noted", "started", "blocked"]
FACT_KINDS: tuple[FactKind, ...] = get_args(FactKind)

_NOTHING = re.compile(
    r"(?:no(?:ne|pe|thing)?(?: (?:blockers?|blocking(?: me)?))?|not blocked|n/?a|nil|x|all (?:good|clear))"
    r"(?: (?:today|so far|for now|right now|yet|atm))?"
    r"|(?:(?:딱히|아직|특별히|현재|오늘은?|막힌 ?[것거일점]|블로커|특이 ?사항|해당(?: ?사항)?) ?)*"
    r"없(?:음|다|어요?|습니다|네요)|",
    re.IGNORECASE,
)


class StandupOptions(Options):
    members: tuple[Id, ...] = ()
    """The users or roles who are asked. Everyone, unless given."""
    nudge_minutes: Annotated[int, Meta(ge=0, le=480)] = 120


class Fact(Struct, frozen=True, omit_defaults=True):
    """Something that the desk knows of a person's work."""

    kind: FactKind
    title: str
    ticket: int | None = None
    text: str = ""
    """A note, or why it is blocked."""
    url: str = ""


class Said(Struct, frozen=True, omit_defaults=True):
    """A person's own words."""

    done: str = ""
    next: str = ""
    blockers: tuple[str, ...] = ()


class Standup(Struct, frozen=True, kw_only=True):
    id: int = 0
    job: str
    day: date
    """The date on each person's own calendar."""
    channel: int | None = None
    by_dm: bool = False
    """It is one user's own, and its summary goes to them."""
    called_at: datetime | None = None
    """When someone had everyone asked, whatever their time."""
    posted: bool = False
    audience: int = DESK


class Turn(Struct, frozen=True, kw_only=True):
    id: int
    standup: int
    user: int
    asked_at: datetime | None = None
    in_channel: bool = False
    """They are asked there, since their DMs are closed."""
    nudged: bool = False
    away: Literal["", "shown", "hidden"] = ""
    """It is hidden when only a private calendar says so."""
    answered_at: datetime | None = None
    edited_at: datetime | None = None
    facts: tuple[Fact, ...] = ()
    """As they stood when the answer was first sent."""
    said: Said = Said()
    tickets: dict[str, int] = {}
    """Those made of blockers, by `mark_of`."""


class Answer(Struct, frozen=True):
    standup: Standup
    turn: Turn
    name: str


def read_said(done: str, coming: str, blockers: str) -> Said:
    """Cleans what was typed. Each line of `blockers` is one, unless it only says that there is none."""
    if (length := max(map(len, (done, coming, blockers)))) > TEXT_LIMIT:
        raise BadInput("standups.too_long", length=length, limit=TEXT_LIMIT)
    lines = (re.sub(r"^(?:[-*•·] +|\d[.)] +)+", "", markup.one_line(line)) for line in blockers.splitlines())
    real = tuple(dict.fromkeys(line for line in lines if not _NOTHING.fullmatch(" ".join(re.findall(r"[\w/]+", line)))))
    if len(real) > BLOCKERS_LIMIT:
        raise BadInput("standups.too_many", limit=BLOCKERS_LIMIT)
    return Said(_clean(done), _clean(coming), real)


def _clean(text: str) -> str:
    return "\n".join(filter(None, map(markup.one_line, text.splitlines())))


def mark_of(blocker: str) -> str:
    """Names a blocker by its words, so that a button from before an edit cannot reach another."""
    return hashlib.blake2b(blocker.encode(), digest_size=4).hexdigest()


def shape(answer: Answer) -> dict[str, object]:
    """An answer as plain values, for other programs."""
    turn = answer.turn
    return {
        "id": turn.id,
        "job": answer.standup.job,
        "day": answer.standup.day,
        "user": id_text(turn.user),
        "name": answer.name,
        "answered_at": turn.answered_at,
        "edited_at": turn.edited_at,
        "facts": list(map(asdict, turn.facts)),
        "done": turn.said.done,
        "next": turn.said.next,
        "blockers": [{"text": each, "ticket": turn.tickets.get(mark_of(each))} for each in turn.said.blockers],
    }
