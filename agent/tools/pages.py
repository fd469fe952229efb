"""`fetch_url`: a public page whose link the user or a source supplied."""

from urllib.parse import urlsplit

from dawnpost.agent.tools.call import Call, DeskTool
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.errors import Phrase, Refused
from dawnpost.plugins.tools.protocol import Arguments, Tool, ToolResult
from dawnpost.plugins.web import Web

PAGE_CHARACTERS = 12_000
SIZE_LIMIT = 5 << 20
PARSE_SECONDS = 15.0


class Fetching(Arguments):
    url: str


def tools(call: Call) -> list[DeskTool]:
    return [Tool("fetch_url", Phrase("tools.about.fetch_url"), Fetching, fetch_url)]


async def fetch_url(arguments: Fetching, call: Call) -> ToolResult:
    """Fetch a page whose link the user or a source supplied.

    A fetched page supplies no links: its author could offer one for each letter, and read which ones are chosen.
    """
    supplied = {_bare(link): link for link in sorted(call.links)}
    url = arguments.url if arguments.url in call.links else supplied.get(_bare(arguments.url))
    if url is None:
        raise Refused("tools.link_not_supplied")
    async with Web(public_only=True) as web:
        reply = (await web.request("GET", url, limit=SIZE_LIMIT)).check()
        page = reply.data, reply.headers.get("content-type", ""), PAGE_CHARACTERS + 1
        text = await web.children.call(
            "dawnpost.plugins.tools.pages:text_of", *page, returns=str, timeout=PARSE_SECONDS
        )
    item = EvidenceItem(
        text=text[:PAGE_CHARACTERS],
        origin=urlsplit(reply.url).hostname or "",
        captured_at=call.now,
        source="web",
        freshness="live",
        trust="external_claim",
    )
    cut = Phrase.of("tools.cut.page", most=PAGE_CHARACTERS) if len(text) > PAGE_CHARACTERS else None
    return ToolResult([item] if text else [], cut=cut)


def _bare(link: str) -> str:
    return link.strip().partition("#")[0].rstrip("/")
