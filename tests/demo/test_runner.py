"""The demo's scripted agent."""

import pytest

from dawnpost.demo.desk import demo_desk
from dawnpost.desk.tickets import runs
from tests.support.desks import THE_OWNER
from tests.support.runners import finish, ledger_of


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_its_second_attempt_is_published_and_goes_live(clock, language):
    async with demo_desk(language, clock) as desk:
        run = await finish(desk, await runs.start(desk, THE_OWNER, 7, "coder"))
        assert (run.state, run.attempt) == ("review", 2)
        run = await finish(desk, await runs.publish(desk, THE_OWNER, run.id, run.commit_hash))
        assert run.state == "closed" and len((await ledger_of(desk, run)).results) == 3
