"""Sets a new desk up from a phone's browser, with no shell."""

from unittest.mock import AsyncMock

import pytest
from playwright.async_api import expect

from dawnpost import settings
from dawnpost.demo.scene import CHANNEL, GUILD, Scene
from dawnpost.desk import people
from dawnpost.desk.today import health
from dawnpost.state.people import Person
from dawnpost.wiring import open_desk
from tests.demo.browser import CHROMIUM, visiting
from tests.standins.calendars import calendar, event
from tests.standins.site import Answer

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")
expect.set_options(timeout=30_000)

BY_HAND = f"""\
# The lab's desk
timezone = "Asia/Seoul"  # not UTC!

[discord]
guild = {GUILD}
channel = {CHANNEL}
owners = [{Scene.OWNER.id}]  # me
members = []  # nobody yet

# Before the train
[[jobs]]
name = "morning"
kind = "briefing"
cron = "30 7 * * 1-5"  # weekdays
"""
SECRET = "/private-0123456789abcdef0123/basic.ics"


async def test_an_owner_adds_sources_moves_the_briefing_and_undoes_a_member(tmp_path, clock, site, public, monkeypatch):
    for sample in ("sample_standup.hold", "sample_alerts.fire"):  # They belong to the demo's own desk.
        monkeypatch.setattr(f"dawnpost.demo.{sample}", AsyncMock())
    (path := tmp_path / "dawnpost.toml").write_text(BY_HAND)
    feed = site.serve("/feed", Answer("<rss><channel><item><title>First post</title></item></channel></rss>"))
    diary = site.serve(SECRET, Answer(calendar(event("DTSTART:20260309T050000Z", title="Dentist"))))
    async with open_desk(settings.load(path, {}), clock) as desk:
        for person, name in ((Scene.OWNER, "Me"), (Scene.TEAMMATE, "Mina")):
            await people.remember(desk, Person(person.id, name))
        async with visiting(desk) as visitor:
            await visitor.command("settings")
            await visitor.press("configure.family.sources")
            for kind, address, first_row in (("feed", feed, "First post"), ("calendar", diary, "Dentist")):
                await visitor.pick("configure.do.add_kind", visitor.label(f"forms.kind.{kind}"))
                await visitor.submit({"forms.label.url": address, "forms.label.name": f"my {kind}"})
                await expect(visitor.panel).to_contain_text(first_row)
                await visitor.press("configure.do.save")
                await visitor.press("configure.do.back")
                await expect(visitor.panel).to_contain_text(f"my {kind}")

            await visitor.press("configure.do.back")
            await visitor.press("configure.family.jobs")
            await visitor.press("configure.do.edit")
            await visitor.submit({"forms.label.when": "8:30"})
            await expect(visitor.panel).to_contain_text("every weekday at 07:30 → every weekday at 08:30")
            await visitor.press("configure.do.save")
            without_her = path.read_text()

            await visitor.press("configure.button")
            await visitor.press("configure.family.people")
            await visitor.press("configure.do.edit")
            form = visitor.page.get_by_role("dialog")
            await form.get_by_role("combobox").first.click()
            await visitor.page.get_by_role("listbox").get_by_role("option", name="Mina").click()
            await visitor.page.get_by_role("button", name="Apply").click()
            await visitor.submit({})
            await visitor.press("configure.do.save")
            assert f"members = [{Scene.TEAMMATE.id}]  # nobody yet" in path.read_text() and desk.is_team
            await visitor.press("common.undo")
            await expect(visitor.panel).to_contain_text("Undone")
            assert path.read_text() == without_her and not desk.is_team

            await visitor.command("brief")
            await expect(visitor.panel).to_contain_text("Dentist")
        assert (await health.gather(desk, Scene.OWNER.id)).incidents == []

    assert path.read_text().startswith(BY_HAND.replace("30 7", "30 8")) and SECRET not in path.read_text()
    assert [each.name for each in settings.load(path, {}).sources] == ["my feed", "my calendar"]
