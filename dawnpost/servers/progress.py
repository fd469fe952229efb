"""What `/healthz` says: whether the bot is getting its work done. Anyone may read it, so it holds only ages."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from dawnpost.cron.worker import Worker
from dawnpost.desk.desk import Desk
from dawnpost.state import outbox

ROUND_SECONDS = 120
UNSENT_SECONDS = 15 * 60


@dataclass(frozen=True)
class Progress:
    desk: Desk
    connected: Callable[[], bool]
    scheduler: Worker

    async def report(self) -> dict[str, object]:
        last_round, oldest = self.scheduler.last_round, await outbox.oldest_pending(self.desk.db.read)
        since_round = None if last_round is None else int(time.monotonic() - last_round)
        unsent_for = None if oldest is None else max(int((self.desk.now() - oldest).total_seconds()), 0)
        parts: dict[str, dict[str, object]] = {
            "gateway": {"ok": self.connected()},
            "scheduler": {
                "ok": since_round is not None and since_round <= ROUND_SECONDS,
                "last_round_seconds": since_round,
            },
            "outbox": {"ok": (unsent_for or 0) <= UNSENT_SECONDS, "oldest_unsent_seconds": unsent_for},
        }
        return {"ok": all(part["ok"] for part in parts.values()), **parts}
