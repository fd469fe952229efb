"""`/source`, and the controls on sources."""

from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.core.documents import Document
from dawnpost.desk.panels import sources as panels
from dawnpost.desk.sources import added_sources, source_edits, sources
from dawnpost.desk.sources.source_edits import KINDS, Draft

routes = Routes("sources")


async def _suggest(call: Call, typed: str) -> list[tuple[str, str | int]]:
    own = (each for each in sources.visible(call.desk, call.actor.id) if source_edits.may_remove(call.actor, each))
    return [(each.label, each.label) for each in own if typed.casefold() in each.label.casefold()]


@routes.command(
    "source add",
    Option("kind", required=True, choices=KINDS),
    Option("address", required=True),
    Option("name"),
    Option("private", "boolean"),
)
async def add(call: Call) -> Document:
    return panels.added(call.t, await source_edits.add(call.desk, call.actor, Draft(**call.values)))


@routes.command("source list")
@routes.action("sources")
async def show_list(call: Call) -> Document:
    await added_sources.load(call.desk)
    return await panels.panel(call.desk, call.actor, call.number(0, 0))


@routes.command("source remove", Option("source", required=True, suggest=_suggest))
@routes.action("source.remove")
async def remove(call: Call) -> Document:
    removed = await source_edits.remove(call.desk, call.actor, call.values.get("source") or call.text(0))
    return (await panels.panel(call.desk, call.actor)).with_notice(call.t("sources.removed", name=removed.label))
