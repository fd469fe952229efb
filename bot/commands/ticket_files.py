"""A ticket's task-start pack, and all tickets as a file."""

import asyncio

import msgspec
from msgspec.structs import replace

from dawnpost.agent.tasks import task_pack
from dawnpost.bot import uploads
from dawnpost.bot.commands import imports
from dawnpost.bot.commands.tickets import named_ticket, ticket_option
from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.core import codec
from dawnpost.core.documents import Document, File
from dawnpost.core.errors import Refused
from dawnpost.core.tickets import COPY_LIMIT
from dawnpost.desk import people
from dawnpost.desk.tickets.files import exporting, importing, ticket_file
from dawnpost.desk.tickets.files.sheet_dates import ORDERS
from dawnpost.desk.tickets.files.ticket_formats import FORMATS
from dawnpost.state.imports import Accepted

routes = Routes("tickets")


@routes.command("ticket resume", ticket_option(active=True))
@routes.action("ticket.resume")
async def resume(call: Call) -> None:
    """Sends the ticket's task pack. It goes beside the panel, since it may take several messages."""
    pack = await task_pack.build(call.desk, call.actor, (await named_ticket(call)).id)
    as_json = File(f"ticket-{pack.task_id}.json", msgspec.json.format(codec.encode_in_zone(pack, call.desk.zone)))
    shown = await task_pack.build(call.desk, call.actor, pack.task_id, slash=True)
    await call.reply.aside(replace(task_pack.draw(call.desk, shown), files=(as_json,)))


@routes.command("ticket import", Option("file", "attachment", required=True), Option("dates", choices=ORDERS))
async def import_tickets(call: Call) -> Document:
    people.require_owner(call.actor)
    file = await uploads.download(call, "file", ticket_file.require_size)
    read = await importing.read(call.actor, file.content, call.values.get("dates"))
    return await imports.show(call, Accepted(tickets=read), done=False)


@routes.command("ticket export", Option("format", choices=FORMATS))
async def export(call: Call) -> Document:
    form = call.values.get("format", "csv")
    listed = await exporting.records(call.desk, call.actor, whole=form == "json")
    file = await asyncio.to_thread(exporting.as_file, call.desk, listed, form)
    if len(file.content) > COPY_LIMIT:
        raise Refused("transfer.too_big_to_send", megabytes=COPY_LIMIT >> 20)
    return replace(Document.saying(call.t("transfer.exported", count=len(listed), path="")), files=(file,))
