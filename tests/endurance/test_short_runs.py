"""A short, seeded version of each long run in `benchmarks/`."""

import subprocess
import sys
from datetime import date

import pytest

from benchmarks import accidents, disks, kills, year

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it sets limits in Linux's own way")


async def test_two_weeks_with_every_mishap_and_a_clock_change(tmp_path):
    figures, faults = await year.run(
        tmp_path, "Australia/Lord_Howe", 14, 1, first=date(2026, 9, 22), keep_days=2, rounds=1, longest=year.DAY
    )
    assert faults == {} and figures["slots"]["sent"] > 20 and len(figures["mishaps"]) > 4
    assert set(figures["edits"]) == set(year.EDITS) and set(figures["accidents"]) == set(accidents.KINDS)


async def test_kills_lose_and_double_nothing(tmp_path):
    figures, faults = await kills.run(tmp_path, 2, seed=1)
    assert faults == {} and figures["messages"] >= 8


@linux_only
@pytest.mark.parametrize(
    ("fault", "command"),
    [
        (disks.full, "ticket open More"),
        (disks.full, "doctor"),
        (disks.read_only, "run"),
        (disks.read_only, "doctor"),
        (disks.read_only, "restore copy.db"),
        (disks.damaged_header, "ticket list"),
        (disks.damaged_pages, "backup copy.db"),
        (disks.damaged_pages, "doctor"),
        (disks.newer, "run"),
    ],
)
async def test_a_command_names_a_bad_disk_and_makes_nothing_worse(fault, command):
    assert await disks.on_command_line(fault, [command]) == {command: "names the cause", "afterwards": "whole"}


@linux_only
@pytest.mark.parametrize("fault", [disks.full, disks.damaged_pages, disks.newer])
async def test_so_does_the_running_bot(fault):
    verdicts = await disks.under_the_bot(fault, linger=0)
    assert verdicts["/ticket open"] == "names the cause" and "FAULT" not in str(verdicts)


@linux_only
@pytest.mark.parametrize("case", ["gigabyte_answer", "compression_bomb", "entity_bomb", "event_every_second"])
def test_input_far_past_a_limit_is_refused_under_a_cap(case, pytestconfig):
    """The costly pattern takes its ten seconds, so the file tools' tests have it, with a shorter limit."""
    command = [sys.executable, "-m", "benchmarks.limits", case]
    result = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
