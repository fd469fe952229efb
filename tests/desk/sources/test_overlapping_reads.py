import asyncio

import pytest

from dawnpost.desk.sources import sources
from dawnpost.desk.today import briefing
from dawnpost.plugins.processes import child
from tests.standins.site import Answer
from tests.support.desks import THE_OWNER, entry


def rss(title):
    return f"<rss><channel><item><title>{title}</title><link>https://example.org/{title}</link></item></channel></rss>"


async def visited(site):
    async with asyncio.timeout(20):
        while not site.visits:
            await asyncio.sleep(0.005)


async def titles(desk):
    return [title for (title,) in await desk.db.read.rows("SELECT title FROM candidates")]


async def test_thirty_briefings_at_once_share_one_read_of_each_source(make_desk, site, monkeypatch):
    started, start = [], child._start
    monkeypatch.setattr(child, "_start", lambda: started.append(1) or start())
    desk = await make_desk(
        "".join(entry("sources", name, "feed", url=site.serve(f"/{name}", Answer(rss(name)))) for name in "abcd")
    )

    briefings = await asyncio.gather(*(briefing.on_request(desk, THE_OWNER) for _ in range(30)))

    assert len(site.visits) == 4 and 0 < len(started) <= child.AT_ONCE
    assert all(len(each.news.new) == 4 and not each.overview.gaps for each in briefings)
    await briefing.on_request(desk, THE_OWNER)
    assert len(site.visits) == 8


@pytest.mark.parametrize("status", [200, 404])
@pytest.mark.parametrize("elsewhere", [False, True])
async def test_of_two_reads_that_overlap_the_newer_stands(make_desk, site, clock, status, elsewhere):
    gate = asyncio.Event()
    url = site.serve("/news", Answer(rss("old"), status, after=gate.wait), Answer(rss("new")))
    desk = await make_desk(tables := entry("sources", "news", "feed", url=url))
    older = asyncio.create_task(sources.refresh(desk, desk.settings.sources))
    await visited(site)
    clock.advance(seconds=6)

    await sources.refresh(await make_desk(tables) if elsewhere else desk, desk.settings.sources)
    clock.advance(seconds=1)
    gate.set()
    await older

    [state] = await sources.states(desk, desk.settings.sources)
    assert state.status == "ok" and await titles(desk) == ["new"]


async def test_an_asker_who_gives_up_does_not_end_the_read_for_the_others(make_desk, site):
    gate = asyncio.Event()
    url = site.serve("/news", Answer(rss("one"), after=gate.wait))
    desk = await make_desk(entry("sources", "news", "feed", url=url))
    first, second = (asyncio.create_task(sources.refresh(desk, desk.settings.sources)) for _ in range(2))
    await visited(site)

    first.cancel()
    await asyncio.wait([first])
    gate.set()
    await second

    assert len(site.visits) == 1 and await titles(desk) == ["one"]
