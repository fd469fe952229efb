"""The nightly backup."""

from datetime import timedelta

from dawnpost.core.errors import Refused
from dawnpost.core.pauses import Pauses
from dawnpost.desk import backups, health
from dawnpost.desk.desk import Desk

RETRY_AFTER = timedelta(hours=1)


async def work(desk: Desk) -> None:
    pauses = desk.kept(Pauses)
    if pauses.holds("backup", desk.now(), RETRY_AFTER):
        return
    try:
        if await backups.nightly(desk):
            await health.set_warning(desk, "backup", None)
    except Refused as refused:
        pauses.begin("backup", desk.now())
        await health.set_warning(desk, "backup", refused.phrase)
