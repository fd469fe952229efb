"""Calls an outside monitor after each delivered briefing. Its silence is how the monitor learns of a dead bot."""

from datetime import timedelta

from dawnpost.core.errors import Phrase, Problem
from dawnpost.core.pauses import Pauses
from dawnpost.desk.desk import Desk
from dawnpost.desk.today import health
from dawnpost.state import marks, outbox

RETRY_AFTER = timedelta(minutes=2)
WORTH_FOR = timedelta(hours=12)
"""A ping for an older briefing would tell the monitor that all is well when it may not be."""

_MARK = "ping.outbox"


async def work(desk: Desk) -> None:
    url, now, pauses = desk.settings.ping_url, desk.now(), desk.kept(Pauses)
    if url is None or pauses.holds("ping", now, RETRY_AFTER):
        return
    briefings = [job.name for job in desk.settings.jobs if job.kind == "briefing"]
    done = await marks.get(desk.db.read, _MARK, int) or 0
    if (latest := await outbox.latest_sent(desk.db.read, briefings, done, now - WORTH_FOR)) is None:
        return
    from dawnpost.plugins.web import Web

    try:
        async with Web() as web:
            (await web.request("GET", url.reveal())).check()
    except Problem as problem:
        pauses.begin("ping", now)
        await health.set_warning(desk, "ping", Phrase.of("health.ping_failed", problem=problem.phrase))
        return
    async with desk.db.transaction() as sql:
        await marks.put(sql, _MARK, latest)
    await health.set_warning(desk, "ping", None)
