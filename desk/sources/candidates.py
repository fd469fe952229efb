"""Taking in findings as candidates, and the user's own marks on them."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from msgspec.structs import replace

from dawnpost.core import candidates as rules
from dawnpost.core import markup
from dawnpost.core.candidates import Candidate, Identified, Sighting, Status
from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.facts import Finding
from dawnpost.core.people import DESK, Actor
from dawnpost.core.settings import Source
from dawnpost.core.tickets import LINE_LIMIT, TEXT_LIMIT, Ticket, clean_line
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import tickets
from dawnpost.state import candidates
from dawnpost.state.sql import Sql

URL_LIMIT = 2000
_WRONG_ZONE = timedelta(hours=14)
"""An entry that was stored without its date is taken to be dated at most this long after it was found."""


class Origins(dict[str, str]):
    """Each source's first name, by its present one. Aliases and the keys of ticked rows are hashed from it."""

    def of(self, source: str) -> str:
        return self.get(source, source)


async def take_in(desk: Desk, sql: Sql, source: Source, findings: Sequence[Finding]) -> None:
    """Store a source's findings as candidates. `findings` must be all that the source lists now."""
    identified = rules.identify(desk.kept(Origins).of(source.name), findings)
    listed_before = await candidates.listed_by(sql, source.name)
    known = await candidates.known_aliases(sql, source.audience, (alias for _, own in identified for alias in own))
    matched = await _recognise(sql, source, identified, known, listed_before)
    ids = await _add_unknown(desk, sql, identified, matched, known, source.name, source.priority, source.audience)
    stored = await candidates.by_id(sql, source.audience, ids)
    seen_before = await candidates.sightings(sql, source.name, ids)
    dates = {each.candidate: each.published for each in listed_before}
    dates |= {found: each.published for found, (each, _) in zip(matched, identified, strict=True) if found in dates}
    old_before = rules.old_before([date for date in dates.values() if date], desk.now())
    listed = []
    for candidate_id, found, (finding, _) in zip(ids, matched, identified, strict=True):
        candidate, fields = stored[candidate_id], rules.fields_of(finding)
        listed.append(Sighting(candidate_id, fields, finding.published))
        wanted: dict[str, object] = {
            "priority": max(candidate.priority, source.priority),
            "url": candidate.url or finding.url,
            "published": candidate.published or finding.published,
            "stars": candidate.stars if finding.stars is None else finding.stars,
            "followed": candidate.followed or finding.followed,
        }
        if found is None and finding.published and old_before and finding.published < old_before:
            wanted["imported"] = True
        if candidate.source == source.name:
            wanted |= {name: value for name, value in _shown(finding).items() if value}
        if (seen := seen_before.get(candidate_id)) and (changes := rules.changes_between(seen.fields, fields)):
            await candidates.record_change(sql, source.name, seen)
            wanted["last_change"] = changes
        if differing := {name: value for name, value in wanted.items() if getattr(candidate, name) != value}:
            await candidates.update(sql, candidate_id, **differing)
    await candidates.list_only(sql, source.name, listed)


async def _recognise(
    sql: Sql, source: Source, identified: Identified, known: Mapping[str, int], listed: Sequence[Sighting]
) -> list[int | None]:
    """For each finding of a source, the id of the candidate that it is, or None for a new one."""
    matched = rules.match([own for _, own in identified], known)
    seen = await candidates.sightings(sql, source.name, filter(None, matched))
    dateless = (each.candidate for each in seen.values() if not each.published)
    for each in (await candidates.by_id(sql, source.audience, dateless)).values():
        seen[each.id] = replace(seen[each.id], published=each.found_at + _WRONG_ZONE)
    reissued = rules.reissued(identified, [seen.get(found or 0) for found in matched], known)
    # An entry that was stored without its date has no alias that outlasts its link, so it is known by its words.
    undated = {each.fields["title"]: each for each in listed if not each.published and each.candidate not in seen}
    stored = await candidates.by_id(sql, source.audience, (each.candidate for each in undated.values()))
    for index, (finding, _) in enumerate(identified):
        if index in reissued:
            matched[index] = None
        elif matched[index] is None and finding.published and (namesake := undated.pop(finding.title, None)):
            candidate = stored.get(namesake.candidate)
            if candidate and finding.published <= candidate.found_at:
                matched[index] = candidate.id
    return matched


def _shown(finding: Finding) -> dict[str, str]:
    return {
        "title": markup.shorten(markup.one_line(finding.title), 1000),
        "url": finding.url if len(finding.url) <= URL_LIMIT else "",
        "summary": markup.shorten(markup.one_line(finding.summary), 1000),
    }


async def find_or_add(
    desk: Desk, sql: Sql, identified: Identified, source: str, priority: int, audience: int
) -> list[int]:
    known = await candidates.known_aliases(sql, audience, (alias for _, own in identified for alias in own))
    matched = rules.match([own for _, own in identified], known)
    return await _add_unknown(desk, sql, identified, matched, known, source, priority, audience)


async def _add_unknown(
    desk: Desk,
    sql: Sql,
    identified: Identified,
    matched: Sequence[int | None],
    known: Mapping[str, int],
    source: str,
    priority: int,
    audience: int,
) -> list[int]:
    """Store the findings that matched no candidate, and everyone's aliases. Returns each finding's id."""
    blank = Candidate(id=0, title="", source=source, priority=priority, found_at=desk.now(), audience=audience)
    unknown = [finding for (finding, _), found in zip(identified, matched, strict=True) if found is None]
    added = await candidates.add(sql, [replace(blank, published=each.published, **_shown(each)) for each in unknown])
    in_turn = iter(added)
    ids = [found or next(in_turn).id for found in matched]
    seen = await candidates.sightings(sql, source, filter(None, matched))
    pairs = [
        (alias, owner)
        for (finding, own), owner in zip(identified, ids, strict=True)
        for alias in rules.worth_keeping(finding, own, seen.get(owner), known)
        if known.get(alias) != owner
    ]
    await candidates.add_aliases(sql, audience, pairs)
    await candidates.renew(sql, (new.id for new, each in zip(added, unknown, strict=True) if rules.has_own_id(each)))
    return ids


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
        if not actor.agent:  # An agent's suggestion is still news to people.
            await candidates.update(sql, candidate_id, imported=True)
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
