"""Reading the sources side by side, each under its deadline, and keeping the last good snapshot of each."""

import asyncio
import hashlib
import logging
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from datetime import date, timedelta
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.errors import BadInput, Phrase, Problem
from dawnpost.core.facts import Harvest
from dawnpost.core.people import DESK
from dawnpost.core.secrets import Secret
from dawnpost.core.settings import Source
from dawnpost.core.settings.entries import AddedSource
from dawnpost.core.tables import nearest
from dawnpost.desk import background
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import candidates, fetching, logins
from dawnpost.desk.sources.sharing import Reads
from dawnpost.plugins.protocols import SourceRequest
from dawnpost.plugins.web import Web
from dawnpost.state import added_sources, snapshots
from dawnpost.state.snapshots import Snapshot
from dawnpost.state.sql import Sql

log = logging.getLogger(__name__)

DAYS_BACK = 14
DAYS_AHEAD = 366
WATCHED = timedelta(days=35)
"""How far ahead moves and cancellations are noticed."""
LINE_SECONDS = 10
"""After this long, the sources that still wait in a host's line are read together."""

HURRIED_GAP = timedelta(seconds=15)
"""Between two reads of a hurried source, so that a burst of changes costs few."""

Days = tuple[date, date]


class _Tried(dict[str, str]):
    """Each source's fingerprint when it was last tried. A snapshot has only that of its last good read."""


class Hurried(set[str]):
    """The sources that are known to have changed, which are read without waiting for `refresh_minutes`."""


def visible(desk: Desk, viewer: int) -> list[Source]:
    return [source for source in desk.settings.sources if source.audience in (DESK, viewer)]


def names(desk: Desk, viewer: int) -> list[str]:
    return [source.name for source in visible(desk, viewer)]


def named(desk: Desk, name: str) -> Source | None:
    return next((source for source in desk.settings.sources if source.name == name), None)


def is_stale(desk: Desk, state: Snapshot) -> bool:
    """Whether its facts may no longer hold: the last read failed, or they are older than the source allows."""
    source = named(desk, state.name)
    if state.status == "failed" or not (source and state.as_of):
        return True
    return state.as_of <= desk.now() - timedelta(hours=source.stale_after_hours)


def stale_names(desk: Desk, states: Iterable[Snapshot]) -> list[str]:
    return [state.name for state in states if is_stale(desk, state)]


def timed(desk: Desk, viewer: int) -> list[Source]:
    """The visible sources that may give events or deadlines."""
    return [source for source in visible(desk, viewer) if desk.plugins.sources[source.kind].timed]


def stored_days(desk: Desk) -> Days:
    """The range of days that snapshots cover. It is in the desk's own zone, since all readers share the snapshots."""
    today = desk.common.today()
    return today - timedelta(days=DAYS_BACK), today + timedelta(days=DAYS_AHEAD)


async def states(desk: Desk, sources: Sequence[Source]) -> list[Snapshot]:
    """Each source's snapshot, in order.

    One that was never tried counts as failed, so that nobody takes it for empty.
    """
    stored = await snapshots.of(desk.db.read, [source.name for source in sources])
    return [stored.get(source.name) or _failed(desk, source, Phrase.of("sources.not_read_yet")) for source in sources]


async def refresh(desk: Desk, sources: Sequence[Source]) -> None:
    """Read the sources and store the results. A source's failure is stored as its status, never raised.

    Callers who ask at the same moment share one read of each source.
    """
    await _in_turn(desk, sources, partial(_shared_refresh, desk.common))


async def _in_turn(desk: Desk, sources: Sequence[Source], read: Callable[[Source], Awaitable[object]]) -> None:
    """Read the sources side by side, but one by one where they share a host that limits us."""
    clock = asyncio.get_running_loop().time

    async def one_by_one(line: list[Source]) -> None:
        deadline = clock() + LINE_SECONDS
        async with web_for(desk, line[0]):  # Keeps its connections and parsers from one read to the next.
            while line and clock() < deadline:
                await read(line.pop(0))
        await _side_by_side(map(read, line))

    turns = await fetching.turns(desk)
    await _side_by_side(map(one_by_one, turns.lines([(_turn_key(each), each) for each in sources])))


def _turn_key(source: Source) -> str:
    return fingerprint(source)[:16]


