"""What the model has cost, against the budget."""

from datetime import timedelta

from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.people import Actor
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.state import spend


async def _status_row(desk: Desk) -> Row:
    settings = desk.settings.model
    if not spending.has_model(desk):
        return Row(desk.texts("usage.no_model"))
    spent = await spending.spent_today(desk)
    return Row(desk.texts("usage.today", model=settings.name, spent=spent, budget=settings.daily_budget_usd))


async def panel(desk: Desk, actor: Actor) -> Document:
    t, sql, today = desk.texts, desk.db.read, spending.budget_day(desk)
    first = today - timedelta(days=29)
    days = [Row(t("usage.day", day=day)) for day in await spend.days_since(sql, today - timedelta(days=6))]
    total, own = await spend.usd_since(sql, first), await spend.usd_since(sql, first, actor.id)
    month = [Row(t("usage.month", total=total, own=own if desk.is_team else None)), Row(t("usage.basis"), quiet=True)]
    sections = [Section(None, [await _status_row(desk)]), Section(t("usage.week"), days), Section(None, month)]
    return Document(t("usage.title"), sections)
