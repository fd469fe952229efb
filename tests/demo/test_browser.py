"""Clicks through the demo in a real browser, at a phone's width."""

import asyncio

import pytest
from playwright.async_api import expect

from dawnpost.demo.desk import demo_desk
from dawnpost.demo.scene import Scene
from dawnpost.desk.panels.navigation import PANELS
from dawnpost.desk.sources import sources
from dawnpost.desk.today import health
from tests.demo.browser import CHROMIUM, visiting

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")
expect.set_options(timeout=30_000)  # The default is too short for a busy machine.


async def test_a_visitor_opens_every_panel_marks_a_candidate_and_closes_a_ticket_of_their_own(clock):
    shows = {
        "today": "Thesis meeting",
        "tickets": "Move the docs site",
        "candidates": "Postmortems",
        "jobs": "weekly",
        "memory": "Memory",
        "health": "HTTP 503",
    }
    async with demo_desk("en", clock) as desk, visiting(desk) as visitor:
        for panel in PANELS:
            await visitor.press(f"dashboard.to.{panel}", visitor.dashboard)
            await expect(visitor.panel).to_contain_text(shows[panel])

        await visitor.press("candidates.do.watch", visitor.briefing)
        await expect(visitor.dashboard).to_contain_text("2 watched")

        await visitor.press("dashboard.to.tickets", visitor.dashboard)
        await visitor.press("tickets.do.new")
        await visitor.submit({"tickets.field.title": "Water the plants", "tickets.field.due": "today"})
        await expect(visitor.dashboard).to_contain_text("Water the plants")
        await visitor.press("tickets.do.close")
        await visitor.submit({"tickets.field.report": "All three of them"})
        await expect(visitor.panel).to_contain_text("All three of them")
        await expect(visitor.dashboard).not_to_contain_text("Water the plants")

        await visitor.press("dashboard.to.tickets", visitor.dashboard)
        await visitor.pick("tickets.pick", "Publish the Day 3 post")
        await visitor.press("tickets.do.close")
        await visitor.submit({})
        await expect(visitor.panel).to_contain_text("404")
        await visitor.press("proof.do.again")
        await expect(visitor.panel).to_contain_text("Closed #6")

        await visitor.press("dashboard.to.tickets", visitor.dashboard)
        await visitor.pick("tickets.pick", "Renew the TLS certificate")
        await visitor.pick("tickets.do.more", "Priority and assignee")
        await expect(visitor.panel).to_contain_text("Priority: high")
        await visitor.pick("tickets.assign", "Teammate")
        await expect(visitor.panel).to_contain_text("@Teammate")

        assert (await health.gather(desk, Scene.OWNER.id)).incidents == []


async def test_menus_slow_commands_and_jobs_work_in_korean(clock, monkeypatch):
    refresh = sources.refresh

    async def slow_refresh(*args):
        await asyncio.sleep(0.05)
        await refresh(*args)

    monkeypatch.setattr("dawnpost.bot.interactions.DEFER_AFTER", 0.01)
    async with demo_desk("ko", clock) as desk, visiting(desk) as visitor:
        monkeypatch.setattr(sources, "refresh", slow_refresh)
        await visitor.command("brief")
        await expect(visitor.panel).to_contain_text("논문 미팅")

        await visitor.press("dashboard.to.tickets", visitor.dashboard)
        await visitor.pick("tickets.pick", "TLS 인증서 갱신")
        await expect(visitor.panel).to_contain_text("자동 갱신이 멈췄습니다")

        await visitor.press("dashboard.to.jobs", visitor.dashboard)
        above_the_briefing = (await visitor.panel.inner_text()).partition("아침 브리핑")[0]
        await visitor.press("jobs.do.run", nth=above_the_briefing.count(visitor.label("jobs.do.run")))
        await expect(visitor.shared.filter(has_text="☀️")).to_have_count(2)


async def test_a_korean_visitor_sees_answers_dms_and_only_people(clock):
    async with demo_desk("ko", clock) as desk, visiting(desk) as visitor:
        page = visitor.page
        await visitor.press("dashboard.to.tickets", visitor.dashboard)
        await expect(visitor.panel).to_be_in_viewport()
        await visitor.pick("tickets.pick", "TLS 인증서 갱신")
        await visitor.pick("tickets.do.more", visitor.label("tickets.do.triage"))
        await visitor.panel.get_by_role("combobox", name=visitor.label("tickets.assign")).click()
        await expect(page.locator('[role="listbox"]:not([aria-busy="true"])').get_by_role("option")).to_have_count(2)
        await page.keyboard.press("Escape")

        await page.locator("#channel-composer-input").fill("/remind")
        await expect(page.get_by_role("option", name="/remind")).to_contain_text("반복해서 알립니다")
        await visitor.command("remind", "물 마시기", "10분 뒤")
        await visitor.press("schedules.do.save")
        clock.advance(minutes=10)
        await visitor.command("ticket open")  # Whatever is written wakes the bot.
        await visitor.submit({"tickets.field.title": "우유 사기"})
        dm = page.locator("article.channel-message").filter(has_text=visitor.label("demo.dm")).filter(has_text="마시기")
        await visitor.press("schedules.do.done", dm)
        await expect(dm).not_to_contain_text("🔔")
        assert (await health.gather(desk, Scene.OWNER.id)).incidents == []
