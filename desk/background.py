"""Keeps one item of background work that fails from holding up the others, or from being tried at every wake."""

import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta

from dawnpost.core.errors import Phrase
from dawnpost.core.limits import Pauses
from dawnpost.desk.desk import Desk
from dawnpost.state import incidents
from dawnpost.state.disk import is_of_the_whole_database
from dawnpost.state.incidents import Incident

log = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=10)


class _Failing(set[str]):
    """The items whose last try failed, which Health has been told of."""


async def attempt(desk: Desk, item: str, work: Callable[[], Awaitable[object]]) -> bool:
    """Do the work for one item unless it failed a short while ago, and return whether it was done.

    A failure that is not the item's own, such as a full disk, is raised. `item` names it in the log.
    """
    pauses, failing = desk.kept(Pauses), desk.kept(_Failing)
    if item in failing and pauses.holds(item, desk.now(), RETRY_AFTER):
        return False
    try:
        await work()
    except Exception as error:
        if is_of_the_whole_database(error):
            raise
        log.exception("%s failed, and will be tried again later", item)
        pauses.begin(item, desk.now())
        if item not in failing:
            failing.add(item)
            detail = Phrase.of("health.set_aside", error=type(error).__name__)
            async with desk.db.transaction() as sql:
                await incidents.add(sql, Incident(desk.now(), "background", detail))
        return False
    failing.discard(item)
    return True
