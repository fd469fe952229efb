"""A team on GitHub: dana is the owner and holds the token, and mina is a member."""

from dawnpost.desk.sources import sources
from tests.standins.discord import MEMBER, OWNER

PEOPLE = f'[[people]]\nid = {OWNER}\ngithub = "dana"\n[[people]]\nid = {MEMBER}\nnames = ["Mina"]\ngithub = "Mina"\n'


async def poll(desk, clock):
    """Half an hour later, reads the sources. Gives the snapshot of the first."""
    clock.advance(minutes=30)
    await sources.refresh(desk, desk.settings.sources)
    return (await sources.states(desk, desk.settings.sources))[0]
