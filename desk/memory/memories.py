"""Remembering: a sentence is filtered by the policy, and then creates a memory, merges with one or replaces some."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.memory import dreams, statements
from dawnpost.core.memory.records import TEXT_LIMIT, Memory, Profile, Provenance, form_of, merged, repeats, supersedes
from dawnpost.core.people import DESK, Actor
from dawnpost.core.secrets import redact
from dawnpost.core.zones import read_zone
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import policy
from dawnpost.state import key_values, memories
from dawnpost.state.sql import Sql

QUEUE_LIMIT = 50
"""Past this, another agent's suggestion is refused. What the user said is never turned away."""
_REREAD = "memory.reread"


class Change(Struct, frozen=True):
    memory: Memory
    outcome: Literal["created", "merged"]
    replaced: Sequence[Memory] = ()
    rivals: Sequence[Memory] = ()
    """Those that it may have outdated, which stay until the user says so."""


class NotAMemory(Refused):
    """Raised when the policy refuses a text. It carries the reason, so that the caller can offer a better place."""

    def __init__(self, refusal: policy.Refusal) -> None:
        if refusal.certainty == "final":
            super().__init__("memory.refused.token")
        else:
            super().__init__("memory.doubted", reason=refusal.reason, ticket=refusal.ticket)
        self.refusal = refusal


def draft(
    desk: Desk,
    actor: Actor,
    text: str,
    source: Provenance,
    *,
    for_desk: bool = False,
    session: int | None = None,
    anyway: bool = False,
) -> Memory:
    """Build a memory without storing it.

    Raises `NotAMemory`, or `BadInput` for a wrong length. `anyway` overrules any refusal that is not final.
    """
    if for_desk:
        people.require_owner(actor)
    text = markup.one_line(text)
    if not 0 < len(text) <= TEXT_LIMIT:
        raise BadInput("memory.bad_length", length=len(text), limit=TEXT_LIMIT)
    if redact(text, desk.settings.secrets) != text:
        raise NotAMemory(policy.Refusal("secret", certainty="final"))
    refusal = policy.judge(text, for_desk=for_desk)
    if refusal and (refusal.certainty == "final" or not (anyway or (session and refusal.reason == "moment"))):
        raise NotAMemory(refusal)
    reading = statements.read(text)
    if "zone" in reading.claims and not for_desk:
        reading = replace(reading, claims={"zone": _zone_meant(reading.claims["zone"])})
    return Memory(
        text=text,
        form="fact" if for_desk else form_of(reading.claims),
        claims=reading.claims,
        link=reading.link,
        session=session,
        author=actor.id,
        provenance=(source,),
        confirmed_at=source.at,
        audience=DESK if for_desk else actor.id,
    )


def _zone_meant(said: str) -> str:
    try:
        return read_zone(said).key
    except BadInput as unknown:
        raise Refused(unknown.phrase.key, **unknown.phrase.values) from None


async def remember(desk: Desk, actor: Actor, text: str, *, for_desk: bool = False, anyway: bool = False) -> Change:
    return await add(desk, draft(desk, actor, text, Provenance("said", desk.now()), for_desk=for_desk, anyway=anyway))


async def propose(desk: Desk, actor: Actor, text: str, agent: str) -> Change:
    """Queue an agent's memory for the user's approval, whatever `implicit` says: these are not the user's own words."""
    memory = draft(desk, actor, text, Provenance("agent", desk.now(), label=markup.shorten(agent, 80)))
    return await add(desk, replace(memory, status="proposed"))


async def add(desk: Desk, memory: Memory) -> Change:
    async with desk.db.transaction() as sql:
        return await consolidate(sql, memory)


async def consolidate(sql: Sql, memory: Memory) -> Change:
    """Store a new or changed memory, merging it with its duplicates and replacing the memories that it outdates."""
    related = await memories.related(sql, memory)
    if not memory.id and memory.provenance[0].way == "imported":
        return await _import(sql, memory, related)
    twins = [each for each in related if each.status != "superseded" and repeats(memory, each)]
    outdated = [each for each in related if each.status == "active" and each not in twins and supersedes(memory, each)]
    if memory.status == "proposed":
        return await _queue(sql, memory, twins, outdated)
    for twin in twins:
        # The same words with other punctuation may not be understood as they were.
        wording = _wording(
            twin if (twin.claims and not memory.claims) or twin.form == "profile" != memory.form else memory
        )
        *earlier, last = twin.provenance
        # A wording that gives way stays as a quote, so that forgetting finds it too.
        quote = last.quote or ("" if twin.text == wording["text"] else twin.text)
        known = replace(twin, provenance=(*earlier, replace(last, quote=quote)))
        memory = replace(merged(known, memory), id=memory.id or twin.id, status="active", **wording)
    await memories.delete(sql, [each.id for each in twins if each.id != memory.id])
    memory, replaced = await _supersede(sql, memory, outdated)
    return Change(memory, "merged" if twins else "created", replaced, await rivals(sql, memory))


