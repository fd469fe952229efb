"""Saves a change of the settings: validated, recorded with who made it, taken up at once, and open to Undo."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from dawnpost.core.checks import Attached
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.people import DESK, Actor
from dawnpost.core.secrets import Secret
from dawnpost.core.settings import Job, Settings
from dawnpost.core.settings.edits import (
    GENERAL,
    OWN_VARIABLE,
    WEBHOOKS,
    Edit,
    Table,
    added_by,
    entries_in,
    entry_in,
    name_of,
    unescaped,
    variables_in,
    without_unset,
)
from dawnpost.core.settings.fields import Spec
from dawnpost.desk import people
from dawnpost.desk.desk import Desk, Written
from dawnpost.desk.jobs import jobs, renames
from dawnpost.desk.settings import entries, forms
from dawnpost.desk.sources import added_sources, sources
from dawnpost.desk.tickets import checks
from dawnpost.desk.today import briefing
from dawnpost.plugins.redaction import holds_key
from dawnpost.state import candidates, runs, settings_changes, snapshots
from dawnpost.state.settings_changes import Change

MASK = "•••"


def is_secret(spec: Spec | None, kind: str, value: object) -> bool:
    """Whether a value belongs in `.env`. A feed's or a page's address does only when it seems to hold a key."""
    if spec is None or not (spec.secret or spec.address):
        return False
    if any(re.fullmatch(OWN_VARIABLE, name) for name in variables_in(value)):
        return True
    by_its_look = spec.address and (kind in ("feed", "page") or not spec.secret)
    return holds_key(str(value)) if by_its_look else True


async def check(desk: Desk, actor: Actor, edits: Sequence[Edit], secrets: Mapping[str, str]) -> Desk:
    """The desk as it would be with the edits, only to be looked at. Raises if they may not be made."""
    if edits[0].stored:
        for edit in edits:
            await entries.check_stored(desk, actor, edit)
        would_be = desk
    else:
        people.require_owner(actor)
        try:
            settings = await asyncio.to_thread(desk.file.check, edits, secrets)
        except BadInput as bad:
            await _require_sound_file(desk)
            inner = bad.phrase.values["problem"] if bad.phrase.key == "settings.in_table" else bad.phrase
            raise BadInput(inner) from None
        would_be = desk.imagining(settings)
        if desk.settings.discord.owners and not settings.discord.owners:
            raise Refused("configure.last_owner")
    await _check_references(desk, would_be, edits)
    return would_be


async def _require_sound_file(desk: Desk) -> None:
    try:
        await asyncio.to_thread(desk.file.check, (), {})
    except BadInput as bad:
        raise BadInput("configure.broken_by_hand", problem=bad.phrase) from None


def job_after(would_be: Desk, edit: Edit) -> Job:
    """The job that a checked edit leaves."""
    if edit.stored:
        return jobs.read(would_be, edit.name or (edit.after or {})["kind"], edit.after or {})
    names = edit.new_name, unescaped(edit.new_name)
    written = next((each for each in would_be.settings.jobs if each.name in names), None)
    return written or jobs.read(would_be, edit.name, edit.after or {})


async def _check_references(desk: Desk, would_be: Desk, edits: Sequence[Edit]) -> None:
    """Refuses edits that leave a job naming a check, template or source that is not there."""
    for edit in edits:
        if edit.family == "jobs" and edit.after:
            job = job_after(would_be, edit)
            if job.kind == "watch" and "check" in edit.keys:
                checks.read_whole(would_be, job.options.check)
            if job.kind == "digest" and "sources" in edit.keys:
                sources.chosen(desk, jobs.viewer_of(desk, job), job.options.sources)
        if edit.family == "checks" and edit.after is None:
            watched = (each.options.check for each in await jobs.listed(would_be, None) if each.kind == "watch")
            if (name := unescaped(edit.name)) in (Attached.parse(each).name for each in watched):
                raise Refused("configure.check_in_use", name=name)
        if edit.family == "ticket_templates" and edit.after is None:
            used = (each.options.template for each in await jobs.listed(would_be, None) if each.kind == "ticket")
            if (name := unescaped(edit.name)) in used:
                raise Refused("configure.template_in_use", name=name)


async def save(desk: Desk, actor: Actor, edits: Sequence[Edit], secrets: Mapping[str, str] | None = None) -> Change:
    """Makes edits that are all of the file, or all of the database. `secrets` are new variables for `.env`."""
    edits = [_guarded(desk, each) for each in edits]
    would_be = await check(desk, actor, edits, secrets or {})
    edits += [] if edits[0].stored else await _consequences(desk, would_be, edits[0])
    return await _commit(desk, actor, edits, lambda: desk.file.write(edits, secrets or {}, desk.now()))


async def _consequences(desk: Desk, would_be: Desk, edit: Edit) -> list[Edit]:
    """The edits that keep other entries meaning what they meant."""
    tables, first = await asyncio.to_thread(desk.file.tables), desk.settings.discord.owners[:1]
    general = entry_in(tables, GENERAL, "") or {}
    if edit.family == "sources" and edit.new_name != edit.name == general.get("alerts.calendar"):
        return [Edit(GENERAL, "alerts", general, general | {"alerts.calendar": edit.new_name})]
    if edit.family != GENERAL or first in ((), would_be.settings.discord.owners[:1]):
        return []
    # What is the first owner's by default must not pass to the next one.
    owned = {each.name for each in desk.settings.sources if each.owner}
    theirs = [
        *(("sources", "owner", each) for each in entries_in(tables, "sources") if unescaped(name_of(each)) in owned),
        *((WEBHOOKS, "user", each) for each in entries_in(tables, WEBHOOKS) if each.get("private")),
    ]
    return [
        Edit(family, name_of(table), table, table | {key: first[0]})
        for family, key, table in theirs
        if key not in table
    ]


async def undo(desk: Desk, actor: Actor, change_id: int) -> Change:
    """Takes a change back. If the file is as the change left it, the earlier version returns byte for byte."""
    change = await settings_changes.get(desk.db.read, actor.id, change_id)
    if change is None or change.undoes:
        raise Refused("configure.version_gone")
    if change.undone:
        raise Refused("configure.already_undone")
    edits = [each.reversed() for each in change.edits]
    if change.version:
        people.require_owner(actor)
        earlier = await asyncio.to_thread(desk.file.tables, change.version)
        edits = [_unmasked(each, entry_in(earlier, each.family, each.new_name)) for each in edits]
    for table in (each.before or each.after or {} for each in edits if each.stored):
        if added_by(table) != actor.id:
            people.require_owner(actor)
    await check(desk, actor, edits, {})

    def put_back() -> Written:
        now = desk.now()
        return desk.file.put_back(change.version, change.digest, now) or desk.file.write(edits, {}, now, change.version)

    return await _commit(desk, actor, edits, put_back, change)


def _unmasked(undoing: Edit, earlier: Table | None) -> Edit:
    """An undoing edit with the whole, true entry from the kept version, in place of the record's part of it."""
    if earlier is None or undoing.before is None:
        return replace(undoing, after=earlier)
    left = earlier | {key: undoing.before.get(key) for key in undoing.keys}
    return replace(undoing, before=without_unset(left), after=earlier)


