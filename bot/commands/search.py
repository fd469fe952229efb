"""`/search`."""

from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.core.documents import Document
from dawnpost.desk.panels import search as panels
from dawnpost.desk.search import finding

routes = Routes("search")


@routes.command("search", Option("query", required=True))
async def search(call: Call) -> Document:
    words = call.values["query"]
    return panels.found(call.desk, words, await finding.best(call.desk, call.actor.id, words, panels.SHOWN + 1))


@routes.action("search.fact")
async def show_fact(call: Call) -> Document:
    return panels.fact(call.t, await finding.fact(call.desk, call.actor.id, call.number(0)))
