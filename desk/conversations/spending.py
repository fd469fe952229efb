"""The model's daily budget. It is the whole desk's, and its day is the desk's, whoever asks."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import date

from dawnpost.core.assistant.traces import Usage
from dawnpost.core.errors import Refused
from dawnpost.core.memory.erasures import Erasure, pseudonym
from dawnpost.core.people import DESK
from dawnpost.core.settings.models import Server
from dawnpost.desk.desk import Desk
from dawnpost.state import forgotten, spend


def servers(desk: Desk) -> list[Server]:
    """The model's servers that can be asked, the fallback last. One of the operator's own may need no key."""
    model = desk.settings.model
    return [each for each in (model, model.fallback) if each and (each.base_url or desk.settings.model_key)]


def has_model(desk: Desk) -> bool:
    return bool(servers(desk))


def budget_day(desk: Desk) -> date:
    return desk.common.today()


async def spent_today(desk: Desk) -> float:
    return await spend.usd_on(desk.db.read, budget_day(desk))


async def require_budget(desk: Desk, model: str) -> None:
    settings = desk.settings.model
    if any(settings.price_of(model)) and await spent_today(desk) >= settings.daily_budget_usd:
        raise Refused("model.over_budget", budget=settings.daily_budget_usd)


async def require_any_budget(desk: Desk, model: str) -> None:
    """Raises unless this model or the fallback may be asked. A free one always may."""
    settings = desk.settings.model
    names = [model if each is settings else each.name for each in servers(desk)]
    await require_budget(desk, min(names, key=settings.price_of, default=model))


class _UnderWay:
    """This process's requests whose cost is not recorded yet, each with the most that it can come to."""

    def __init__(self) -> None:
        self.requests: dict[asyncio.Future[None], float] = {}
        self.gate = asyncio.Lock()


@asynccontextmanager
async def allowance(desk: Desk, model: str, most_usd: float) -> AsyncIterator[None]:
    """Reserve budget for one model request, waiting while other requests could use it up.

    Record the cost inside the block.
    """
    under_way, ended = desk.kept(_UnderWay), asyncio.get_running_loop().create_future()
    if most_usd:
        async with under_way.gate:
            while others := dict(under_way.requests):
                if await spent_today(desk) + sum(others.values()) < desk.settings.model.daily_budget_usd:
                    break
                await asyncio.wait(others, return_when=asyncio.FIRST_COMPLETED)
            await require_budget(desk, model)
            under_way.requests[ended] = most_usd
    try:
        yield
    finally:
        under_way.requests.pop(ended, None)
        ended.set_result(None)


async def record(
    desk: Desk, model: str, user: int, usage: Usage, erasures_before: Sequence[Erasure] | None = None
) -> None:
    """Record a request's cost.

    It is charged to nobody if the user was erased since `erasures_before` was read, at the request's start.
    """
    async with desk.db.transaction() as sql:
        since = [] if erasures_before is None else forgotten.without(await forgotten.applied(sql), erasures_before)
        if any(not each.memories and each.audience == pseudonym(each.id, user) for each in since):
            user = DESK
        await spend.add(sql, budget_day(desk), model, user, usage)
