from datetime import UTC, datetime
from pathlib import Path

import pytest
from msgspec.structs import replace

from dawnpost.core import codec
from dawnpost.core.errors import BadInput, Phrase, SourceError
from dawnpost.core.tables import read_table
from dawnpost.plugins.sources.github import AT_ONCE, plugin
from dawnpost.templates.texts import Texts
from tests.standins.site import Answer, redirect, source_request

SEARCH = "/search/repositories"


@pytest.fixture
def read(site, web):
    async def read(last=None, conditional=True, **table):
        options = read_table({"api_url": site.url, **table}, plugin.options, where="sources", base=Path())
        return await plugin.read(options, source_request(web, last, conditional=conditional))

    return read


def repository(number, name, **more):
    return {"id": number, "full_name": name, "html_url": f"https://git.example/{name}", "description": None, **more}


def publish(site, number, name, tag):
    site.serve(f"/repos/{name}", Answer(repository(number, name), etag='"r"'))
    site.serve(f"/repos/{name}/releases/latest", Answer({"tag_name": tag, "name": None}, etag=f'"{tag}"'))


def versions(harvest):
    return {finding.title: finding.tracked.get("version") for finding in harvest.findings}


def worded(phrase, language="en"):
    texts = Texts(language, UTC, lambda: datetime(2026, 3, 9, tzinfo=UTC))
    return texts.phrase(codec.decode(codec.encode(phrase), Phrase)).unescape()


async def test_stars_and_pushes_change_nothing(site, read):
    busier = repository(1, "a/b", stargazers_count=9, pushed_at="2026-03-09T00:00:00Z")
    site.serve(SEARCH, Answer({"items": [repository(1, "a/b")]}), Answer({"items": [busier]}))
    first, second = await read(search="topic:x"), await read(search="topic:x")
    assert [replace(each, stars=9) for each in first.findings] == second.findings
    assert first.findings[0].provider_id == "github:repository:1"
    assert site.visits[0].query["q"] == "topic:x"
    assert "Authorization" not in site.visits[0].headers


async def test_search_pages_up_to_the_limit(site, read):
    def page(visit):
        number = int(visit.query.get("page", 1))
        link = f'<{site.url}{SEARCH}?page={number + 1}>; rel="next"'
        items = [repository(n, f"a/{n}") for n in range(number * 100, number * 100 + 100)]
        return Answer({"items": items}, headers={"Link": link})

    site.serve(SEARCH, page)
    assert len((await read(search="x", limit=150, token="t")).findings) == 150
    assert [visit.headers["Authorization"] for visit in site.visits] == ["Bearer t"] * 2


async def test_a_bad_record_or_an_unfinished_search_is_partial(site, read):
    site.serve(SEARCH, Answer({"items": [None, {"id": "x"}, repository(1, "a/b")], "incomplete_results": True}))
    harvest = await read(search="x")
    assert list(versions(harvest)) == ["a/b"]
    assert harvest.problems == [Phrase.of("github.bad_records", count=2), Phrase.of("github.incomplete")]


async def test_a_new_release_is_the_same_finding_with_another_version(site, read):
    publish(site, 1, "a/b", "2.7.0")
    first = await read(releases=["a/b"])
    assert await read(first, releases=["a/b"]) is None
    assert all("If-None-Match" in visit.headers for visit in site.visits[2:])
    publish(site, 1, "a/b", "2.7.1")
    second = await read(first, releases=["a/b"])
    assert versions(second) == {"a/b": "2.7.1"}
    assert second.findings[0].provider_id == first.findings[0].provider_id


async def test_the_daily_read_is_unconditional(site, read):
    publish(site, 1, "a/b", "1")
    assert versions(await read(await read(releases=["a/b"]), conditional=False, releases=["a/b"])) == {"a/b": "1"}
    assert not any("If-None-Match" in visit.headers for visit in site.visits)


async def test_a_renamed_repository_keeps_its_id(site, read):
    publish(site, 1, "a/new", "1")
    site.serve("/repos/a/old", redirect("/repos/a/new", 301))
    site.serve("/repos/a/old/releases/latest", redirect("/repos/a/new/releases/latest", 301))
    [finding] = (await read(releases=["https://git.example/a/old.git"])).findings
    assert (finding.title, finding.provider_id) == ("a/new", "github:release:1")


async def test_a_release_is_never_confused_with_the_repository_found_by_search(site, read):
    publish(site, 1, "a/b", "1")
    site.serve(SEARCH, Answer({"items": [repository(1, "a/b")]}))
    [release], [found] = (await read(search="x", releases=["a/b"])).findings, (await read(search="x")).findings
    assert release.tracked == {"version": "1"}
    assert release.provider_id != found.provider_id and release.url != found.url


async def test_a_failing_repository_keeps_its_last_finding_until_it_recovers(site, read):
    names = ["a/b", "c/d"]
    publish(site, 1, "a/b", "1")
    publish(site, 2, "c/d", "1")
    harvest = await read(releases=names)
    site.serve("/repos/c/d", Answer(status=503))
    for _ in range(2):
        harvest = await read(harvest, releases=names)
        assert versions(harvest) == {"a/b": "1", "c/d": "1"}
        assert [worded(problem) for problem in harvest.problems] == ["c/d: HTTP 503"]
    publish(site, 2, "c/d", "1")
    assert (await read(harvest, releases=names)).problems == []


async def test_no_release_yet_is_fine_but_a_wrong_name_is_told(site, read):
    site.serve("/repos/a/b", Answer(repository(1, "a/b")))
    harvest = await read(releases=["a/b", "a/typo"])
    assert harvest.findings == []
    assert worded(harvest.problems[0]).startswith("a/typo: not found")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Answer(status=401), "expired"),
        (Answer(status=403, headers={"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1773043200"}), "today 08:00"),
        (Answer({"message": "a secondary rate limit"}, status=403), "a token raises the limit"),
        (Answer(status=403), "access was refused"),
        (Answer(status=422), "refused the query"),
        (Answer(""), "empty or not JSON"),
        (Answer([]), "api_url"),
        (Answer({}), "api_url"),
    ],
)
async def test_a_failure_names_its_cause(site, read, answer, words):
    site.serve(SEARCH, answer)
    with pytest.raises(SourceError) as caught:
        await read(search="x")
    assert words in worded(caught.value.phrase)
    assert "요" in worded(caught.value.phrase, "ko")


async def test_nothing_more_is_asked_after_a_rate_limit(site, read):
    names = [f"a/{number}" for number in range(20)]
    for name in names:
        site.serve(f"/repos/{name}", Answer(status=429))
    with pytest.raises(SourceError, match="rate_limit"):
        await read(releases=names)
    assert len(site.visits) <= AT_ONCE


@pytest.mark.parametrize("table", [{}, {"releases": ["b"]}, {"releases": ["a/.."]}, {"search": "x", "limit": 0}])
async def test_wrong_options_are_refused(read, table):
    with pytest.raises(BadInput):
        await read(**table)
