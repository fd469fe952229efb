"""Photographs the demo at a phone's width. It needs the test extra, Chromium and a Korean font.

python -m scripts.pictures           retakes the pictures that the manual shows, in docs/images
python -m scripts.pictures FOLDER    takes every picture in both languages, to look at
"""

import asyncio
import logging
import sys
from io import BytesIO
from pathlib import Path

from PIL import Image

from dawnpost.core.people import Actor
from dawnpost.demo.desk import demo_desk
from dawnpost.demo.scene import Scene
from dawnpost.desk.panels.navigation import PANELS
from dawnpost.desk.tickets import tickets
from tests.demo.browser import PHONE, visiting
from tests.support.desks import FakeClock

ROOT = Path(__file__).parent.parent
IMAGES = ROOT / "docs" / "images"
PAGES = [*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")]


async def tour(desk, visitor):
    """Walks through the demo, and yields each picture's name with the message to photograph."""
    yield "briefing", visitor.briefing
    yield "dashboard", visitor.dashboard
    yield "alert", visitor.alert
    yield "standup", visitor.standup
    for panel in PANELS:
        await visitor.press(f"dashboard.to.{panel}", visitor.dashboard)
        yield panel, visitor.panel

    await visitor.command("report")
    yield "report", visitor.panel

    await tickets.note(desk, Actor(Scene.OWNER.id, agent="coder"), 1, "Found the cause. A fix is on its way.")
    await visitor.press("dashboard.to.tickets", visitor.dashboard)
    await visitor.pick("tickets.pick", "#1 ")
    yield "ticket", visitor.panel

    await visitor.press("dashboard.to.tickets", visitor.dashboard)
    await visitor.pick("tickets.pick", "#6 ")
    await visitor.press("tickets.do.close")
    await visitor.submit({})
    yield "ticket-close", visitor.panel

    await visitor.press("dashboard.to.tickets", visitor.dashboard)
    await visitor.pick("tickets.pick", "#7 ")
    await visitor.press("tickets.do.run")
    yield "run-with", visitor.panel
    await visitor.press("runners.do.run")
    await visitor.press("common.open")
    await visitor.press("runners.do.review")
    yield "run-review", visitor.panel
    yield "run-dashboard", visitor.dashboard
    await visitor.press("runners.do.publish")
    await visitor.press("common.open")
    yield "run-closed", visitor.panel

    await visitor.press("dashboard.to.jobs", visitor.dashboard)
    await visitor.press("configure.button")
    yield "settings", visitor.panel
    await visitor.press("configure.family.jobs")
    await visitor.press("configure.do.edit")
    await visitor.submit({"forms.label.when": "8:30"})
    yield "settings-change", visitor.panel

    await ask(visitor, "What is blocked?")
    yield "answer", visitor.panel
    await visitor.press("assistant.why")
    yield "why", visitor.panel


async def ask(visitor, question):
    await visitor.page.locator("#channel-composer-input").fill("/ask")
    await visitor.page.get_by_role("option", name="/ask").first.click()
    await visitor.page.locator('.command-option-input[data-option="question"]').fill(question)
    await visitor.page.locator("#send-message").click()
    await visitor.panel.get_by_role("button", name=visitor.label("assistant.why")).wait_for()
    await visitor.page.wait_for_function("() => !window.simcordPreview.pendingAction")


async def take(language, folder, wanted):
    async with demo_desk(language, FakeClock()) as desk, visiting(desk, PHONE | {"height": 1600}, scale=2) as visitor:
        async for name, message in tour(desk, visitor):
            path = folder / (f"{name}.png" if language == "en" else f"{name}-{language}.png")
            if not wanted(path):
                continue
            await message.scroll_into_view_if_needed()
            await visitor.page.mouse.move(0, 0)
            picture = Image.open(BytesIO(await message.screenshot())).convert("RGB")
            small = picture.quantize(96, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
            small.save(path, optimize=True)
            print(f"{path}: {picture.height // 2} px tall")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    folder = Path(sys.argv[1]) if sys.argv[1:] else IMAGES
    folder.mkdir(parents=True, exist_ok=True)
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    for language in ("en", "ko"):
        asyncio.run(take(language, folder, lambda path: folder != IMAGES or f"images/{path.name}" in manual))
