"""The list of sources, and the receipt for one that was added."""

from markupsafe import Markup

from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.core.people import Actor
from dawnpost.core.settings import Source
from dawnpost.core.settings.entries import AddedSource
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import navigation
from dawnpost.desk.panels.navigation import Page
from dawnpost.desk.sources import source_edits, sources
from dawnpost.desk.sources.source_edits import Tried
from dawnpost.state.snapshots import Snapshot
from dawnpost.templates.texts import Texts

PAGE_SIZE = 8


def row(t: Texts, source: Source, state: Snapshot, *buttons: Button) -> Row:
    """A source's row in the list. It leaves out the options, which may hold a secret address."""
    by = source.added_by if isinstance(source, AddedSource) else None
    note = t("sources.note", kind=source.kind, private=bool(source.private_to), by=by, state=state)
    return Row(t("common.verbatim", text=source.label), buttons, note=note)


async def panel(desk: Desk, actor: Actor, page_number: int = 0) -> Document:
    t, page = desk.texts, Page(page_number, PAGE_SIZE)
    rest = sources.visible(desk, actor.id)[page.offset :]
    if page.is_gone(len(rest)):
        return await panel(desk, actor)
    rows = [
        row(t, source, state, *[_remove(t, source)] * source_edits.may_remove(actor, source))
        for source, state in zip(rest, await sources.states(desk, rest[:PAGE_SIZE]), strict=False)
    ]
    buttons = [*page.buttons(t, len(rest), "sources"), navigation.settings(t), navigation.home(t)]
    return Document(t("sources.title"), [Section(None, rows or [Row(t("sources.none"))]), controls(buttons)])


def _remove(t: Texts, source: Source) -> Button:
    return Button(t.plain("sources.remove"), "source.remove", (source_edits.handle(source),), "danger")


def receipt(t: Texts, tried: Tried) -> Markup:
    counts = {"findings": len(tried.harvest.findings), "events": len(tried.harvest.events)}
    return t("sources.added", name=tried.source.name, private=bool(tried.source.private_to), **counts)


def added(t: Texts, tried: Tried) -> Document:
    harvest, source = tried.harvest, tried.source
    titles = [each.title for each in harvest.findings] + [each.title for each in harvest.events]
    rows = [
        Row(Markup("✅ {}").format(receipt(t, tried))),
        *(Row(t("common.cut", text=title, room=80), quiet=True) for title in list(dict.fromkeys(titles))[:3]),
        *(Row(t("sources.added_in_part", problem=problem)) for problem in harvest.problems[:1]),
    ]
    buttons = [Button(t.plain("sources.all"), "sources"), _remove(t, source)]
    return Document(None, [Section(None, rows), controls(buttons)], "good")
