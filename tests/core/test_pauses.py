from datetime import timedelta

import pytest

from dawnpost.core.limits import Pauses

HOUR = timedelta(hours=1)


@pytest.mark.parametrize(("minutes", "held"), [(0, True), (59, True), (60, False), (-600, False)])
def test_a_pause_holds_one_chore_for_its_length_even_if_the_clock_is_set_back(clock, minutes, held):
    pauses = Pauses()
    pauses.begin("backup", clock())
    clock.advance(minutes=minutes)
    assert [pauses.holds(chore, clock(), HOUR) for chore in ("backup", "ping")] == [held, False]
