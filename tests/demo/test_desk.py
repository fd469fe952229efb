import pytest

from dawnpost.demo.desk import demo_desk
from dawnpost.demo.scene import Scene
from dawnpost.desk.today import briefing
from dawnpost.state import outbox


@pytest.mark.parametrize(
    ("language", "zone", "at"),
    [
        ("en", "Asia/Seoul", "2026-03-09T07:30:00+09:00"),
        ("ko", "America/New_York", "2026-03-08T00:01:00-05:00"),
        ("en", "UTC", "2026-12-31T23:58:00+00:00"),
    ],
)
async def test_the_briefing_has_every_kind_of_news_and_one_gap_on_any_day(clock, language, zone, at):
    clock.set(at)
    async with demo_desk(language, clock, zone=zone) as desk:
        today = await briefing.on_request(desk, Scene.OWNER)
        assert await outbox.pending(desk.db.read) == []
    news = today.news
    assert (len(news.new), len(news.changed), news.no_change, news.applied) == (1, 1, 3, 1)
    assert [(gap.status, gap.blind) for gap in today.overview.gaps] == [("failed", False)]
    assert len(today.overview.events) == 11
    assert today.closed == 1


async def test_it_takes_extra_settings_ignores_the_environment_and_leaves_nothing(clock, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "not-for-the-demo")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-for-the-demo")
    extra = {"model": {"daily_budget_usd": 0.25}, "jobs": [{"name": "extra", "kind": "report", "cron": "0 9 * * *"}]}
    async with demo_desk("en", clock, extra) as desk:
        settings = desk.settings
    assert (settings.discord_token, settings.model_key) == (None, None)
    assert settings.model.daily_budget_usd == 0.25
    assert {"morning", "extra"} <= {job.name for job in settings.jobs}
    assert not settings.path.parent.exists()
