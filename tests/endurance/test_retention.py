"""What is deleted once it is old, and what never is."""

import pytest

from dawnpost.core.assistant.traces import Usage
from dawnpost.cron import chores
from dawnpost.desk.conversations import spending
from dawnpost.desk.jobs import jobs, retention
from dawnpost.desk.sources import candidates, sources
from dawnpost.desk.tickets import tickets
from dawnpost.desk.today import duties
from dawnpost.state import runs
from tests.support.desks import MORNING, THE_OWNER, entry
from tests.support.mornings import brief

KEEP = "keep_days = 2"


@pytest.fixture
async def desk(make_desk, feed):
    return await make_desk(feed.source(), top=KEEP)


async def pass_days(desk, days):
    for _ in range(days):
        desk.now.advance(days=1)
        await chores.delete_expired(desk)


async def column(desk, query):
    return [row[0] for row in await desk.db.read.rows(query)]


async def listing(desk, feed, *titles):
    feed.write(*titles)
    return await brief(desk, delivered=True)


async def test_only_a_candidate_that_is_gone_and_unmarked_is_pruned(desk, feed):
    await listing(desk, feed, "Watched", "Dismissed", "Ticketed", "Listed", "Gone")
    await candidates.mark(desk, THE_OWNER, 1, "watch")
    await candidates.mark(desk, THE_OWNER, 2, "dismissed")
    await candidates.make_ticket(desk, THE_OWNER, 3)
    await candidates.mark(desk, THE_OWNER, 3, "candidate")
    await candidates.add(desk, THE_OWNER, "By hand")
    await listing(desk, feed, "Listed")

    await pass_days(desk, 4)

    assert await column(desk, "SELECT id FROM candidates ORDER BY id") == [1, 2, 3, 4, 6]


async def test_a_link_that_a_source_had_found_stays_once_it_is_added_by_hand(desk, feed):
    await listing(desk, feed, "Kept", "Gone")
    added = await candidates.add(desk, THE_OWNER, "My own title", "https://example.org/Kept")
    await listing(desk, feed)

    await pass_days(desk, 4)

    assert await column(desk, "SELECT id FROM candidates") == [added.id] and added.source == "news"


async def test_a_pruned_candidate_that_returns_is_not_news_but_a_reused_guid_is(desk, feed):
    await listing(desk, feed, {"id": "1", "title": "Walrus"})
    await listing(desk, feed)
    await pass_days(desk, 4)
    assert await column(desk, "SELECT id FROM candidates") == []

    text = await listing(desk, feed, {"id": "1", "title": "Seal"}, {"id": "2", "title": "Walrus"})

    assert "Seal" in text and "Walrus" not in text


async def test_a_source_that_left_the_settings_leaves_nothing(desk, make_desk, feed):
    feed.write("Walrus")
    await sources.refresh(desk, desk.settings.sources)
    await pass_days(await make_desk(top=KEEP), 4)
    assert await column(desk, "SELECT name FROM snapshots UNION SELECT title FROM candidates") == []


async def test_old_runs_go_with_their_messages_but_a_jobs_last_stays(start_bot, clock):
    once = entry("jobs", "once", "reminder", at="2026-03-09T08:00:00", text="Stretch")
    service = await start_bot(MORNING + once, top=KEEP)
    for _ in range(6):
        clock.advance(days=1)
        await service.tick()

    desk = service.desk
    assert [len(await runs.history(desk.db.read, 0, name, 99)) for name in ("morning", "once")] == [3, 1]
    assert len(await column(desk, "SELECT id FROM outbox")) == 4
    assert "once" not in [each.job.name for each in await jobs.standings(desk, THE_OWNER.id)]


async def test_a_lapsed_snooze_goes_and_a_tick_stays_and_spend_lasts_for_years(desk, clock):
    for number, days in ((1, 1), (2, None)):
        await tickets.open_ticket(desk, THE_OWNER, tickets.Draft(title="Renew", due="today"))
        await duties.snooze(desk, THE_OWNER, f"t{number}", days)
    await spending.record(desk, "model", THE_OWNER.id, Usage())

    for days, spent in ((400, ["model"]), (800, [])):
        clock.advance(days=days)
        await retention.prune(desk)
        assert await column(desk, "SELECT key FROM snoozes") == ["t2"]
        assert await column(desk, "SELECT model FROM spend") == spent


async def test_a_clock_that_leaps_deletes_nothing_for_three_days(desk, clock):
    await spending.record(desk, "model", THE_OWNER.id, Usage())
    await chores.delete_expired(desk)
    clock.advance(days=3650)

    await pass_days(desk, 3)
    assert await column(desk, "SELECT model FROM spend") == ["model"]
    await pass_days(desk, 1)
    assert await column(desk, "SELECT model FROM spend") == []
