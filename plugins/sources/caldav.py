"""The `caldav` source: an account's calendars, found by discovery and read by REPORT."""

import re
from base64 import b64encode
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit
from xml.sax.saxutils import escape

from msgspec import UNSET
from msgspec.structs import replace

from dawnpost.core.errors import BadInput, Phrase, SourceError
from dawnpost.core.facts import Harvest
from dawnpost.core.secrets import Secret
from dawnpost.core.tables import Options
from dawnpost.plugins.protocols import SourceKind, SourceRequest
from dawnpost.plugins.sources.calendar import Words, check_words
from dawnpost.plugins.web import Reply, check_size, is_web_address, same_site

if TYPE_CHECKING:
    from dawnpost.plugins.parsers.dav import Resource

MOST_CALENDARS = 30
EVENTS_AT_ONCE = 100
_MARGIN = timedelta(days=2)
"""The server reads whole days and floating times in a zone of its own."""
_SPACES = 'xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"'
_PROPERTIES = f"""<d:propfind {_SPACES}><d:prop><d:resourcetype/><d:displayname/><d:current-user-principal/>
<c:calendar-home-set/><c:calendar-user-address-set/><c:supported-calendar-component-set/></d:prop></d:propfind>"""
_QUERY = f"""<c:calendar-query {_SPACES}><d:prop><c:calendar-data/></d:prop><c:filter>
<c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">
<c:time-range start="{{:%Y%m%d}}T000000Z" end="{{:%Y%m%d}}T000000Z"/>
</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"""
_MULTIGET = f"<c:calendar-multiget {_SPACES}><d:prop><d:getetag/><c:calendar-data/></d:prop>{{}}</c:calendar-multiget>"
_RESPONSE = re.compile(rb"<(?:[\w.-]+:)?response[\s>]")


class CalDavOptions(Options, kw_only=True):
    url: Secret
    username: str
    password: Secret
    calendars: tuple[str, ...] = ()
    me: Words = UNSET
    exclude: Words = UNSET

    def __post_init__(self) -> None:
        check_words(self.me, self.exclude)
        if not is_web_address(self.url.reveal()):
            raise BadInput("web.url_setting", name="url")


class _Account:
    def __init__(self, options: CalDavOptions, request: SourceRequest) -> None:
        self._options = options
        self._web = request.web
        self.addresses: list[str] = []
        """The user's own, if discovery came upon them."""

    async def ask(self, method: str, url: str, depth: int, body: str) -> Reply:
        if not _may_sign_in(self._options.url.reveal(), url):
            raise SourceError("web.moved_away")
        login = b64encode(f"{self._options.username}:{self._options.password.reveal()}".encode()).decode()
        headers = {"authorization": f"Basic {login}", "depth": str(depth), "content-type": "text/xml; charset=utf-8"}
        document = f'<?xml version="1.0" encoding="utf-8"?>\n{body}'.encode()
        reply = await self._web.request(method, url, headers=headers, body=document)
        if reply.status == 401:
            raise SourceError("caldav.bad_login")
        return reply.check()

    async def _look(self, url: str, depth: int = 0) -> "list[Resource]":
        """Lists the resources at a URL, with absolute addresses."""
        from dawnpost.plugins.parsers.dav import Resource

        reply = await self.ask("PROPFIND", url, depth, _PROPERTIES)
        return [
            replace(
                each,
                href=urljoin(reply.url, each.href),
                homes=[urljoin(reply.url, home) for home in each.homes],
                principal=each.principal and urljoin(reply.url, each.principal),
            )
            for each in await self._web.children.call(
                "dawnpost.plugins.parsers.dav:resources", reply.data, returns=list[Resource]
            )
        ]

    async def _entrance(self) -> "list[Resource]":
        url = self._options.url.reveal()
        try:
            return await self._look(url)
        except SourceError as error:
            # Only a bare server is worth a second try: a calendar that is gone must not become all calendars.
            if error.phrase.key not in ("caldav.not_caldav", "web.missing", "web.status") or urlsplit(url).path[1:]:
                raise
            with suppress(SourceError):
                return await self._look(urljoin(url, "/.well-known/caldav"))
            raise

    async def calendars(self) -> list[str]:
        found = await self._entrance()
        if found and not found[0].has_events:
            first = found[0]
            principals = await self._look(first.principal) if first.principal and not first.homes else [first]
            self.addresses = [address for each in principals for address in each.addresses]
            homes = [home for each in principals for home in each.homes] or [first.href]
            found = [each for home in homes[:MOST_CALENDARS] for each in await self._look(home, 1)]
        found = [each for each in found if each.has_events]
        if not found:
            raise SourceError("caldav.no_calendars")
        names = {each.name.casefold() for each in found}
        if unknown := [name for name in self._options.calendars if name.casefold() not in names]:
            raise SourceError("caldav.unknown_calendar", name=unknown[0])
        wanted = {name.casefold() for name in self._options.calendars} or names
        chosen = [each.href for each in found if each.name.casefold() in wanted]
        if len(chosen) > MOST_CALENDARS:
            raise SourceError("caldav.too_many", limit=MOST_CALENDARS)
        return chosen

    async def reports(self, calendar: str, query: str) -> list[bytes]:
        """A calendar's answer to the query, then the events for which it gave only links, as Naver's does."""
        listed = (await self.ask("REPORT", calendar, 1, query)).data
        reports = [listed]
        if len(_RESPONSE.findall(listed)) > listed.count(b"BEGIN:VCALENDAR"):  # Else no parser need start.
            links = await self._web.children.call("dawnpost.plugins.parsers.dav:links_only", listed, returns=list[str])
            for start in range(0, len(links), EVENTS_AT_ONCE):
                hrefs = "".join(f"<d:href>{escape(link)}</d:href>" for link in links[start : start + EVENTS_AT_ONCE])
                try:
                    reports.append((await self.ask("REPORT", calendar, 1, _MULTIGET.format(hrefs))).data)
                except SourceError:
                    if b"BEGIN:VCALENDAR" not in listed:
                        raise
                    break  # The query gave the other events, and these count as skipped.
                check_size(sum(map(len, reports)))
        return reports


def _may_sign_in(url: str, target: str) -> bool:
    """Whether the login for `url` may be sent to `target`.

    iCloud keeps each account on a sibling of caldav.icloud.com.
    """
    hosts = [urlsplit(each).hostname or "" for each in (url, target) if each.startswith("https://")]
    return same_site(url, target) or (len(hosts) == 2 and all(host.endswith(".icloud.com") for host in hosts))


async def read(options: CalDavOptions, request: SourceRequest) -> Harvest | None:
    account, known = _Account(options, request), request.memo if request.conditional else {}
    calendars = known.get("calendars") or await account.calendars()
    query = _QUERY.format(request.first_day - _MARGIN, request.last_day + _MARGIN)
    reports = [report for calendar in calendars for report in await account.reports(calendar, query)]
    digest = sha256(b"\0".join(reports)).hexdigest()
    if digest == known.get("digest"):
        return None
    days = request.first_day.isoformat(), request.last_day.isoformat()
    parser = "dawnpost.plugins.parsers.dav:events"
    addresses = known.get("addresses") or account.addresses
    words = options.me or [options.username, *addresses], options.exclude or ()
    harvest = await request.web.children.call(parser, reports, *days, request.zone.key, *words, returns=Harvest)
    return replace(harvest, memo={"calendars": calendars, "addresses": addresses, "digest": digest})


plugin = SourceKind("caldav", CalDavOptions, read, caveat=Phrase.of("calendar.caveat"))
