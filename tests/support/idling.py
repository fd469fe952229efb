"""An hour in which nobody does anything, on a clock that is moved."""

from dataclasses import dataclass

from dawnpost.cron.alarm import HEARTBEAT


@dataclass
class Hour:
    requests: list
    """The routes of the calls to Discord."""
    writing: int
    """How many of the wake-ups wrote to the database."""


async def idle_hour(service, clock, discord):
    for _ in range(2):  # The second round shows what the first one's chores found.
        await service.tick()
    calls, writing = len(discord.requests()), 0
    for _ in range(3600 // HEARTBEAT):
        before = await service.desk.db.version()
        clock.advance(seconds=HEARTBEAT)
        await service.tick()
        writing += before != await service.desk.db.version()
    return Hour([request.route for request in discord.requests()[calls:]], writing)
