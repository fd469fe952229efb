"""Photographs the demo at a phone's width. It needs the test extra, Chromium and a Korean font.

python -m scripts.pictures           retakes the README's pictures in docs/images
python -m scripts.pictures FOLDER    takes the briefing, the dashboard, every panel and a ticket, to look at
"""

import asyncio
import logging
import sys
from io import BytesIO
from pathlib import Path

from PIL import Image

from dawnpost.demo.desk import demo_desk
from dawnpost.desk.panels.navigation import PANELS
from tests.demo.browser import PHONE, visiting
from tests.support.desks import FakeClock

IMAGES = Path(__file__).parent.parent / "docs" / "images"


async def take(language, folder, everything):
    async def save(name, message):
        await message.scroll_into_view_if_needed()
        await visitor.page.mouse.move(0, 0)
        picture = Image.open(BytesIO(await message.screenshot())).convert("RGB")
        path = folder / (f"{name}.png" if language == "en" else f"{name}-{language}.png")
        picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE).save(path, optimize=True)
        print(f"{path}: {picture.height // 2} px tall")

    async with demo_desk(language, FakeClock()) as desk, visiting(desk, PHONE | {"height": 1600}, scale=2) as visitor:
        await save("briefing", visitor.briefing)
        if everything:
            await save("dashboard", visitor.dashboard)
            for panel in PANELS:
                await visitor.press(f"dashboard.to.{panel}", visitor.dashboard)
                await save(panel, visitor.panel)
            await visitor.press("dashboard.to.tickets", visitor.dashboard)
            await visitor.pick("tickets.pick", "#1 ")
            await save("ticket", visitor.panel)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    folder = Path(sys.argv[1]) if sys.argv[1:] else IMAGES
    folder.mkdir(parents=True, exist_ok=True)
    for language in ("en", "ko"):
        asyncio.run(take(language, folder, everything=folder != IMAGES))
