"""Against a real Radicale, and against a scripted server for what Radicale never does."""

import threading
from functools import partial
from urllib.parse import unquote
from wsgiref.simple_server import WSGIRequestHandler, make_server
from xml.etree.ElementTree import fromstring
from xml.sax.saxutils import escape

import httpx
import pytest

from dawnpost.plugins.sources.caldav import plugin
from tests.standins.calendars import calendar, event
from tests.standins.site import Answer, Site, redirect
from tests.support.failures import fails_saying, sentence

PASSWORD = "pässword"
MAKE = """<mkcalendar xmlns="urn:ietf:params:xml:ns:caldav" xmlns:d="DAV:"><d:set><d:prop>
<d:displayname>{}</d:displayname><supported-calendar-component-set><comp name="{}"/></supported-calendar-component-set>
</d:prop></d:set></mkcalendar>"""


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def radicale(tmp_path_factory):
    from radicale import Application, config

    folder = tmp_path_factory.mktemp("radicale")
    (folder / "users").write_text("".join(f"{user}:{PASSWORD}\n" for user in ("full", "empty", "busy")), "utf-8")
    auth = {
        "type": "htpasswd",
        "htpasswd_filename": str(folder / "users"),
        "htpasswd_encryption": "plain",
        "delay": "0",
    }
    settings = config.load()
    settings.update({"auth": auth, "storage": {"filesystem_folder": str(folder / "data")}}, "test")
    with make_server("127.0.0.1", 0, Application(settings), handler_class=Quiet) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        for path, name in ("full/work", "Work"), ("full/home", "집"), ("empty/one", "One"), ("busy/one", "One"):
            send(url, "MKCALENDAR", f"{path}/", MAKE.format(name, "VEVENT"))
        send(url, "MKCALENDAR", "full/tasks/", MAKE.format("Tasks", "VTODO"))
        series = event("DTSTART:20260202T090000Z", "DURATION:PT15M", "RRULE:FREQ=WEEKLY", title="Stand-up")
        moved = event("RECURRENCE-ID:20260316T090000Z", "DTSTART:20260316T110000Z", title="Stand-up")
        send(url, "PUT", "full/work/a.ics", calendar(series, moved))
        send(url, "PUT", "full/work/old.ics", calendar(event("DTSTART:20250101T090000Z", uid="old")))
        send(url, "PUT", "full/home/b.ics", calendar(event("DTSTART;VALUE=DATE:20260310", title="이사 & <청소>")))
        yield url
        server.shutdown()


def send(url, method, path, body):
    login = path.partition("/")[0], PASSWORD
    httpx.request(method, f"{url}/{path}", content=body, auth=login, verify=False, trust_env=False).raise_for_status()


@pytest.fixture
def read(radicale, read_source):
    return partial(read_source, plugin, url=radicale, username="full", password=PASSWORD)


def listed(harvest):
    return [f"{each.start.iso()[5:16]} {each.title}" for each in harvest.events]


@pytest.mark.parametrize("path", ["", "/full/"])
async def test_discovery_finds_every_calendar_of_events(radicale, read, path):
    harvest = await read(url=radicale + path)
    assert listed(harvest) == ["03-09T09:00 Stand-up", "03-10 이사 & <청소>", "03-16T11:00 Stand-up"]
    assert harvest.problems == [] and len(harvest.memo["calendars"]) == 2


async def test_one_calendar_is_chosen_by_name_or_address(radicale, read):
    assert listed(await read(calendars=["집"])) == ["03-10 이사 & <청소>"]
    assert listed(await read(url=f"{radicale}/full/home/")) == ["03-10 이사 & <청소>"]
    with fails_saying("no calendar named “Gym”"):
        await read(calendars=["Gym"])
    with fails_saying("HTTP 404"):
        await read(url=f"{radicale}/full/gone/")


async def test_a_wrong_password_is_named(read):
    with fails_saying("app password"):
        await read(password="revoked")


async def test_an_empty_calendar_is_whole(read):
    harvest = await read(username="empty")
    assert harvest.events == harvest.problems == []


