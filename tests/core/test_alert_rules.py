from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dawnpost.core import alerts
from dawnpost.core.alerts import Origin, Signal

DEEDS = st.sampled_from(["warning", "critical", "clear", "resolve", "ack", "silence", "announce"])


@given(st.lists(st.tuples(DEEDS, st.integers(0, 90)), max_size=40))
def test_a_firing_alert_was_told_of_or_is_going_to_be_and_never_during_a_silence(actions):
    now, origin = datetime(2026, 3, 9, tzinfo=UTC), Origin(kind="webhook", name="prom")
    alert = alerts.fired(None, origin, Signal(key="k"), now)
    for action, minutes in actions:
        now += timedelta(minutes=minutes)
        if action in ("warning", "critical"):
            alert = alerts.fired(alert, origin, Signal(key="k", severity=action), now)
            assert alert.is_open
        elif action == "clear":
            alert = alerts.cleared(alert, now)
        elif action == "resolve":
            alert = alerts.resolved(alert, 300, now)
        elif action == "ack":
            alert = alerts.acknowledged(alert, 300, now)
        elif action == "silence":
            alert = alerts.silenced(alert, now + timedelta(hours=1))
        elif alert.announce_at and alert.announce_at <= now:
            alert = replace(alert, told_at=now, announce_at=None)

        assert alert.told_at or alert.announce_at
        assert not (alert.is_open and alert.is_silenced(now)) or alert.announce_at == alert.silenced_until
        assert alert.is_open == (alert.resolved_at is None)
