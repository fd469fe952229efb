"""Puts a backup in the place of the desk's database."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from dawnpost.state import copies
from dawnpost.state.database import FILE_NAME, open_database
from dawnpost.state.disk import explained, run_lock
from dawnpost.state.sql import Sql


async def restore(backup: Path, data_dir: Path, now: datetime, amend: Callable[[Sql], Awaitable[None]]) -> Path | None:
    """Puts a backup in the database's place, keeping what was there.

    `amend` changes it before anything can read it. Gives where the replaced database was put, if anywhere.
    """
    with explained(data_dir), TemporaryDirectory(prefix=copies.SCRATCH, dir=data_dir) as folder:
        prepared = Path(folder, FILE_NAME)
        await asyncio.to_thread(copies.write, backup, prepared)
        async with open_database(prepared.parent) as db, db.transaction() as sql:
            # Much may have been posted since the backup: past slots are not owed, and Discord is asked before a send.
            await sql.rows("UPDATE job_states SET cursor = max(cursor, ?)", now)
            await sql.rows("UPDATE outbox SET first_tried_at = created_at WHERE status IN ('pending', 'held')")
            await amend(sql)
        kept = data_dir / copies.FOLDER / f"before-restore-{now:%Y%m%d-%H%M%S-%f}.db"
        had_one = await asyncio.to_thread(_set_aside, data_dir / FILE_NAME, kept)
        await asyncio.to_thread(copies.overwrite, prepared, data_dir / FILE_NAME)
    return kept if had_one else None


def _set_aside(live: Path, kept: Path) -> bool:
    if not live.exists():
        return False
    if copies.is_sound(live):
        copies.write(live, kept)
        return True
    # A damaged file can be neither copied nor written over, only moved, and not from under a running bot.
    with run_lock(live.parent):
        kept.parent.mkdir(mode=0o700, exist_ok=True)
        for ending in ("", "-wal", "-shm"):
            if (part := Path(f"{live}{ending}")).exists():
                part.replace(f"{kept}{ending}")
    return True
