"""The Health panel, and what the model has cost."""

from datetime import timedelta

from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.core.people import Actor
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import day, navigation
from dawnpost.desk.panels.navigation import Page
from dawnpost.desk.today import health
from dawnpost.state import spend

PAGE_SIZE = 10


async def panel(desk: Desk, actor: Actor, page_number: int = 0) -> Document:
    t, page = desk.texts, Page(page_number, PAGE_SIZE)
    found = await health.gather(desk, actor.id)
    troubled = {gap.source for gap in found.gaps}
    well = [Row(t("health.source_ok", source=each)) for each in found.sources if each.name not in troubled]
    sources = (day.gap_rows(t, found.gaps) + well)[page.offset :]
    if page.is_gone(len(sources)):
        return await panel(desk, actor)
    troubles = [
        *(Row(t("dashboard.paused", name=name)) for name in found.paused_briefings),
        *(Row(t("health.warning", warning=warning)) for warning in found.warnings),
        *(Row(t("jobs.line", standing=standing)) for standing in found.failed_jobs),
    ]
    all_well = not (troubles or troubled or found.backlog.error)
    read_now = Button(t.plain("health.read_now"), "health.read")
    all_sources = Button(t.plain("sources.all"), "sources")
    return Document(
        t("health.title"),
        [
            Section(None, [Row(t("health.all_well"))] if all_well else troubles),
            Section(t("health.sources"), sources[:PAGE_SIZE] or [Row(t("health.no_sources"))]),
            Section(t("health.delivery"), [Row(t("health.backlog", backlog=found.backlog))]),
            Section(t("health.model"), await _spend_rows(desk)),
            Section(
                t("health.incidents"), [Row(t("health.incident", incident=e), quiet=True) for e in found.incidents]
            ),
            controls(
                page.buttons(t, len(sources), "health"),
                [read_now, all_sources],
                [navigation.settings(t), navigation.home(t)],
            ),
        ],
        "good" if all_well else "warning",
    )


async def _spend_rows(desk: Desk) -> list[Row]:
    """The row with today's model spend, or no row on a desk that uses no model."""
    spent = await spending.spent_today(desk)
    if not (spent or spending.has_model(desk)):
        return []
    return [Row(desk.texts("health.spend", spent=spent, budget=desk.settings.model.daily_budget_usd))]


async def _status_row(desk: Desk) -> Row:
    settings = desk.settings.model
    if not spending.has_model(desk):
        return Row(desk.texts("usage.no_model"))
    spent = await spending.spent_today(desk)
    names = " → ".join(server.name for server in spending.servers(desk))
    return Row(desk.texts("usage.today", model=names, spent=spent, budget=settings.daily_budget_usd))


async def usage_panel(desk: Desk, actor: Actor) -> Document:
    """What the model has cost, against the budget."""
    t, sql, today = desk.texts, desk.db.read, spending.budget_day(desk)
    first = today - timedelta(days=29)
    days = [Row(t("usage.day", day=day)) for day in await spend.days_since(sql, today - timedelta(days=6))]
    total, own = await spend.usd_since(sql, first), await spend.usd_since(sql, first, actor.id)
    month = [Row(t("usage.month", total=total, own=own if desk.is_team else None)), Row(t("usage.basis"), quiet=True)]
    sections = [Section(None, [await _status_row(desk)]), Section(t("usage.week"), days), Section(None, month)]
    return Document(t("usage.title"), sections)
