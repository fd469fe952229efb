"""A run of a job, and the decision of which slots are due."""

from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from typing import Literal
from zoneinfo import ZoneInfo

from msgspec import Struct

from dawnpost.core.errors import Phrase
from dawnpost.core.people import DESK
from dawnpost.core.settings import Job

RunStatus = Literal["queued", "running", "ok", "silent", "failed", "missed"]
DeliveryStatus = Literal["held", "pending", "sent", "failed", "expired"]

MISSED_LIMIT = 500
"""The most missed slots that one outage records for a job."""


class Run(Struct, frozen=True, kw_only=True):
    id: int
    job: str
    slot: datetime | None
    """None for a run that someone asked for."""
    status: RunStatus
    due_at: datetime
    expires_at: datetime | None = None
    attempts: int = 0
    finished_at: datetime | None = None
    text: str = ""
    error: Phrase | None = None
    delivery: DeliveryStatus | None = None
    """Of its message. A run's status says only whether the work was done."""
    audience: int = DESK
    delivered_at: datetime | None = None

    @property
    def delivered_late(self) -> bool:
        return bool(self.slot and self.delivered_at and self.delivered_at - self.slot > timedelta(minutes=5))


class Slots(Struct, frozen=True):
    latest: datetime
    passed_over: list[datetime]


def is_round_the_clock(cron: str) -> bool:
    return cron == "@hourly" or any(hour.startswith("*") for hour in cron.split()[1:2])


def rezoned(moment: datetime, old: ZoneInfo, new: ZoneInfo) -> datetime:
    """When the clocks of `new` show what those of `old` showed at that moment."""
    return moment.astimezone(old).replace(tzinfo=new).astimezone(UTC)


def due_slots(job: Job, zone: ZoneInfo, since: datetime, now: datetime) -> Slots | None:
    """The slots after `since` up to `now`. However long the gap, only the latest one is worth running."""
    upcoming = job.slots_after(since, zone)
    slots = list(islice(takewhile(lambda slot: slot <= now, upcoming), MISSED_LIMIT))
    if not slots:
        return None
    latest = slots[-1]
    if job.repeat and len(slots) == MISSED_LIMIT:
        latest = job.repeat.last_run(job.zone(zone), now) or latest
    return Slots(latest, [slot for slot in slots if slot < latest])
