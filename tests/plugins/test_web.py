import asyncio
import gzip
import logging
import socket
import traceback
import zlib
from datetime import UTC, datetime

import pytest

from dawnpost.core.errors import SourceError
from dawnpost.plugins import addresses
from dawnpost.plugins.limits import pause_asked
from dawnpost.plugins.web import Web, same_site
from dawnpost.templates.texts import Texts
from tests.standins.site import Answer, Site, redirect


async def failure(web, url, method="GET", **options):
    with pytest.raises(SourceError) as caught:
        (await web.request(method, url, **options)).check()
    return caught.value.phrase


async def test_params_join_the_urls_own_query(web, site):
    await web.request("REPORT", site.serve("/a", Answer()) + "?own=1", params={"q": "a b&c"}, body=b"<x/>")
    [visit] = site.visits
    assert (visit.method, visit.query, visit.body) == ("REPORT", {"own": "1", "q": "a b&c"}, b"<x/>")


async def test_a_server_failure_reads_as_its_status(web, site):
    phrase = await failure(web, site.serve("/a", Answer(status=503)))
    assert Texts("en", None, None).phrase(phrase) == "HTTP 503"


async def test_a_drip_is_cut_off(web, site):
    assert (await failure(web, site.serve("/a", Answer(drip=True)), timeout=0.1)).key == "web.timeout"


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zlib.compress])
async def test_the_size_limit_counts_unpacked_bytes(web, site, pack):
    headers = {gzip.compress: {"Content-Encoding": "gzip"}, zlib.compress: {"Content-Encoding": "deflate"}}.get(
        pack, {}
    )
    url = site.serve("/a", Answer(pack(b"x" * 50_000), headers=headers))
    assert (await web.request("GET", url, limit=50_000)).data == b"x" * 50_000
    assert (await failure(web, url, limit=49_999)).key == "web.too_big"


async def test_no_error_or_log_holds_the_url(web, site, caplog):
    caplog.set_level(logging.DEBUG)
    url = site.serve("/a", Answer("half an answer", cut=True)) + "?token=" + "hunter2"
    with pytest.raises(SourceError, match=r"web\.broken") as caught:
        await web.request("GET", url)
    assert "hunter2" not in caplog.text + "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("token", ["a\nb", "토큰"])
async def test_a_token_that_cannot_be_sent_is_named_as_the_cause(web, site, token):
    assert (await failure(web, site.url, headers={"Authorization": token})).key == "web.bad_url"


async def test_https_to_a_plain_server_names_the_secure_connection(web, site):
    assert (await failure(web, site.url.replace("http:", "https:"))).key == "web.insecure"


async def test_credentials_follow_a_redirect_only_within_the_site(web, site):
    async with Site() as other:
        site.serve("/b", redirect(other.serve("/c", Answer("here"))))
        url = site.serve("/a", redirect("/b"))
        reply = await web.request("GET", url, headers={"Authorization": "t", "X-Key": "t"})
    assert reply.data == b"here"
    assert site.visits[1].headers["Authorization"] == "t"
    assert not {"authorization", "x-key"} & {name.lower() for name in other.visits[0].headers}


async def test_a_body_is_not_sent_on_to_another_site(web, site):
    async with Site() as other:
        url = site.serve("/a", redirect(other.url, 307))
        assert (await failure(web, url, "POST", body=b"token=t")).key == "web.moved_away"
    assert other.visits == []


@pytest.mark.parametrize(("target", "key"), [("/a", "web.redirect_loop"), ("about:blank", "web.bad_url")])
async def test_a_redirect_that_leads_nowhere_fails(web, site, target, key):
    assert (await failure(web, site.serve("/a", redirect(target)))).key == key


def test_moving_to_https_is_the_same_site_but_moving_back_is_not():
    assert same_site("http://a.example/x", "https://A.example:443/y")
    assert not same_site("https://a.example/x", "http://a.example/x")


async def test_pages_are_followed_by_link_within_the_site(web, site):
    async with Site() as other:
        site.serve("/2", Answer([2], headers={"Link": f'<{other.url}/3>; rel="next"'}))
        url = site.serve("/1", Answer([1], headers={"Link": '</9>; rel="last", </2>; rel="next"'}))
        pages = web.pages(url)
        assert [(await anext(pages)).json() for _ in range(2)] == [[1], [2]]
        with pytest.raises(SourceError, match="moved_away"):
            await anext(pages)
    assert other.visits == []


