"""Where simcord, which is made for tests, has to behave otherwise for a visitor. Its version is pinned for this."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from itertools import count
from typing import Any

import simcord
from simcord.backend import serializers
from simcord.backend.models.message import EPHEMERAL_FLAG, Message
from simcord.components import walk_components
from simcord.preview import Preview, _queries

from dawnpost.demo.scene import CHANNEL


async def start_in_real_time(env: simcord.Env) -> None:
    """Starts it, and takes the clock back. simcord holds a timer until the bot is idle, so no time-out would fire."""
    loop = asyncio.get_running_loop()
    real = time.monotonic, loop.call_at, loop.call_later
    await env.start()
    time.monotonic, loop.call_at, loop.call_later = real  # type: ignore[method-assign]


def reset_menus_on_edit(env: simcord.Env) -> None:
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


def translate_commands(env: simcord.Env, locale: str) -> None:
    """Words the registered commands as Discord's app does in that locale."""

    def translate(node: dict[str, Any]) -> None:
        field = "name" if "value" in node else "description"
        if translated := (node.get(f"{field}_localizations") or {}).get(locale):
            node[field] = translated
        for each in (*(node.get("options") or ()), *(node.get("choices") or ())):
            translate(each)

    for scope in env.backend.commands.values():
        for command in scope.values():
            translate(command)


@contextmanager
def offering_only_people() -> Iterator[None]:
    """Leaves out of the pickers the bot, and the user whom simcord makes up to own the server."""
    allowed = _queries._user_allowed  # type: ignore[attr-defined]

    def is_person(preview: Preview, page: Any, user_id: int) -> bool:
        return any(each.id == user_id for each in preview.viewers) and allowed(preview, page, user_id)

    _queries._user_allowed = is_person  # type: ignore[attr-defined]
    try:
        yield
    finally:
        _queries._user_allowed = allowed  # type: ignore[attr-defined]


def show_dms(preview: Preview, sender: str) -> None:
    """Copies each DM into the page's one channel, under that sender and for its recipient alone."""
    backend, publish = preview.env.backend, preview._publish
    copied: dict[int, Message] = {}

    def with_dms(page: Any, **how: Any) -> None:
        for channel in (each for each in backend.channels.values() if each.guild_id is None):
            recipient = next(each for each in channel.recipient_ids if each != backend.bot_user.id)
            user = serializers.user_payload(backend.users[recipient])
            asked_by = {"id": str(channel.id), "type": 3, "user": user, "authorizing_integration_owners": {}}
            for message in backend.messages[channel.id].values():
                if copied.get(message.id) != message:
                    copied[message.id] = deepcopy(message)
                    backend.messages[CHANNEL][message.id] = replace(
                        deepcopy(message),
                        channel_id=CHANNEL,
                        author_name=sender,
                        flags=message.flags | EPHEMERAL_FLAG,
                        interaction_metadata=asked_by,
                    )
        publish(page, **how)

    preview._publish = with_dms  # type: ignore[method-assign]


def scroll_to_answers(preview: Preview) -> None:
    """Makes the first message that an action adds the page's target, which the page brings into view."""
    messages, publish = preview.env.backend.messages[CHANNEL], preview._publish
    newest: dict[str, int] = {}

    def scrolling(page: Any, *, reason: Any = "action") -> None:
        visible = [each.id for each in messages.values() if each.visible_to(page.viewer.id)]
        added = [each for each in visible if each > newest.get(page.id, each)]
        if added and reason == "action":
            page.target_id = page.window_end_id = min(added)
        newest[page.id] = max(messages, default=0)
        publish(page, reason=reason)

    preview._publish = scrolling  # type: ignore[method-assign]
