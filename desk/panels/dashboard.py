"""The dashboard, drawn from its state JSON."""

from dawnpost.core.attention import Habits
from dawnpost.core.documents import Choice, Document, Menu, Row, Section, controls
from dawnpost.core.time import When
from dawnpost.desk.panels import alerts, briefing, day, events, navigation, runs
from dawnpost.desk.today.dashboard import DashboardState
from dawnpost.templates.texts import Texts

NEEDS, EVENTS, TILES, GAPS = 4, 5, 4, 2


def draw(t: Texts, state: DashboardState) -> Document:
    needs = day.needs_rows(t, state.needs, NEEDS, state.needs_count)
    needs += day.long_overdue_rows(t, state.long_overdue)
    habits, up_next = Habits(state.events), state.next_event
    today = events.day_rows(t, state.events, state.day, EVENTS, habits=habits, finished=state.finished, up_next=up_next)
    today = today if today or needs or state.hidden else [day.nothing_row(t, state.gaps)]
    (needs if needs else today).extend(day.hidden_rows(t, state.hidden))
    later = [up_next] if up_next and up_next.start.day(t.zone) > state.day else []
    gaps = day.gap_rows(t, state.gaps, GAPS)
    paused = [Row(t("dashboard.paused", name=job.name)) for job in state.jobs if job.paused and job.kind == "briefing"]
    said = {each.job for each in state.alerts[: alerts.AT_THE_HEAD]}
    troubles = [
        *(Row(t("dashboard.job_failed", name=job.name)) for job in state.jobs if job.failed and job.name not in said),
        *(Row(t("health.warning", warning=warning)) for warning in state.warnings),
    ]
    more = Menu(t.plain("plugins.more_panels"), "panel", (), tuple(Choice(name, name) for name in state.panels))
    sections = [
        Section(None, alerts.head_rows(t, state.alerts, state.alerts_count)),
        Section(None, gaps + day.capped(t, paused, 2)),
        Section(t("today.needs"), needs),
        Section(None, runs.rows(t, state.runs)),
        Section(t("today.today"), today),
        Section(t("today.coming"), day.later_rows(t, later)),
        Section(t("today.status"), day.capped(t, day.tile_rows(t, state.tiles), TILES)),
        Section(None, _counts(t, state)),
        Section(None, day.capped(t, troubles, 4)),
        controls(navigation.to_panels(t), [more] if state.panels else []),
    ]
    tone = alerts.tone(state.alerts, "warning" if gaps or paused or troubles else "plain")
    return briefing.squeezed(Document(t("dashboard.title", day=state.day), sections, tone))


def _counts(t: Texts, state: DashboardState) -> list[Row]:
    tickets = [t(f"tickets.count.{status}", count=count) for status, count in state.tickets.items() if count]
    candidates = [t(f"dashboard.count.{name}", count=count) for name, count in state.candidates.items() if count]
    lines = [t("dashboard.tickets", counts=t.series(tickets))]
    if candidates:
        lines.append(t("dashboard.candidates", counts=t.series(candidates)))
    if upcoming := min(((job.next_run, job.name) for job in state.jobs if job.next_run), default=None):
        lines.append(t("dashboard.next_job", at=When(upcoming[0]), name=upcoming[1]))
    return [Row(line, quiet=True) for line in lines]
