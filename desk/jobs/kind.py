"""What a kind of job is: what it is handed for one run, and what it gives back."""

import hashlib
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar
from zoneinfo import ZoneInfo

from msgspec import Struct

from dawnpost.core import codec
from dawnpost.core.candidates import DeliveryCursor
from dawnpost.core.dates.runs import Run
from dawnpost.core.documents import Document
from dawnpost.core.errors import Phrase
from dawnpost.core.people import Actor
from dawnpost.core.settings import Job
from dawnpost.core.tables import Options
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.state import runs
from dawnpost.state.sql import Sql

OptionsT = TypeVar("OptionsT", bound=Options)

LATE_AFTER = timedelta(minutes=5)


class NotYet(Exception):
    """Raised by a job that wants another attempt in a moment."""


class Unchanged(Exception):
    """Raised to end a run without posting, because nothing changed."""


class JobRequest(Struct):
    """One attempt at one run. `desk` is in the job's own zone and language."""

    desk: Desk
    job: Job
    run: Run
    viewer: int
    """Whose view the job's message may show."""
    owner: int
    """Whose the job is, and so the audience of whatever it stores."""
    fingerprint: str | None = None

    @property
    def late(self) -> bool:
        return self.run.slot is not None and self.desk.now() - self.run.slot > LATE_AFTER

    async def actor(self) -> Actor:
        """The user that the job acts as. Raises `Refused` when they are no longer a member."""
        person = self.job.user or self.job.author
        return await people.admit_by_id(self.desk, person) if person else people.operator(self.desk)

    async def same_as_last_time(self, *facts: object) -> bool:
        """Whether the job's last message rested on these same facts. Without this call, its text counts as them."""
        self.fingerprint = hashlib.sha256(codec.encode(facts)).hexdigest()
        return self.fingerprint == await runs.last_fingerprint(self.desk.db.read, self.job.name)

    async def stop_if_unchanged(self, *facts: object) -> None:
        """Ends the run of a job with `only_changes` when nothing did. Call it before anything that costs."""
        if await self.same_as_last_time(*facts) and self.job.only_changes:
            raise Unchanged


class Outcome(Struct, frozen=True):
    document: Document
    told: DeliveryCursor | None = None
    """Recorded when the message has arrived."""
    error: Phrase | None = None
    """The run has failed. Its document is kept in the history, and is not sent."""
    topic: str = ""
    """By which its message is redrawn in place."""
    posted: bool = True
    """False for a document that is only kept in the history."""


Commit = Callable[[Sql], Awaitable[Outcome | None]]
"""A job's last step, for writes that must happen exactly once: it runs in the transaction that ends the run."""


def lasting(**span: float) -> Callable[[datetime, ZoneInfo], datetime]:
    """A `worth_until` of a fixed length, given as to `timedelta`."""
    return lambda slot, zone: slot + timedelta(**span)


_FOR_A_DAY = lasting(days=1)


class JobKind(Struct, Generic[OptionsT], frozen=True):
    """A kind of `[[jobs]]` entry."""

    name: str
    options: type[OptionsT]
    run: Callable[[OptionsT, JobRequest], Awaitable[Outcome | Commit | None]]
    """Gives None to stay silent. It may be tried again after a crash, so it leaves the sending to its outcome."""
    worth_until: Callable[[datetime, ZoneInfo], datetime] = _FOR_A_DAY
    """How late a slot may still be run and delivered."""
    punctual: bool = False
    """Its reader chose when to hear from it, so quiet hours do not hold it back."""
    attempts: int = 3
    """How often a scheduled run that raises is tried."""


def kind_of(desk: Desk, job: Job) -> JobKind[Any]:
    kind: JobKind[Any] = desk.plugins.jobs[job.kind]
    return kind
