import json
import os
import sys
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core import codec
from dawnpost.core.errors import SourceError
from dawnpost.core.facts import Harvest
from dawnpost.desk.sources import sources
from dawnpost.plugins.parsers.script_output import parse
from dawnpost.plugins.payload import Payload
from dawnpost.plugins.sources.json import plugin
from tests.standins.site import Answer, Site
from tests.support.desks import entry
from tests.support.failures import fails_saying, sentence

EVERYTHING = {
    "candidates": [{"title": "장학금 공고", "url": "https://example.org/1", "id": 1, "version": "2.0", "stars": 9}],
    "events": [{"title": "Talk", "start": "2026-03-09 14:00", "end": "2026-03-09T06:00:00Z", "location": None}],
    "deadlines": [
        {"title": "HW 3", "due": "2026-03-10", "submission": "submitted"},
        {"title": "Far", "due": "2027-01-01"},
    ],
    "tiles": {"title": "Blog", "state": "failing", "text": "HTTP 500"},
}


def parsed(document):
    data = document if isinstance(document, bytes) else json.dumps(document).encode()
    return parse(Payload(data), "2026-03-09", "2026-03-15", "Asia/Seoul")


def test_it_gives_all_four_kinds_of_fact():
    harvest = parsed(EVERYTHING)
    assert [(each.title, each.guid, each.tracked) for each in harvest.findings] == [
        ("장학금 공고", "1", {"version": "2.0"})
    ]
    assert [(each.start.iso()[11:16], each.end.iso()[11:16]) for each in harvest.events] == [("05:00", "06:00")]
    assert [(each.due.iso(), each.submission) for each in harvest.deadlines] == [("2026-03-10", "submitted")]
    assert [(each.state, each.text) for each in harvest.tiles] == [("failing", "HTTP 500")]
    assert harvest.problems == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_a_file_as_windows_saves_it_reads_the_same(encoding):
    text = json.dumps(EVERYTHING, ensure_ascii=False, indent=1).replace("\n", "\r\n")
    assert parsed(text.encode(encoding)) == parsed(EVERYTHING)


@pytest.mark.parametrize("document", [[], {}, {"candidates": []}])
def test_nothing_found_is_whole(document):
    assert parsed(document) == Harvest()


@pytest.mark.parametrize(
    "bad",
    [7, {"due": "2026-03-10"}, {"title": "x", "due": "3/10"}, {"title": "x", "due": "2026-03-10", "submission": "?"}],
)
def test_one_bad_record_is_named_and_costs_only_itself(bad):
    harvest = parsed({"deadlines": [{"title": "Good", "due": "2026-03-10"}, bad]})
    assert [(each.title, each.submission) for each in harvest.deadlines] == [("Good", "unknown")]
    assert "see deadlines #2" in sentence(harvest.problems[0])


@pytest.mark.parametrize("due", ["2026.03.10 09:00", "2026/3/10 09:00", "2026. 3. 10. 09:00", "2026-03-10T00:00Z"])
def test_values_are_read_as_a_crawled_page_spells_them(due):
    [work] = parsed(
        {"deadlines": [{"title": "\x1b[32mHW\x1b[0m", "due": due, "submission": " Not submitted"}]}
    ).deadlines
    assert (work.title, work.due.iso(), work.submission) == ("HW", "2026-03-10T00:00:00+00:00", "not_submitted")


def test_a_misspelt_key_is_not_lost_in_silence():
    assert "did you mean deadlines" in sentence(parsed({"events": [], "deadline": [], "run": 4}).problems[0])


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (b" ", "blank"),
        (b'{"events": [\n{', "line 2"),
        (b"[" * 100_000, "none of"),
        ({"error": "down"}, "none of"),
        ({"captured_at": "last night", "events": []}, "captured_at is not a time"),
        ([{"title": "x"}] * 10_001, "more than 10000"),
    ],
    ids=range(6),
)
def test_what_is_no_report_is_refused(document, words):
    with fails_saying(words):
        parsed(document)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.dates().map(str), st.lists, max_leaves=3
)
RECORDS = st.dictionaries(st.sampled_from(["title", "start", "end", "due", "id", "state", "url"]), VALUES)


@given(st.dictionaries(st.sampled_from([*EVERYTHING, "captured_at"]), st.lists(RECORDS, max_size=3) | VALUES))
def test_any_document_gives_storable_facts_or_a_reason(document):
    try:
        harvest = parsed(document)
    except SourceError as error:
        assert sentence(error.phrase)
    else:
        assert codec.decode(codec.encode(harvest), Harvest) == harvest


