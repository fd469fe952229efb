"""The demo's post, which needs nothing typed between its two closes."""

import pytest

from dawnpost.demo.desk import demo_desk
from dawnpost.desk.tickets import closing
from dawnpost.state import tickets
from tests.support.desks import OWNER, THE_OWNER


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_its_close_is_refused_and_then_accepted(clock, language):
    async with demo_desk(language, clock) as desk:
        post = await tickets.get(desk.db.read, OWNER, 6)
        first, second = [await closing.close(desk, THE_OWNER, post.id) for _ in range(2)]
    assert [result.outcome for result in first.results] == ["passed", "failed"] and first.ticket.active
    assert second.ticket.standing == "done"
