import pytest

from dawnpost.agent.changes.kind import Asker
from dawnpost.agent.changes.proposals import all_kinds
from dawnpost.agent.changes.sources import Add
from dawnpost.core.people import DESK
from dawnpost.desk.sources import source_edits
from tests.standins.calendars import calendar, event
from tests.standins.discord import CHANNEL, MEMBER
from tests.standins.site import Answer
from tests.support.desks import A_MEMBER
from tests.support.failures import fails_saying


@pytest.fixture
def site(site, public):
    return site


@pytest.fixture
def change(desk):
    return all_kinds(desk)["source_add"], Asker(desk, A_MEMBER, DESK, CHANNEL)


async def test_a_proposed_calendar_is_not_asked_until_it_is_confirmed(site, desk, change):
    kind, asker = change
    url = site.serve("/term.ics", Answer(calendar(event("DTSTART:20260309T050000Z", title="Dentist"))))
    plan = await kind.plan(asker, Add(kind="calendar", address=url, name="term"))
    assert not plan.reversible and site.visits == []
    assert "for you alone" in plan.description and url in plan.description

    done = await kind.apply(asker, plan.arguments)

    assert "1 event" in done.receipt and "Dentist" not in done.receipt
    assert [(each.name, each.private_to) for each in desk.settings.sources] == [("term", MEMBER)]


@pytest.mark.parametrize(
    "path", ["/private-[redacted]", "/0123456789abcdef0123456789.ics", "/feed?authtoken=abcd1234efgh"]
)
async def test_a_secret_address_is_sent_to_the_slash_command(site, change, path):
    kind, asker = change
    with fails_saying("/source add"):
        await kind.plan(asker, Add(kind="calendar", address=site.url + path))


async def test_a_refusal_in_the_open_names_no_private_source(site, desk, change):
    kind, asker = change
    url = site.serve("/term.ics", Answer(calendar()))
    await source_edits.add(desk, A_MEMBER, source_edits.Draft(kind="calendar", address=url, name="therapy"))
    with fails_saying("You have that source already"):
        await kind.plan(asker, Add(kind="calendar", address=url))
