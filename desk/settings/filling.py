"""A draft's forms, with the present values in them, and the draft once one has been filled in."""

import asyncio
import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.documents import MOST_CHOICES, SECRET_FIELD, Choice, Field, Form
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.people import Actor
from dawnpost.core.settings.edits import GENERAL, Table, expand, literal, unescaped, variables_in, without_unset
from dawnpost.core.settings.entries import NAME_LIMIT
from dawnpost.core.settings.fields import PICKED, Spec, could_reach_the_host
from dawnpost.core.zones import read_zone
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.settings import changes, drafts, forms, job_times, wording
from dawnpost.desk.settings.drafts import Draft
from dawnpost.desk.sources.source_edits import address
from dawnpost.plugins.web import same_site

TEXT_LIMIT = 4000

_UNSET = "-"
_PROSE = ("prompt", "details", "text")
_SENTENCES = ("criteria", "checks", "no_touch", "questions")
"""Lists whose items may hold a comma."""


def pages(desk: Desk, actor: Actor, draft: Draft) -> list[list[Spec]]:
    """The draft's fields, form by form. A value that is too long for a field stays in the file."""
    fitting = [
        each for each in drafts.specs(desk, actor, draft) if len(str(draft.table.get(each.key))) < TEXT_LIMIT // 2
    ]
    return forms.pages(fitting)


def _page(desk: Desk, actor: Actor, draft: Draft, number: int) -> list[Spec]:
    if number >= len(every := pages(desk, actor, draft)):
        raise Refused("discord.unknown_control")
    return every[number]


def _is_hidden(draft: Draft, spec: Spec) -> bool:
    held = draft.table.get(spec.key, "")
    return spec.secret or changes.is_secret(spec, draft.kind, held) or bool(variables_in(held) & draft.secrets.keys())


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _present(reader: Desk, draft: Draft, spec: Spec, variables: Mapping[str, str]) -> str:
    """What a field holds when its form opens."""
    held = draft.table.get(spec.key, spec.default)
    if spec.input == "when":
        return wording.when(reader.texts, draft.table)
    if spec.input == "audience":
        return "me" if draft.table.get(forms.AUDIENCE[draft.family]) else "desk"
    if spec.key == "timezone" and draft.family == GENERAL:
        return reader.settings.zone.key
    if spec.key == "language" and draft.family == GENERAL:
        return reader.settings.language
    if spec.input in ("switch", "choice"):
        return _UNSET if held is None else str(held).lower() if isinstance(held, bool) else str(held)
    if spec.input in PICKED:
        return ",".join(dict.fromkeys(str(each) for each in expand(_items(held), variables)))
    if _is_hidden(draft, spec):
        return ""
    text = "\n".join(f"{each:g}" if isinstance(each, float) else str(each) for each in _items(held))
    return text if draft.stored else unescaped(text)


async def _variables(desk: Desk, draft: Draft) -> dict[str, str]:
    return {} if draft.stored else await asyncio.to_thread(desk.file.variables) | draft.secrets


async def form(desk: Desk, actor: Actor, draft: Draft, key: str, number: int) -> Form:
    reader, variables = await job_times.reader_of(desk, actor, draft.table), await _variables(desk, draft)
    fields = (
        _field(reader, draft, each, _present(reader, draft, each, variables))
        for each in _page(desk, actor, draft, number)
    )
    t = desk.texts
    is_new = draft.kind and not draft.name
    title = (
        wording.kind_name(t, draft.family, draft.kind)
        if is_new
        else wording.title(t, draft.family, draft.name, draft.table)
    )
    return Form(title, "settings.typed", (key, number), tuple(fields))


