"""The panels that plugins add to the dashboard."""

from dawnpost.bot.routes import Call, Routes
from dawnpost.core.documents import Document
from dawnpost.desk.integrations import plugins

routes = Routes("plugins")


@routes.action("panel")
async def show(call: Call) -> Document:
    return await plugins.panel(call.desk, call.actor, call.text(0))
