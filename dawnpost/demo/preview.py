"""The real bot on the demo's desk, in simcord's imitation of Discord and its browser preview."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from itertools import count
from typing import Any

import simcord
from simcord.backend.models import Channel, Message, User
from simcord.components import walk_components
from simcord.preview import Preview

from dawnpost.demo import sample_alerts, sample_standup
from dawnpost.demo.desk import run_briefing
from dawnpost.demo.scene import CHANNEL, GUILD, Scene
from dawnpost.desk.desk import Desk
from dawnpost.service import Service
from dawnpost.state import people

TICK_SECONDS = 20.0
SLOWEST_CLICK_SECONDS = 120
"""simcord answers the browser when all the work that a click set off is done, and gives up after this long."""


@asynccontextmanager
async def previewing(desk: Desk) -> AsyncIterator[Preview]:
    """Run the bot against a simulated Discord, shown in a browser.

    The channel holds the pinned dashboard, a stand-up, an alert and today's briefing. Its `url` opens it.
    """
    service = Service(desk)
    env = simcord.Env(service.bot, settle_timeout=SLOWEST_CLICK_SECONDS)
    env.backend.advance_clock((desk.now() - env.now()).total_seconds())
    env.backend.bot_user.name = "dawnpost"
    _reset_menus_on_edit(env)
    channel, viewers = _furnish(env, desk.texts.plain("demo.channel"), await people.names(desk.db.read))
    async with AsyncExitStack() as exits:
        await env.start()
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
        preview = await exits.enter_async_context(
            env.preview(channel, viewers=viewers, layout="channel", locale=locale, timezone=desk.zone.key)
        )
        exits.callback(asyncio.create_task(_keep_time(service, env, preview)).cancel)
        yield preview


def _reset_menus_on_edit(env: simcord.Env) -> None:
    """Give each menu a new number when its message is edited.

    The page keeps a choice by its menu's number, and a redrawn panel's menu in that place would inherit it.
    """
    edit, numbers = env.backend.edit_message, count(1000)

    def renumbering(channel_id: int, message_id: int, fields: dict[str, Any]) -> Message:
        for component in walk_components(fields.get("components") or ()):
            if "placeholder" in component:
                component["id"] = next(numbers)
        return edit(channel_id, message_id, fields)

    env.backend.edit_message = renumbering  # type: ignore[method-assign]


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
        calls = len(env.http_requests)
        await service.tick()
        behind = behind or len(env.http_requests) > calls
        if behind:
            with suppress(simcord.SetupError):  # A click is being answered.
                await preview.refresh()
                behind = False
