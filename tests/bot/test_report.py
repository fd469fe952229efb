from datetime import timedelta

import pytest

from dawnpost.core.people import DESK, Actor
from dawnpost.desk.panels import briefing
from dawnpost.desk.panels import report as panels
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.desk.today import reports
from tests.standins.discord import CHANNEL, MEMBER, OWNER
from tests.standins.github import GitHub
from tests.support import weeks
from tests.support.desks import entry

THE_OWNER, A_MEMBER = Actor(OWNER, is_owner=True), Actor(MEMBER)
JOBS = (
    entry("jobs", "weekly", "report", cron="0 8 * * 1")
    + entry("jobs", "backup", "wrapup", cron="0 3 1 1 *")
    + entry("jobs", "secret job", "wrapup", cron="0 3 1 1 *", user=OWNER)
    + f'[[people]]\nid = {MEMBER}\ngithub = "mina"\n'
)


def merges(site, clock, count):
    hub = GitHub(site)
    for number in range(1, count + 1):
        hub.pull(number, "Retry uploads", "mina", clock() - timedelta(days=2))
        hub.merge(number, clock() - timedelta(days=1))
    return hub.settings()


async def test_the_report_covers_the_desk_and_leads_to_each_thing(start_bot, discord, clock, site):
    service = await start_bot(JOBS + merges(site, clock, 1))
    desk = service.desk
    await weeks.live_a_week(desk, clock, THE_OWNER, A_MEMBER, "backup")
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="A secret", due="today 7:45", private=True))
    await weeks.fail(desk, "secret job", OWNER)
    await weeks.alert(desk, "A secret alert", audience=OWNER)
    await discord.click(discord.pins()[0], "dp1:alert.ack:one:3", forged=True)
    clock.advance(minutes=30)
    await service.tick()

    [posted] = [each for each in discord.messages(CHANNEL) if "📊" in each.text]
    assert posted.notification == "📊 3 closed · 4 opened · 1 merged · 3 alerts · 1 failed job · 1 stuck · 1 untouched"
    for words in (
        f"<@{MEMBER}> · 1 done · 1 merged · 1 open\n-# <@{OWNER}> · 1 done\n-# Unassigned · 1 open",
        "3 closed (1 cancelled)",
        "[api#1]",
        "**Alerts: 3, 1 still open**\n-# Median: 5 days to acknowledge · 20 min to resolve",
        "backup ×2",
        "Untouched 2 weeks: 1",
    ):
        assert words in posted.text
    assert not posted.pings

    details = (await discord.click(posted, "Details")).text
    assert all(words in details for words in ("Retry uploads", "not acknowledged · 30 min to resolve", "20 days"))
    assert "secret" not in details + posted.text and "secret" not in (await discord.slash("report", user=MEMBER)).text
    assert "secret" in (await discord.click(await discord.slash("report"), "Details")).text
    for value, words in ("ticket:1", "onboarding"), ("alert:3", "Queue is stuck"), ("job:backup", "failed"):
        assert words in (await discord.select(posted, value, user=MEMBER)).text
    assert "1 to 366" in (await discord.slash("report", days=0)).text


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_a_busy_week_fits_one_screen(make_desk, clock, site, language):
    desk = await make_desk(JOBS + merges(site, clock, 30), language=language, team=True)
    await weeks.live_a_week(desk, clock, THE_OWNER, A_MEMBER, "backup", size=20)
    document = panels.draw(desk, await reports.refresh_and_gather(desk, DESK, 7, clock()))

    assert briefing.height(document) <= briefing.HEIGHT
    [menu] = document.sections[-1].rows[0].controls
    assert len(menu.choices) == 25 and {"job:backup", "alert:3"} < {each.value for each in menu.choices}


async def test_merges_that_cannot_be_known_are_admitted(make_desk, clock, site):
    desk = await make_desk(merges(site, clock, 1), team=True)
    assert "not been read" in panels.draw(desk, await reports.gather(desk, DESK, 7, clock())).as_text()
    assert "known only from" in panels.draw(desk, await reports.refresh_and_gather(desk, DESK, 30, clock())).as_text()
