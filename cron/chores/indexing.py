"""Puts new messages into the search index and, with the `embeddings` extra, gives each item its vector."""

import logging
from datetime import timedelta

from dawnpost.core.errors import Problem
from dawnpost.core.pauses import Pauses
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import meaning, retrieval
from dawnpost.desk.today import health

log = logging.getLogger(__name__)

RETRY_AFTER = timedelta(hours=1)


async def work(desk: Desk) -> None:
    await retrieval.index_events(desk)
    pauses = desk.kept(Pauses)
    if pauses.holds("embeddings", desk.now(), RETRY_AFTER) or not await meaning.waiting(desk):
        return
    try:
        async for _ in meaning.embed(desk):
            await retrieval.index_events(desk)
    except Problem as problem:
        pauses.begin("embeddings", desk.now())
        log.warning("%s", desk.texts.plain_phrase(problem.phrase))
        await health.record_incident(desk, "embeddings", problem.phrase)
