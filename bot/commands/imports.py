"""`/import`, and for every import its preview, the button that does it, and Undo."""

import asyncio
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from dawnpost.bot import uploads
from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.core.documents import Button, Document, File, controls
from dawnpost.core.errors import Refused
from dawnpost.desk.panels import imports as panels
from dawnpost.desk.panels import navigation
from dawnpost.desk.tickets.files import importing
from dawnpost.desk.transfer import import_undo, imports
from dawnpost.desk.transfer.imports import Kind
from dawnpost.state.imports import Accepted

routes = Routes("imports")

SHOWN = 5
_FILE = Option("file", "attachment", required=True)


@routes.command("import candidates", _FILE)
async def preview_candidates(call: Call) -> Document:
    return await _preview(call, "candidates")


@routes.command("import memories", _FILE)
async def preview_memories(call: Call) -> Document:
    return await _preview(call, "memories")


async def _preview(call: Call, kind: Kind) -> Document:
    file = await uploads.download(call, "file", imports.require_size)
    accepted, skipped = await imports.read(call.desk, call.actor, kind, file)
    return await show(call, replace(accepted, skipped=skipped), done=False)


async def show(call: Call, accepted: Accepted, *, done: bool) -> Document:
    """Previews an import, or does it and gives the receipt. A long one comes whole as a file."""
    desk, t, buttons = call.desk, call.t, []
    if accepted.tickets:
        result = await importing.bring(desk, call.actor, accepted.tickets, for_real=done)
        draw, undo = partial(panels.draw_tickets, t, result, done=done), result.undo
        cut = panels.is_cut(result, SHOWN)
        buttons = [navigation.to(t, "tickets", "active")] if done else []
    else:
        taken, undo = await imports.bring(desk, call.actor, accepted, for_real=done)
        draw = partial(panels.draw, t, taken, accepted.skipped, done=done)
        cut = max(len(taken), len(accepted.skipped)) > SHOWN
    shown = draw(limit=SHOWN)
    if cut:
        whole = (await asyncio.to_thread(draw, limit=None)).as_text().encode("utf-8-sig")
        shown = replace(shown, files=(File("receipt.txt" if done else "preview.txt", whole),))
    if undo and done:
        buttons.append(Button(t.plain("transfer.undo"), "import.undo", (undo,)))
    elif undo:
        kept = await imports.keep(desk, call.actor, accepted)
        buttons = [
            Button(t.plain("imports.do"), "import.confirm", (kept,), "good"),
            Button(t.plain("schedules.do.cancel"), "import.cancel", (kept,)),
        ]
    return replace(shown, sections=[*shown.sections, controls(buttons)], tone="good" if done else "plain")


@routes.action("import.confirm")
async def confirm(call: Call) -> Document:
    return await show(call, await imports.take_back(call.desk, call.actor, call.number(0)), done=True)


@routes.action("import.undo")
async def undo_import(call: Call) -> Document:
    undone = await import_undo.undo(call.desk, call.actor, call.number(0))
    return Document.saying(call.t("transfer.undone", kept=undone.kept, numbers=undone.tickets))


@routes.action("import.cancel")
async def cancel(call: Call) -> Document:
    with suppress(Refused):
        await imports.take_back(call.desk, call.actor, call.number(0))
    return Document.saying(call.t("imports.cancelled"))
