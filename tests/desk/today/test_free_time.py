from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from dawnpost.desk.today.free_time import between

QUARTER = timedelta(minutes=15)


def at(quarters):
    return datetime(2026, 3, 9, tzinfo=UTC) + quarters * QUARTER


@given(st.lists(st.tuples(st.integers(-10, 50), st.integers(1, 12))))
def test_the_gaps_are_exactly_the_time_that_is_not_taken(taken):
    gaps = between((at(0), at(40)), [(at(start), at(start + length)) for start, length in taken])
    busy = {step for start, length in taken for step in range(start, start + length)}
    assert {step for step in range(-10, 70) if any(a <= at(step) < b for a, b in gaps)} == set(range(40)) - busy
