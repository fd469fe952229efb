"""A fact with its origin, its age and how far it may be trusted."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Source = Literal["ticket", "session", "memory", "file", "command", "web", "user"]
Freshness = Literal["live", "today", "stale", "unknown"]
Trust = Literal["user_directive", "verified_output", "local_state", "external_claim", "model_summary"]
UseAs = Literal["instruction", "constraint", "evidence", "candidate", "background"]


class EvidenceItem(Struct, frozen=True, kw_only=True):
    """One piece of evidence for the model.

    Only a user's own words can be an instruction, and no outside text can bind: such an item cannot be made.
    """

    id: str = ""
    """Such as `e3`. It is given when the item enters a turn, and is what a reply cites."""
    text: str
    """Plain, not markup."""
    origin: str
    """A short name for where it came from: a source's name, `#14`, a path. Never a source's URL."""
    captured_at: datetime | None
    source: Source
    freshness: Freshness
    trust: Trust
    use_as: UseAs = "evidence"
    caveat: str = ""
    """What it does not mean."""
    authors: tuple[int, ...] = ()
    """The users whose words are in the text."""
    quotes_outside: bool = False
    """The desk's own record, with outside text in it: an earlier briefing, a ticket made from a candidate."""
    links: tuple[str, ...] = ()
    """Addresses that a user or a source supplied with it. No others are ever fetched."""

    def __post_init__(self) -> None:
        if self.use_as == "instruction" and (self.source, self.trust) != ("user", "user_directive"):
            raise ValueError("only a user's own words can be an instruction")
        if self.use_as in ("instruction", "constraint") and (self.outside or self.trust == "model_summary"):
            raise ValueError("outside text and a model's words cannot bind")

    @property
    def outside(self) -> bool:
        return self.quotes_outside or self.trust == "external_claim"

    def foreign_to(self, user: int) -> bool:
        """Whether it holds text from outside or from another user."""
        return self.outside or any(author != user for author in self.authors)
