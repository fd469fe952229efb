"""Backups of the whole desk: making them, restoring one, erasing from them. Also the export of all its data."""

import asyncio
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import date, datetime, time
from pathlib import Path

from msgspec import ValidationError

from dawnpost.core.dates.nights import Stretch, outdated
from dawnpost.core.errors import Refused
from dawnpost.core.memory.erasures import Erasure
from dawnpost.core.people import Actor
from dawnpost.core.secrets import redact
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import scrubbing
from dawnpost.state import copies, erasure, forgotten, key_values, restoring
from dawnpost.state.database import FILE_NAME, create_folder
from dawnpost.state.export import pieces

NIGHTLY_FROM = time(3)

_STRETCH = "backups.stretch"


async def back_up(desk: Desk, actor: Actor, target: Path, *, force: bool = False) -> None:
    """Copy the database to `target`.

    It replaces an earlier backup, another file only with `force`, and never the database itself.
    """
    people.require_owner(actor)
    async with forgotten.lock(desk.settings.data_dir):
        await asyncio.to_thread(_write_unless_precious, desk.db.path, target, force)


def _write_unless_precious(live: Path, target: Path, force: bool) -> None:
    replaceable = not target.exists() or force or target.stat().st_size == 0 or copies.is_sound(target)
    if not replaceable or (target.exists() and target.samefile(live)):
        raise Refused("backups.in_the_way", path=str(target))
    _write_if_sound(live, target)


def _write_if_sound(live: Path, target: Path) -> None:
    """Copy the database unless it is damaged: a damaged copy must not replace a good one, or push it out."""
    if not copies.is_sound(live):
        raise Refused("state.damaged", path=str(live))
    copies.write(live, target)


async def nightly(desk: Desk) -> bool:
    """Make today's backup if it is past three and there is none, keeping the latest `backups_kept`.

    Returns whether it did.
    """
    local, kept = desk.now().astimezone(desk.zone), desk.settings.backups_kept
    target = desk.settings.data_dir / copies.FOLDER / f"nightly-{local.date()}.db"
    due = kept > 0 and local.time() >= NIGHTLY_FROM and not target.exists()
    if due:
        async with forgotten.lock(desk.settings.data_dir):
            await asyncio.to_thread(_write_if_sound, desk.db.path, target)
            await _rotate(desk, target.parent, local.date())
    return due


async def _rotate(desk: Desk, folder: Path, today: date) -> None:
    paths = await asyncio.to_thread(_nightly_copies, folder)
    async with desk.db.transaction() as sql:
        before = await key_values.get(sql, _STRETCH, Stretch)
        stretch, days = outdated(paths, today, desk.settings.backups_kept, before)
        await key_values.put(sql, _STRETCH, stretch)
    for day in days:
        await asyncio.to_thread(paths[day].unlink)


def _nightly_copies(folder: Path) -> dict[date, Path]:
    paths = {}
    for path in folder.glob("nightly-*.db"):
        with suppress(ValueError):  # A copy that someone renamed is theirs.
            paths[date.fromisoformat(path.stem.removeprefix("nightly-"))] = path
    return paths


async def restore(backup: Path, data_dir: Path, now: datetime, reminders: Collection[str] = ()) -> Path | None:
    """Restore a backup, without what was forgotten since it was made.

    Returns where the replaced database was put, if there was one.
    """
    if not await asyncio.to_thread(copies.is_sound, backup):
        raise Refused("backups.not_a_backup", path=str(backup))
    create_folder(data_dir)
    async with forgotten.lock(data_dir):
        erasures: list[Erasure] = []
        # The file lists them all, unless a kill came just after an erasure, or the file was lost.
        for path in [data_dir / FILE_NAME, *await asyncio.to_thread(copies.listed, data_dir), backup]:
            with suppress(Refused):
                erasures += forgotten.without(await _erasures_in(path), erasures)
        erasures = await asyncio.to_thread(forgotten.keep, data_dir, erasures)
        return await restoring.restore(backup, data_dir, now, lambda sql: scrubbing.repeat(sql, erasures), reminders)


async def _erasures_in(path: Path) -> list[Erasure]:
    async with copies.opened(path) as sql:
        return await forgotten.applied(sql) if await sql.value("PRAGMA user_version") else []


async def erase_forgotten(desk: Desk) -> None:
    """Erase forgotten data from every database copy in the data folder. The caller must hold `forgotten.lock`."""
    folder, had = desk.settings.data_dir, await forgotten.applied(desk.db.read)
    erasures = await asyncio.to_thread(forgotten.keep, folder, had)
    if forgotten.without(erasures, had):  # A backup was copied over the database by hand.
        async with desk.db.transaction() as sql:
            await scrubbing.repeat(sql, erasures)
    await erasure.empty_log(desk.db.read)
    await asyncio.to_thread(copies.remove_drafts, folder)
    failures: dict[str, Refused] = {}
    for path in await asyncio.to_thread(copies.listed, folder):
        try:
            if forgotten.without(erasures, await _erasures_in(path)):
                async with copies.amending(path, desk.db.read) as sql:
                    await scrubbing.repeat(sql, erasures)
        except Refused as refused:
            failures[path.name] = refused
        except ValidationError:  # A row of it is out of shape.
            failures[path.name] = Refused("state.damaged", path=str(path))
    if failures:
        damaged = all(each.phrase.key == "state.damaged" for each in failures.values())
        raise Refused("backups.not_erased", names=list(failures), damaged=damaged)


async def export(desk: Desk, actor: Actor, write: Callable[[str], object]) -> None:
    """Write everyone's data as JSON, piece by piece, less tokens and sources' URLs."""
    people.require_owner(actor)

    def write_all() -> None:
        for piece in pieces(desk.db.path):
            write(redact(piece, desk.settings.secrets))

    await asyncio.to_thread(write_all)
