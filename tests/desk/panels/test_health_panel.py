import pytest

from dawnpost.core.assistant.traces import Usage
from dawnpost.desk.panels.health import panel
from dawnpost.state import spend
from tests.support.desks import THE_OWNER


async def test_a_desk_without_a_model_is_told_of_no_spend(desk):
    assert "Model" not in (await panel(desk, THE_OWNER)).as_text()


@pytest.mark.parametrize(
    ("language", "usd", "shown"),
    [
        ("en", 0.25, "$0.25 of $1.00 spent today."),
        ("en", 0.001, "Under $0.01 of $1.00"),
        ("en", 1.02, "The budget is used up."),
        ("ko", 0.25, "$1.00 중 $0.25"),
    ],
)
async def test_todays_spend_is_shown_against_the_budget(make_desk, language, usd, shown):
    desk = await make_desk(language=language)
    async with desk.db.transaction() as sql:
        await spend.add(sql, desk.today(), "a-model", THE_OWNER.id, Usage(calls=1, usd=usd))
    assert shown in (await panel(desk, THE_OWNER)).as_text()
