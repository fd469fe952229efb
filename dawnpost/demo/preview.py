"""The real bot on the demo's desk, in simcord's imitation of Discord and its browser preview."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import simcord
from simcord.backend.models import Channel, User
from simcord.preview import Preview

from dawnpost.bot import command_list
from dawnpost.demo import adjustments, sample_alerts, sample_standup
from dawnpost.demo.desk import run_briefing
from dawnpost.demo.scene import CHANNEL, GUILD, Scene
from dawnpost.desk.desk import Desk
from dawnpost.service import Service
from dawnpost.state import key_values, people

TICK_SECONDS = 20.0
SLOWEST_CLICK_SECONDS = 120
"""simcord answers the browser when all the work that a click set off is done, and gives up after this long."""


@asynccontextmanager
async def previewing(desk: Desk) -> AsyncIterator[Preview]:
    """Run the bot against a simulated Discord, shown in a browser.

    The channel holds the pinned dashboard, a stand-up, an alert and today's briefing. Its `url` opens it.
    """
    async with desk.db.transaction() as sql:  # It has run since yesterday, so it is not welcomed.
        await key_values.put(sql, command_list.SENT, "")
    service = Service(desk)
    env = simcord.Env(service.bot, settle_timeout=SLOWEST_CLICK_SECONDS)
    env.backend.advance_clock((desk.now() - env.now()).total_seconds())
    env.backend.bot_user.name = "dawnpost"
    adjustments.reset_menus_on_edit(env)
    channel, viewers = _furnish(env, desk.texts.plain("demo.channel"), await people.names(desk.db.read))
    async with AsyncExitStack() as exits:
        await adjustments.start_in_real_time(env)
        exits.push_async_callback(service.stop)
        exits.push_async_callback(env.shutdown)
        # What a click queues is then done within the click, which is when the browser is sent a new picture.
        desk.db.on_commit.append(service.wake)
        exits.callback(desk.db.on_commit.remove, service.wake)
        await service.tick()
        await sample_standup.hold(desk)
        await service.tick()
        await sample_alerts.fire(desk)
        await service.tick()
        await run_briefing(desk)
        await service.tick()
        locale = "ko" if desk.settings.language == "ko" else "en-US"
        preview = env.preview(channel, viewers=viewers, layout="channel", locale=locale, timezone=desk.zone.key)
        adjustments.translate_commands(env, locale)
        adjustments.scroll_to_answers(preview)
        adjustments.show_dms(preview, desk.texts.plain("demo.dm"))
        exits.enter_context(adjustments.offering_only_people())
        await exits.enter_async_context(preview)
        exits.callback(asyncio.create_task(_keep_time(service, env, preview)).cancel)
        yield preview


def _furnish(
    env: simcord.Env, name: str, names: dict[int, str]
) -> tuple[simcord.ChannelHandle, list[simcord.MemberActor]]:
    """Create the demo's server, channel and members by hand, since simcord's builders would choose other ids than the
    settings name.
    """
    backend, guild = env.backend, env.create_guild("dawnpost demo", id=GUILD)
    backend.channels[CHANNEL] = Channel(id=CHANNEL, type=0, name=name, guild_id=GUILD)
    backend.messages[CHANNEL] = {}
    backend.get_guild(GUILD).channel_ids.append(CHANNEL)
    users = [User(id=each.id, name=names[each.id]) for each in (Scene.OWNER, Scene.TEAMMATE)]
    backend.users.update({user.id: user for user in users})
    members = [guild.add_member(simcord.UserHandle(env, user)) for user in users]
    return simcord.ChannelHandle(env, guild, backend.channels[CHANNEL]), members


async def _keep_time(service: Service, env: simcord.Env, preview: Preview) -> None:
    """Run the background work on a timer.

    The page is refreshed only after a change, since a refresh voids a click on its way.
    """
    behind = False
    while True:
        await asyncio.sleep(TICK_SECONDS)
        env.backend.advance_clock(max(0.0, (service.desk.now() - env.now()).total_seconds()))
        calls = len(env.http_requests)
        await service.tick()
        behind = behind or len(env.http_requests) > calls
        if behind:
            with suppress(simcord.SetupError):  # A click is being answered.
                await preview.refresh()
                behind = False
