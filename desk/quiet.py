"""A user's quiet hours, and until when a message that can wait must do so."""

from datetime import datetime

from dawnpost.core.dates.quiet import QuietHours
from dawnpost.desk.desk import Desk
from dawnpost.desk.people import reader_desk
from dawnpost.state import preferences
from dawnpost.state.preferences import Preferences


def hours_of(desk: Desk, own: Preferences) -> QuietHours | None:
    hours = desk.settings.schedule.quiet_hours if own.quiet_hours is None else own.quiet_hours
    return QuietHours.parse(hours) if hours else None


async def held_until(desk: Desk, *readers: int) -> datetime | None:
    """When a message to those users, or the desk, may be sent: the latest end of their current quiet hours, if any."""
    ends = []
    for reader in readers:
        own = await preferences.get(desk.db.read, reader)
        hours = hours_of(desk, own)
        if period := hours and hours.around(desk.now(), reader_desk(desk, own).zone):
            ends.append(period[1])
    return max(ends, default=None)
