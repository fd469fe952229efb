"""The slash commands as Discord is told of them, in both languages, and only when they have changed."""

import hashlib
from collections.abc import Sequence
from typing import Any

import discord

from dawnpost.bot.commands import (
    agenda,
    alerts,
    assistant,
    candidates,
    dashboard,
    imports,
    jobs,
    memory,
    plugins,
    schedules,
    search,
    settings,
    sources,
    standups,
    ticket_files,
    ticket_ledger,
    ticket_menu,
    ticket_proof,
    ticket_runs,
    tickets,
)
from dawnpost.bot.routes import Command, Option, Routes
from dawnpost.core import codec
from dawnpost.desk.desk import Desk
from dawnpost.state import key_values
from dawnpost.templates.texts import catalog

ROUTES: tuple[Routes, ...] = (
    agenda.routes,
    alerts.routes,
    assistant.routes,
    candidates.routes,
    dashboard.routes,
    imports.routes,
    jobs.routes,
    memory.routes,
    plugins.routes,
    schedules.routes,
    search.routes,
    settings.routes,
    sources.routes,
    standups.routes,
    ticket_files.routes,
    ticket_ledger.routes,
    ticket_menu.routes,
    ticket_proof.routes,
    ticket_runs.routes,
    tickets.routes,
)
"""Every slash command and control."""

_KEY = "discord.commands"
_OPTION_TYPES = {"text": 3, "integer": 4, "boolean": 5, "user": 6, "channel": 7, "attachment": 11}


def _worded(field: str, topic: str, name: str) -> dict[str, Any]:
    english, korean = (catalog(language, topic)[f"{topic}.{name}"] for language in ("en", "ko"))
    return {field: english, f"{field}_localizations": {"ko": korean}}


def _key(path: str) -> str:
    return "command." + path.replace(" ", "_")


def path_of(command: Command) -> str:
    """What an interaction calls it."""
    return str(_worded("name", command.topic, _key(command.path))["name"]) if command.on_message else command.path


def _option(topic: str, option: Option) -> dict[str, Any]:
    payload = {"name": option.name, "type": _OPTION_TYPES[option.kind], "required": option.required}
    if option.choices:
        payload["choices"] = [{"value": each, **_worded("name", topic, f"choice.{each}")} for each in option.choices]
    if option.suggest:
        payload["autocomplete"] = True
    return payload | _worded("description", topic, f"option.{option.name}")


def payload(routes: Sequence[Routes]) -> list[dict[str, Any]]:
    """A group such as `/ticket` is described by `discord.group.ticket`, so that several modules can add to it."""
    roots: dict[str, dict[str, Any]] = {}
    for command in (command for each in routes for command in each.commands):
        topic, key = command.topic, _key(command.path)
        if command.on_message:
            roots[command.path] = {"type": 3, **_worded("name", topic, key)}
            continue
        group, _, name = command.path.rpartition(" ")
        options = [_option(topic, option) for option in command.options]
        entry = {"type": 1, "name": name, "options": options, **_worded("description", topic, key)}
        if group:
            described = _worded("description", "discord", f"group.{group}")
            roots.setdefault(group, {"type": 1, "name": group, "options": [], **described})["options"].append(entry)
        else:
            roots[name] = entry
    return list(roots.values())


async def sync(desk: Desk, client: discord.Client, routes: Sequence[Routes]) -> None:
    """Sends the commands if they have changed or Discord has lost them, as it does when the bot is kicked.

    Discord allows 200 command creations a day, which a restart loop would use up.
    """
    application, guild = client.application_id or 0, desk.settings.discord.guild or 0
    commands: list[Any] = payload(routes)
    digest = hashlib.sha256(codec.encode((application, guild, commands))).hexdigest()
    if await key_values.get(desk.db.read, _KEY, str) == digest:
        registered = await client.http.get_guild_commands(application, guild)
        if {each["name"] for each in registered} == {each["name"] for each in commands}:
            return
    await client.http.bulk_upsert_guild_commands(application, guild, commands)
    async with desk.db.transaction() as sql:
        await key_values.put(sql, _KEY, digest)
