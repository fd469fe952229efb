"""The nightly backup, and what is left to erase from the earlier ones."""

from datetime import timedelta

from dawnpost.core.errors import Refused
from dawnpost.core.pauses import Pauses
from dawnpost.desk.desk import Desk
from dawnpost.desk.today import health
from dawnpost.desk.transfer import backups, forgetting

RETRY_AFTER = timedelta(hours=1)


async def work(desk: Desk) -> None:
    pauses = desk.kept(Pauses)
    if not pauses.holds("erasure", desk.now(), RETRY_AFTER):
        pauses.begin("erasure", desk.now())
        await _resume_forgetting(desk)
    if pauses.holds("backup", desk.now(), RETRY_AFTER):
        return
    try:
        if await backups.nightly(desk):
            await health.set_warning(desk, "backup", None)
    except Refused as refused:
        pauses.begin("backup", desk.now())
        await health.set_warning(desk, "backup", refused.phrase)


async def _resume_forgetting(desk: Desk) -> None:
    try:
        await forgetting.resume(desk)
    except Refused as refused:
        await health.set_warning(desk, "erasure", refused.phrase)
    else:
        await health.set_warning(desk, "erasure", None)
