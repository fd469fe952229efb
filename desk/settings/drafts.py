"""An entry while its forms are being filled in. Nothing is written until it is saved."""

import asyncio
import os
import re
from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.people import Actor
from dawnpost.core.secrets import Secret
from dawnpost.core.settings.edits import GENERAL, WEBHOOKS, Edit, Table, entries_in, name_of, unescaped
from dawnpost.core.settings.fields import Spec
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.settings import changes, entries, forms, wording
from dawnpost.desk.sources import source_edits, sources
from dawnpost.state.settings_changes import Change

KEPT = 200
_SHARED_AT_FIRST = ("feed", "page", "github")


class Draft(Struct, frozen=True, kw_only=True):
    family: str
    name: str = ""
    """Empty for a new entry. Of the desk's own keys, the name of their form."""
    before: Table | None = None
    table: Table = {}
    stored: bool = False
    secrets: dict[str, str] = {}
    """What was typed for `.env`, by its variable."""
    asked_anew: tuple[str, ...] = ()
    """The keys that were emptied because the address now leads elsewhere."""
    batch: tuple[Edit, ...] = ()
    """Many entries that are added as they are, in place of `table`."""
    renames: bool = False
    """Its one field is the name. With nothing else changed, the desk knows the entry again, and its history follows."""

    @property
    def kind(self) -> str:
        return str(self.table.get("kind", ""))


class _Kept(dict[tuple[int, str], Draft]):
    """The drafts, by user and key. They stay in memory, since one may hold a secret."""


def keep(desk: Desk, actor: Actor, draft: Draft, key: str = "") -> str:
    kept, key = desk.kept(_Kept), key or os.urandom(6).hex()
    kept[actor.id, key] = draft
    if len(kept) > KEPT:
        del kept[next(iter(kept))]
    return key


def kept(desk: Desk, actor: Actor, key: str) -> Draft:
    if (draft := desk.kept(_Kept).get((actor.id, key))) is None:
        raise Refused("configure.draft_gone")
    if not draft.stored:
        people.require_owner(actor)
    return draft


def drop(desk: Desk, actor: Actor, key: str) -> None:
    desk.kept(_Kept).pop((actor.id, key), None)


def new(desk: Desk, actor: Actor, family: str, kind: str = "") -> Draft:
    """An empty entry. An owner's goes to the settings file; a member's, and anyone's reminder, to the database."""
    stored = not actor.is_owner or (family, kind) == ("jobs", "reminder")
    if family == WEBHOOKS or family not in (*forms.RECORDS, forms.WATCH):
        raise Refused("discord.unknown_control")
    if family not in forms.AUDIENCE:
        people.require_owner(actor)
    if family == forms.WATCH:
        return Draft(family=family, table={"cron": "*/5 * * * *"})
    if family not in (*forms.AUDIENCE, "checks"):
        return Draft(family=family)
    if kind not in forms.addable(desk, actor, family):
        raise Refused("configure.only_in_file" if actor.is_owner else "people.owners_only")
    table: Table = {"kind": kind}
    if family == "jobs":
        private = kind == "reminder" or (stored and kind != "ticket")
        table |= {"author": actor.id} | ({"user": actor.id} if private else {})
    if family == "sources":
        has_own_switch = not stored and "shared" in forms.all_specs(desk, family, table)
        table |= {"added_by": actor.id} if stored else {}
        table |= {"owner": actor.id} if stored or kind not in _SHARED_AT_FIRST else {}
        table |= {} if kind in _SHARED_AT_FIRST or has_own_switch else {"private_to": actor.id}
    return Draft(family=family, table=table, stored=stored)


async def of(desk: Desk, actor: Actor, family: str, name: str) -> Draft:
    """An entry as it stands."""
    if family not in (*forms.RECORDS, GENERAL) or (family == GENERAL and name not in forms.GROUPS):
        raise Refused("discord.unknown_control")
    found = await entries.find(desk, actor, family, name)
    before = None if found.unwritten else found.table
    return Draft(family=family, name=found.name or name, before=before, table=found.table, stored=found.stored)


def may_remove(desk: Desk, draft: Draft) -> bool:
    has_entry = draft.family != GENERAL and draft.before is not None
    return has_entry and not forms.file_keys(desk, draft.family, draft.table)


def may_rename(draft: Draft) -> bool:
    return draft.family in forms.AUDIENCE and draft.before is not None and not draft.stored


def renaming(draft: Draft) -> Draft:
    if not may_rename(draft):
        raise Refused("discord.unknown_control")
    return replace(draft, renames=True)


async def remove(desk: Desk, actor: Actor, draft: Draft) -> Change:
    if not may_remove(desk, draft):
        raise Refused("configure.only_in_file")
    [edit] = await edits_of(desk, actor, draft)
    return await changes.save(desk, actor, [replace(edit, after=None)])


