"""What a run leaves: its masked log, its diff, the files of a scratch folder, and its own folder."""

import asyncio
import hashlib
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from dawnpost.core import markup
from dawnpost.core.documents import File
from dawnpost.core.errors import Refused
from dawnpost.core.secrets import redact
from dawnpost.core.ticket_runs import KEPT_FOR, TicketRun
from dawnpost.core.tickets import COPY_LIMIT, LINE_LIMIT, Artifact, Ticket
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk
from dawnpost.plugins import worktrees
from dawnpost.state import ledger, ticket_runs
from dawnpost.state.sql import Sql

MOST_DRAFTS = 20
LOG_LIMIT = 2 << 20
LOG_SECONDS = 30


def log_name(run: TicketRun) -> str:
    return f"run-{run.id}.log"


def diff_name(run: TicketRun) -> str:
    return f"run-{run.id}.diff"


async def _named(sql: Sql, run: TicketRun, ticket: Ticket, name: str) -> Artifact | None:
    own = (each for each in (await ledger.of(sql, ticket)).artifacts if each.agent == run.agent and not each.final)
    return next((each for each in own if each.name == name and each.added_at >= run.started_at), None)


async def read(sql: Sql, run: TicketRun, ticket: Ticket, name: str) -> File | None:
    artifact = await _named(sql, run, ticket, name)
    return File(name, await ledger.copy_of(sql, artifact) or b"") if artifact else None


async def keep(desk: Desk, sql: Sql, run: TicketRun, ticket: Ticket, file: File) -> None:
    """Stores a draft artifact, in the place of this run's earlier one of that name."""
    if earlier := await _named(sql, run, ticket, file.name):
        await ledger.drop_artifact(sql, earlier)
    artifact = Artifact(
        ticket=ticket.id,
        kind="attachment",
        name=file.name,
        sha256=hashlib.sha256(file.content).hexdigest(),
        added_by=run.actor,
        added_at=desk.now(),
        agent=run.agent,
    )
    await ledger.add_artifact(sql, artifact, file.content)


@asynccontextmanager
async def logging(desk: Desk, run: TicketRun, ticket: Ticket, printed: Callable[[], str]) -> AsyncIterator[None]:
    """Adds an attempt to the run's log: at its end, and now and then before, so that a kill loses little."""
    earlier = await read(desk.db.read, run, ticket, log_name(run))
    heading = desk.texts.plain("runners.log_heading", run=run, at=desk.now())

    async def store(text: str) -> None:
        part = f"{heading}\n{(await asyncio.to_thread(masked, desk, text)).rstrip()}\n\n".encode(errors="replace")
        content = ((earlier.content if earlier else b"") + part)[-LOG_LIMIT:]
        with suppress(Refused):  # The disk may be full.
            async with desk.db.transaction() as sql:
                if now := await ticket_runs.ticket_of(sql, run):
                    await keep(desk, sql, run, now, File(log_name(run), content))

    async def follow() -> None:
        stored, pause = "", 1
        while not (await asyncio.wait([over], timeout=pause))[0]:
            if (lines := printed().rpartition("\n")[0]) != stored:  # Half a secret would not be recognised.
                await store(stored := lines)
                pause = min(2 * pause, LOG_SECONDS)
        await store(printed())

    over: asyncio.Future[None] = asyncio.Future()
    following = asyncio.create_task(follow())
    try:
        yield
    finally:
        over.set_result(None)
        await asyncio.shield(following)


def masked(desk: Desk, text: str) -> str:
    return sessions.clean(desk, markup.without_colours(text))


def drafts_in(desk: Desk, folder: Path) -> tuple[list[File], list[str]]:
    """The files of a scratch folder without the settings' secrets, and the names of those too large or too many.

    Links and hidden files are passed over.
    """
    files: list[File] = []
    left: list[str] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(each for each in folders if not each.startswith("."))
        for path in (Path(parent, each) for each in sorted(names) if not each.startswith(".")):
            if path.is_symlink() or not path.is_file():
                continue
            name = markup.shorten(markup.one_line(str(path.relative_to(folder))), LINE_LIMIT)
            content = None
            with suppress(OSError):
                content = path.read_bytes() if len(files) < MOST_DRAFTS and path.stat().st_size <= COPY_LIMIT else None
            if content is None:
                left.append(name)
            else:
                text = redact(content.decode(errors="surrogateescape"), desk.settings.secrets)
                files.append(File(name, text.encode(errors="surrogateescape")))
    return files, left


def _folders(desk: Desk) -> list[Path]:
    return [each for each in (desk.settings.data_dir / "runs").glob("*") if each.name.isdecimal()]


async def sweep(desk: Desk) -> None:
    """Removes the folders of runs that are over. One that holds work which is nowhere else stays for a week."""
    for folder in _folders(desk):
        run = await ticket_runs.get(desk.db.read, int(folder.name))
        if run and run.ended_at:
            holds_work = run.ending in ("failed", "stopped") or run.faults
            if holds_work and desk.now() < run.ended_at + KEPT_FOR:
                continue
        if run is None or run.ending:
            await worktrees.remove(folder)
