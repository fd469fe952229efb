"""What a module of `parts/` offers to the assembler."""

from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct

from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import Compartment, LeftOut


class Priority(IntEnum):
    """The pack is filled in this order."""

    POINTED_AT = 0
    """What the question names, replies to or attaches. Too long a text is cut rather than left out."""
    ROUTED = 1
    RELATED = 2
    BACKGROUND = 3


class Part(Struct, frozen=True, kw_only=True):
    """The sentences below `items` are always kept, and count as the desk's own words.

    Text from outside or from another user belongs in an item, or at least in an item as well.
    """

    priority: Priority = Priority.ROUTED
    compartment: Compartment = "evidence_context"
    items: Sequence[EvidenceItem] = ()
    """The most useful first."""
    summary: Sequence[str] = ()
    assumptions: Sequence[str] = ()
    no_touch: Sequence[str] = ()
    verification: Sequence[str] = ()
    skills: Sequence[str] = ()
    """The names of the skills among its items."""
    left_out: Sequence[LeftOut] = ()