def _guarded(desk: Desk, edit: Edit) -> Edit:
    """Marks an edit of an address or a secret as `whole`: merged, it could bring a secret to a new host."""
    kind = (edit.before or {}).get("kind", "")
    touched = (each for each in forms.options_of(desk, edit.family, kind) if each.key in edit.keys)
    return replace(
        edit, whole=any(each.secret or forms.leads_somewhere(desk, edit.family, kind, each) for each in touched)
    )


async def _commit(
    desk: Desk,
    actor: Actor,
    edits: Sequence[Edit],
    write: Callable[[], Written],
    undone: Change | None = None,
) -> Change:
    common = desk.common
    hidden = await _private(common, edits[0])
    briefings = (job for job in await jobs.listed(common, None) if job.kind == "briefing")
    told = {job.name: briefing.recipient_of(common, job) for job in briefings}
    change = Change(at=desk.now(), author=actor.id, audience=actor.id, edits=[], undoes=undone.id if undone else None)
    async with desk.db.transaction() as sql:  # Its lock also keeps two processes from writing the file at once.
        if edits[0].stored:
            written = None
            change = replace(change, edits=[await entries.write_stored(desk, sql, actor, each) for each in edits])
        else:
            for edit in edits:
                if edit.family == "sources" and (edit.before is None or edit.new_name != edit.name):
                    await added_sources.free_name(desk, sql, unescaped(edit.new_name))
            written = await _written(desk, edits, write)
            hidden = hidden or await _private(desk.imagining(written.settings), edits[0].reversed())
            change = replace(
                change,
                audience=actor.id if hidden else DESK,
                edits=[_for_the_record(desk, each) for each in edits],
                version=written.version,
                digest=written.digest,
            )
        if _shares(edits[0]):
            await snapshots.make_shared(sql, unescaped(edits[0].name), actor.id)
        change = await settings_changes.add(sql, change)
    if written:
        desk.reconfigure(keeping_what_is_fixed(common.settings, written.settings)[0])
        await renames.follow(common, renamed=edits[0].new_name != edits[0].name)
    await added_sources.load(desk)
    await _start_jobs(common, {each.new_name for each in change.edits if each.family == "jobs"}, told)
    return change


