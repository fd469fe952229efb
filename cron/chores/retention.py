"""Once a day, deletes what has been kept long enough."""

from dataclasses import dataclass
from datetime import date

from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import retention
from dawnpost.desk.transfer import forgetting


@dataclass
class _Swept:
    day: date | None = None


async def work(desk: Desk) -> None:
    swept, today = desk.kept(_Swept), desk.today()
    if swept.day != today:
        if await retention.trusts_clock(desk):
            await forgetting.expire(desk)
            await retention.prune(desk)
        swept.day = today
