"""The commands of `dawnpost ticket` that open, change, check and close one."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from dawnpost.cli import shapes
from dawnpost.cli.running import NUMBER, Output, on_desk
from dawnpost.core.checks import CheckResult, all_passed
from dawnpost.core.documents import Document
from dawnpost.core.people import Actor
from dawnpost.core.tickets import PRIORITIES, Move, Priority, Ticket, shape
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import ticket as panels
from dawnpost.desk.tickets import closing, entries, proof, tickets
from dawnpost.desk.tickets.drafts import FIELDS, Draft
from dawnpost.state import ledger

group = click.Group()


def _field_options(action: Callable[..., None]) -> Callable[..., None]:
    """Adds an option for each field but the title, which `open` takes as its argument."""
    types: dict[object, Any] = {Priority: click.Choice(PRIORITIES), int: click.IntRange(0)}
    for field in reversed(FIELDS.values()):
        if field.name != "title":
            action = click.option(
                f"--{field.flag or field.name}".replace("_", "-"),
                "attach" if field.name == "checks" else field.name,
                type=types.get(field.type),
                multiple=field.type == list[str],
                metavar=field.metavar,
                help=field.help or None,
            )(action)
    return action


def _draft(**fields: Any) -> Draft:
    given = {name: value for name, value in fields.items() if value not in (None, ())}
    given |= {name: list(value) for name, value in given.items() if isinstance(value, tuple)}
    return Draft(**given)


def receipt(desk: Desk, ticket: Ticket, what: str) -> Output:
    return Output(shape(ticket), lambda: Document.saying(desk.texts(f"tickets.did.{what}", ticket=ticket)))


@group.command("open")
@click.argument("title", required=False)
@_field_options
@click.option("--template", metavar="NAME", help="Fill in the rest from a template of the settings.")
@click.option("--private", is_flag=True, help="Only you can see it.")
@click.option("--thread", is_flag=True, help="Have the bot give it a thread.")
@on_desk
async def open_ticket(desk: Desk, actor: Actor, **fields: Any) -> Output:
    """Open a ticket."""
    return receipt(desk, await tickets.open_ticket(desk, actor, _draft(**fields)), "open")


@group.command()
@click.argument("ticket", type=NUMBER)
@click.option("--title")
@_field_options
@click.option("--clear-checks", is_flag=True, help="Keep only the checks that --check gives.")
@on_desk
async def edit(desk: Desk, actor: Actor, ticket: int, clear_checks: bool, **fields: Any) -> Output:
    """Change the fields that are given."""
    draft = _draft(**fields, checks=[] if clear_checks else None)
    if draft == Draft():
        raise click.UsageError("Give at least one field to change, such as --title or --due.")
    return receipt(desk, await tickets.edit(desk, actor, ticket, draft), "edit")


def _add_move_command(how: Move, summary: str) -> None:
    @group.command(how, help=summary)
    @click.argument("ticket", type=NUMBER)
    @click.option("--reason", default="", help="Kept in the ticket's history.")
    @on_desk
    async def move(desk: Desk, actor: Actor, ticket: int, reason: str) -> Output:
        return receipt(desk, await tickets.move(desk, actor, ticket, how, reason), how)


_add_move_command("cancel", "Close a ticket that will not be done.")
_add_move_command("reopen", "Open a closed ticket again.")
_add_move_command("start", "Mark a ticket as in progress.")


@group.command()
@click.argument("ticket", type=NUMBER)
@click.option("--reason", default="", help="Kept in the ticket's history.")
@click.option("--by", type=NUMBER, help="The ticket that it waits for.")
@on_desk
async def block(desk: Desk, actor: Actor, ticket: int, reason: str, by: int | None) -> Output:
    """Mark a ticket as blocked."""
    if by is None:
        return receipt(desk, await tickets.move(desk, actor, ticket, "block", reason), "block")
    return receipt(desk, await entries.link(desk, actor, ticket, by, reason), "block")


def _with_results(desk: Desk, ticket: Ticket, results: Sequence[CheckResult]) -> dict[str, object]:
    return shape(ticket) | {"results": [shapes.result(desk.texts, each) for each in results]}


def _on_terminal(desk: Desk) -> closing.Progress | None:
    async def show(ticket: Ticket, results: Sequence[CheckResult]) -> None:
        click.echo(desk.texts.plain("proof.ahead", check=ticket.checks[len(results)], running=True), err=True)

    return show if sys.stderr.isatty() else None


@group.command()
@click.argument("ticket", type=NUMBER)
@click.option("--report", default="", help="What was done.")
@click.option("--when-green", is_flag=True, help="If a check does not pass, have the running bot keep checking.")
@click.option("--wait-minutes", "minutes", type=int, help=f"Check for this long, not {closing.WAIT_MINUTES}.")
@click.option("--override", metavar="REASON", help="Owners: close it as unverified if a check does not pass.")
@on_desk
async def close(
    desk: Desk, actor: Actor, ticket: int, report: str, when_green: bool, minutes: int | None, override: str | None
) -> Output:
    """Close a ticket as done, if its checks pass now. The exit status is 1 while it stays open."""
    wait = closing.WAIT_MINUTES if when_green and minutes is None else minutes
    checked = await closing.close(
        desk, actor, ticket, report, override=override, wait_minutes=wait, progress=_on_terminal(desk)
    )
    after, kept = checked.ticket, await ledger.of(desk.db.read, checked.ticket)

    def document() -> Document:
        if after.active:
            return proof.refusal(desk, after, checked.results, actor, kept.closing)
        did = desk.texts("tickets.did.override" if after.unverified else "tickets.did.close", ticket=after)
        return proof.final_report(desk, kept).with_notice(did)

    return Output(_with_results(desk, after, checked.results), document, int(after.active))


@group.command()
@click.argument("ticket", type=NUMBER)
@on_desk
async def check(desk: Desk, actor: Actor, ticket: int) -> Output:
    """Run a ticket's checks without closing it. The exit status is 1 unless they all pass."""
    checked = await closing.check(desk, actor, ticket, _on_terminal(desk))
    data = _with_results(desk, checked.ticket, checked.results)
    return Output(
        data, lambda: proof.checked(desk, checked.ticket, checked.results), int(not all_passed(checked.results))
    )


@group.command("stop-waiting")
@click.argument("ticket", type=NUMBER)
@on_desk
async def stop_waiting(desk: Desk, actor: Actor, ticket: int) -> Output:
    """Take back `close --when-green`."""
    return receipt(desk, await closing.stop_waiting(desk, actor, ticket), "unwait")


@group.command()
@click.argument("ticket", type=NUMBER)
@on_desk
async def show(desk: Desk, actor: Actor, ticket: int) -> Output:
    """Show a ticket with its whole ledger."""
    kept = await ledger.of(desk.db.read, await tickets.get(desk, actor, ticket))
    data = _with_results(desk, kept.ticket, kept.results) | {
        "history": [shapes.history_entry(desk.texts, each) for each in kept.history],
        "artifacts": [shapes.artifact(each) for each in kept.artifacts],
    }
    return Output(data, lambda: panels.whole(desk, kept))