async def _side_by_side(work: Iterable[Awaitable[object]]) -> None:
    """Let all of it end, and then raise the first error."""
    for outcome in await asyncio.gather(*work, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome


async def _shared_refresh(desk: Desk, source: Source) -> None:
    async def read() -> None:
        async with web_for(desk, source) as web:
            await _refresh(desk, web, source)

    key = source.name, fingerprint(source, desk.settings.zone.key), stored_days(desk)
    await desk.kept(Reads).share(key, desk.now(), read)


def web_for(desk: Desk, source: Source) -> AbstractAsyncContextManager[Web]:
    return desk.kept(Reads).web(public_only=isinstance(source, AddedSource) or bool(source.public_only))


async def refresh_stale(desk: Desk) -> None:
    """Refresh the sources that were last tried more than `refresh_minutes` ago, on another day, or before an edit.

    One whose host has asked for a pause waits for its end, and one that was turned away is tried again then.
    """
    sources, now = desk.settings.sources, desk.now()
    stored = await snapshots.of(desk.db.read, [source.name for source in sources])
    fresh_from = now - timedelta(minutes=desk.settings.refresh_minutes)
    tried, fingerprints = desk.kept(_Tried), {each.name: fingerprint(each, desk.settings.zone.key) for each in sources}
    fresh = {
        (name, tried.get(name, each.fingerprint))
        for name, each in stored.items()
        if fresh_from < each.checked_at <= now and desk.day_of(each.checked_at) == desk.today()
    }
    turns, hurried = await fetching.turns(desk), desk.kept(Hurried)
    fresh = {each for each in fresh if each[0] not in hurried or stored[each[0]].checked_at > now - HURRIED_GAP}

    def is_due(source: Source) -> bool:
        key = _turn_key(source)
        return not turns.must_wait(key) and (
            turns.is_owed(key) or (source.name, fingerprints[source.name]) not in fresh
        )

    async def attempt(source: Source) -> None:
        await background.attempt(desk, f"storing the source {source.name}", partial(_shared_refresh, desk, source))

    if due := list(filter(is_due, sources)):
        hurried.difference_update(source.name for source in due)
        await _in_turn(desk, due, attempt)


async def read_once(desk: Desk, sources: Sequence[Source], days: Days) -> list[tuple[Snapshot, Harvest]]:
    """Read the sources for any range of days, and store none of their facts."""

    async def read(source: Source) -> tuple[Snapshot, Harvest]:
        async with web_for(desk, source) as web:
            result = await _read(desk, web, source, days, {}, conditional=False)
        if isinstance(result, Phrase):
            return _failed(desk, source, result), Harvest()
        return _harvested(desk, source, days, result or Harvest()), result or Harvest()

    return await asyncio.gather(*map(read, sources))


async def store(desk: Desk, sql: Sql, source: Source, state: Snapshot, harvest: Harvest) -> None:
    """Store what one read of a source gave."""
    await snapshots.save(sql, state, harvest)
    days = desk.common.today() + WATCHED, None if harvest.problems else state.last_day
    await snapshots.record_listings(sql, source.name, source.audience, harvest, desk.now(), *days)
    await candidates.take_in(desk, sql, source, harvest.findings)


async def forget(sql: Sql, name: str) -> None:
    """Delete a source's snapshot and event listings. Its candidates stay."""
    await snapshots.forget(sql, name)
    await snapshots.forget_listings(sql, name)


async def _refresh(desk: Desk, web: Web, source: Source) -> None:
    began, days = desk.now(), stored_days(desk)
    [before] = await states(desk, [source])
    current_fingerprint = fingerprint(source, desk.settings.zone.key)
    same_settings = before.fingerprint == current_fingerprint
    desk.kept(_Tried)[source.name] = current_fingerprint
    memo = await snapshots.memo(desk.db.read, source.name) if same_settings else {}
    conditional = same_settings and before.status != "failed" and _was_read_for(before, days)
    result = await _read(desk, web, source, days, memo, conditional=conditional)
    if isinstance(result, Phrase) and same_settings and await _only_waits(desk, source, before):
        return
    async with desk.db.transaction() as sql:
        # Another process may have stored its own read meanwhile; the row must describe the facts that are there.
        stored = (await snapshots.of(sql, [source.name])).get(source.name)
        if stored and stored != before and began < stored.checked_at <= desk.now():  # That read is the newer one.
            return
        kept = stored or before
        if isinstance(source, AddedSource) and not await added_sources.exists(sql, source.name):
            return
        if kept.audience not in (DESK, source.audience):  # Its name may have passed to another person's source.
            await forget(sql, source.name)
            kept = _failed(desk, source, Phrase.of("sources.not_read_yet"))
        if kept.audience != source.audience:
            await snapshots.make_private(sql, source.name, source.audience)
        checked = replace(kept, checked_at=began, audience=source.audience)
        if isinstance(result, Harvest):
            if not same_settings:  # It may be another calendar now, and the old one's events were not cancelled.
                await snapshots.forget_listings(sql, source.name)
            await store(desk, sql, source, replace(_harvested(desk, source, days, result), checked_at=began), result)
        elif isinstance(result, Phrase):
            await snapshots.save(sql, replace(checked, status="failed", problems=[result]))
        else:
            await snapshots.save(sql, checked if kept.dated else replace(checked, as_of=desk.now()))
        await snapshots.give_tasks(sql, source.name, await logins.task_audience(desk, sql, source))
    if isinstance(result, Phrase) and [result] != before.problems:
        log.warning("source %s failed: %s", source.name, desk.texts.plain(result.key, **result.values))
    elif isinstance(result, Harvest) and before.status == "failed" and before.as_of:
        log.info("source %s is readable again", source.name)


def _was_read_for(state: Snapshot, days: Days) -> bool:
    """Whether it was read for these days. It may cover fewer, but not only the watched ones."""
    first, last = state.first_day, state.last_day
    return first == days[0] and last is not None and last > days[0] + timedelta(days=DAYS_BACK) + WATCHED


async def _only_waits(desk: Desk, source: Source, before: Snapshot) -> bool:
    """Whether a source that was read well a short while ago has merely not had its turn, which is no failure."""
    turn = (await fetching.turns(desk)).limited(_turn_key(source))
    recent = before.checked_at >= desk.now() - timedelta(minutes=2 * desk.settings.refresh_minutes)
    return bool(turn and turn.waiting and not turn.refusals) and recent and before.status != "failed"


async def _read(
    desk: Desk, web: Web, source: Source, days: Days, memo: dict[str, Any], *, conditional: bool
) -> Harvest | Phrase | None:
    """Read one source. Returns its harvest, the reason that it failed, or None when nothing changed."""
    request = SourceRequest(
        now=desk.now(),
        zone=desk.settings.zone,
        first_day=days[0],
        last_day=days[1],
        memo=memo,
        conditional=conditional,
        web=web,
        folder=desk.settings.path.parent,
        private=source.audience != DESK,
    )
    async with fetching.gate(desk, source, _turn_key(source)) as gate:
        return await _run(desk, source, replace(request, web=web.for_source(source.user_agent or "", gate)))


async def _run(desk: Desk, source: Source, request: SourceRequest) -> Harvest | Phrase | None:
    try:
        async with asyncio.timeout(source.timeout_seconds):
            return await desk.plugins.sources[source.kind].read(fetching.options(desk, source), request)
    except TimeoutError:
        return Phrase.of("sources.too_slow", seconds=f"{source.timeout_seconds:g}")
    except Problem as problem:
        return problem.phrase
    except Exception as error:
        log.exception("source %s raised", source.name)
        return Phrase.of("sources.crashed", error=type(error).__name__)


def _failed(desk: Desk, source: Source, why: Phrase) -> Snapshot:
    return Snapshot(name=source.name, status="failed", problems=[why], checked_at=desk.now(), audience=source.audience)


def _harvested(desk: Desk, source: Source, days: Days, harvest: Harvest) -> Snapshot:
    now = desk.now()
    return Snapshot(
        name=source.name,
        status="partial" if harvest.problems else "ok",
        problems=harvest.problems,
        checked_at=now,
        as_of=min(harvest.captured_at or now, now),
        dated=harvest.captured_at is not None,
        first_day=days[0],
        last_day=harvest.whole_until or days[1],
        fingerprint=fingerprint(source, desk.settings.zone.key),
        audience=source.audience,
    )


def fingerprint(source: Source, zone: str = "") -> str:
    def spell(value: object) -> str:
        return value.reveal() if isinstance(value, Secret) else str(value)

    return hashlib.sha256(msgspec.json.encode((replace(source, name=source.label), zone), enc_hook=spell)).hexdigest()


def chosen(desk: Desk, viewer: int, names: Sequence[str]) -> list[Source]:
    """The sources with those labels, or all that the viewer may see when none is named."""
    shown = visible(desk, viewer)
    known = [source.label for source in shown]
    for name in names:
        if name not in known:
            raise BadInput("report.digest.no_source", name=markup.shorten(name, 60), nearest=nearest(name, known))
    return [source for name in dict.fromkeys(names or known) for source in shown if source.label == name]
