"""`dawnpost memory`."""

from collections.abc import Awaitable

import click
from msgspec.structs import replace

from dawnpost.cli.running import NUMBER, Output, on_desk
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.errors import Refused
from dawnpost.core.memory.records import STATUSES, Memory, Status, shape
from dawnpost.core.people import DESK, Actor
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import meaning, memories, retrieval
from dawnpost.desk.panels import dreaming
from dawnpost.desk.panels import memory as panels
from dawnpost.desk.transfer import forgetting
from dawnpost.state import memories as memory_rows

anyway_option = click.option(
    "--anyway",
    is_flag=True,
    help="Keep it as typed although it was refused. Not for a token, or a secret of the settings.",
)


@click.group("memory")
def command() -> None:
    """What the assistant remembers of you, and of the desk."""


def _listing(desk: Desk, listed: list[Memory]) -> Output:
    rows = [Row(desk.texts("memory.plain_line", memory=each)) for each in listed]
    document = Document.listing(rows, desk.texts("memory.none"))
    return Output([shape(each) for each in listed], lambda: document)


async def _offering_anyway(saving: Awaitable[memories.Change]) -> memories.Change:
    try:
        return await saving
    except memories.NotAMemory as refused:
        if (refusal := refused.refusal).certainty == "final":
            raise
        raise Refused("memory.add_anyway", reason=refusal.reason, ticket=refusal.ticket) from None


def _receipt(desk: Desk, change: memories.Change) -> Output:
    receipt = panels.receipt(desk.texts, change)
    hints = [Row(desk.texts("memory.replace_hint", old=each, new=change.memory)) for each in change.rivals[:3]]
    data = shape(change.memory) | {"may_replace": [each.id for each in change.rivals]}
    return Output(data, lambda: replace(receipt, sections=[*receipt.sections, Section(None, hints)]))


@command.command()
@click.argument("text")
@click.option("--desk", "for_desk", is_flag=True, help="For everyone on the desk (owners only; nothing personal).")
@anyway_option
@on_desk
async def add(desk: Desk, actor: Actor, text: str, for_desk: bool, anyway: bool) -> Output:
    """Remember something that will still be true in a week."""
    saving = memories.remember(desk, actor, text, for_desk=for_desk, anyway=anyway)
    return _receipt(desk, await _offering_anyway(saving))


@command.command("list")
@click.option("--status", type=click.Choice(STATUSES), default="active", help="`proposed` is the promotion queue.")
@on_desk
async def show_list(desk: Desk, actor: Actor, status: Status) -> Output:
    """List your memories and the desk's."""
    return _listing(desk, await memory_rows.with_status(desk.db.read, [actor.id, DESK], status))


@command.command()
@click.argument("text")
@click.option("--limit", type=click.IntRange(1, 1000), default=10, show_default=True)
@on_desk
async def search(desk: Desk, actor: Actor, text: str, limit: int) -> Output:
    """Find memories, the best first."""
    await meaning.prepare(desk)
    return _listing(desk, await retrieval.search_memories(desk, actor.id, text, limit))


@command.command()
@click.argument("memory", type=NUMBER)
@on_desk
async def show(desk: Desk, actor: Actor, memory: int) -> Output:
    """Show where a memory came from, and what it replaced."""
    found = await memories.get(desk, actor, memory)
    document = await panels.detail(desk, actor, found)
    return Output(shape(found), lambda: document)


@command.command()
@click.argument("memory", type=NUMBER)
@click.argument("text")
@anyway_option
@on_desk
async def edit(desk: Desk, actor: Actor, memory: int, text: str, anyway: bool) -> Output:
    """Change a memory's words."""
    return _receipt(desk, await _offering_anyway(memories.edit(desk, actor, memory, text, anyway=anyway)))


@command.command()
@click.argument("memory", type=NUMBER)
@on_desk
async def accept(desk: Desk, actor: Actor, memory: int) -> Output:
    """Accept one from the queue, or bring back one that was replaced or archived."""
    return _receipt(desk, await memories.accept(desk, actor, memory))


@command.command("replace")
@click.argument("old", type=NUMBER)
@click.argument("new", type=NUMBER)
@on_desk
async def replace_with(desk: Desk, actor: Actor, old: int, new: int) -> Output:
    """Say that the memory NEW takes the place of OLD, which `accept` can bring back."""
    return _receipt(desk, await memories.replace_with(desk, actor, old, new))


@command.command()
@click.argument("memory", type=NUMBER)
@on_desk
async def forget(desk: Desk, actor: Actor, memory: int) -> Output:
    """Erase a memory, from the index, the summaries, its messages and the backups too."""
    found = await memories.get_own(desk, actor, memory)
    _, *earlier = await memories.versions(desk.db.read, found)
    rows = [Row(desk.texts("memory.did.forget")), *await panels.forgetting(desk, found, done=True)]
    data = shape(await forgetting.forget(desk, actor, memory)) | {"also_erased": [shape(each) for each in earlier]}
    return Output(data, lambda: Document(None, [Section(None, rows)]))


@command.command()
@on_desk
async def export(desk: Desk, actor: Actor) -> Output:
    """Print your profile and every memory that you can see, as JSON."""
    file = await panels.export(desk, actor)
    click.echo(file.content)
    raise click.exceptions.Exit


@command.command()
@on_desk
async def dreams(desk: Desk, actor: Actor) -> Output:
    """Show what Dreaming did in the last week."""
    report = await dreaming.report(desk, actor)
    text = report.files[0].content.decode() if report.files else report.as_text()
    return Output({"text": text}, lambda: Document.saying(desk.texts("common.verbatim", text=text)))


@command.command("forget-me")
@click.confirmation_option(prompt="Erase this user's memories, conversations and private rows for good?")
@on_desk
async def forget_me(desk: Desk, actor: Actor) -> Output:
    """Erase a user; name them with --as."""
    await forgetting.forget_me(desk, actor)
    left = forgetting.left_in_settings(desk, actor.id)
    return Output({"user": str(actor.id)}, lambda: Document.saying(desk.texts("privacy.erased", left=left)))
