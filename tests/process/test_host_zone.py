import pytest

from tests.support.desks import MORNING

NEXT = ("jobs", "next", "morning", "--at", "2026-03-09T00:00:00+09:00", "--count", "1", "--json")


@pytest.mark.parametrize("host", ["Asia/Seoul", "KST-9"])
async def test_with_no_timezone_the_briefing_comes_by_the_host_s_clock(processes, host):
    processes.path.write_text(MORNING)
    processes.environ["TZ"] = host
    assert await processes.finish(*NEXT) == (0, '["2026-03-09T07:30:00+09:00"]\n')


async def test_a_host_s_zone_with_no_known_name_is_not_taken_for_utc(processes):
    processes.path.write_text(MORNING)
    processes.environ["TZ"] = "XYZ-4"
    status, output = await processes.finish(*NEXT)
    assert status == 2 and "timezone" in output
