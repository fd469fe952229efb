import pytest

from tests.support.alerting import Monitor


@pytest.fixture
def monitor(start_bot, discord, clock):
    return Monitor(start_bot, discord, clock)
