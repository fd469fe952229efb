import pytest
from playwright.async_api import expect

from dawnpost.demo.desk import demo_desk
from tests.demo.browser import CHROMIUM, visiting


@pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")
async def test_with_no_key_the_demo_answers_and_says_why(clock):
    async with demo_desk("en", clock) as desk, visiting(desk) as visitor:
        await visitor.briefing.get_by_role("button", name="Ask").click()
        await visitor.submit({"assistant.form.question": "what is on today?"})
        await expect(visitor.panel).to_contain_text("No model is connected")

        await visitor.press("assistant.why")

        for part in ("Understood as", "events and deadlines", "from outside"):
            await expect(visitor.panel).to_contain_text(part)
