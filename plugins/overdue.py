"""How far back a school is asked, so that work stays for as long as it is open there."""

from collections.abc import Iterable
from datetime import date, timedelta

from dawnpost.core.facts import Deadline
from dawnpost.plugins.source_kind import SourceRequest

LOOK_BACK = timedelta(days=365)
"""A school keeps years of finished work, and reading all of it each time would take too long."""


def first_day(request: SourceRequest) -> date:
    """A year back, or the day of the oldest work that was still open at the last read."""
    return min(request.first_day - LOOK_BACK, date.fromisoformat(request.memo.get("open_since", "9999-01-01")))


def memo(deadlines: Iterable[Deadline], request: SourceRequest) -> dict[str, str]:
    """What `first_day` needs at the next read."""
    days = [each.due.day(request.zone) for each in deadlines if each.is_open]
    return {"open_since": min(days).isoformat()} if days else {}
