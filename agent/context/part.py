"""A part that is offered to the assembler, and how an item is admitted to a pack."""

from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.absences import Absence
from dawnpost.core.agenda import Appointment
from dawnpost.core.alerts import Alert
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import (
    Compartment,
    LeftOut,
)
from dawnpost.core.candidates import Candidate
from dawnpost.core.facts import Deadline, Task
from dawnpost.core.github import Issue, Pull
from dawnpost.core.memory.records import Memory
from dawnpost.core.secrets import redact
from dawnpost.core.standups import Answer
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs.jobs import Standing
from dawnpost.desk.roster import Member
from dawnpost.desk.search.things import DeskCommand
from dawnpost.desk.today.free_time import FreeDay
from dawnpost.desk.today.systems import ErrorGroup, ShownTile
from dawnpost.state.snapshots import Snapshot, Sourced

Record = (
    Ticket | Sourced[Appointment] | Sourced[Deadline] | Sourced[Task] | FreeDay | Standing | ShownTile | ErrorGroup
    | Snapshot | Candidate | Memory | Member | DeskCommand | Alert | Answer | Absence
    | Sourced[Pull] | Sourced[Issue]
)  # fmt: skip


class Priority(IntEnum):
    """The pack is filled in this order."""

    POINTED_AT = 0
    """What the question names, replies to or attaches. Too long a text is cut rather than left out."""
    ROUTED = 1
    RELATED = 2
    BACKGROUND = 3


class Part(Struct, frozen=True, kw_only=True):
    """One contribution to a pack.

    The sentences below `items` are always kept, and count as the desk's own words.

    Text from outside or from another user belongs in an item, or at least in an item as well.
    """

    priority: Priority = Priority.ROUTED
    compartment: Compartment = "evidence_context"
    items: Sequence[EvidenceItem] = ()
    """The most useful first."""
    records: Sequence[Record] = ()
    """What the items were written from, for whoever shows it without a model."""
    summary: Sequence[str] = ()
    assumptions: Sequence[str] = ()
    no_touch: Sequence[str] = ()
    verification: Sequence[str] = ()
    skills: Sequence[str] = ()
    """The names of the skills among its items."""
    left_out: Sequence[LeftOut] = ()


def admit(desk: Desk, item: EvidenceItem, number: int) -> EvidenceItem:
    """The item as it enters a turn: with its id, and without any of the settings' secrets."""
    secrets = desk.settings.secrets
    return replace(
        item,
        id=f"e{number}",
        text=redact(item.text, secrets),
        origin=redact(item.origin, secrets),
        caveat=redact(item.caveat, secrets),
        links=tuple(link for link in item.links if redact(link, secrets) == link),
    )