async def test_its_age_is_its_captured_at_else_the_file_s_time(tmp_path, read_source):
    path = tmp_path / "crawl.json"
    path.write_text("[]")
    os.utime(path, (0, 1_770_000_000))
    first = await read_source(plugin, path="crawl.json")
    assert first.captured_at.timestamp() == 1_770_000_000
    assert await read_source(plugin, first, path="crawl.json") is None

    os.utime(path, (0, 1_770_000_060))
    assert (await read_source(plugin, first, path="crawl.json")).captured_at.timestamp() == 1_770_000_060

    path.write_text('{"captured_at": "2026-03-01T09:00+09:00"}')
    assert (await read_source(plugin, path="crawl.json")).captured_at == datetime(2026, 3, 1, tzinfo=UTC)


async def test_an_address_is_as_old_as_its_server_says(site, read_source):
    url = site.serve("/crawl", Answer([], headers={"Last-Modified": "Sun, 01 Mar 2026 00:00:00 GMT"}))
    assert (await read_source(plugin, url=url)).captured_at == datetime(2026, 3, 1, tzinfo=UTC)


def page(title, following=None, **headers):
    return Answer([{"title": title}], headers=headers | ({"Link": f'<{following}>; rel="next"'} if following else {}))


async def test_next_pages_are_read_and_a_change_on_one_is_seen(site, read_source):
    url = site.serve("/1", page("One", "/2", ETag='"same"'))
    site.serve("/2", page("Two", f"{site.url}/3"))
    site.serve("/3", page("Three", "/1"))
    first = await read_source(plugin, url=url)
    assert ([each.title for each in first.findings], first.problems) == (["One", "Two", "Three"], [])
    assert await read_source(plugin, first, url=url) is None

    site.serve("/3", page("Third"))
    assert (await read_source(plugin, first, url=url)).findings[-1].title == "Third"


@pytest.mark.parametrize(("second", "words"), [(Answer([], 503), "503"), (Answer("<html>"), "not JSON")])
async def test_a_next_page_that_fails_is_admitted(site, read_source, second, words):
    site.serve("/2", second)
    harvest = await read_source(plugin, url=site.serve("/1", page("One", "/2")))
    assert len(harvest.findings) == 1 and "page 2" in (said := sentence(harvest.problems[0])) and words in said


async def test_pages_stay_on_their_site_and_are_bounded(site, read_source):
    async with Site() as other:
        away = await read_source(plugin, url=site.serve("/away", page("One", other.serve("/2", page("Two")))))
    urls = [site.serve(f"/{number}", page(f"Page {number}", f"/{number + 1}")) for number in range(25)]
    endless = await read_source(plugin, url=urls[0])

    assert len(away.findings) == 1 and "another site" in sentence(away.problems[0])
    assert len(endless.findings) == 20 and "more than 20 pages" in sentence(endless.problems[0])


TALK = {"title": "Talk", "start": "2026-03-09"}


@pytest.mark.parametrize(
    "mark",
    [
        *({key: True} for key in ("private", "Private", "PRIVATE ", "is_private", "isPrivate", "privte", "비공개")),
        *({"private": value} for value in ("True", "yes", 1, "예")),
        {"private": False, "Confidential": True},
        {"visibility": "Private"},
        {"public": False},
    ],
    ids=str,
)
def test_a_private_mark_counts_however_it_is_spelt(mark):
    harvest = parsed({"events": [TALK | mark], "candidates": [{"title": "Offer"} | mark, {"title": "News"}]})
    assert harvest.events[0].private and parsed({"events": [TALK]} | mark).events[0].private
    assert [each.title for each in harvest.findings] == ["News"] and "private_to" in sentence(harvest.problems[0])


@pytest.mark.parametrize("mark", [{"Private": "no"}, {"private": None}, {"privacy": "public"}, {"price": 3}], ids=str)
def test_what_is_not_marked_private_is_not(mark):
    harvest = parsed({"events": [TALK | mark]})
    assert not harvest.events[0].private and not harvest.problems


async def test_a_private_source_keeps_its_private_records(make_desk, tmp_path):
    (tmp_path / "own.json").write_text('[{"title": "Offer", "Private": true}]')
    desk = await make_desk(entry("sources", "own", "json", path="own.json", private_to=300))
    [(state, harvest)] = await sources.read_once(desk, desk.settings.sources, sources.stored_days(desk))
    assert (state.status, len(harvest.findings)) == ("ok", 1)


@pytest.mark.parametrize(("status", "words"), [(401, "token"), (429, "too many requests")])
async def test_an_address_that_refuses_is_a_failure(site, read_source, status, words):
    with fails_saying(words):
        await read_source(plugin, url=site.serve("/crawl", Answer([], status)))


async def test_a_command_runs_beside_the_settings_and_must_succeed(tmp_path, read_source):
    (tmp_path / "crawl.py").write_text(
        "import os, sys; print('[{\"title\": \"One\"}]'); sys.exit(int(os.environ['END']))"
    )
    command = [sys.executable, "-S", "crawl.py"]
    assert (await read_source(plugin, command=command, env={"END": "0"})).findings[0].title == "One"
    with fails_saying("status 3"):
        await read_source(plugin, command=command, env={"END": "3"})
    with fails_saying("exactly one"):
        await read_source(plugin, command=command, path="crawl.json")
