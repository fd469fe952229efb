"""Taking in findings as candidates, saying what is news, and the user's own marks on them."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import candidates as rules
from dawnpost.core import markup
from dawnpost.core.candidates import Candidate, Change, DeliveryCursor, Status
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.facts import Finding
from dawnpost.core.people import DESK, Actor
from dawnpost.core.settings import Source
from dawnpost.core.tickets import LINE_LIMIT, TEXT_LIMIT, Ticket, clean_line
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import tickets
from dawnpost.state import candidates
from dawnpost.state.candidates import Sighting
from dawnpost.state.sql import Sql

URL_LIMIT = 2000


class Changed(Struct, frozen=True):
    candidate: Candidate
    changes: tuple[Change, ...]


class News(Struct, frozen=True):
    """What is new or changed since one recipient's last delivery. Applied and dismissed candidates are never news."""

    new: list[Candidate]
    changed: list[Changed]
    no_change: int
    applied: int
    told: DeliveryCursor
    """What to record once this has reached the recipient."""


class Origins(dict[str, str]):
    """Each source's first name, by its present one. Aliases and the keys of ticked rows are hashed from it."""

    def of(self, source: str) -> str:
        return self.get(source, source)


async def take_in(desk: Desk, sql: Sql, source: Source, findings: Sequence[Finding]) -> None:
    """Store a source's findings as candidates. `findings` must be all that the source lists now."""
    identified = rules.identify(desk.kept(Origins).of(source.name), findings)
    ids = await find_or_add(desk, sql, identified, source.name, source.priority, source.audience)
    stored = await candidates.by_id(sql, source.audience, ids)
    seen_before = await candidates.sightings(sql, source.name, ids)
    listed = []
    for candidate_id, (finding, _) in zip(ids, identified, strict=True):
        candidate, fields = stored[candidate_id], rules.fields_of(finding)
        listed.append(Sighting(candidate_id, fields))
        wanted = {"priority": max(candidate.priority, source.priority), "url": candidate.url or finding.url}
        if candidate.source == source.name:
            wanted |= {name: value for name, value in _shown(finding).items() if value}
        if changes := rules.changes_between(seen_before.get(candidate_id, fields), fields):
            await candidates.record_change(sql, source.name, Sighting(candidate_id, seen_before[candidate_id]))
            wanted["last_change"] = changes
        if differing := {name: value for name, value in wanted.items() if getattr(candidate, name) != value}:
            await candidates.update(sql, candidate_id, **differing)
    await candidates.list_only(sql, source.name, listed)


def _shown(finding: Finding) -> dict[str, str]:
    return {
        "title": markup.shorten(markup.one_line(finding.title), 1000),
        "url": finding.url if len(finding.url) <= URL_LIMIT else "",
        "summary": markup.shorten(markup.one_line(finding.summary), 1000),
    }


async def find_or_add(
    desk: Desk, sql: Sql, identified: Sequence[tuple[Finding, list[str]]], source: str, priority: int, audience: int
) -> list[int]:
    aliases = [own for _, own in identified]
    known = await candidates.known_aliases(sql, audience, (alias for own in aliases for alias in own))
    matched = rules.match(aliases, known)
    blank = Candidate(id=0, title="", source=source, priority=priority, found_at=desk.now(), audience=audience)
    unknown = [finding for (finding, _), found in zip(identified, matched, strict=True) if found is None]
    added = iter(await candidates.add(sql, [replace(blank, **_shown(finding)) for finding in unknown]))
    ids = [found or next(added).id for found in matched]
    pairs = ((alias, owner) for own, owner in zip(aliases, ids, strict=True) for alias in own)
    await candidates.add_aliases(sql, audience, ((alias, owner) for alias, owner in pairs if known.get(alias) != owner))
    return ids


async def changes_since(
    desk: Desk, viewer: int, cursor: DeliveryCursor, until: DeliveryCursor | None = None
) -> dict[int, tuple[Change, ...]]:
    """The changes to each candidate since a delivery cursor, up to now unless `until` is given."""
    sql = desk.db.read
    until = until or DeliveryCursor(cursor.recipient, *await candidates.latest(sql))
    changes: dict[int, tuple[Change, ...]] = {}
    for revision in await candidates.revisions_between(sql, viewer, cursor, until):
        if differences := rules.changes_between(revision.before, revision.after):
            changes[revision.candidate] = changes.get(revision.candidate, ()) + differences
    return changes


async def news(desk: Desk, viewer: int, cursor: DeliveryCursor) -> News:
    sql = desk.db.read
    until = DeliveryCursor(cursor.recipient, *await candidates.latest(sql), at=desk.now())
    changes = await changes_since(desk, viewer, cursor, until)
    changed = rules.best_first(list((await candidates.by_id(sql, viewer, changes)).values()))
    listed = await candidates.still_listed(sql, viewer, [source.name for source in desk.settings.sources], cursor)
    return News(
        new=rules.best_first(await candidates.new_between(sql, viewer, cursor, until)),
        changed=[Changed(candidate, changes[candidate.id]) for candidate in changed],
        no_change=len(listed - changes.keys()),
        applied=await candidates.count(sql, viewer, "applied"),
        told=until,
    )


async def get(desk: Desk, actor: Actor, candidate_id: int, sql: Sql | None = None) -> Candidate:
    candidate = await candidates.get(sql or desk.db.read, actor.id, candidate_id)
    if candidate is None:
        raise Refused("candidates.not_found", id=candidate_id)
    return candidate


async def mark(desk: Desk, actor: Actor, candidate_id: int, status: Status) -> Candidate:
    async with desk.db.transaction() as sql:
        candidate = await get(desk, actor, candidate_id, sql)
        await candidates.update(sql, candidate_id, status=status)
    return replace(candidate, status=status)


async def add(
    desk: Desk, actor: Actor, title: str, url: str = "", summary: str = "", *, private: bool = False
) -> Candidate:
    """Add a candidate by hand. A link that the desk already knows returns its candidate, which is then never pruned."""
    title, url = clean_line(title, "title", required=True), url.strip().strip("<>")
    if url and not (markup.is_link(url) and len(url) <= URL_LIMIT):
        raise BadInput("candidates.bad_url", limit=URL_LIMIT)
    source = f"agent:{actor.agent}" if actor.agent else ""
    identified = rules.identify(source, [Finding(title=title, url=url, summary=summary)])
    async with desk.db.transaction() as sql:
        [candidate_id] = await find_or_add(desk, sql, identified, source, 0, actor.id if private else DESK)
        await candidates.update(sql, candidate_id, by_hand=True)
        return await get(desk, actor, candidate_id, sql)


async def make_ticket(desk: Desk, actor: Actor, candidate_id: int) -> Ticket:
    """Open a ticket for a candidate.

    A second click gives the same ticket. The candidate is watched from then on, unless it has a status already.
    """
    async with desk.db.transaction() as sql:
        candidate = await get(desk, actor, candidate_id, sql)
        if candidate.ticket:
            return await tickets.get(desk, actor, candidate.ticket, sql)
        details = markup.shorten(f"{candidate.url}\n{candidate.summary}", TEXT_LIMIT)
        draft = tickets.Draft(title=markup.shorten(candidate.title, LINE_LIMIT), details=details)
        ticket = await tickets.open_within(desk, sql, actor, draft, candidate.audience)
        status = "watch" if candidate.status == "candidate" else candidate.status
        await candidates.update(sql, candidate_id, ticket=ticket.id, status=status)
        return ticket
