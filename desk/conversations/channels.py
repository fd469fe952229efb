"""What the bot last saw of who can read the server's channels. A channel that it has not seen counts as restricted."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.people import DESK
from dawnpost.core.settings import Job
from dawnpost.desk import people
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk, OwnChannels
from dawnpost.state import key_values, restricting
from dawnpost.state import people as people_rows

_KEY = "channels"


class Seen(Struct, frozen=True):
    open: tuple[int, ...] = ()
    """The whole desk can read these."""
    restricted: tuple[int, ...] = ()
    own: dict[int, int] = {}
    """The channels that only one user can read, each with that user."""
    roles: tuple[int, ...] = ()
    """The server's roles, since an id in the settings may be a user's or a role's."""


async def last_seen(desk: Desk) -> Seen | None:
    return await key_values.get(desk.db.read, _KEY, Seen)


async def known_roles(desk: Desk) -> set[int]:
    """The ids that are known to be roles, since one in the settings may be a user's or a role's."""
    held = (role for each in await people_rows.everyone(desk.db.read) for role in each.roles)
    return {*(await last_seen(desk) or Seen()).roles, *held}


async def load(desk: Desk) -> None:
    """Load the stored list of one-reader channels, which `Desk.viewer_of` relies on."""
    desk.kept(OwnChannels).users = (await last_seen(desk) or Seen()).own


async def record(desk: Desk, seen: Seen, jobs: Collection[Job]) -> None:
    """Store who can read each channel, and take what came from a restricted one out of the shared view."""
    desk.kept(OwnChannels).users = seen.own
    if seen == await last_seen(desk):
        return
    async with desk.db.transaction() as sql:
        await key_values.put(sql, _KEY, seen)
        for job in jobs:
            if job.channel in seen.restricted:
                prompt = sessions.clean(desk, job.options.prompt).strip() if job.kind == "prompt" else None
                await restricting.give_job(sql, job.name, prompt, author_of(desk, job))
                await restricting.give_alerts(sql, job.name, author_of(desk, job))
        await restricting.give_runs(sql, seen.restricted, people.operator(desk).id)
        await restricting.give_conversations(sql, seen.restricted)


def author_of(desk: Desk, job: Job) -> int:
    return job.author or people.operator(desk).id


def posts_elsewhere(desk: Desk, job: Job) -> bool:
    return job.channel not in (None, desk.settings.discord.channel)


async def owners_of(desk: Desk, jobs: Collection[Job]) -> dict[str, int]:
    """Each job's owner, by job name: its user, its author if it posts in a restricted channel, or else the desk."""
    elsewhere = {job.name for job in jobs if posts_elsewhere(desk, job)}
    shared = set(seen.open) if elsewhere and (seen := await last_seen(desk)) else set()
    return {
        job.name: author_of(desk, job) if job.name in elsewhere and job.channel not in shared else job.user or DESK
        for job in jobs
    }


async def owner_of(desk: Desk, job: Job) -> int:
    return (await owners_of(desk, [job]))[job.name]


def with_left_out(desk: Desk, document: Document, viewer: int) -> Document:
    """On a one-user desk, add a line above the controls saying that private items were left out of this message."""
    if viewer != DESK or not desk.settings.discord.sole_user:
        return document
    sections = document.sections
    end = max((at + 1 for at, each in enumerate(sections) if any(row.text for row in each.rows)), default=0)
    line = Section(None, [Row(desk.texts("discord.left_out"), quiet=True)])
    return replace(document, sections=[*sections[:end], line, *sections[end:]])
