import pytest

from dawnpost.core.errors import BadInput, SourceError
from dawnpost.core.secrets import Secret
from dawnpost.plugins.redaction import public_base
from dawnpost.plugins.sources.feed import FeedOptions, read
from dawnpost.plugins.web import SIZE_LIMIT
from tests.standins.site import Answer, source_request

TOKEN = "0f3a9c1e77b24d5f8a6b0c2d"


def feed(*links):
    items = "".join(f"<item><title>A</title><link>{link}</link></item>" for link in links)
    return f"<rss><channel>{items}</channel></rss>"


async def test_a_file_is_parsed_again_only_when_it_changed_or_once_a_day(web, tmp_path):
    options = FeedOptions(path=tmp_path / "feed.xml")
    options.path.write_text(feed("https://a.example/1"))
    first = await read(options, source_request(web))
    assert await read(options, source_request(web, first)) is None
    assert await read(options, source_request(web, first, conditional=False)) == first
    options.path.write_text(feed("https://a.example/2"))
    assert (await read(options, source_request(web, first))).findings[0].url == "https://a.example/2"


async def test_validators_are_sent_only_with_a_conditional_request(web, site):
    day = "Sun, 08 Mar 2026 07:00:00 GMT"
    options = FeedOptions(url=Secret(site.serve("/f", Answer(feed("/1"), etag='"1"', headers={"Last-Modified": day}))))
    first = await read(options, source_request(web))
    assert await read(options, source_request(web, first)) is None
    assert await read(options, source_request(web, first, conditional=False)) == first
    assert [visit.headers.get("If-None-Match") for visit in site.visits] == [None, '"1"', None]
    assert site.visits[1].headers["If-Modified-Since"] == day


async def test_the_urls_secrets_stay_out_of_links(web, site):
    links = ["post", "#top", "/p?id=1&amp;token=hunter2hunter2&amp;board=notices01", f"/u/{TOKEN}/2"]
    url = site.serve(f"/u/{TOKEN}/feed", Answer(feed(*links))) + "?board=notices01&token=hunter2hunter2"
    harvest = await read(FeedOptions(url=Secret(url.replace("//", "//me:pw@"))), source_request(web))
    assert [each.url.removeprefix(site.url) for each in harvest.findings] == [
        "/u/post",
        "/u/#top",
        "/p?id=1&board=notices01",
        "",
    ]
    assert site.visits[0].headers["Authorization"].startswith("Basic ")


def test_an_ordinary_folder_is_kept_as_the_base():
    assert public_base("https://a.example/my-blog-2026/feed.xml?x=1") == "https://a.example/my-blog-2026/"


async def test_webcal_means_https(web, site):
    with pytest.raises(SourceError, match="insecure"):
        await read(FeedOptions(url=Secret(site.url.replace("http", "webcal"))), source_request(web))


@pytest.mark.parametrize(("name", "key"), [("gone.xml", "no_file"), (".", "not_a_file"), ("big.xml", "too_big")])
async def test_a_file_that_cannot_be_used_names_the_cause(web, tmp_path, name, key):
    with (tmp_path / "big.xml").open("wb") as big:
        big.truncate(SIZE_LIMIT + 1)
    with pytest.raises(SourceError, match=key):
        await read(FeedOptions(path=tmp_path / name), source_request(web))


@pytest.mark.parametrize("url", [None, Secret(""), Secret("a.example/feed"), Secret("ftp://a.example/feed")])
def test_a_location_must_be_a_file_or_a_web_address(url):
    with pytest.raises(BadInput):
        FeedOptions(url=url)
