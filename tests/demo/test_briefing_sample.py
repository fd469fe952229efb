import pytest
from msgspec.structs import replace

from dawnpost.demo.desk import demo_desk
from dawnpost.demo.scene import Scene
from dawnpost.desk.panels import briefing as briefing_panel
from dawnpost.desk.panels.briefing import draw
from dawnpost.desk.today import briefing


@pytest.mark.parametrize(
    ("language", "marks"),
    [
        ("en", ["not submitted", "Dentist", "Driving exam", "#1 ", "api#42", "❌ CI", "🪵", "✅ Blog", "🌙"]),
        ("ko", ["미제출", "치과", "운전면허 시험", "#1 ", "api#42", "❌ CI", "🪵", "✅ 블로그", "🌙"]),
    ],
)
async def test_the_demo_s_briefing_draws_on_everything_and_has_the_crowded_day_on_its_first_screen(
    clock, language, marks
):
    async with demo_desk(language, clock) as desk:
        document = draw(desk.texts, await briefing.on_request(desk, Scene.OWNER))
    assert [mark for mark in marks if mark not in document.as_text()] == []
    day = replace(document, sections=document.sections[:3])
    assert desk.texts.plain("today.today") == day.sections[-1].title
    assert briefing_panel.height(day) <= briefing_panel.HEIGHT
