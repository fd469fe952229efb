"""What the bot keeps in place in Discord beside the dashboard: tickets' threads, and a warning about privacy."""

from contextlib import suppress
from datetime import timedelta
from typing import Final

import discord

from dawnpost.bot import failures, plain, posting
from dawnpost.bot.markdown import clip
from dawnpost.core.errors import Phrase
from dawnpost.core.people import DESK
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import threads
from dawnpost.desk.today import health
from dawnpost.state import tickets
from dawnpost.state.ledger import WantedThread


async def warn_of_privacy(desk: Desk) -> None:
    """Says, on the dashboard and in Health, that a desk of one leaves its private rows out of a channel."""
    settings = desk.settings.discord
    shown_in = (settings.dashboard_channel, settings.channel) if settings.sole_user else ()
    exposed = next((each for each in shown_in if each and desk.viewer_of(each) == DESK), None)
    await health.set_warning(desk, "exposed", Phrase.of("discord.exposed", channel=exposed) if exposed else None)


_HAS_A_THREAD = 160004
_A_WEEK: Final = 10080
_TRIED_FOR = timedelta(hours=1)


async def make_thread(desk: Desk, client: discord.Client, wanted: WantedThread) -> None:
    """Makes a thread that was asked for, once, whatever dies in between. If Discord will not, the ticket says so."""
    if not (ticket := await tickets.get(desk.db.read, DESK, wanted.ticket)):
        return
    try:
        thread = await _existing(client, ticket) or await _create(desk, client, ticket, wanted)
    except discord.HTTPException as error:
        failure = failures.sort(error, desk.settings.discord.channel)
        refused = failure.final and not failures.closed_channel(failure.why)
        if not (refused or (failure.why == failures.SERVER_ERROR and desk.now() - wanted.since > _TRIED_FOR)):
            raise
        await threads.give_up(desk, ticket.id, Phrase.of("discord.no_thread", status=error.status, code=error.code))
    else:
        await threads.record(desk, ticket.id, thread)


async def _existing(client: discord.Client, ticket: Ticket) -> int | None:
    if ticket.thread:
        with suppress(discord.NotFound):
            await client.http.get_channel(ticket.thread)
            return ticket.thread
    return None


async def _create(desk: Desk, client: discord.Client, ticket: Ticket, wanted: WantedThread) -> int:
    """A thread that hangs from a message has that message's id, so finding the message finds the thread."""
    channel = client.get_partial_messageable(desk.settings.discord.channel or 0)
    nonce, document = f"t{ticket.id}-{int(wanted.since.timestamp())}", threads.starter(desk, ticket)
    post = plain.posts(document)[0]
    sent = await posting.find(desk, client, channel, nonce, wanted.since) or await posting.send(channel, post, nonce)
    await posting.complete(sent, post, nonce)
    message = sent.id
    name = clip(f"#{ticket.id} {ticket.title}", 100)
    try:
        await client.http.start_thread_with_message(channel.id, message, name=name, auto_archive_duration=_A_WEEK)
    except discord.HTTPException as error:
        if error.code != _HAS_A_THREAD:
            raise
    return message
