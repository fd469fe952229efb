"""An entry of `[[jobs]]`, and the `[schedule]` table. A job that is added in Discord is the same record."""

from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from dawnpost.core.dates import crontab
from dawnpost.core.dates.quiet import QuietHours
from dawnpost.core.errors import BadInput
from dawnpost.core.settings.entries import Entry, Id, Language
from dawnpost.core.tables import Options
from dawnpost.core.time import usable
from dawnpost.core.zones import read_zone


class Job(Entry, kw_only=True):
    cron: str = ""
    at: datetime | None = None
    """In place of `cron`, for a job that runs once. With no offset, it is in the job's zone."""
    channel: Id | None = None
    user: Id | None = None
    """Makes it private: it sees what that user sees, writes to them by DM, and nobody else knows of it."""
    author: Id | None = None
    """Whom a shared job acts as, and who may manage it besides the owners. The first owner unless given."""
    timezone: str | None = None
    language: Language | None = None
    only_changes: bool = False
    urgent: bool = False
    """Its messages do not wait for the end of quiet hours."""
    enabled: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.cron:
            crontab.check(self.cron)
        if self.enabled and bool(self.cron) == bool(self.at):
            raise BadInput("jobs.cron_or_at")
        if self.at:
            usable(self.at)
        if self.channel and self.user:
            raise BadInput("jobs.channel_or_user")
        if self.timezone:
            read_zone(self.timezone)

    def zone(self, default: ZoneInfo) -> ZoneInfo:
        return read_zone(self.timezone) if self.timezone else default

    def only_slot(self, default: ZoneInfo) -> datetime | None:
        return self.at and self.at.replace(tzinfo=self.at.tzinfo or self.zone(default)).astimezone(UTC)

    def slots_after(self, moment: datetime, default: ZoneInfo) -> Iterator[datetime]:
        if only := self.only_slot(default):
            return iter([only] if only > moment else [])
        return crontab.runs_after(self.cron, self.zone(default), moment)


class Schedule(Options):
    quiet_hours: str | None = None

    def __post_init__(self) -> None:
        if self.quiet_hours:
            QuietHours.parse(self.quiet_hours)