async def test_it_is_parsed_again_only_after_a_change(radicale, read):
    first = await read(username="busy")
    assert await read(first, username="busy") is None
    send(radicale, "PUT", "busy/one/new.ics", calendar(event("DTSTART:20260311T090000Z")))
    assert listed(await read(first, username="busy")) == ["03-11T09:00 Meeting"]


def multistatus(*responses):
    body = "".join(f"<D:response>{each}</D:response>" for each in responses)
    return Answer(f'<D:multistatus xmlns:D="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav">{body}</D:multistatus>', 207)


def resource(text):
    return f"<D:href>/cal/a.ics</D:href><C:calendar-data><![CDATA[{text}]]></C:calendar-data>"


A_CALENDAR = multistatus("<D:href>/cal/</D:href><D:resourcetype><D:collection/><C:calendar/></D:resourcetype>")
GOOD = resource(calendar(event("DTSTART:20260311T090000Z")))


@pytest.fixture
def scripted(site, read_source):
    def read(report, path="/cal/"):
        site.serve("/cal/", A_CALENDAR, report)
        return read_source(plugin, url=site.url + path, username="user", password=PASSWORD)

    return read


async def test_a_bare_server_is_asked_at_its_well_known_address(site, scripted):
    site.serve("/.well-known/caldav", redirect("/cal/", 301))
    assert len((await scripted(multistatus(GOOD), "")).events) == 1


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ("<D:href>/cal/</D:href><D:status>HTTP/1.1 507 Insufficient Storage</D:status>", "only some of the events"),
        (resource("garbage"), "1 damaged record"),
        (resource(calendar(event("DTSTART:tomorrow", uid="two"))), "cannot be read"),
    ],
)
async def test_a_cut_list_or_a_bad_record_is_admitted(scripted, other, words):
    harvest = await scripted(multistatus(other, GOOD))
    assert len(harvest.events) == 1 and words in sentence(harvest.problems[0])


@pytest.mark.parametrize(
    ("report", "words"),
    [
        (Answer(status=429), "too many requests"),
        (Answer(""), "not CalDAV"),
        (Answer("<html>Sign in</html>"), "sign-in page"),
        (Answer(multistatus(GOOD).body[:-30], 207), "broke off"),
    ],
)
async def test_a_refusal_is_not_an_empty_calendar(scripted, report, words):
    with fails_saying(words):
        await scripted(report)


async def test_the_password_goes_to_no_other_server(site, read_source):
    async with Site() as other:
        home = f"<D:href>/</D:href><C:calendar-home-set><D:href>{other.url}/</D:href></C:calendar-home-set>"
        with fails_saying("another site"):
            await read_source(plugin, url=site.serve("/", multistatus(home)), username="user", password=PASSWORD)
        assert other.visits == []


def links_only(count, multiget=None):
    """Answers as Naver does: a query with links, and only a multiget with events."""

    def answer(visit):
        asked = fromstring(visit.body)
        if asked.tag.endswith("calendar-query"):
            return multistatus(*(f"<D:href>/cal/a&amp;b%40{n}.ics</D:href><C:calendar-data/>" for n in range(count)))
        return multiget or multistatus(
            *(
                f"<D:href>{escape(unquote(href.text))}</D:href><C:calendar-data>"
                f"{calendar(event('DTSTART:20260311T090000Z', uid=escape(href.text)))}</C:calendar-data>"
                for href in asked.iterfind("{DAV:}href")
            )
        )

    return answer


async def test_events_that_are_listed_as_links_are_fetched_in_batches(site, scripted):
    harvest = await scripted(links_only(130))
    assert (len(harvest.events), harvest.problems) == (130, [])
    assert [visit.method for visit in site.visits] == ["PROPFIND", "REPORT", "REPORT", "REPORT"]


async def test_links_that_cannot_be_followed_are_not_an_empty_calendar(scripted):
    with fails_saying("HTTP 500"):
        await scripted(links_only(2, Answer(status=500)))


async def test_what_the_account_s_user_declined_is_left_out(scripted):
    def declined(who):
        return event("DTSTART:20260311T090000Z", f"ATTENDEE;PARTSTAT=DECLINED:mailto:{who}@n.kr", uid=who, title=who)

    harvest = await scripted(multistatus(resource(calendar(declined("user"), declined("guest")))))
    assert listed(harvest) == ["03-11T09:00 guest"]
