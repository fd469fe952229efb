"""Forgetting a memory, erasing a user, and letting old conversations expire."""

from datetime import timedelta

from dawnpost.core.memory.records import Memory
from dawnpost.core.people import Actor
from dawnpost.desk import people
from dawnpost.desk.conversations import channels
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.memory import memories, retrieval, scrubbing
from dawnpost.desk.sources import added_sources
from dawnpost.desk.tickets import run_outputs
from dawnpost.desk.transfer import backups
from dawnpost.state import added_jobs, erasure, forgotten
from dawnpost.state.search import items

_IMAGES_KEPT = timedelta(days=1)
_QUEUE_KEPT = timedelta(days=30)
_QUESTIONS_KEPT = timedelta(days=365)
_ECHOES = 100


async def forget(desk: Desk, actor: Actor, memory_id: int) -> Memory:
    """Erase a memory and its earlier versions, from the backups too.

    Its words also leave the messages, so it is not learned again.
    """
    async with forgotten.lock(desk.settings.data_dir):
        memory = await memories.get_own(desk, actor, memory_id)
        searched = await erasure.last_event(desk.db.read)
        await retrieval.index_events(desk)
        shelves, echoes = items.conversation_shelves(actor.id, actor.id), []
        versions = await memories.versions(desk.db.read, memory)
        for text in {text for each in versions for text in scrubbing.wordings(each)}:
            echoes += [hit.item for hit in await retrieval.find(desk, shelves, text, _ECHOES, by_meaning=False)]
        async with desk.db.transaction() as sql:
            versions = await memories.versions(sql, await memories.get_own(desk, actor, memory_id, sql))
            await scrubbing.erase_memory(sql, versions, echoes, searched, desk.now())
        await backups.erase_forgotten(desk)
    return memory


async def forget_me(desk: Desk, actor: Actor) -> None:
    """Erase all that is private to the user, and their turns in shared conversations. The desk's own rows stay."""
    async with forgotten.lock(desk.settings.data_dir):
        owners = await channels.owners_of(desk, await jobs.listed(desk, actor.id))
        async with desk.db.transaction() as sql:
            own = [each for each in await added_jobs.saved(sql, actor.id) if owners.get(each.name) == actor.id]
            await scrubbing.erase_user(sql, actor.id, desk.now(), own)
        await added_sources.load(desk)  # Else the next briefing would read their sources, and store them again.
        await run_outputs.sweep(desk)
        await backups.erase_forgotten(desk)


def left_in_settings(desk: Desk, user: int) -> list[str]:
    """The names of a forgotten user's private sources, jobs and webhooks. They are in the settings file, and go on."""
    settings = desk.settings
    webhooks = settings.listener.webhooks if settings.listener else ()
    return [
        *(each.name for each in settings.sources if each.audience == user),
        *(each.name for each in settings.jobs if each.user == user),
        *(each.name for each in webhooks if people.audience_of(desk, each) == user),
    ]


async def resume(desk: Desk) -> None:
    """Finish an erasure that a kill or a failure interrupted. Writes nothing when nothing is left."""
    folder = desk.settings.data_dir
    if await forgotten.applied(desk.db.read) or forgotten.read(folder):
        async with forgotten.lock(folder):
            await backups.erase_forgotten(desk)


async def expire(desk: Desk) -> None:
    """Delete the records that are past their retention period. Writes nothing when nothing is old enough."""
    settings, now = desk.settings.memory, desk.now()
    ages: dict[erasure.Expiring, timedelta] = {
        "traces": timedelta(days=settings.trace_days),
        "dreams": timedelta(days=settings.trace_days),
        "images": _IMAGES_KEPT,
        "proposed": _QUEUE_KEPT,
        "questions": _QUESTIONS_KEPT,
    }
    for kind, age in ages.items():
        if await erasure.has_expired(desk.db.read, kind, now - age):
            async with desk.db.transaction() as sql:
                await erasure.expire(sql, kind, now - age)
    before, erased = now - timedelta(days=settings.session_days), False
    while old := await erasure.expired_sessions(desk.db.read, before):
        async with desk.db.transaction() as sql:
            await erasure.expire_sessions(sql, old, before)
        erased = True
    if erased:
        async with desk.db.transaction() as sql:
            await items.purge(sql)