def _shares(edit: Edit) -> bool:
    """Whether it gives the whole desk a source that was private."""
    return edit.family == "sources" and edit.alters and "private_to" in set(edit.keys).difference(edit.after or {})


async def _written(desk: Desk, edits: Sequence[Edit], write: Callable[[], Written]) -> Written:
    """Writes the file. Where that cannot be done, the refusal says what to do by hand, and shows no secret."""
    try:
        return await asyncio.to_thread(write)
    except Refused as refused:
        if refused.phrase.key not in ("configure.read_only", "configure.odd_layout"):
            raise
        from dawnpost.core.settings import toml_text  # noqa: PLC0415 (a parser)

        shown = [_for_the_record(desk, each) for each in (edits[:1] if edits[0].alters else edits)]
        first, lines = edits[0], "\n".join(map(toml_text.lines_of, shown)).strip()
        raise Refused(
            "configure.by_hand",
            why=refused.phrase,
            lines=lines,
            alters=first.alters and first.family != GENERAL,
            names=[each.name for each in edits if each.after is None],
            dropped=[key for key in first.keys if first.alters and key not in (first.after or {})],
            variables=sorted(name for name in variables_in(lines) if re.fullmatch(OWN_VARIABLE, name)),
        ) from None


async def _private(desk: Desk, edit: Edit) -> bool:
    """Whether an edit is about something that not the whole desk may know of."""
    return unescaped(edit.name) in await entries.hidden_from(desk, DESK, edit.family)


async def _start_jobs(desk: Desk, names: set[str], told: Mapping[str, str]) -> None:
    """Counts a new schedule from now, and carries what each briefing has told over to where it now goes.

    Moving the first briefing also changes the name under which the others are tracked.
    """
    for job in (each for each in await jobs.listed(desk, None) if each.name in names or each.name in told):
        async with desk.db.transaction() as sql:
            if job.name in names:
                state = await jobs.present_state(desk, job, (await runs.job_states(sql)).get(job.name))
                await runs.save_job_state(sql, state)
            if job.name in told and (recipient := briefing.recipient_of(desk, job)) != told[job.name]:
                await candidates.hand_over(sql, told[job.name], recipient)


def _for_the_record(desk: Desk, edit: Edit) -> Edit:
    """The edit without the secrets that the file held in plain text, and without the keys that it leaves alone."""
    wanted = {*edit.keys, "kind", "name", "id", "names", "text", "title", "prompt", "timezone", "user", *forms.SCHEDULE}

    def masked(table: Table | None) -> Table | None:
        if table is None:
            return None
        specs, kind = forms.all_specs(desk, edit.family, table), table.get("kind", "")

        def shown(key: str, value: Any) -> Any:
            is_named = re.fullmatch(r"\$\{\w+\}", str(value))
            return MASK if is_secret(specs.get(key), kind, value) and not is_named else value

        return {key: shown(key, value) for key, value in table.items() if key in wanted or not edit.alters}

    return replace(edit, before=masked(edit.before), after=masked(edit.after))


_FIXED_AT_START = ("data_dir", "discord_token")
_FIXED_IN_DISCORD = ("guild", "api_url", "gateway_url")


def keeping_what_is_fixed(old: Settings, new: Settings) -> tuple[Settings, list[str]]:
    """The new settings with the old values that only a restart can change, and the names of those that differ."""

    def differing(before: object, after: object, names: tuple[str, ...]) -> dict[str, object]:
        return {name: getattr(before, name) for name in names if getattr(before, name) != getattr(after, name)}

    top, discord = differing(old, new, _FIXED_AT_START), differing(old.discord, new.discord, _FIXED_IN_DISCORD)
    secrets: tuple[Secret, ...] = tuple(dict.fromkeys((*old.secrets, *new.secrets)))
    return replace(new, **top, discord=replace(new.discord, **discord), secrets=secrets), [*top, *discord]
