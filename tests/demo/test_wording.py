"""Walks through the demo's panels, looking for words that are meant for programs or for the command line."""

import asyncio
import re

import pytest

from dawnpost.demo.desk import demo_desk
from dawnpost.service import Service
from dawnpost.templates.texts import LANGUAGES

INTERNAL = re.compile(
    r"(?i)(briefing|reminder)#\d|dreaming|(?<![\w-])--[a-z]|dawnpost (ticket|memory|jobs|agenda|trace)"
)
ENGLISH = re.compile(r"(?<![\w/.-])(calendar|feed|timezone|briefing|reminder|digest|prompt)(?![\w.])")
LOOKING = re.compile(
    r"dp1:(today|tickets?|candidates|jobs?|memory|health|sources|settings(\.list|\.open)?|help(\.task)?)(:|$)"
)


@pytest.mark.parametrize("language", LANGUAGES)
async def test_no_panel_shows_an_internal_name_or_a_flag(discord, clock, language):
    urls = {"discord": {"api_url": discord.api_url, "gateway_url": discord.gateway_url}}
    async with demo_desk(language, clock, urls) as desk:
        service = Service(desk)
        serving = asyncio.create_task(service.bot.serve(discord.token))
        try:
            await discord.ready()
            shown = await walk(discord, desk.texts.plain)
        finally:
            await service.stop()
            serving.cancel()
            await asyncio.wait([serving])
    assert len(shown) > 30
    lines = {line.replace("\\", "") for text in shown for line in text.splitlines()}
    assert [line for line in lines if INTERNAL.search(line) or (language == "ko" and ENGLISH.search(line))] == []


async def walk(discord, label):
    """The text of some receipts, and of each panel that a button leads to."""
    shown = [
        (await discord.slash("remember", text="Buy milk")).text,
        (await discord.slash("ticket resume", ticket=6)).text,
    ]
    for kind, text in (("briefing", {}), ("reminder", {"text": "Stretch"})):
        preview = await discord.slash("schedule add", kind=kind, every="every day 7:40", **text)
        shown.append((await discord.click(preview, label("schedules.do.save"))).text)
    listed = await discord.slash("schedule list")
    for verb in ("run", "pause", "remove"):
        listed = await discord.click(listed, label(f"jobs.do.{verb}"), nth=0)
        shown.append(listed.text)
    dashboard = await discord.slash("dashboard")
    waiting, seen = [dashboard, await discord.slash("preferences")], set()
    while waiting:
        answer = waiting.pop()
        shown.append("\n".join([answer.text, *answer.labels, *answer.options]))
        for control in (each.get("custom_id", "") for each in answer.buttons):
            if LOOKING.match(control) and control not in seen:
                seen.add(control)
                waiting.append(await discord.click(discord.say("here"), control, forged=True))
    return shown
