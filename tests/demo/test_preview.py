import asyncio
from contextlib import suppress

from dawnpost.core.errors import Refused
from dawnpost.demo import preview
from dawnpost.demo.desk import demo_desk
from dawnpost.desk.today import briefing


async def test_a_demo_left_open_overnight_posts_the_next_briefing(clock, monkeypatch):
    monkeypatch.setattr(preview, "TICK_SECONDS", 0.02)
    async with demo_desk("en", clock) as desk, preview.previewing(desk) as shown:
        refreshed, refresh = asyncio.Event(), shown.refresh

        async def note_refresh():
            await refresh()
            refreshed.set()

        shown.refresh = note_refresh
        clock.advance(days=1)
        await asyncio.wait_for(refreshed.wait(), 30)
        assert "☀️ Tuesday 10 March" in str(shown.channel.history()[-1].components[0].to_dict())


async def test_a_time_out_fires_while_a_click_is_being_answered(clock, monkeypatch):
    async def hang(*_):
        with suppress(TimeoutError):
            async with asyncio.timeout(0.05):
                await asyncio.Event().wait()
        raise Refused("discord.unreachable")

    monkeypatch.setattr(preview, "SLOWEST_CLICK_SECONDS", 30)
    async with demo_desk("en", clock) as desk, preview.previewing(desk) as shown:
        monkeypatch.setattr(briefing, "on_request", hang)
        answer = await shown.viewers[0].slash(shown.channel, "brief")
        assert "could not be reached" in str(answer.response.components)