def _field(reader: Desk, draft: Draft, spec: Spec, value: str) -> Field:
    t = reader.texts
    label, note = (each(t, draft.family, draft.kind, spec) for each in (wording.label, wording.note))
    field = Field(spec.key, label, value, 1000, required=spec.required and spec.key != "selector", note=note)
    if spec.input in ("switch", "choice", "audience"):
        offered = ("true", "false") if spec.input == "switch" else spec.choices
        choices = [Choice(wording.choice(t, draft.family, spec.key, each), str(each)) for each in offered]
        if spec.default is None and not spec.required and spec.input != "audience":
            choices.insert(0, Choice(markup.plain(wording.value(reader, draft.family, {}, spec)), _UNSET))
        return replace(field, choices=tuple(choices[:MOST_CHOICES]))
    if spec.input in PICKED and value.count(",") < MOST_CHOICES:
        most = 1 if spec.input in ("user", "channel") else MOST_CHOICES
        roles = tuple(each for each in reader.kept(wording.RoleNames) if str(each) in value.split(","))
        picks = "people" if spec.input == "people" else "channels" if spec.input[0] == "c" else "users"
        return replace(field, picks=picks, limit=most, roles=roles)
    if spec.input == "when":
        return replace(
            field, note=t.plain("configure.when_note", zone=reader.zone.key), hint=t.plain("configure.when_hint")
        )
    if _is_hidden(draft, spec):
        is_set = spec.key in draft.table
        hint = (
            t.plain("configure.secret_kept", optional=not spec.required) if is_set else t.plain("configure.secret_hint")
        )
        return replace(field, name=SECRET_FIELD + spec.key, required=False, hint=hint, limit=TEXT_LIMIT // 2)
    if spec.input == "lines":
        return replace(field, long=True, hint=t.plain("configure.one_a_line"), limit=TEXT_LIMIT // 2)
    if spec.key == "name":
        return replace(field, limit=NAME_LIMIT, note="" if draft.renames else note)
    return replace(field, long=spec.key in _PROSE or "\n" in value or spec.input in PICKED)


async def filled(desk: Desk, actor: Actor, draft: Draft, number: int, typed: Mapping[str, str]) -> Draft:
    """The draft with what was typed into one form. A field that was left as it stood changes nothing."""
    reader, variables = await job_times.reader_of(desk, actor, draft.table), await _variables(desk, draft)
    opened, given = draft, {key.removeprefix(SECRET_FIELD): text for key, text in typed.items()}
    changed = {}
    for spec in (each for each in _page(desk, actor, draft, number) if each.key in given):
        # The settings file is read with a plain space for a no-break one.
        text = markup.printable(re.sub("[\xa0\u202f]", " ", given[spec.key].replace("\r\n", "\n"))).strip()
        present = _present(reader, opened, spec, variables)
        same = set(text.split(",")) == set(present.split(",")) if spec.input in PICKED else text == present.strip()
        if not same:
            changed[spec.key] = spec
            draft = _with(reader, actor, draft, spec, text, variables)
    if draft.family == "jobs" and not draft.renames:
        draft = await _settled_job(desk, actor, draft, reader, changed)
    return _held_to_its_host(desk, opened, draft, list(changed.values()), variables)


def _set(draft: Draft, key: str, value: Any) -> Draft:
    table = without_unset(draft.table | {key: value})
    used = variables_in(table)
    return replace(draft, table=table, secrets={name: each for name, each in draft.secrets.items() if name in used})


def _with(reader: Desk, actor: Actor, draft: Draft, spec: Spec, text: str, variables: Mapping[str, str]) -> Draft:
    label = wording.label(reader.texts, draft.family, draft.kind, spec)
    if spec.input == "when":
        return replace(draft, table=job_times.with_time(reader, draft.table, text))
    if spec.input == "audience":
        return _set(draft, forms.AUDIENCE[draft.family], actor.id if text == "me" else None)
    if not text or (text == _UNSET and (spec.input in ("switch", "choice") or _is_hidden(draft, spec))):
        if spec.required and spec.key != "selector":
            raise BadInput("configure.required", label=label)
        return _set(
            draft, spec.key, [] if spec.key in draft.table and draft.family == GENERAL and spec.default == () else None
        )
    if spec.input in PICKED:
        return _set(draft, spec.key, _picked(draft, spec, text, variables))
    if spec.input in ("switch", "choice"):
        chosen = next((each for each in spec.choices if str(each) == text), text == "true")
        return _set(draft, spec.key, literal(chosen) if isinstance(chosen, str) and not draft.stored else chosen)
    if spec.input == "number":
        return _set(draft, spec.key, _number(label, text))
    if spec.key == "timezone":
        return _set(draft, spec.key, read_zone(text).key)
    items = _lines(draft, spec, text) if spec.input == "lines" else [text]
    items = [address(each) if spec.address and re.search("ur[li]s?$", spec.key) else each for each in items]
    is_secret = any(changes.is_secret(spec, draft.kind, each) for each in items)
    is_guarded = forms.is_plugin(reader, draft.family, draft.kind) and (spec.address or not spec.secret)
    if is_guarded and any(could_reach_the_host(each) or _names_a_file(reader, each) for each in items):
        raise BadInput("configure.looks_like_host", label=label)
    if is_secret and any("\n" in each for each in items):
        raise BadInput("configure.one_line", label=label)
    written = [as_written(draft, spec, each, is_secret) for each in items]
    draft = replace(
        draft, secrets=draft.secrets | {name: each for (_, name), each in zip(written, items, strict=True) if name}
    )
    values = [each for each, _ in written]
    return _set(draft, spec.key, values if spec.input == "lines" else values[0])


def _names_a_file(desk: Desk, text: str) -> bool:
    return any(os.path.lexists(folder / text) for folder in (desk.settings.path.parent, Path.cwd()))


def as_written(draft: Draft, spec: Spec, text: str, is_secret: bool) -> tuple[str, str]:
    """A text as its table holds it, and the new variable that holds it in its place, if it is a secret."""
    if draft.stored:
        return text, ""
    if is_secret:
        name = re.sub(
            r"[^A-Z0-9]", "_", f"dawnpost_{draft.kind or draft.family}_{spec.key}_{os.urandom(4).hex()}".upper()
        )
        return f"${{{name}}}", name
    kept = (each for each in _items(draft.table.get(spec.key)) if unescaped(str(each)) == text)
    return next(kept, literal(text)), ""


def _picked(draft: Draft, spec: Spec, text: str, variables: Mapping[str, str]) -> Any:
    """The ids that were picked. One that stays keeps its place and its spelling."""
    ids = list(dict.fromkeys(re.findall(r"[0-9]{1,20}", text)))
    if spec.input in ("user", "channel"):
        return int(ids[0]) if ids else None
    present = {str(expand(each, variables)): each for each in _items(draft.table.get(spec.key))}
    return [*(each for key, each in present.items() if key in ids), *(int(each) for each in ids if each not in present)]


def _number(label: str, text: str) -> int | float:
    bare = re.sub(r"^\$ ?| ?(?:\$|USD|달러)$", "", text)
    try:
        number = float(re.sub(r",(?=\d{3}(?!\d))", "", bare).replace(",", "."))
    except ValueError:
        number = math.nan
    if not abs(number) < 1e15:
        raise BadInput("configure.not_a_number", label=label, text=text)
    return int(number) if number.is_integer() else number


def _lines(draft: Draft, spec: Spec, text: str) -> list[str]:
    has_commas = any("," in str(each) for each in _items(draft.table.get(spec.key)))
    parts = text.split("\n") if has_commas or spec.address or spec.key in _SENTENCES else re.split("[\n,]", text)
    return [each for part in parts if (each := part.strip())]


async def _settled_job(desk: Desk, actor: Actor, draft: Draft, reader: Desk, changed: Mapping[str, Spec]) -> Draft:
    """The draft with one destination, a channel or a DM. Sent elsewhere, a job keeps the zone of its time."""
    if {"user", "channel"} <= draft.table.keys():
        draft = _set(draft, "user" if "channel" in changed and "audience" not in changed else "channel", None)
    is_moved = "user" in (draft.before or {}) or "channel" in changed
    if is_moved and not {"user", "author"} & draft.table.keys() and actor.id != people.operator(desk).id:
        # Else it would be the first owner's, and in a restricted channel hidden from whoever moved it there.
        draft = _set(draft, "author", actor.id)
    moved = (await job_times.reader_of(desk, actor, draft.table)).zone != reader.zone
    return _set(draft, "timezone", reader.zone.key) if moved and not {"timezone"} & {*changed, *draft.table} else draft


def _held_to_its_host(
    desk: Desk, opened: Draft, draft: Draft, changed: list[Spec], variables: Mapping[str, str]
) -> Draft:
    """Holds a typed address to the public internet, and keeps the old host's secrets from a new one."""
    if draft.family not in (*forms.AUDIENCE, "checks", forms.WATCH):
        return draft
    known = forms.options_of(desk, *(("checks", "http") if draft.family == forms.WATCH else (draft.family, draft.kind)))
    options = {each.key: each for each in known}
    typed = (each for each in changed if each.key in options)
    leading = [each.key for each in typed if forms.leads_somewhere(desk, draft.family, draft.kind, each)]
    if leading and not draft.stored:
        draft = _set(draft, "public_only", True)
    before = draft.before or {}

    def read(table: Table, key: str) -> str:
        held = table.get(key, options[key].default)
        return str(held if draft.stored else expand(held, {**variables, **draft.secrets}))

    if not before or all(same_site(read(opened.table, key), read(draft.table, key)) for key in leading):
        return draft
    for key, value in before.items():
        is_kept_secret = (key in options and options[key].secret) or (variables_in(value) and not draft.stored)
        is_sent = (key in options and key not in leading) or key == "user_agent"
        if is_sent and is_kept_secret and draft.table.get(key) == value and key not in {each.key for each in changed}:
            draft = replace(_set(draft, key, None), asked_anew=(*draft.asked_anew, key))
    return draft


def with_selector(draft: Draft, selector: str) -> Draft:
    """A page's draft with one of the selectors that were offered."""
    return _set(draft, "selector", selector if draft.stored else literal(selector))