@pytest.mark.parametrize(
    "address", ["127.0.0.1", "10.1.2.3", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1", "fe80::1%1"]
)
def test_inner_addresses_are_not_public(address):
    assert not addresses.is_public(address)


@pytest.mark.parametrize("form", ["{}", "::ffff:{}", "64:ff9b::{}"])
def test_an_address_inside_another_is_judged_itself(form):
    assert addresses.is_public(form.format("8.8.8.8"))
    assert not addresses.is_public(form.format("192.168.0.1"))


async def test_public_only_refuses_loopback(site):
    async with Web(public_only=True) as web:
        assert (await failure(web, site.url)).key == "web.not_public"
    assert site.visits == []


async def test_public_only_connects_to_what_it_checked_and_checks_each_hop(site, monkeypatch):
    asked, verdicts = [], iter([True, False])

    async def resolve(host, *_, **__):
        asked.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", site.port))]

    monkeypatch.setattr(asyncio.get_running_loop(), "getaddrinfo", resolve)
    monkeypatch.setattr(addresses, "is_public", lambda _: next(verdicts))
    site.serve("/a", redirect("/b"))
    async with Web(public_only=True) as web:
        assert (await failure(web, f"http://localhost:{site.port}/a")).key == "web.not_public"
    assert asked == ["localhost", "localhost"]
    assert [(visit.path, visit.headers["Host"]) for visit in site.visits] == [("/a", f"localhost:{site.port}")]


@pytest.mark.parametrize("public_only", [False, True])
async def test_cookies_last_through_one_fetch_and_stay_with_their_host(site, public, monkeypatch, public_only):
    async def loopback(_host):
        return ["127.0.0.1"]

    monkeypatch.setattr("dawnpost.plugins.web.public_addresses", loopback)
    home = f"http://{'feeds.example' if public_only else '127.0.0.1'}:{site.port}"
    away = f"http://{'cdn.feeds.example' if public_only else 'localhost'}:{site.port}/away"
    admit = Answer(status=302, headers={"Location": away, "Set-Cookie": "seen=1; Path=/"})
    site.serve("/feed", lambda visit: Answer("news") if "Cookie" in visit.headers else admit)
    site.serve("/away", redirect(f"{home}/feed"))
    async with Web(public_only=public_only) as web:
        assert [(await web.request("GET", f"{home}/feed")).data for _ in range(2)] == [b"news"] * 2
    assert [visit.headers.get("Cookie") for visit in site.visits] == [None, None, "seen=1"] * 2


async def test_only_outlooks_published_calendars_are_asked_as_a_browser(site, web):
    published = site.serve("/owa/calendar/a@example.org/b/calendar.ics", redirect("/moved"))
    await web.request("GET", site.serve("/short", redirect(published)))
    first, *others = (visit.headers["User-Agent"] for visit in site.visits)
    assert first.startswith("Mozilla/5.0 (compatible; dawnpost/") and others == ["Mozilla/5.0 (Linux) Chrome/139"] * 2


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [
        (429, {"retry-after": "120"}, 120),
        (503, {"retry-after": "Mon, 09 Mar 2026 00:10:00 GMT"}, 600),
        (429, {"retry-after": "Mon, 09 Mar 2026 00:10:00 GMT", "date": "Mon, 09 Mar 2026 00:08:00 GMT"}, 120),
        (429, {"retry-after": "9" * 25}, 86400),
        (429, {"retry-after": "-1"}, 60),
        (429, {}, 60),
        (200, {"x-ratelimit-remaining": "0.0", "x-ratelimit-reset": "35"}, 35),
        (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1773018000"}, 3600),
        (200, {"x-ratelimit-remaining": "59", "x-ratelimit-reset": "1773018000"}, 0),
        (200, {"retry-after": "120", "x-ratelimit-remaining": "4999"}, None),
        (503, {}, None),
    ],
)
def test_the_pause_that_an_answer_asks_for(status, headers, seconds):
    assert pause_asked(status, headers, datetime(2026, 3, 9, tzinfo=UTC)) == seconds
