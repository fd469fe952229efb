"""The demo's alerts: one that cleared overnight, and one that fires as the demo opens."""

from dawnpost.core.alerts import Origin, Route, Signal
from dawnpost.demo.scene import Scene
from dawnpost.desk.alerts import alerts, announcing
from dawnpost.desk.desk import Desk

_MONITOR = Origin(kind="webhook", name="prometheus", route=Route(on_call=True, escalate_minutes=0))


async def _send(desk: Desk, signal: Signal) -> None:
    async with desk.db.transaction() as sql:
        await alerts.receive(desk, sql, _MONITOR, [signal])


async def alerts_overnight(desk: Desk, scene: Scene) -> None:
    await _send(desk, Signal(key="latency", title=scene.say("Slow API", "API 지연"), severity="critical"))
    await _send(desk, Signal(key="latency", firing=False))
    await announcing.announce(desk)


async def fire(desk: Desk) -> None:
    t = desk.texts
    signal = Signal(key="disk", title=t.plain("demo.alert"), text=t.plain("demo.alert_text"), severity="critical")
    for _ in range(3):
        await _send(desk, signal)
