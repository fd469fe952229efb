"""Handles all commands, autocomplete, controls and forms: it admits, routes, answers in time and words errors."""

import asyncio
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import discord

from dawnpost.bot import command_list, layout
from dawnpost.bot.admission import Admission
from dawnpost.bot.markdown import clip
from dawnpost.bot.reply import Reply
from dawnpost.bot.routes import Call, Command, Drafts, Routes
from dawnpost.core.documents import MOST_CHOICES, SECRET_FIELD, Button, Document, Form, Row, Section, controls
from dawnpost.core.errors import Phrase, Problem, Refused
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.today import health
from dawnpost.templates.texts import Texts

log = logging.getLogger(__name__)

DEFER_AFTER = 1.0
"""Discord waits three seconds for a first response."""


class Interactions:
    def __init__(self, desk: Desk, admission: Admission, routes: Sequence[Routes]) -> None:
        self._desk = desk
        self._admission = admission
        self._drafts = Drafts()
        self._commands = {command_list.path_of(command): command for each in routes for command in each.commands}
        self._actions = {name: handler for each in routes for name, handler in each.actions.items()}
        self._impersonal = {
            handler
            for each in routes
            if not each.personal
            for handler in (*each.actions.values(), *(command.handler for command in each.commands))
        }

    async def handle(self, interaction: discord.Interaction) -> None:
        data: Mapping[str, Any] = interaction.data or {}
        try:
            if interaction.type is discord.InteractionType.autocomplete:
                await interaction.response.autocomplete(await self._suggestions(interaction, data))
            else:
                await self._respond(interaction, data)
        except Exception as error:
            await self._note_failure(data, error)

    async def _respond(self, interaction: discord.Interaction, data: Mapping[str, Any]) -> None:
        reply = Reply(interaction)
        work = asyncio.create_task(self._run(interaction, data, reply))
        try:
            if not (await asyncio.wait([work], timeout=DEFER_AFTER))[0]:
                await reply.defer()
            await work
        except Problem as problem:
            reader = self._desk
            with suppress(Refused):  # The problem may be that the database cannot be read.
                reader = await people.desk_for(self._desk, interaction.user.id)
            await reply.aside(self._refusal(reader.texts, interaction, data, problem.phrase))
        except Exception as error:
            await self._note_failure(data, error)
            await reply.aside(self._refusal(self._desk.texts, interaction, data, Phrase.of("discord.crashed")))
        finally:
            work.cancel()

    async def _run(self, interaction: discord.Interaction, data: Mapping[str, Any], reply: Reply) -> None:
        actor = await self._admission.admit(interaction.user, interaction.guild_id)
        await self._admission.note_resolved(data.get("resolved") or {})
        if interaction.type is discord.InteractionType.application_command:
            command, options = self._command(data)
            handler, args = command.handler, tuple[str, ...]()
            values = {option["name"]: option["value"] for option in options}
        else:
            action, args = layout.unpack_custom_id(data["custom_id"]) or ("", ())
            if action not in self._actions:
                raise Refused("discord.unknown_control")
            handler, args, values = self._actions[action], (*args, *data.get("values", ())), dict(_typed(data))
        desk = self._desk if handler in self._impersonal else await people.desk_for(self._desk, actor.id)
        answer = await handler(Call(desk, actor, interaction, reply, self._drafts, args, values))
        if isinstance(answer, Form):
            self._drafts.note_shown(actor.id, answer)
            if not await reply.ask(answer):
                t = desk.texts
                button = Button(answer.title, "draft", (self._drafts.keep(actor.id, answer),), "primary")
                await reply.aside(Document.saying(t("discord.form_ready"), button))
        elif answer:
            await reply.show(answer)

    def _command(self, data: Mapping[str, Any]) -> tuple[Command, list[dict[str, Any]]]:
        path, options = data["name"], data.get("options", [])
        if options and options[0]["type"] == discord.AppCommandOptionType.subcommand.value:
            path, options = f"{path} {options[0]['name']}", options[0].get("options", [])
        if path not in self._commands:
            raise Refused("discord.unknown_control")
        return self._commands[path], options

    async def _suggestions(
        self, interaction: discord.Interaction, data: Mapping[str, Any]
    ) -> list[discord.app_commands.Choice[Any]]:
        try:
            actor = await self._admission.admit(interaction.user, interaction.guild_id)
            command, options = self._command(data)
            focused = next(option for option in options if option.get("focused"))
            suggest = next(option.suggest for option in command.options if option.name == focused["name"])
            desk = await people.desk_for(self._desk, actor.id)
            call = Call(desk, actor, interaction, Reply(interaction), self._drafts, (), {})
            found = await suggest(call, str(focused.get("value", "")).strip()) if suggest else []
        except Problem:
            return []
        return [discord.app_commands.Choice(name=clip(name, 100), value=each) for name, each in found[:MOST_CHOICES]]

    def _refusal(self, t: Texts, interaction: discord.Interaction, data: Mapping[str, Any], why: Phrase) -> Document:
        """The answer to a refusal. A refused form or command comes back with what was typed into it."""
        typed = {name: "" if name.startswith(SECRET_FIELD) else text for name, text in _typed(data)}
        sections = [Section(None, [Row(t.phrase(why))])]
        user, own = interaction.user.id, str(interaction.id)
        key = self._drafts.keep_as_typed(user, data["custom_id"], typed) if typed else None
        if not key:
            words = (typed[name] for name, _ in _typed(data, picks=False))
            echo = [Row(t("common.verbatim", text=text)) for text in words if text]
            sections.append(Section(t("discord.you_typed"), [*echo, *self._given(t, data)]))
        if key or self._drafts.get(user, own):
            sections.append(controls([Button(t.plain("discord.edit_again"), "draft", (key or own,), "primary")]))
        return Document(None, sections, "bad")

    def _given(self, t: Texts, data: Mapping[str, Any]) -> list[Row]:
        """What was typed into a command that takes prose: that first, then its other options on one line."""
        if "name" in data:
            with suppress(Refused):
                command, given = self._command(data)
                values = {option["name"]: option["value"] for option in given}
                used = [each for each in command.options if each.name in values and each.kind != "attachment"]
                rows = [Row(t("common.verbatim", text=values[each.name])) for each in used if each.prose]
                rest = [t("discord.given", option=each, value=values[each.name]) for each in used if not each.prose]
                if any(each.prose for each in command.options):
                    return [*rows, Row(t.series(rest))] if rest else rows
        return []

    async def _note_failure(self, data: Mapping[str, Any], error: Exception) -> None:
        what = data.get("name") or (layout.unpack_custom_id(data.get("custom_id", "")) or ("?",))[0]
        log.error("the interaction %s failed", what, exc_info=error)
        cause = (
            f"HTTP {error.status} ({error.code})" if isinstance(error, discord.HTTPException) else type(error).__name__
        )
        await health.record_incident(self._desk, "interaction", Phrase.of("discord.failed", what=what, cause=cause))


def _typed(data: Mapping[str, Any], *, picks: bool = True) -> Iterator[tuple[str, str]]:
    """The fields of a submitted form, with or without what was picked in its menus."""
    for wrapper in data.get("components", ()):
        for box in wrapper.get("components") or [wrapper.get("component", {})]:
            if "custom_id" in box and (picks or "values" not in box):
                yield box["custom_id"], box.get("value") or ",".join(box.get("values", ()))
