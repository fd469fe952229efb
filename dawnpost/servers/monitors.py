"""Reads what a monitor sends as signals: Prometheus Alertmanager's body, which is Grafana's too, and Uptime Kuma's."""

from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from dawnpost.core.alerts import Severity, Signal
from dawnpost.desk.integrations.webhooks import Delivery
from dawnpost.servers.deliveries import decode
from dawnpost.templates.texts import Texts

_SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys(("critical", "crit", "page", "emergency", "fatal", "disaster", "p0", "p1", "sev1"), "critical"),
    **dict.fromkeys(("info", "informational", "none"), "info"),
}
_DOWN, _UP = 0, 1
"""Uptime Kuma's statuses. The others, pending and in maintenance, change nothing."""


class _Alert(Struct):
    status: Literal["firing", "resolved"]
    labels: dict[str, Any] | None = None
    annotations: dict[str, Any] | None = None
    fingerprint: str = ""
    link: str = field(default="", name="generatorURL")


class _Group(Struct, rename="camel"):
    alerts: list[_Alert]
    group_key: str = ""
    truncated_alerts: int = 0


def parse_alertmanager(body: bytes, t: Texts) -> Delivery:
    """Reads Alertmanager's body. What its `max_alerts` cut off is an alert itself, so that it is not lost unseen."""
    sent = decode(body, _Group)
    cut = Signal(
        key=f"cut {sent.group_key}",
        firing=sent.truncated_alerts > 0,
        title=t.plain("alerts.cut_off", count=sent.truncated_alerts) if sent.truncated_alerts else "",
    )
    return Delivery(signals=(*_signals(sent.alerts), cut))


def _signals(alerts: list[_Alert]) -> list[Signal]:
    """A signal for each alert. Those that would have the same title get the labels in which they differ."""
    alike: dict[str, list[tuple[Signal, dict[str, Any]]]] = {}
    for alert in alerts:
        signal = _signal(alert)
        alike.setdefault(signal.title, []).append((signal, alert.labels or {}))
    signals = []
    for title, group in alike.items():
        common = group[0][1]
        for _, labels in group:
            common = {name: value for name, value in common.items() if labels.get(name) == value}
        for signal, labels in group:
            own = ", ".join(str(value) for name, value in labels.items() if name not in common and name[:2] != "__")
            signals.append(replace(signal, title=f"{title} ({own})") if own else signal)
    return signals


def _signal(alert: _Alert) -> Signal:
    labels, notes = (
        {key: str(value) for key, value in (each or {}).items() if value} for each in (alert.labels, alert.annotations)
    )
    key = alert.fingerprint or repr(sorted(labels.items()))
    name, severity = labels.pop("alertname", ""), labels.pop("severity", "")
    title = ": ".join(dict.fromkeys(filter(None, (name, notes.get("summary")))))
    if (instance := labels.pop("instance", "")) not in title:
        title = f"{title} ({instance})" if title else instance
    others = ", ".join(f"{label}={value}" for label, value in labels.items() if not label.startswith("__"))
    return Signal(
        key=key,
        firing=alert.status == "firing",
        title=title or others,
        text="\n".join(filter(None, (notes.get("description") or notes.get("message"), others))),
        url=notes.get("runbook_url") or alert.link,
        severity=_SEVERITIES.get(severity.strip().lower(), "warning"),
    )


class _Heartbeat(Struct):
    status: int
    msg: str | None = None


class _Monitor(Struct):
    id: int | str
    name: str = ""
    url: str | None = None


class _Kumas(Struct):
    msg: str
    heartbeat: _Heartbeat | None = None
    monitor: _Monitor | None = None


def parse_uptime_kuma(body: bytes, t: Texts) -> Delivery:
    """Reads Uptime Kuma's body. Its Test button and its certificate warnings send a message and no monitor."""
    sent = decode(body, _Kumas)
    if not (sent.heartbeat and sent.monitor):
        return Delivery(signals=(Signal(key=sent.msg, title=sent.msg, severity="info"),) if sent.msg.strip() else ())
    if sent.heartbeat.status not in (_DOWN, _UP):
        return Delivery()
    signal = Signal(
        key=f"monitor {sent.monitor.id}",
        firing=sent.heartbeat.status == _DOWN,
        title=t.plain("alerts.down", name=sent.monitor.name),
        text=sent.heartbeat.msg or "",
        url=sent.monitor.url or "",
    )
    return Delivery(signals=(signal,))
