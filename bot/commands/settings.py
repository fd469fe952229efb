"""`/settings` with its forms, and OPML under `/source`."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import discord
from msgspec.structs import replace

from dawnpost.bot import listening, uploads
from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.core.documents import SECRET_FIELD, Document, Form
from dawnpost.core.errors import Problem, Refused
from dawnpost.desk import people
from dawnpost.desk.panels import settings as panels
from dawnpost.desk.panels import settings_changes as change_panels
from dawnpost.desk.settings import changes, drafts, filling, opml, trials, wording
from dawnpost.desk.settings.drafts import Draft
from dawnpost.state.settings_changes import Change

routes = Routes("configure")


def _note_roles(call: Call) -> None:
    if guild := call.interaction.client.get_guild(call.desk.settings.discord.guild or 0):
        call.desk.kept(wording.RoleNames).update({role.id: role.name.lstrip("@") for role in guild.roles})


@routes.command("settings")
@routes.action("settings")
async def show(call: Call) -> Document:
    _note_roles(call)
    return panels.home(call.desk, call.actor)


@routes.action("settings.list")
async def show_list(call: Call) -> Document:
    _note_roles(call)
    return await panels.listing(call.desk, call.actor, call.word(0, panels.FAMILIES), call.number(1, 0))


@routes.action("settings.host")
async def show_host(call: Call) -> Document:
    return await panels.host(call.desk, call.actor)


@routes.action("settings.history")
async def show_history(call: Call) -> Document:
    _note_roles(call)
    return await change_panels.history(call.desk, call.actor, call.number(0, 0))


async def _named(call: Call) -> Draft:
    _note_roles(call)
    return await drafts.of(call.desk, call.actor, call.text(0), call.text(1))


@routes.action("settings.open")
async def show_entry(call: Call) -> Document:
    return await panels.entry(call.desk, call.actor, await _named(call))


@routes.action("settings.try")
async def try_entry(call: Call) -> Document:
    call.word(0, ("sources", "checks"))
    draft = await _named(call)
    [edit], would_be = await drafts.check(call.desk, call.actor, draft)
    trial = await trials.run(would_be, edit, draft.name)
    tried = change_panels.tried(call.desk, trial, is_check=draft.family == "checks")
    return await panels.entry(call.desk, call.actor, draft, tried)


async def _ask(call: Call, draft: Draft, number: int = 0) -> Form:
    return await filling.form(call.desk, call.actor, draft, drafts.keep(call.desk, call.actor, draft), number)


@routes.action("settings.add")
async def add(call: Call) -> Form:
    return await _ask(call, drafts.new(call.desk, call.actor, call.text(0), call.text(1, "")))


@routes.action("settings.edit")
async def edit(call: Call) -> Form:
    return await _ask(call, await _named(call), call.number(2, 0))


@routes.action("settings.rename")
async def rename(call: Call) -> Form:
    return await _ask(call, drafts.renaming(await _named(call)))


@routes.action("settings.form")
async def go_on(call: Call) -> Form:
    draft = drafts.kept(call.desk, call.actor, call.text(0))
    return await filling.form(call.desk, call.actor, draft, call.text(0), call.number(1))


def _check_picks(call: Call, draft: Draft) -> None:
    """What only Discord can say of a pick: that it is a bot, or a channel where a member may not write."""
    data: Mapping[str, Any] = call.interaction.data or {}
    resolved = data.get("resolved") or {}
    if any(user.get("bot") for user in resolved.get("users", {}).values()):
        raise Refused("configure.no_bots")
    for key, channel in resolved.get("channels", {}).items():
        is_new = key != str(draft.table.get("channel"))
        if is_new and draft.stored and not discord.Permissions(int(channel.get("permissions", 0))).send_messages:
            raise Refused("configure.cannot_post")


async def _require_intent(call: Call) -> None:
    """Refuses a first chat channel while the bot may not read messages: it could not start again."""
    client = call.interaction.client
    is_first = call.values.get("assistant.chat_channels") and not client.intents.message_content
    if is_first and not await listening.is_allowed(client):
        raise Refused("configure.needs_intent")


@routes.action("settings.typed")
async def typed(call: Call) -> Document:
    desk, actor, key, number = call.desk, call.actor, call.text(0), call.number(1)
    draft = drafts.kept(desk, actor, key)
    try:
        _check_picks(call, draft)
        await _require_intent(call)
        return await _preview(call, key, await filling.filled(desk, actor, draft, number, call.values))
    except Problem:
        # A refused form is given back without its secrets, so the draft keeps those.
        secrets = {name: text for name, text in call.values.items() if name.startswith(SECRET_FIELD)}
        with suppress(Problem):
            drafts.keep(desk, actor, await filling.filled(desk, actor, draft, number, secrets), key)
        raise


@routes.action("settings.selector")
async def pick_selector(call: Call) -> Document:
    draft = drafts.kept(call.desk, call.actor, call.text(0))
    return await _preview(call, call.text(0), filling.with_selector(draft, call.text(1)))


async def _preview(call: Call, key: str, draft: Draft) -> Document:
    shown = await change_panels.preview(call.desk, call.actor, key, draft)
    drafts.keep(call.desk, call.actor, draft, key)
    return shown


async def _receipt(call: Call, change: Change) -> Document:
    """The receipt, in the language and the zone that hold after the change."""
    return await change_panels.receipt(await people.desk_for(call.desk.common, call.actor.id), call.actor, change)


@routes.action("settings.save")
async def save(call: Call) -> Document:
    return await _receipt(call, await drafts.save(call.desk, call.actor, call.text(0)))


@routes.action("settings.remove")
async def remove(call: Call) -> Document:
    return await _receipt(call, await drafts.remove(call.desk, call.actor, await _named(call)))


@routes.action("settings.undo")
async def undo(call: Call) -> Document:
    _note_roles(call)
    return await _receipt(call, await changes.undo(call.desk, call.actor, call.number(0)))


@routes.command("source import", Option("file", "attachment", required=True), Option("private", "boolean"))
async def import_feeds(call: Call) -> Document:
    file, private = await uploads.download(call, "file", opml.require_size), bool(call.values.get("private"))
    plan = await opml.plan(call.desk, call.actor, file.content, private=private)
    return change_panels.imported(call.desk, drafts.keep(call.desk, call.actor, plan.draft), plan, private=private)


@routes.command("source export")
async def export_feeds(call: Call) -> Document:
    file, count, secret = await opml.export(call.desk, call.actor)
    return replace(Document.saying(call.t("configure.opml_exported", count=count, secret=secret)), files=(file,))
