"""The `page` source: the parts of a web page that a CSS selector picks, as findings."""

from dawnpost.core.errors import Phrase
from dawnpost.core.facts import Harvest
from dawnpost.plugins.location import read_located
from dawnpost.plugins.protocols import SourceKind, SourceRequest
from dawnpost.plugins.sources.feed import FeedOptions


class PageOptions(FeedOptions, kw_only=True):
    selector: str


async def read(options: PageOptions, request: SourceRequest) -> Harvest | None:
    parser = "dawnpost.plugins.parsers.boards:parse"
    return await read_located(options, request, parser, options.selector, options.include, options.exclude)


plugin = SourceKind("page", PageOptions, read, caveat=Phrase.of("page.caveat"), timed=False)
