"""The Health panel."""

from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.core.people import Actor
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import day, navigation
from dawnpost.desk.panels.paging import Page
from dawnpost.desk.today import health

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
            controls(page.buttons(t, len(sources), "health"), [read_now, all_sources, navigation.home(t)]),
        ],
        "good" if all_well else "warning",
    )


async def _spend_rows(desk: Desk) -> list[Row]:
    """Nothing on a desk that uses no model."""
    spent = await spending.spent_today(desk)
    if not (spent or spending.has_model(desk)):
        return []
    return [Row(desk.texts("health.spend", spent=spent, budget=desk.settings.model.daily_budget_usd))]
