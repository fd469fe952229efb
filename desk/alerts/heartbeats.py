"""Fires an alert for a heartbeat that has been silent too long. Only time in which a call could be heard counts."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from msgspec import Struct

from dawnpost.core.alerts import Signal
from dawnpost.core.settings.listener import Webhook
from dawnpost.desk.alerts import alerts
from dawnpost.desk.desk import Desk
from dawnpost.state import key_values

ASLEEP_AFTER = timedelta(minutes=2)
"""The desk looks every 20 s, so after a longer gap it was not running."""
STORED_EVERY = timedelta(minutes=5)
"""As much silence as a crash can lose count of."""

_KEY = "heartbeat"


class Pulse(Struct, frozen=True):
    called_at: datetime | None = None
    silence: timedelta = timedelta()
    """Since the last call or signal, so that an alert which someone resolves fires again."""


@dataclass
class _Listening:
    looked_at: datetime | None = None
    unstored: dict[str, timedelta] = field(default_factory=dict)


async def beat(desk: Desk, webhook: Webhook) -> None:
    async with desk.db.transaction() as sql:
        await key_values.put(sql, f"{_KEY}:{webhook.name}", Pulse(desk.now()))
        await alerts.receive(desk, sql, alerts.origin_of(desk, webhook), [Signal(key=_KEY, firing=False)])
        listening = desk.kept(_Listening)
        listening.unstored[webhook.name] = (listening.looked_at or desk.now()) - desk.now()


async def listen(desk: Desk) -> None:
    """Counts the time since the last look as silence. Call it at each wake-up while the port is open."""
    listening, now = desk.kept(_Listening), desk.now()
    gap, listening.looked_at = now - (listening.looked_at or now), now
    for webhook in desk.settings.listener.webhooks if desk.settings.listener else ():
        if webhook.silent_minutes:
            before = listening.unstored.get(webhook.name, timedelta())
            heard = gap if timedelta() <= gap <= ASLEEP_AFTER else timedelta()
            listening.unstored[webhook.name] = max(before + heard, timedelta())
            await _count(desk, webhook, timedelta(minutes=webhook.silent_minutes))


async def _count(desk: Desk, webhook: Webhook, limit: timedelta) -> None:
    unstored, key = desk.kept(_Listening).unstored, f"{_KEY}:{webhook.name}"
    pulse = await key_values.get(desk.db.read, key, Pulse) or Pulse()
    if unstored[webhook.name] < STORED_EVERY and pulse.silence + unstored[webhook.name] <= limit:
        return
    async with desk.db.transaction() as sql:
        pulse = await key_values.get(sql, key, Pulse) or Pulse()  # It may have been called just now.
        silence = pulse.silence + unstored[webhook.name]
        await key_values.put(sql, key, Pulse(pulse.called_at, timedelta() if silence > limit else silence))
        if silence > limit:
            t = desk.common.texts
            signal = Signal(
                key=_KEY,
                title=t.plain("alerts.heartbeat.title", name=webhook.name),
                text=t.plain("alerts.heartbeat.text", at=pulse.called_at, minutes=webhook.silent_minutes),
                severity="critical" if webhook.urgent else "warning",
            )
            await alerts.receive(desk, sql, alerts.origin_of(desk, webhook), [signal])
        unstored[webhook.name] = timedelta()
