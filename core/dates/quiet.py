"""Quiet hours, and when to give notice of something that is due in spite of them."""

import re
from datetime import UTC, datetime, time, timedelta, tzinfo

from msgspec import Struct

from dawnpost.core.errors import BadInput

LAST_CALL = timedelta(minutes=15)
"""How long before the quiet hours a notice comes that would be useless after them."""

_DAY = timedelta(days=1)


class QuietHours(Struct, frozen=True):
    start: time
    end: time

    @classmethod
    def parse(cls, text: str) -> "QuietHours":
        """Reads `22:00-07:00`, the form in the database and the settings."""
        clock = r"\s*([01]?\d|2[0-4]):([0-5]\d)\s*"
        if match := re.fullmatch(f"{clock}[-–~]{clock}", text):
            start, end = (time(int(match[group]) % 24, int(match[group + 1])) for group in (1, 3))
            if start != end:
                return cls(start, end)
        raise BadInput("schedules.bad_quiet_hours")

    def around(self, moment: datetime, zone: tzinfo) -> tuple[datetime, datetime] | None:
        """The start and the end of the quiet period that this moment is in."""
        today = moment.astimezone(zone).date()
        for day in (today, today - _DAY):
            start = datetime.combine(day, self.start, zone).astimezone(UTC)
            end = datetime.combine(day + _DAY * (self.end < self.start), self.end, zone).astimezone(UTC)
            if start <= moment < end:
                return start, end
        return None


def notice_time(due: datetime, lead: timedelta, quiet: QuietHours | None, zone: tzinfo) -> datetime:
    """When to give notice of a due time.

    One that falls in quiet hours comes when they end or, if that would be too late, before they start.
    """
    if not (period := quiet and quiet.around(due - lead, zone)):
        return due - lead
    start, end = period
    return end if end + LAST_CALL <= due else start - LAST_CALL
