import pytest

from dawnpost.demo.desk import demo_desk
from dawnpost.demo.scene import Scene
from dawnpost.desk.panels import briefing as briefing_panel
from dawnpost.desk.panels.briefing import draw
from dawnpost.desk.today import briefing


@pytest.mark.parametrize(
    ("language", "marks"),
    [
        ("en", ["not submitted", "Team meeting", "#1 ", "api#42", "❌ CI", "🪵", "✅ Blog", "🌙"]),
        ("ko", ["미제출", "주간 회의", "#1 ", "api#42", "❌ CI", "🪵", "✅ 블로그", "🌙"]),
    ],
)
async def test_the_demo_s_briefing_draws_on_everything_and_fits_one_screen(clock, language, marks):
    async with demo_desk(language, clock) as desk:
        document = draw(desk.texts, await briefing.on_request(desk, Scene.OWNER))
    assert [mark for mark in marks if mark not in document.as_text()] == []
    assert briefing_panel.height(document) <= briefing_panel.HEIGHT
