"""A ticket's criteria, links, thread and artifacts, and the assistant's work on it."""

from dawnpost.bot import uploads
from dawnpost.bot.commands.tickets import named_ticket, receipt, ticket_option
from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.core.documents import Document, Form
from dawnpost.core.errors import BadInput
from dawnpost.core.tickets import Artifact
from dawnpost.desk.panels import ticket as panels
from dawnpost.desk.panels import ticket_forms as forms
from dawnpost.desk.tickets import artifacts, entries, threads, tickets
from dawnpost.state import ledger

routes = Routes("tickets")


@routes.action("ticket.tick")
async def tick(call: Call) -> Document:
    """Ticks or unticks a criterion.

    The choice says which way, so a second click on an old panel does not undo the first.
    """
    sign, key = call.text(1)[:1], call.text(1)[1:]
    return await receipt(call, await entries.tick(call.desk, call.actor, call.number(0), key, met=sign == "+"), "tick")


@routes.action("ticket.unlink")
async def unlink(call: Call) -> Document:
    return await receipt(call, await entries.unlink(call.desk, call.actor, call.number(0), call.number(1)), "edit")


@routes.action("ticket.share")
async def share(call: Call) -> Document:
    return await receipt(call, await entries.share(call.desk, call.actor, call.number(0)), "share")


@routes.action("ticket.private")
async def make_private(call: Call) -> Document:
    return await receipt(call, await entries.make_private(call.desk, call.actor, call.number(0)), "private")


@routes.command("ticket thread", ticket_option(active=True))
@routes.action("ticket.thread")
async def thread(call: Call) -> Document:
    return await receipt(call, await threads.want(call.desk, call.actor, (await named_ticket(call)).id), "thread")


@routes.command("ticket work", ticket_option(active=True))
@routes.action("ticket.work")
async def start_work(call: Call) -> Document:
    return await receipt(call, await entries.start_work(call.desk, call.actor, (await named_ticket(call)).id), "work")


@routes.action("ticket.stop")
async def stop_work(call: Call) -> Document:
    return await receipt(call, await entries.stop_work(call.desk, call.actor, call.number(0)), "stop")


@routes.action("ticket.artifacts")
async def show_artifacts(call: Call) -> Document:
    return panels.artifacts(call.desk, await ledger.of(call.desk.db.read, await named_ticket(call)))


@routes.action("ticket.link")
async def ask_for_link(call: Call) -> Form:
    return forms.link_form(call.t, await named_ticket(call))


@routes.command(
    "ticket artifact",
    ticket_option(active=None),
    Option("file", "attachment"),
    Option("url"),
    Option("final", "boolean"),
)
@routes.action("ticket.link.submit")
async def add_artifact(call: Call) -> Document | Form | None:
    desk, values, ticket = call.desk, call.values, await named_ticket(call)
    final = values.get("final", False)
    if "file" in values and "url" in values:
        raise BadInput("ledger.file_or_url")
    if "file" in values:
        file = await uploads.download(call, "file", artifacts.require_size)
        added = await artifacts.add_attachment(desk, call.actor, ticket.id, file.name, file.content, final=final)
    elif "url" in values:
        added = await artifacts.add_url(
            desk, call.actor, ticket.id, values["url"], final=final, sha256=values.get("sha256", "")
        )
    else:
        return await show_artifacts(call)
    return await _back_to_ticket(call, added, "added")


@routes.action("ticket.artifact")
async def show_artifact(call: Call) -> Document:
    artifact = await artifacts.get(call.desk, call.actor, call.number(0))
    return panels.artifact(call.desk, artifact, await ledger.copy_of(call.desk.db.read, artifact))


@routes.action("ticket.artifact.mark")
async def mark_artifact(call: Call) -> Document:
    final = call.word(1, ("final", "draft")) == "final"
    return await _back_to_ticket(
        call, await artifacts.mark(call.desk, call.actor, call.number(0), final=final), "added"
    )


@routes.action("ticket.artifact.remove")
async def remove_artifact(call: Call) -> Document:
    return await _back_to_ticket(call, await artifacts.remove(call.desk, call.actor, call.number(0)), "removed")


async def _back_to_ticket(call: Call, artifact: Artifact, what: str) -> Document:
    shown = await panels.detail(call.desk, call.actor.id, await tickets.get(call.desk, call.actor, artifact.ticket))
    return shown.with_notice(call.t(f"ledger.{what}", artifact=artifact))
