from functools import partial

import pytest

from dawnpost.plugins.sources.moodle import plugin
from tests.standins.schools import SERVICE, Moodle
from tests.standins.site import Answer
from tests.support.failures import fails_saying, sentence


@pytest.fixture
def moodle(site):
    return Moodle(site)


@pytest.fixture
def read(site, read_source):
    return partial(read_source, plugin, url=site.url, token="moodle-token")


def states(harvest):
    return {work.title: work.submission for work in harvest.deadlines}


async def test_only_what_moodle_confirms_is_submitted(moodle, read):
    for number, status in enumerate(["new", "draft", "submitted", "hidden"], 1):
        moodle.add(number, status, status)
    harvest = await read()
    assert states(harvest) == {"new": "not_submitted", "draft": "not_submitted", "submitted": "submitted"}
    assert {work.course for work in harvest.deadlines} == {"R&D"}


async def test_a_submission_is_confirmed_once_a_day(moodle, read):
    moodle.add(1, "Essay", "submitted")
    again = await read(await read())
    assert states(again) == {"Essay": "submitted"}
    assert sum("assignid" in call for call in moodle.calls) == 1


async def test_a_school_that_offers_only_the_timeline_is_read_whole(moodle, read):
    del moodle.functions[1:]
    moodle.add(1, "Essay")
    moodle.add(2, "Done", "submitted")
    harvest = await read()
    assert (states(harvest), harvest.problems) == ({"Essay": "not_submitted"}, [])


async def test_other_activities_have_no_known_state(moodle, read):
    event = {"timesort": 1773068340, "modulename": "forum"}
    moodle.other_events = [
        event | {"id": 1, "name": "Forum is due", "eventtype": "due"},
        event | {"id": 2, "name": "Forum opens", "eventtype": "open"},
    ]
    assert states(await read()) == {"Forum is due": "unknown"}


async def test_it_pages_by_the_last_id_with_the_token_in_the_body(site, moodle, read):
    for number in range(1, 121):
        moodle.add(number, f"HW {number}")
    assert len((await read()).deadlines) == 120
    assert [call["aftereventid"] for call in moodle.calls[:3]] == ["0", "50", "100"]
    assert moodle.calls[0]["wstoken"] == "moodle-token" and not any(visit.query for visit in site.visits)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Answer({"exception": "moodle_exception", "errorcode": "invalidtoken"}), "may have expired"),
        (Answer({"exception": "webservice_access_exception", "errorcode": "accessexception"}), "may have expired"),
        (Answer({"exception": "moodle_exception", "errorcode": "sitemaintenance"}), "sitemaintenance"),
        (Answer(status=429), "too many requests"),
        (Answer(""), "empty"),
        (Answer({}), "not what Moodle gives"),
    ],
)
async def test_a_refusal_is_a_failure_even_with_status_200(site, read, answer, words):
    site.serve(SERVICE, answer)
    with fails_saying(words):
        await read()


async def test_an_empty_timeline_is_whole(moodle, read):
    harvest = await read()
    assert harvest.deadlines == harvest.problems == []


@pytest.mark.parametrize("timesort", ["soon", 10**18])
async def test_one_bad_record_costs_only_itself(moodle, read, timesort):
    moodle.add(1, "Essay")
    moodle.other_events = [{"id": 2, "name": "Broken", "timesort": timesort}]
    harvest = await read()
    assert states(harvest) == {"Essay": "not_submitted"}
    assert list(map(sentence, harvest.problems)) == ["1 damaged record was skipped"]