async def _supersede(sql: Sql, memory: Memory, outdated: Sequence[Memory]) -> tuple[Memory, list[Memory]]:
    """Saves the memory in the place of the outdated ones, which are kept as replaced."""
    replaced = [await memories.save(sql, replace(each, status="superseded")) for each in outdated]
    if replaced:
        await memories.delete_summary(sql, memory.audience)
    named = await memories.by_ids(sql, memory.audience, [*memory.replaces, *(each.id for each in replaced)])
    ids = tuple(dict.fromkeys(each.id for each in named if each.status == "superseded" and each.id != memory.id))
    return await memories.save(sql, replace(memory, replaces=ids)), replaced


async def _import(sql: Sql, memory: Memory, related: Sequence[Memory]) -> Change:
    """Store an imported memory.

    A file may be older than anything here, so it changes nothing that is known, was replaced or was archived.
    """
    if twins := [each for each in related if each.status != "proposed" and repeats(memory, each)]:
        return Change(twins[0], "merged")
    if memory.form == "profile" and any(each.status == "active" and each.form == "profile" for each in related):
        memory = replace(memory, form="fact", claims={})
    return Change(await memories.save(sql, memory), "created")


async def rivals(sql: Sql, memory: Memory) -> list[Memory]:
    """The memories in use that this one may have outdated, the latest first."""
    clashing = [each for each in await memories.related(sql, memory) if statements.clash(memory.claims, each.claims)]
    found = {each.id: each for each in (*clashing, *await memories.by_ids(sql, memory.audience, memory.rivals))}
    in_use = [
        each for each in found.values() if each.status == "active" and each.id not in (memory.id, *memory.replaces)
    ]
    return sorted(in_use, key=lambda each: -each.id)


async def versions(sql: Sql, memory: Memory) -> list[Memory]:
    """The memory, and those it replaced that are certainly the same fact or an earlier value of it."""
    found, ahead = {memory.id: memory}, [memory]
    while ahead:
        later = ahead.pop()
        for each in await memories.by_ids(sql, memory.audience, later.replaces):
            if each.status == "superseded" and each.id not in found and _is_version(later, each):
                found[each.id] = each
                ahead.append(each)
    return list(found.values())


def _is_version(one: Memory, other: Memory) -> bool:
    return supersedes(one, other) or supersedes(other, one) or dreams.could_be_one(one, other)


def _wording(memory: Memory) -> dict[str, object]:
    return {"text": memory.text, "form": memory.form, "claims": memory.claims, "link": memory.link}


async def _queue(sql: Sql, memory: Memory, twins: list[Memory], outdated: list[Memory]) -> Change:
    if twins:
        known = twins[0]
        if memory.provenance[0].way == "extracted":  # Only the user's own words confirm or revive a memory.
            status = "active" if known.status == "archived" else known.status
            known = replace(merged(known, replace(memory, replaces=())), status=status)
        return Change(await memories.save(sql, known), "merged")
    if memory.provenance[0].way == "agent" and await memories.count(sql, memory.audience, "proposed") >= QUEUE_LIMIT:
        raise Refused("memory.queue_full", limit=QUEUE_LIMIT)
    return Change(await memories.save(sql, replace(memory, replaces=tuple(each.id for each in outdated))), "created")


async def get(desk: Desk, actor: Actor, memory_id: int, sql: Sql | None = None) -> Memory:
    memory = await memories.get(sql or desk.db.read, actor.id, memory_id)
    if memory is None:
        raise Refused("memory.not_found", id=memory_id)
    return memory


async def get_own(desk: Desk, actor: Actor, memory_id: int, sql: Sql | None = None) -> Memory:
    """Fetch a memory that the actor may change. The desk's memories take an owner."""
    memory = await get(desk, actor, memory_id, sql)
    if memory.audience == DESK:
        people.require_owner(actor)
    return memory


