"""What is wrong with the desk itself: standing warnings, recent incidents, and messages that have not gone out."""

from contextlib import suppress
from datetime import timedelta
from hashlib import sha256

from msgspec import Struct

from dawnpost.core import codec
from dawnpost.core.documents import Document
from dawnpost.core.errors import Phrase, Refused
from dawnpost.core.people import DESK
from dawnpost.desk import people, quiet
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.sources import sources
from dawnpost.desk.today import overview
from dawnpost.desk.today.overview import Gap
from dawnpost.state import incidents, key_values, outbox
from dawnpost.state.incidents import Incident
from dawnpost.state.outbox import Backlog
from dawnpost.state.snapshots import Snapshot
from dawnpost.state.sql import Sql
from dawnpost.templates import overrides

_WARNINGS, _UNREADABLE = "health.warnings", "health.unreadable"


class Health(Struct, frozen=True):
    warnings: list[Phrase]
    sources: list[Snapshot]
    gaps: list[Gap]
    failed_jobs: list[jobs.Standing]
    paused_briefings: list[str]
    backlog: Backlog
    incidents: list[Incident]


async def gather(desk: Desk, viewer: int) -> Health:
    states = await sources.states(desk, sources.visible(desk, viewer))
    standings = await jobs.standings(desk, viewer)
    return Health(
        warnings=await warnings(desk),
        sources=states,
        gaps=overview.gaps_in(desk, states, desk.today()),
        failed_jobs=[each for each in standings if has_failed(each)],
        paused_briefings=[each.job.name for each in standings if each.paused and each.job.kind == "briefing"],
        backlog=await outbox.backlog(desk.db.read, viewer),
        incidents=await incidents.since(desk.db.read, viewer, desk.now() - timedelta(days=1), limit=5),
    )


def has_failed(standing: jobs.Standing) -> bool:
    run = standing.last_run
    return run is not None and (run.status == "failed" or run.delivery in ("failed", "expired"))


async def warnings(desk: Desk) -> list[Phrase]:
    stored = await key_values.get(desk.db.read, _WARNINGS, dict[str, Phrase]) or {}
    return [*stored.values(), *filter(None, [overrides.warning(desk.settings.templates)])]


async def set_warning(desk: Desk, topic: str, warning: Phrase | None) -> None:
    """Set a warning for the whole desk to see. It stands until the same topic is set to None."""
    stored = (await key_values.get(desk.db.read, _WARNINGS, dict[str, Phrase]) or {}).get(topic)
    if codec.encode(stored) == codec.encode(warning):  # A phrase inside a stored one comes back as a mapping.
        return
    async with desk.db.transaction() as sql:
        standing = (await key_values.get(sql, _WARNINGS, dict[str, Phrase]) or {}) | {topic: warning}
        await key_values.put(sql, _WARNINGS, {name: phrase for name, phrase in standing.items() if phrase})


async def tell_of_unreadable_rows(desk: Desk) -> None:
    """A chore: tells the owners, once for each, of the stored rows that had to be passed over."""
    if not (names := desk.db.read.unreadable):
        return
    told = await key_values.get(desk.db.read, _UNREADABLE, set[str]) or set()
    if new := {sha256(name.encode()).hexdigest()[:16] for name in names} - told:
        words = Phrase.of("health.unreadable", count=len(new))
        async with desk.db.transaction() as sql:
            await key_values.put(sql, _UNREADABLE, told | new)
            await incidents.add(sql, Incident(desk.now(), "background", words))
            await tell(desk, sql, DESK, words)


async def tell(desk: Desk, sql: Sql, owner: int, words: Phrase) -> None:
    """Sends word of a failure by DM to that user, or to the desk's owners."""
    for reader in (owner,) if owner != DESK else desk.settings.discord.owners:
        notice = Document.saying((await people.desk_for(desk, reader)).texts.phrase(words), tone="bad")
        await outbox.add(sql, notice, desk.now(), audience=reader, held_until=await quiet.held_until(desk, reader))


async def record_incident(desk: Desk, kind: str, detail: Phrase, audience: int = DESK) -> None:
    """Record an incident for Health. A failure to store it is ignored, so that the caller can still answer."""
    with suppress(Refused):
        async with desk.db.transaction() as sql:
            await incidents.add(sql, Incident(desk.now(), kind, detail, audience))
