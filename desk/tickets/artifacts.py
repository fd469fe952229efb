"""What the work produced: files, links and attachments, each a draft until someone calls it final."""

import asyncio
import hashlib
import re
from pathlib import Path

from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core import tickets as rules
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.people import Actor
from dawnpost.core.tickets import COPY_LIMIT, Artifact, ArtifactKind, Ticket
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import changes
from dawnpost.state import ledger
from dawnpost.state.sql import Sql

PER_TICKET = 25
URL_LIMIT = 500


def _new(desk: Desk, actor: Actor, ticket_id: int, kind: ArtifactKind, name: str, **fields: object) -> Artifact:
    name = markup.shorten(markup.one_line(name), rules.LINE_LIMIT)
    return replace(
        Artifact(ticket=ticket_id, kind=kind, name=name, added_by=actor.id, added_at=desk.now(), agent=actor.agent),
        **fields,
    )


async def add_url(desk: Desk, actor: Actor, ticket_id: int, url: str, *, final: bool, sha256: str = "") -> Artifact:
    """Attach a link to a ticket. It is never fetched, since anyone can type it; so its hash is whatever was given."""
    url, sha256 = url.strip().strip("<>"), sha256.strip().lower()
    if not (markup.is_link(url) and len(url) <= URL_LIMIT):
        raise BadInput("ledger.bad_url", limit=URL_LIMIT)
    if sha256 and not re.fullmatch("[0-9a-f]{64}", sha256):
        raise BadInput("ledger.bad_hash")
    name = url.partition("://")[2]
    return await _add(desk, actor, _new(desk, actor, ticket_id, "url", name, location=url, final=final, sha256=sha256))


async def add_link_within(desk: Desk, sql: Sql, actor: Actor, ticket: Ticket, name: str, url: str) -> None:
    """Attach a finished piece of work in the caller's transaction, unless the ticket has it or has no room."""
    kept = (await ledger.of(sql, ticket)).artifacts
    if markup.is_link(url) and len(kept) < PER_TICKET and all(each.location != url for each in kept):
        artifact = _new(desk, actor, ticket.id, "url", name, location=url, final=True)
        await _record(desk, sql, actor, artifact, "artifact", artifact.final)
        await ledger.add_artifact(sql, artifact, None)


async def add_file(desk: Desk, actor: Actor, ticket_id: int, path: Path, *, final: bool) -> Artifact:
    """Attach a local file to a ticket, by its path and hash.

    For the command line alone: a path typed in Discord would let anyone look at the host's files.
    """
    location, digest = await asyncio.to_thread(_hash_file, path)
    artifact = _new(desk, actor, ticket_id, "file", path.name, location=location, final=final, sha256=digest)
    return await _add(desk, actor, artifact)


def _hash_file(path: Path) -> tuple[str, str]:
    try:
        if path.is_file():
            with path.open("rb") as file:
                return str(path.resolve()), hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    raise BadInput("ledger.unreadable", path=str(path))


async def add_attachment(desk: Desk, actor: Actor, ticket_id: int, name: str, copy: bytes, *, final: bool) -> Artifact:
    """Attach an uploaded file to a ticket. The bytes are kept, since Discord's links expire."""
    require_size(len(copy))
    digest = hashlib.sha256(copy).hexdigest()
    return await _add(desk, actor, _new(desk, actor, ticket_id, "attachment", name, final=final, sha256=digest), copy)


def require_size(size: int) -> None:
    if size > COPY_LIMIT:
        raise BadInput("ledger.too_big", megabytes=COPY_LIMIT >> 20)


async def _add(desk: Desk, actor: Actor, artifact: Artifact, copy: bytes | None = None) -> Artifact:
    async with desk.db.transaction() as sql:
        ticket = await changes.get(desk, actor, artifact.ticket, sql)
        if len((await ledger.of(sql, ticket)).artifacts) >= PER_TICKET:
            raise BadInput("tickets.too_many", field="artifacts", limit=PER_TICKET)
        await _record(desk, sql, actor, artifact, "artifact", artifact.final)
        return await ledger.add_artifact(sql, artifact, copy)


async def get(desk: Desk, actor: Actor, artifact_id: int, sql: Sql | None = None) -> Artifact:
    artifact = await ledger.artifact(sql or desk.db.read, actor.id, artifact_id)
    if artifact is None:
        raise Refused("ledger.no_artifact", id=artifact_id)
    return artifact


async def mark(desk: Desk, actor: Actor, artifact_id: int, *, final: bool) -> Artifact:
    async with desk.db.transaction() as sql:
        artifact = await get(desk, actor, artifact_id, sql)
        if artifact.final != final:
            await ledger.set_final(sql, artifact, final)
            await _record(desk, sql, actor, artifact, "marked", final)
        return await get(desk, actor, artifact_id, sql)


async def remove(desk: Desk, actor: Actor, artifact_id: int) -> Artifact:
    """Remove an artifact. Only whoever added it, or an owner, may."""
    async with desk.db.transaction() as sql:
        artifact = await get(desk, actor, artifact_id, sql)
        if artifact.added_by != actor.id:
            people.require_owner(actor)
        await ledger.drop_artifact(sql, artifact)
        await _record(desk, sql, actor, artifact, "removed", artifact.final)
        return artifact


async def _record(desk: Desk, sql: Sql, actor: Actor, artifact: Artifact, kind: str, final: bool) -> None:
    ticket = await changes.get(desk, actor, artifact.ticket, sql)
    await changes.apply(desk, sql, actor, ticket, kind, {"text": artifact.name, "final": final})
