"""Which nightly backups have been kept long enough, on a clock that may be wrong."""

from collections.abc import Collection
from datetime import date, timedelta

from msgspec import Struct

LEAP = timedelta(days=7)
DOUBTED_FOR = timedelta(days=30)


class Stretch(Struct, frozen=True):
    """The nights since the date last leapt."""

    last: date
    trusted_from: date


def outdated(days: Collection[date], today: date, kept: int, before: Stretch | None) -> tuple[Stretch, list[date]]:
    """Tonight's stretch, and those of `days` whose backups can go. `days` includes today.

    Backups from the other side of a leap may be the only true ones. They stay until the new dates have held for a
    month, or the clock has come back to dates that it had before.
    """
    groups: list[list[date]] = []
    for day in sorted(days):
        if not groups or day - groups[-1][-1] > LEAP:
            groups.append([])
        groups[-1].append(day)
    own = next(group for group in groups if today in group)
    groups.remove(own)
    if before and abs(today - before.last) <= LEAP:
        trusted_from = before.trusted_from
    else:
        trusted_from = today if len(own) > 1 else today + DOUBTED_FOR
    others = [day for group in groups for day in group]
    # Dates that are still to come go first: they were made by a clock that was ahead.
    spared = set(sorted(own, key=lambda day: (day <= today, day))[-kept:])
    if others and (today < trusted_from or len(own) < kept):
        spared |= {*max(groups, key=len), *others[-kept:]}
    return Stretch(today, trusted_from), sorted(set(days) - spared)
