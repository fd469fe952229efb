"""`dawnpost trace`."""

from collections.abc import Sequence
from typing import Any

import click

from dawnpost.agent.changes import proposals
from dawnpost.cli.running import NUMBER, Output, on_desk
from dawnpost.core import markup
from dawnpost.core.assistant import citations
from dawnpost.core.assistant.proposals import Proposal
from dawnpost.core.assistant.traces import Trace
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.people import Actor
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import answer, why
from dawnpost.state import traces
from dawnpost.templates.texts import Texts

LISTED = 20


def shape_of(t: Texts, trace: Trace, changes: Sequence[Proposal]) -> dict[str, Any]:
    turn = trace.turn
    cited = citations.resolve(turn.reply, turn.evidence)
    return {
        "id": trace.id,
        "at": trace.at,
        "question": turn.question,
        "outcome": turn.outcome,
        "error": turn.problem and t.plain_phrase(turn.problem),
        "route": turn.pack and turn.pack.route,
        "pack": turn.pack,
        "reply": answer.reply(t, trace).as_text() if turn.reply or turn.shortcut else None,
        "cited": [item.id for item in cited.items],
        "tools": turn.tools,
        "proposals": [
            {
                "id": each.id,
                "status": each.status,
                "description": markup.plain(each.description),
                "receipt": each.receipt and markup.plain(each.receipt),
            }
            for each in changes
        ],
        "model": turn.model,
        "usage": turn.usage,
    }


def card(t: Texts, trace: Trace, changes: Sequence[Proposal]) -> list[Section]:
    waiting = any(each.status == "pending" for each in changes)
    hint = [Row(t("assistant.cli.confirm_with", id=trace.id))] if waiting else []
    return [*answer.changes(t, changes).sections, Section(None, hint)]


async def _list(desk: Desk, actor: Actor) -> Output:
    t, found = desk.texts, await traces.latest(desk.db.read, actor.id, LISTED)
    data = [
        {"id": each.id, "at": each.at, "question": each.turn.question, "outcome": each.turn.outcome} for each in found
    ]
    rows = [Row(t("why.line", trace=each)) for each in found]
    return Output(data, lambda: Document.listing(rows, t("why.none")))


@click.command("trace")
@click.argument("number", metavar="[ID]", type=NUMBER, required=False)
@click.option("--confirm", "action", flag_value="confirm", help="Carry out the turn's proposals.")
@click.option("--cancel", "action", flag_value="cancel", help="Drop the turn's proposals.")
@click.option("--undo", "action", flag_value="undo", help="Undo the turn's changes.")
@on_desk
async def command(desk: Desk, actor: Actor, number: int | None, action: str | None) -> Output:
    """Show why the assistant gave an answer. With no ID, list its last turns."""
    if number is None:
        if action:
            raise click.UsageError(f"--{action} needs the ID of a trace.")
        return await _list(desk, actor)
    t, trace, failed = desk.texts, await why.visible_trace(desk, actor, number), False
    if action == "confirm":
        failed = any(each.status == "failed" for each in await proposals.confirm(desk, actor, trace))
    elif action == "cancel":
        await proposals.cancel(desk, actor, trace)
    elif action == "undo":
        await proposals.undo(desk, actor, trace)
    changes = await proposals.of_trace(desk, trace)
    story = [] if action else [*why.in_full(t, trace.turn, trace.at), *answer.reply(t, trace).sections]
    return Output(shape_of(t, trace, changes), lambda: Document(None, [*story, *card(t, trace, changes)]), int(failed))
