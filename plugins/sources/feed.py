"""The `feed` source: the entries of an RSS, Atom or JSON feed, as findings."""

from dawnpost.core.errors import BadInput, Phrase
from dawnpost.core.facts import Harvest
from dawnpost.plugins.location import Located, read_located
from dawnpost.plugins.protocols import SourceKind, SourceRequest


class FeedOptions(Located, kw_only=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(word.strip() for word in self.include + self.exclude):
            raise BadInput("feed.empty_word")


async def read(options: FeedOptions, request: SourceRequest) -> Harvest | None:
    return await read_located(
        options, request, "dawnpost.plugins.parsers.feeds:parse", options.include, options.exclude
    )


plugin = SourceKind("feed", FeedOptions, read, caveat=Phrase.of("feed.caveat"), timed=False)
