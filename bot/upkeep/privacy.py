"""Says, on the dashboard and in Health, that a desk of one leaves its private rows out of a channel."""

import discord

from dawnpost.core.errors import Phrase
from dawnpost.core.people import DESK
from dawnpost.desk.desk import Desk
from dawnpost.desk.today import health


async def work(desk: Desk, client: discord.Client) -> None:
    settings = desk.settings.discord
    shown_in = (settings.dashboard_channel, settings.channel) if settings.sole_user else ()
    exposed = next((each for each in shown_in if each and desk.viewer_of(each) == DESK), None)
    await health.set_warning(desk, "exposed", Phrase.of("discord.exposed", channel=exposed) if exposed else None)