async def accept(desk: Desk, actor: Actor, memory_id: int) -> Change:
    """Confirm that a memory is true now, whether it is queued, replaced, archived or active already."""
    async with desk.db.transaction() as sql:
        memory = await get_own(desk, actor, memory_id, sql)
        successors = await memories.successors(sql, memory) if memory.status == "superseded" else []
        memory, replaced = await _supersede(
            sql,
            replace(memory, status="active", confirmed_at=desk.now()),
            [each for each in successors if _is_version(memory, each)],
        )
        change = await consolidate(sql, memory)
        return replace(change, replaced=[*replaced, *change.replaced])


async def replace_with(desk: Desk, actor: Actor, old_id: int, new_id: int) -> Change:
    """Replace one memory with another at the user's request. The old one can still be brought back."""
    async with desk.db.transaction() as sql:
        old, new = [await get_own(desk, actor, each, sql) for each in (old_id, new_id)]
        alike = old.id != new.id and old.scope == new.scope and "summary" not in (old.form, new.form)
        if not (alike and old.status == new.status == "active"):
            raise Refused("memory.not_replaceable")
        new, replaced = await _supersede(sql, new, [old])
        return Change(new, "created", replaced, await rivals(sql, new))


async def dismiss(desk: Desk, actor: Actor, memory_id: int) -> Memory:
    """Drop a proposed memory from the queue. The conversation that it came from stays as it is."""
    async with desk.db.transaction() as sql:
        memory = await get_own(desk, actor, memory_id, sql)
        if memory.status != "proposed":
            raise Refused("memory.not_proposed", id=memory_id)
        await memories.delete(sql, [memory.id])
        return memory


async def edit(desk: Desk, actor: Actor, memory_id: int, text: str, *, anyway: bool = False) -> Change:
    """Change a memory's text, keeping its id and provenance. Editing a queued one accepts it."""
    async with desk.db.transaction() as sql:
        old = await get_own(desk, actor, memory_id, sql)
        if old.form == "summary":
            raise Refused("memory.summary_not_edited")
        source = Provenance("edited", desk.now(), quote=old.text)  # So that forgetting it finds that wording too.
        new = draft(desk, actor, text, source, for_desk=old.audience == DESK, session=old.session, anyway=anyway)
        await memories.delete_summary(sql, old.audience)
        return await consolidate(sql, replace(merged(old, new), status="active", **_wording(new)))


async def set_in_profile(desk: Desk, sql: Sql, actor: Actor, topic: str, value: str | None) -> None:
    """Set a fact in the user's profile, as if they had said it. None archives what they said before."""
    if value is None:
        for each in await memories.with_form(sql, actor.id, "profile"):
            if topic in each.claims:
                await memories.save(sql, replace(each, status="archived"))
        return
    stated = Memory(
        text=desk.texts.plain(f"recall.stated.{topic}", value=value),
        form="profile",
        claims={topic: value},
        author=actor.id,
        provenance=(Provenance("said", desk.now()),),
        confirmed_at=desk.now(),
        audience=actor.id,
    )
    await consolidate(sql, stated)


async def reread(desk: Desk) -> None:
    """Reads and indexes the stored memories anew, when a migration has asked for it."""
    if not await key_values.get(desk.db.read, _REREAD, bool):
        return
    async with desk.db.transaction() as sql:
        for memory in await memories.stated(sql):
            reading = statements.read(memory.text)
            if {"zone", "language"}.isdisjoint((*memory.claims, *reading.claims)):
                form = "fact" if memory.audience == DESK else form_of(reading.claims)
                memory = replace(memory, form=form, claims=reading.claims, link=reading.link or memory.link)
            await memories.save(sql, memory)
        await key_values.put(sql, _REREAD, False)


async def profile(desk: Desk, user: int, most_preferences: int = -1) -> Profile:
    """The user's profile, with the latest preferences first. A doubtful name does not replace a known one."""
    sql = desk.db.read
    stated: dict[str, str] = {}
    for each in reversed(await memories.with_form(sql, user, "profile")):
        stated = stated | each.claims if statements.read(each.text).decisive else each.claims | stated
    preferences = tuple(each.text for each in await memories.with_form(sql, user, "preference", most_preferences))
    return Profile(stated.get("name"), stated.get("zone"), stated.get("language"), preferences)
