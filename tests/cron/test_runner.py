import asyncio
from datetime import timedelta

import pytest
from msgspec.structs import replace

from dawnpost.core.documents import Document
from dawnpost.core.errors import Refused
from dawnpost.cron import runner
from dawnpost.cron.alarm import alarms
from dawnpost.cron.jobs import report
from dawnpost.desk.jobs.kind import Outcome
from dawnpost.state import runs
from tests.standins.discord import OWNER
from tests.support.desks import MORNING, entry, write_settings

HOURLY = entry("jobs", "hourly", "report", cron="0 * * * *")


@pytest.fixture
def script(monkeypatch):
    """Makes the `report` kind say each of these steps in turn, raise it, or wait for it; the last one repeats."""

    def install(*steps):
        left, started = list(steps), asyncio.Event()

        async def run(options, request):
            step = left.pop(0) if len(left) > 1 else left[0]
            started.set()
            if isinstance(step, Exception):
                raise step
            if isinstance(step, asyncio.Event):
                await step.wait()
            return Outcome(Document.saying(request.desk.texts("common.verbatim", text=step)))

        monkeypatch.setattr(report, "plugin", replace(report.plugin, run=run))
        return started

    return install


def posts(discord):
    return [message for message in discord.messages() if not message.pinned]


async def pass_hours(service, clock, hours):
    for _ in range(hours):
        clock.advance(minutes=59)
        for _ in range(3):
            await service.tick()
            clock.advance(seconds=20)


async def test_a_hanging_job_does_not_make_the_briefing_late(start_bot, discord, clock, script):
    clock.set("2026-03-09T06:59+09:00")
    started = script(asyncio.Event())
    service = await start_bot(HOURLY + MORNING)
    clock.advance(minutes=1)
    service.wake()
    await started.wait()

    clock.advance(minutes=30)
    service.wake()

    await discord.wait_for(lambda: posts(discord))
    [hanging] = await runs.history(service.desk.db.read, 0, "hourly", 9)
    assert "☀️" in posts(discord)[0].text and (hanging.status, hanging.attempts) == ("running", 1)


async def test_a_kind_that_breaks_while_it_is_planned_stops_no_other_job(start_bot, discord, clock, monkeypatch):
    monkeypatch.setattr(report, "plugin", replace(report.plugin, worth_until=lambda slot, zone: 1 / 0))
    service = await start_bot(HOURLY + MORNING)
    clock.advance(days=1)
    await service.tick()

    assert ["☀️" in message.text for message in posts(discord)] == [True]


async def test_a_job_cut_short_resumes_at_the_next_start(start_bot, discord, clock, script):
    started = script(asyncio.Event(), "Finished")
    service = await start_bot(HOURLY)
    clock.advance(minutes=30)
    service.wake()
    await started.wait()

    await start_bot(HOURLY)

    assert [message.text for message in posts(discord)] == ["Finished"]


async def test_a_job_is_stopped_at_its_time_limit(start_bot, clock, script, monkeypatch):
    monkeypatch.setattr(runner, "TIME_LIMIT", timedelta(milliseconds=10))
    script(asyncio.Event())
    service = await start_bot(HOURLY)
    await pass_hours(service, clock, 1)

    [run] = await runs.history(service.desk.db.read, 0, "hourly", 9)
    assert (run.status, run.error.key) == ("failed", "jobs.too_slow")


async def test_a_passing_failure_is_tried_again(start_bot, discord, clock, script):
    script(RuntimeError(), "Second time")
    await pass_hours(await start_bot(HOURLY), clock, 1)

    assert [message.text for message in posts(discord)] == ["Second time"]


async def test_a_job_that_keeps_failing_tells_the_owners_once_for_each_spell(start_bot, discord, clock, script):
    broken = Refused("common.verbatim", text="The disk is gone")
    script(*[broken] * 12, "Mended", broken)
    await pass_hours(await start_bot(HOURLY), clock, 8)

    first, mended, second = posts(discord)
    assert "keeps failing · The disk is gone" in first.notification and first.notified == second.notified == {OWNER}
    assert "3 times" in first.text and "Resolved" in first.text and mended.text == "Mended"
    assert "Firing" in second.text and "History" in second.labels and not discord.dms()


async def test_any_job_can_stay_silent_while_nothing_changes(start_bot, discord, clock, script):
    script("One", "One", "Two", "Two", "One")
    await pass_hours(await start_bot(HOURLY + "only_changes = true"), clock, 5)

    assert [message.text for message in posts(discord)] == ["One", "Two", "One"]


async def test_what_was_not_delivered_does_not_count_as_said(start_bot, discord, clock, script):
    script("One")
    service = await start_bot(HOURLY + "only_changes = true")
    discord.faults.status("send", 400)
    await pass_hours(service, clock, 3)

    assert [message.text for message in posts(discord)] == ["One"]


async def test_quiet_hours_hold_a_message_but_not_the_briefing(start_bot, discord, clock, script):
    clock.set("2026-03-09T05:30+09:00")
    script("Backed up")
    nightly = entry("jobs", "nightly", "report", cron="0 6 * * *")
    service = await start_bot(nightly + MORNING + '[schedule]\nquiet_hours = "22:00-08:00"')
    await pass_hours(service, clock, 1)
    clock.set("2026-03-09T07:30+09:00")
    await service.tick()
    assert ["☀️" in message.text for message in posts(discord)] == [True]

    clock.advance(minutes=30)
    await service.tick()
    assert posts(discord)[1].text == "Backed up"


async def test_the_alarm_rings_on_the_minute_of_the_desks_clock(desk, clock):
    clock.set("2026-03-09T07:29:59.990+09:00")
    rung = asyncio.Event()

    async def ring():
        rung.set()

    with alarms(desk, ring):
        assert await asyncio.wait_for(rung.wait(), 10)


def test_the_command_line_keeps_a_runs_output(cli, tmp_path):
    write_settings(tmp_path, HOURLY)
    ran = cli("jobs", "run", "hourly", "--json").json

    assert cli("jobs", "history", "hourly", "--json").json == [ran] and "No ticket" in ran["text"]
    assert cli("jobs", "remove", "hourly").exit_code == 1
