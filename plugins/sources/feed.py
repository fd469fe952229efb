"""The `feed` source: the entries of an RSS, Atom or JSON feed, as findings."""

from msgspec.structs import replace

from dawnpost.core.errors import BadInput, Phrase, SourceError
from dawnpost.core.facts import Harvest
from dawnpost.plugins.location import Located, fetch, read_located, read_reply, web_address
from dawnpost.plugins.protocols import SourceKind, SourceRequest
from dawnpost.plugins.redaction import secrets_in, without_keys
from dawnpost.plugins.web import with_login

_PARSER = "dawnpost.plugins.parsers.feeds:parse"
_FINDER = "dawnpost.plugins.parsers.feed_links:named_feed"
_GONE = ("web.missing", "web.unknown_host", "feed.not_a_feed")
_TURNED_AWAY = ("web.paused", "web.busy")


class FeedOptions(Located, kw_only=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(word.strip() for word in self.include + self.exclude):
            raise BadInput("feed.empty_word")


async def read(options: FeedOptions, request: SourceRequest) -> Harvest | None:
    """Reads the feed at the address, or the one that the page there names, which the memo keeps as `feed`.

    On a host that limits us each step may need a turn of its own, so a read that is turned away keeps what it learned.
    """
    if options.url is None:
        return await read_located(options, request, _PARSER, options.include, options.exclude)
    url, is_site = web_address(options.url), "feed" in request.memo
    gone = None
    if known := request.memo.get("feed"):
        try:
            return await _read_named(known, url, options, request)
        except SourceError as error:
            if error.phrase.key not in _GONE:
                raise
            gone = error.phrase
    request = replace(request, conditional=request.conditional and not is_site)
    try:
        reply = await fetch(url, request)
    except SourceError as error:
        if not (gone and error.phrase.key in _TURNED_AWAY):
            raise
        return Harvest(problems=[gone], memo={"feed": ""})
    if not reply:
        return None
    try:
        return await read_reply(url, reply, request, _PARSER, options.include, options.exclude)
    except SourceError as error:
        # A feed that turns into a page is broken. Whatever that page names is some other feed.
        if error.phrase.key != "feed.not_a_feed" or (request.memo and not is_site):
            raise
        if not (
            named := await request.web.children.call(_FINDER, reply.data, reply.url, reply.url != url, returns=str)
        ):
            raise
    try:
        return await _read_named(named, url, options, request)
    except SourceError as error:
        if error.phrase.key not in _TURNED_AWAY or secrets_in(named):
            raise
        return Harvest(problems=[error.phrase], memo={"feed": named})


async def _read_named(feed: str, site: str, options: FeedOptions, request: SourceRequest) -> Harvest | None:
    url = with_login(feed, site)
    if not (reply := await fetch(url, request)):
        return None
    harvest = await read_reply(url, reply, request, _PARSER, options.include, options.exclude)
    kept = "" if secrets_in(feed) else feed  # An address with a key is not stored, but looked up each time.
    return harvest and replace(without_keys(harvest, [site]), memo=harvest.memo | {"feed": kept})


plugin = SourceKind("feed", FeedOptions, read, caveat=Phrase.of("feed.caveat"), timed=False)
