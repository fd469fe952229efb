"""A feed reader's subscriptions, in and out as OPML."""

import re
from urllib.parse import urlsplit
from xml.etree import ElementTree

from msgspec import Struct

from dawnpost.core.documents import File
from dawnpost.core.errors import BadInput
from dawnpost.core.people import Actor
from dawnpost.core.settings.edits import Edit, variables_in
from dawnpost.desk.desk import Desk
from dawnpost.desk.settings import drafts, entries, filling, forms
from dawnpost.desk.settings.drafts import Draft
from dawnpost.desk.sources import source_edits, sources
from dawnpost.plugins.location import web_address
from dawnpost.plugins.processes.child import Children
from dawnpost.plugins.redaction import holds_key
from dawnpost.state import added_sources

MOST_FEEDS = 500
SIZE_LIMIT = 2 << 20


class Imported(Struct, frozen=True):
    draft: Draft
    known: int
    unusable: list[str]
    no_room: int


def require_size(size: int, feeds: int = 0) -> None:
    if size > SIZE_LIMIT or feeds > MOST_FEEDS:
        raise BadInput("configure.opml_too_big", limit=MOST_FEEDS, megabytes=SIZE_LIMIT >> 20)


def _identity(url: str) -> str:
    return re.sub(r"(?i)^https?://(?:www\.)?", "", url).rstrip("/")


async def plan(desk: Desk, actor: Actor, data: bytes, *, private: bool) -> Imported:
    """A draft that adds the file's new feeds. None is read before it is saved."""
    require_size(len(data))
    async with Children() as children:
        feeds = await children.call("dawnpost.plugins.parsers.opml:parse", data, returns=list[tuple[str, str]])
    require_size(0, len(feeds))
    own = (each.options.url for each in sources.visible(desk, actor.id) if each.kind == "feed")
    seen = {_identity(web_address(url)) for url in own if url}
    taken, empty = await drafts.names_taken(desk, actor, "sources"), drafts.new(desk, actor, "sources", "feed")
    spec = forms.all_specs(desk, "sources", empty.table)["url"]
    secrets: dict[str, str] = {}
    edits, known, unusable = [], 0, []
    for title, given in feeds:
        try:
            url = source_edits.address(re.sub(r"(?i)^feed:(?://)?", "", given))
        except BadInput:
            unusable.append(title or "?")
            continue
        if _identity(url) in seen:
            known += 1
            continue
        seen.add(_identity(url))
        name = source_edits.free_name(title if re.search(r"\w", title) else urlsplit(url).hostname or "feed", taken)
        taken.add(name)
        written, variable = filling.as_written(empty, spec, url, holds_key(url))
        secrets |= {variable: url} if variable else {}
        table = empty.table | {"url": written} | ({"private_to": actor.id} if private else {})
        table = table if empty.stored else {"name": name} | table | {"public_only": True}
        edits.append(Edit("sources", name, None, table, empty.stored))
    room = len(edits)
    if empty.stored:
        had = sum(row.added_by == actor.id for row in await added_sources.every(desk.db.read))
        room = min(room, max(source_edits.MOST_EACH - had, 0))
    draft = Draft(family="sources", stored=empty.stored, secrets=secrets, batch=tuple(edits[:room]))
    return Imported(draft, known, unusable, len(edits) - room)


async def export(desk: Desk, actor: Actor) -> tuple[File, int, int]:
    """The feeds that the user may change, how many they are, and how many were left out for a secret address."""
    feeds = {
        each.name: each for each in await entries.listed(desk, actor, "sources") if each.table.get("kind") == "feed"
    }
    root = ElementTree.Element("opml", version="2.0")
    ElementTree.SubElement(ElementTree.SubElement(root, "head"), "title").text = "dawnpost"
    body = ElementTree.SubElement(root, "body")
    for source in (each for each in sources.visible(desk, actor.id) if each.name in feeds and each.kind == "feed"):
        found, url = feeds[source.name], web_address(source.options.url) if source.options.url else ""
        if url and not holds_key(url) and (found.stored or not variables_in(found.table.get("url"))):
            ElementTree.SubElement(body, "outline", type="rss", text=source.label, title=source.label, xmlUrl=url)
    ElementTree.indent(root)
    file = File("feeds.opml", ElementTree.tostring(root, "utf-8", xml_declaration=True))
    return file, len(body), len(feeds) - len(body)
