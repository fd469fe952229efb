"""What one turn of the assistant was told, did, proposed, said and cost."""

from datetime import datetime
from math import ceil
from typing import Any, Literal

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import astuple

from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import ContextPack
from dawnpost.core.credentials import MASK
from dawnpost.core.dates.periods import Period
from dawnpost.core.documents import Document
from dawnpost.core.errors import Phrase

# Tokens, and what they cost.


class Usage(Struct, frozen=True, kw_only=True):
    calls: int = 0
    input_tokens: int = 0
    """All of them, with those that were read from the cache."""
    cached_tokens: int = 0
    output_tokens: int = 0
    usd: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        sums = (mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True))
        return Usage(**dict(zip(Usage.__struct_fields__, sums, strict=True)))


_MOST_TOKENS = 100_000_000


def token_count(reported: object) -> int:
    """A count as a model's server gave it, rounded up. What cannot be a count is 0, as if none was given."""
    return ceil(reported) if isinstance(reported, int | float) and 0 < reported <= _MOST_TOKENS else 0


Outcome = Literal["unfinished", "answered", "no_model", "stopped", "failed"]


class ToolUse(Struct, frozen=True, kw_only=True):
    name: str
    arguments: Any
    items: tuple[EvidenceItem, ...] = ()
    error: str = ""
    cut: bool = False


class Understood(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What code took a question to name."""

    periods: tuple[Period, ...] = ()
    people: tuple[int, ...] = ()
    states: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    """Those that were searched for."""
    small_talk: bool = False
    change: bool = False


class Turn(Struct, frozen=True, kw_only=True):
    question: str
    viewer: int
    channel: int | None = None
    outcome: Outcome = "unfinished"
    problem: Phrase | None = None
    """Why the reply is missing or incomplete."""
    pack: ContextPack | None = None
    shortcut: Document | None = None
    """The reply, when code answered and no pack was needed."""
    understood: Understood = Understood()
    facts: Document | None = None
    """What is shown in place of a reply that no model gave."""
    reply: str = ""
    """The model's Markdown, with its citations as it wrote them."""
    links: tuple[str, ...] = ()
    """The only addresses that the reply may link to."""
    tools: tuple[ToolUse, ...] = ()
    changes: int = 0
    """How many were proposed or made."""
    model: str = ""
    """The one that answered, or was asked last."""
    fell_back: Phrase | None = None
    """Why that was the fallback."""
    usage: Usage = Usage()
    """With that of the specialists."""
    consulted: tuple["Turn", ...] = ()
    """The specialists' turns within this one."""
    specialist: str = ""
    """Whose it is, if not the assistant's."""

    @property
    def evidence(self) -> list[EvidenceItem]:
        return [*(self.pack.evidence_items if self.pack else ()), *(item for use in self.tools for item in use.items)]

    @property
    def masked_in(self) -> list[str]:
        """The origins of the files, messages and outputs that it read with a secret masked."""
        read = [each for each in self.evidence if each.source in ("file", "user", "command") and MASK in each.text]
        origins = [*(each.origin for each in read), *(origin for turn in self.consulted for origin in turn.masked_in)]
        return list(dict.fromkeys(origins))


class Trace(Struct, frozen=True, kw_only=True):
    id: int = 0
    at: datetime
    user: int
    session: int | None
    turn: Turn
    audience: int


# A change that the model asked for, and how far it got.


Status = Literal["pending", "applying", "applied", "failed", "cancelled", "undoing", "undone"]


class Proposal(Struct, frozen=True, kw_only=True):
    id: int = 0
    trace: int
    user: int
    """The only one who may confirm, cancel or undo it."""
    kind: str
    arguments: dict[str, Any]
    description: Markup
    basis: str
    """The state that the description rests on. It must be the same at the click."""
    status: Status = "pending"
    expires_at: datetime
    receipt: Markup | None = None
    undo: dict[str, Any] | None = None
    own_words: bool = False
    """The receipt holds no text but the arguments'."""
    audience: int
