from datetime import UTC, datetime

import pytest

from dawnpost.core.dates.runs import due_slots
from dawnpost.core.errors import BadInput
from dawnpost.state import runs
from tests.support.desks import entry, load_settings


def bins(lines, cron="0 9 * * tue"):
    return entry("jobs", "bins", "reminder", text="Bins", cron=cron) + f"\n{lines}\n"


async def test_catching_up_knows_only_the_weeks_that_are_on(start_bot, clock):
    settings = bins('interval = "2 weeks"\nstarts = 2026-03-09\nuntil = "2026-04-07"')
    await (await start_bot(settings)).bot.close()
    clock.set("2026-04-22T09:00:00+09:00")
    service = await start_bot(settings)

    history = await runs.history(service.desk.db.read, 0, "bins", 10)
    assert [f"{run.slot:%m-%d} {run.status}" for run in history] == ["04-07 ok", "03-24 missed", "03-10 missed"]


def test_after_a_very_long_outage_the_latest_slot_is_on_a_day_that_runs(tmp_path):
    settings = load_settings(tmp_path, bins('interval = "3 days"\nstarts = 2026-03-01', "*/5 * * * *"))
    since, now = datetime(2026, 3, 1, tzinfo=UTC), datetime(2026, 3, 12, tzinfo=UTC)
    latest = due_slots(settings.jobs[0], settings.zone, since, now).latest
    assert f"{latest.astimezone(settings.zone):%m-%d %H:%M}" == "03-10 23:55"


@pytest.mark.parametrize(
    ("lines", "key"),
    [
        ('interval = "2 weeks"', "bad_interval"),
        ('interval = "now and then"\nstarts = 2026-03-09', "bad_interval"),
        ("starts = 2026-03-09\nuntil = 2026-03-01", "bad_bounds"),
        ("until = 9999-12-31", "bad_bounds"),
    ],
)
def test_the_settings_refuse_a_schedule_that_cannot_be_counted(tmp_path, lines, key):
    with pytest.raises(BadInput, match=key):
        load_settings(tmp_path, bins(lines))
