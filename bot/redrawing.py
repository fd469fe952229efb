"""Edits each posted message whose document was redrawn. An edit notifies nobody, and holds up no new message."""

from contextlib import suppress

import discord

from dawnpost.bot import failures, layout, posting
from dawnpost.bot.channel_watcher import ChannelWatcher
from dawnpost.bot.plain import Post
from dawnpost.core.people import DESK
from dawnpost.desk.desk import Desk
from dawnpost.state import live_messages, outbox
from dawnpost.state.live_messages import Live


async def bring_up_to_date(desk: Desk, client: discord.Client, message_id: int) -> None:
    """Shows a message's latest drawing.

    One that was deleted is left alone from then on, as is a private view whose channel has gained readers.
    """
    if (message := await live_messages.get(desk.db.read, message_id)) is None:
        return
    viewer: int | None = message.audience
    if message.channel and message.audience != DESK:
        viewer = await desk.kept(ChannelWatcher).viewer_now(desk, message.channel)
    if viewer is None:
        return
    is_over = viewer != message.audience
    if not (is_over or message.is_blanked):
        try:
            await _edit(desk, client, message)
        except discord.HTTPException as error:
            if not (is_over := failures.sort(error).final):
                raise
    async with desk.db.transaction() as sql:
        await (
            live_messages.drop(sql, message) if is_over else live_messages.set_shown(sql, message.id, message.revision)
        )


async def _edit(desk: Desk, client: discord.Client, message: Live) -> None:
    channel_id = message.channel or (desk.settings.discord.channel if message.audience == DESK else None)
    channel = client.get_partial_messageable(
        channel_id or (await client.create_dm(discord.Object(message.audience))).id
    )
    views, parts = layout.views(message.document), await live_messages.parts(desk.db.read, message)
    nobody = discord.AllowedMentions.none()
    for number, view in enumerate(views):
        if number == len(parts):
            sent = await posting.send(
                channel, Post("…", nobody, silent=True), f"{message.nonce[:10]}-{message.revision}-{number}"
            )
            parts.append(sent.id)
            async with desk.db.transaction() as sql:
                await outbox.record_part(sql, message.id, number, sent.id)
        part = channel.get_partial_message(parts[number])
        await part.edit(content=None, view=view, attachments=view.uploads(), allowed_mentions=nobody)
    for number in reversed(range(len(views), len(parts))):
        with suppress(discord.NotFound):
            await channel.get_partial_message(parts[number]).delete()
        async with desk.db.transaction() as sql:
            await live_messages.drop_part(sql, message, number)
