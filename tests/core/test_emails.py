import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.emails import without_emails
from dawnpost.core.facts import Harvest, LoggedError
from dawnpost.desk.sources import sources
from dawnpost.desk.today import systems
from dawnpost.plugins.parsers.log_lines import errors_in
from tests.support.desks import FakeClock, entry


@pytest.mark.parametrize(
    ("line", "masked"),
    [
        ("no card for Mina.Cho+shop@mail.example.co.kr.", "no card for [email]."),
        ("user=o'neil@example.org, to <김민아@예시.한국>", "user=[email], to <[email]>"),
        ("GET /reset?to=mina%40example.org&n=1", "GET /reset?to=[email]&n=1"),
        ("mina@example.org님의 결제", "[email]님의 결제"),
        ("cut at mina@exa…", "cut at [email]"),
        ("react@18.2.0 at root@db, @app.route", "react@18.2.0 at root@db, @app.route"),
    ],
)
def test_addresses_are_masked_and_nothing_else(line, masked):
    assert without_emails(line) == masked


@given(st.from_regex(r"[a-z0-9][a-z0-9._+-]{0,30}@([a-z0-9-]{1,12}\.){1,3}[a-z]{2,6}", fullmatch=True))
def test_any_usual_address_is_masked_whole(address):
    assert without_emails(f"for {address} failed") == "for [email] failed"


def test_errors_that_differ_in_the_address_are_one_group():
    text = 'ERROR no card for ana@example.org\n{"level": "error", "msg": "no card for bo@example.net"}'
    assert [(each.text, each.count) for each in errors_in(text, (), (), FakeClock()())] == [("no card for [email]", 2)]


async def test_an_address_that_is_already_stored_is_not_shown(make_desk, clock):
    desk, before = await make_desk(entry("sources", "app", "logs", path="app.log")), clock()
    clock.advance(minutes=1)
    [source], harvest = desk.settings.sources, Harvest(errors=[LoggedError(text="to ana@example.org", at=clock())])
    [state] = await sources.states(desk, [source])
    async with desk.db.transaction() as sql:
        await sources.store(desk, sql, source, state, harvest)
    assert [each.text for each in await systems.errors(desk, 0, before)] == ["to [email]"]
