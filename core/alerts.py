"""An alert, and how a signal or a person changes it."""

from datetime import datetime, timedelta
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.errors import Phrase
from dawnpost.core.people import DESK, id_text

Status = Literal["firing", "acknowledged", "resolved"]
Severity = Literal["critical", "warning", "info"]

FLAP_WINDOW = timedelta(minutes=30)
"""An alert that fires so soon after it was resolved is the same one, on the same message."""
SETTLE, LONGEST_SETTLE = timedelta(minutes=5), timedelta(minutes=15)
"""One that comes and goes must keep firing so long for each time it came back, before anyone is pinged again."""


class Signal(Struct, frozen=True, kw_only=True):
    """What a sender says of one thing: that it is wrong, or is right again."""

    key: str
    firing: bool = True
    title: str = ""
    text: str = ""
    url: str = ""
    severity: Severity = "warning"


class Route(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Where an alert is posted and whom it reaches. What is left out comes from `[alerts]`."""

    notify: tuple[int, ...] = ()
    on_call: bool = False
    escalate_minutes: int | None = None
    channel: int | None = None
    reader: int = DESK
    """The audience of its message. With no channel, a user's goes by DM."""


class Origin(Struct, frozen=True, kw_only=True):
    """What raises alerts."""

    kind: Literal["watch", "job", "webhook"]
    name: str
    route: Route = Route()
    audience: int = DESK
    check: str = ""
    """For a ticket that is made of its alert."""

    @property
    def stored(self) -> str:
        return f"{self.kind}:{self.name}"


class Alert(Struct, frozen=True, kw_only=True):
    id: int = 0
    origin: str
    key: str
    title: str
    text: str = ""
    url: str = ""
    severity: Severity = "warning"
    status: Status = "firing"
    count: int = 1
    flaps: int = 0
    """How often it fired again after it was resolved."""
    fired_at: datetime
    last_at: datetime
    acknowledged_at: datetime | None = None
    acknowledged_by: int | None = None
    resolved_at: datetime | None = None
    resolved_by: int | None = None
    """None when its sender said so."""
    silenced_until: datetime | None = None
    ticket: int | None = None
    ticket_check: str = ""
    route: Route = Route()
    told_at: datetime | None = None
    announce_at: datetime | None = None
    escalate_at: datetime | None = None
    reached: tuple[int, ...] = ()
    """The users and roles in line who have had their turn."""
    audience: int = DESK

    @property
    def source(self) -> str:
        """The name of its watch, job or webhook."""
        return self.origin.partition(":")[2]

    @property
    def failing_job(self) -> str | None:
        return self.source if self.origin.startswith("job:") else None

    @property
    def is_open(self) -> bool:
        return self.status != "resolved"

    @property
    def critical(self) -> bool:
        return self.severity == "critical"

    @property
    def time_to_acknowledge(self) -> timedelta | None:
        return self.acknowledged_at - self.fired_at if self.acknowledged_at else None

    @property
    def time_to_resolve(self) -> timedelta | None:
        return self.resolved_at - self.fired_at if self.resolved_at else None

    def is_silenced(self, now: datetime) -> bool:
        return self.silenced_until is not None and now < self.silenced_until


class Headline(Struct, frozen=True):
    """An alert as the dashboard and the briefing name it."""

    id: int
    title: str
    status: Status
    critical: bool
    job: str | None
    """The job that keeps failing, if that is what it says."""

    @classmethod
    def of(cls, alert: Alert) -> "Headline":
        return cls(alert.id, alert.title, alert.status, alert.critical, alert.failing_job)


class Called(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Whom a message about alerts is addressed to."""

    users: tuple[int, ...] = ()
    roles: tuple[int, ...] = ()
    on_call: tuple[int, ...] = ()
    why: Phrase | None = None
    """Why the owners stand in for whoever is on call."""
    escalated: bool = False

    def includes(self, other: "Called") -> bool:
        return {*other.users, *other.roles} <= {*self.users, *self.roles}

    def joined(self, other: "Called") -> "Called":
        names = ("users", "roles", "on_call")
        both = {name: tuple(dict.fromkeys(getattr(self, name) + getattr(other, name))) for name in names}
        return replace(self, **both, why=self.why or other.why, escalated=self.escalated and other.escalated)


def fired(last: Alert | None, origin: Origin, signal: Signal, now: datetime) -> Alert:
    """The alert after a firing signal, given the latest one of its key. A new one has the id 0."""
    fresh = Alert(
        origin=origin.stored,
        key=signal.key,
        title=signal.title,
        text=signal.text,
        url=signal.url,
        severity=signal.severity,
        fired_at=now,
        last_at=now,
        announce_at=now,
        route=origin.route,
        ticket_check=origin.check,
        audience=origin.audience,
    )
    if last is None:
        return fresh
    if last.resolved_at and now - last.resolved_at > FLAP_WINDOW and not last.is_silenced(now):
        return replace(fresh, ticket=last.ticket)
    said = {name: getattr(fresh, name) for name in ("title", "text", "url", "severity", "route", "ticket_check")}
    alert = replace(last, **said, count=last.count + 1, last_at=now)
    if last.resolved_at:
        escalate_at = last.escalate_at and last.escalate_at + (now - last.resolved_at)  # Only firing time counts.
        alert = replace(
            alert, status="firing", flaps=last.flaps + 1, resolved_at=None, resolved_by=None, escalate_at=escalate_at
        )
    elif last.critical:  # Or a value that hovers at the critical mark would ping at each crossing.
        alert = replace(alert, severity="critical")
    if last.is_silenced(now):
        return replace(alert, announce_at=last.silenced_until)
    if not last.told_at:
        return replace(alert, announce_at=now if alert.critical else last.announce_at or now)
    if alert.critical and not last.critical:
        soonest = last.told_at + SETTLE if alert.flaps > 1 else now
        return replace(alert, status="firing", announce_at=max(now, soonest), escalate_at=None)
    return alert if last.is_open else replace(alert, announce_at=_again_at(alert, last.told_at, now))


def _again_at(alert: Alert, told_at: datetime, now: datetime) -> datetime:
    """When an alert that has just come back pings again, if it is still firing then."""
    if alert.flaps == 1 and now - told_at >= SETTLE:
        return now
    settled = now + min(SETTLE * alert.flaps, LONGEST_SETTLE)
    return settled if alert.critical or alert.flaps == 1 else max(settled, told_at + FLAP_WINDOW)


def acknowledged(alert: Alert, user: int, now: datetime) -> Alert:
    if alert.status != "firing":
        return alert
    first = alert.acknowledged_at or now
    return replace(alert, status="acknowledged", acknowledged_at=first, acknowledged_by=user, escalate_at=None)


def resolved(alert: Alert, user: int | None, now: datetime) -> Alert:
    """The alert, resolved. Its escalation is kept, so that one which flaps unseen still gets to the next in line."""
    if not alert.is_open:
        return alert
    escalate_at, announce_at = None if user else alert.escalate_at, None if alert.told_at else alert.announce_at
    return replace(
        alert, status="resolved", resolved_at=now, resolved_by=user, escalate_at=escalate_at, announce_at=announce_at
    )


def cleared(alert: Alert, now: datetime) -> Alert:
    """The alert after its sender has said that it is over.

    An edit is easily missed, so the end of an outage that people were left worrying about is announced.
    """
    was_left = alert.told_at and not alert.announce_at and now - alert.told_at >= SETTLE
    is_news = was_left and (alert.critical or alert.origin.startswith("watch:"))
    return replace(resolved(alert, None, now), announce_at=now) if is_news else resolved(alert, None, now)


def silenced(alert: Alert, until: datetime) -> Alert:
    """The alert, silenced until then. If it is firing when the time is over, it is announced anew."""
    announce_at = until if alert.is_open or not alert.told_at else None
    return replace(alert, silenced_until=until, announce_at=announce_at, escalate_at=None)


def shape(alert: Alert) -> dict[str, object]:
    """An alert as JSON shows it."""
    same = ("id", "title", "status", "severity", "source", "key", "text", "url", "count", "ticket")
    times = ("fired_at", "last_at", "acknowledged_at", "resolved_at", "silenced_until")
    people = {name: id_text(getattr(alert, name)) for name in ("acknowledged_by", "resolved_by")}
    return {name: getattr(alert, name) for name in (*same, *times)} | people
