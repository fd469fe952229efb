"""A visitor who uses the demo in Chromium."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

from dawnpost.demo.preview import previewing

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PHONE = {"width": 390, "height": 844}

_IDLE = """() => {
    const now = window.simcordPreview;
    return now?.ready && !now.pendingAction && !now.pendingQuery;
}"""
_ANSWERED = """before => {
    const now = window.simcordPreview;
    return now?.ready && !now.pendingAction && now.lastAction?.requestId !== before && now.lastAction;
}"""


class Visitor:
    """Controls are named by their template keys. Each step returns when the bot's answer is on the page."""

    def __init__(self, page, texts):
        self.page, self.label = page, texts.plain
        messages = page.locator("article.channel-message:has(.component-container)")
        self.shared = messages.filter(has_not_text="Only you can see this")
        self.dashboard, self.standup, self.alert, self.briefing = map(self.shared.nth, range(4))
        self.panel = messages.filter(has_text="Only you can see this").last

    @asynccontextmanager
    async def _answered(self):
        await self.page.wait_for_function(_IDLE)  # The page ignores a choice that is made while it is busy.
        before = await self.page.evaluate("window.simcordPreview.lastAction?.requestId")
        yield
        action = await (await self.page.wait_for_function(_ANSWERED, arg=before)).json_value()
        assert action["settlement"] == "settled", action

    async def press(self, key, on=None, nth=0, **values):
        async with self._answered():
            buttons = (on or self.panel).get_by_role("button", name=self.label(key, **values), exact=True)
            await buttons.nth(nth).click()

    async def pick(self, key, choice, on=None):
        await (on or self.panel).get_by_role("combobox", name=self.label(key)).click()
        # Opening a list of users sends a request of its own.
        option = self.page.locator('[role="listbox"]:not([aria-busy="true"])').get_by_role("option", name=choice)
        await option.wait_for()
        async with self._answered():
            await option.click()

    async def submit(self, typed):
        form = self.page.get_by_role("dialog")
        for key, text in typed.items():
            await form.get_by_role("textbox", name=self.label(key)).fill(text)
        async with self._answered():
            await form.get_by_role("button", name="Submit").click()

    async def command(self, name, *values):
        """`values` are those of its required options."""
        await self.page.locator("#channel-composer-input").fill(f"/{name}")
        await self.page.get_by_role("option", name=f"/{name}").first.click()
        for place, value in enumerate(values):
            if place:
                await self.page.keyboard.press("Tab")
            await self.page.keyboard.type(value)
        async with self._answered():
            await self.page.locator("#send-message").click()


@asynccontextmanager
async def visiting(desk, viewport=PHONE, scale=1):
    async with async_playwright() as playwright, previewing(desk) as preview:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])
        try:
            page = await browser.new_page(viewport=viewport, device_scale_factor=scale)
            await page.goto(preview.url)
            await page.wait_for_function(_ANSWERED, arg="")
            yield Visitor(page, desk.texts)
        finally:
            await browser.close()
