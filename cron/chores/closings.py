"""Keeps checking the tickets that are to close when green, and finishes a close that a restart cut short."""

from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import closing


async def work(desk: Desk) -> None:
    await closing.continue_closings(desk)