def specs(desk: Desk, actor: Actor, draft: Draft) -> list[Spec]:
    """The draft's fields. Someone else's calendar or coursework cannot be taken over, which would show all of it."""
    if draft.renames:
        return [replace(forms.NAME, required=True)]
    offered = forms.offered(desk, actor, draft.family, draft.name, draft.table, stored=draft.stored)
    source = sources.named(desk, draft.name) if draft.family == "sources" else None
    if source and source.owner not in (None, actor.id) and source.kind not in _SHARED_AT_FIRST:
        return [each for each in offered if each.key not in ("owner", "audience", "shared")]
    return offered


def missing(desk: Desk, actor: Actor, draft: Draft) -> list[Spec]:
    """The fields that must still be filled in."""
    if draft.batch or draft.family == GENERAL:
        return []
    held = {*draft.table, *["when"] * bool({"cron", "at"} & draft.table.keys())}
    return [each for each in specs(desk, actor, draft) if each.required and each.key not in held]


async def names_taken(desk: Desk, actor: Actor, family: str) -> set[str]:
    """The names that a new entry cannot have. A member's may be that of a source which they cannot see."""
    taken = {each.label for each in sources.visible(desk, actor.id)} if family == "sources" else set()
    taken |= set(jobs.DEFAULT_JOBS if family in ("jobs", forms.WATCH) else ())
    if actor.is_owner:
        tables = await asyncio.to_thread(desk.file.tables)
        families = ("jobs", "checks") if family == forms.WATCH else (family,)
        taken |= {unescaped(name_of(entry)) for each in families for entry in entries_in(tables, each)}
    return taken


async def edits_of(desk: Desk, actor: Actor, draft: Draft) -> list[Edit]:
    if draft.batch:
        return list(draft.batch)
    if draft.name:
        name = draft.name if draft.stored or draft.family == GENERAL else name_of(draft.before or draft.table)
        edit = Edit(draft.family, name, draft.before, draft.table, draft.stored)
        if edit.new_name != name:
            _require_free(draft.family, edit.new_name, await names_taken(desk, actor, draft.family))
        return [edit]
    if draft.stored and draft.family == "jobs":
        return [Edit("jobs", "", None, draft.table, stored=True)]
    taken, name = await names_taken(desk, actor, draft.family), name_of(draft.table)
    _require_free(draft.family, name, taken)
    typed_url = [{"url": url} for variable, url in draft.secrets.items() if variable in draft.table.get("url", "")]
    name = name or source_edits.free_name(source_edits.stem_of(draft.table | next(iter(typed_url), {})), taken)
    table = {key: value for key, value in draft.table.items() if key != "name"}
    if draft.family == forms.WATCH:
        return _watch(actor, name, table)
    named = {} if draft.stored or draft.family == "people" else {"name": name}
    return [Edit(draft.family, name, None, named | table, draft.stored)]


def _require_free(family: str, name: str, taken: Collection[str]) -> None:
    """Refuses a name that is taken, or that a stored job could have, such as `reminder#3`."""
    if unescaped(name) in taken or (family in ("jobs", forms.WATCH) and re.fullmatch(r"\w+#\d+", name)):
        raise Refused("configure.has_names" if family == "people" else "configure.name_taken", name=unescaped(name))


def _watch(actor: Actor, name: str, table: Table) -> list[Edit]:
    schedule = {key: value for key, value in table.items() if key in (*forms.SCHEDULE, "timezone")}
    check = {"name": name, "kind": "http"} | {key: value for key, value in table.items() if key not in schedule}
    job = {"name": name, "kind": "watch", "check": name, "failures": 2, "author": actor.id} | schedule
    return [Edit("checks", name, None, check), Edit("jobs", name, None, job)]


async def check(desk: Desk, actor: Actor, draft: Draft) -> tuple[list[Edit], Desk]:
    """The draft's edits, and the desk as it would be with them. An error names a field by its label."""
    edits, settings = await edits_of(desk, actor, draft), desk.common.settings
    if typed := {Secret(each) for each in draft.secrets.values()}.difference(settings.secrets):
        desk.reconfigure(replace(settings, secrets=(*settings.secrets, *typed)))  # Trying it may write to the log.
    try:
        return edits, await changes.check(desk, actor, edits, draft.secrets)
    except BadInput as bad:
        values = bad.phrase.values
        if bad.phrase.key == "settings.in_table":
            raise BadInput(values["problem"]) from None
        key = str(values.get("name", "")).partition("[")[0]
        spec = next((each for each in specs(desk, actor, draft) if each.key.rpartition(".")[2] == key), None)
        if bad.phrase.key != "settings.bad_value" or spec is None:
            raise
        label = wording.label(desk.texts, draft.family, draft.kind, spec)
        raise BadInput("configure.bad_value", label=label, detail=values["detail"].replace("`", "")) from None


async def save(desk: Desk, actor: Actor, key: str) -> Change:
    """Saves a kept draft, once however often Save is pressed."""
    draft = kept(desk, actor, key)
    drop(desk, actor, key)
    try:
        edits, _ = await check(desk, actor, draft)
        return await changes.save(desk, actor, edits, draft.secrets)
    except BaseException:
        keep(desk, actor, draft, key)
        raise
