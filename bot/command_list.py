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
    help,
    imports,
    jobs,
    memory,
    plugins,
    reminders,
    report,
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
from dawnpost.desk.panels import welcome
from dawnpost.state import key_values
from dawnpost.templates.texts import catalog

_DESCRIBED = (
    agenda.routes,
    alerts.routes,
    assistant.routes,
    candidates.routes,
    dashboard.routes,
    imports.routes,
    jobs.routes,
    memory.routes,
    plugins.routes,
    reminders.routes,
    report.routes,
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
ROUTES: tuple[Routes, ...] = (*_DESCRIBED, help.routes_for(_DESCRIBED))
"""Every slash command and control."""

SENT = "discord.commands"
"""The key of the digest of the commands that were last sent."""
_IN_THE_BOTS_DM = {"contexts": [1], "integration_types": [0]}
_OPTION_TYPES = {"text": 3, "integer": 4, "boolean": 5, "user": 6, "channel": 7, "mentionable": 9, "attachment": 11}


def _worded(field: str, key: str) -> dict[str, Any]:
    english, korean = (catalog(language, key.partition(".")[0])[key] for language in ("en", "ko"))
    return {field: english, f"{field}_localizations": {"ko": korean}}


def path_of(command: Command) -> str:
    """What an interaction calls it."""
    return str(_worded("name", command.key)["name"]) if command.on_message else command.path


def _option(topic: str, option: Option) -> dict[str, Any]:
    payload = {"name": option.name, "type": _OPTION_TYPES[option.kind], "required": option.required}
    if option.choices:
        payload["choices"] = [{"value": each, **_worded("name", f"{topic}.choice.{each}")} for each in option.choices]
    if option.suggest:
        payload["autocomplete"] = True
    return payload | _worded("description", f"{topic}.option.{option.name}")


def payload(routes: Sequence[Routes], *, for_dms: bool = False) -> list[dict[str, Any]]:
    """A group such as `/ticket` is described by `discord.group.ticket`, so that several modules can add to it.

    A server's commands never reach a DM, so the personal ones are global as well. As those are offered in the bot's
    DM alone, no place shows a command twice.
    """
    roots: dict[str, dict[str, Any]] = {}
    for command in (command for each in routes for command in each.commands if command.in_dms or not for_dms):
        if command.on_message:
            roots[command.path] = {"type": 3, **_worded("name", command.key)}
            continue
        group, _, name = command.path.rpartition(" ")
        options = [_option(command.topic, option) for option in command.options]
        entry = {"type": 1, "name": name, "options": options, **_worded("description", command.key)}
        if group:
            described = _worded("description", f"discord.group.{group}")
            roots.setdefault(group, {"type": 1, "name": group, "options": [], **described})["options"].append(entry)
        else:
            roots[name] = entry
    return [root | _IN_THE_BOTS_DM if for_dms else root for root in roots.values()]


async def sync(desk: Desk, client: discord.Client, routes: Sequence[Routes]) -> None:
    """Sends the commands if they have changed or Discord has lost them, as it does when the bot is kicked.

    Discord allows 200 command creations a day, which a restart loop would use up. A desk that has never sent any is
    new, and is welcomed.
    """
    application, guild, http = client.application_id or 0, desk.settings.discord.guild or 0, client.http
    in_server: list[Any] = payload(routes)
    in_dms: list[Any] = payload(routes, for_dms=True)
    digest = hashlib.sha256(codec.encode((application, guild, in_server, in_dms))).hexdigest()
    sent = await key_values.get(desk.db.read, SENT, str)
    if sent != digest or _names(await http.get_guild_commands(application, guild)) != _names(in_server):
        await http.bulk_upsert_guild_commands(application, guild, in_server)
    if sent != digest or _names(await http.get_global_commands(application)) != _names(in_dms):
        await http.bulk_upsert_global_commands(application, in_dms)
    if sent != digest:
        async with desk.db.transaction() as sql:
            if await key_values.get(sql, SENT, str) is None:
                await welcome.post(desk, sql)
            await key_values.put(sql, SENT, digest)


def _names(commands: Sequence[Any]) -> set[str]:
    return {each["name"] for each in commands}
