"""`ask`, and `trace`, which shows how a question was answered."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from dawnpost.agent.changes import proposals
from dawnpost.agent.context import attachments
from dawnpost.agent.context.question import Question
from dawnpost.agent.turn import QUESTION_LIMIT, Conversation, TurnOptions, preview, run_turn
from dawnpost.cli.running import NUMBER, TO_READ, Output, on_desk, read_file
from dawnpost.core import markup
from dawnpost.core.assistant import citations
from dawnpost.core.assistant.traces import Proposal, Trace, Turn
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.people import Actor
from dawnpost.core.text import decode_text
from dawnpost.desk import people
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import answer, why
from dawnpost.state import people as people_rows
from dawnpost.state import traces
from dawnpost.templates.texts import Texts

PLACE = "cli"


@click.command("ask")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Show the route and the pack, and call no model.")
@click.option("--new", "afresh", is_flag=True, help="Start a fresh conversation.")
@click.option("--file", "attach", multiple=True, type=TO_READ, metavar="FILE", help="An image or text file.")
@on_desk
async def ask_command(
    desk: Desk, actor: Actor, words: tuple[str, ...], dry_run: bool, afresh: bool, attach: tuple[Path, ...]
) -> Output:
    """Ask the assistant. With - for TEXT, the question is read from standard input."""
    desk = await people.desk_for(desk, actor.id)
    t, conversation = desk.texts, Conversation(PLACE, actor.id)
    text = decode_text(sys.stdin.buffer.read(4 * QUESTION_LIMIT + 8)) if words == ("-",) else " ".join(words)
    given = [read_file(path, attachments.FILE_BYTES) for path in attach]
    attachments.check_sizes([(file.name, len(file.content)) for file in given])
    files, images = await attachments.read(t, given)
    question = Question(actor=actor, viewer=actor.id, text=text, attachments=files)
    if dry_run:
        pack = await preview(desk, question, None if afresh else conversation)
        turn = Turn(question=pack.intent, viewer=actor.id, pack=pack)
        sections = [*why.in_full(t, turn, desk.now()), Section(None, answer.masking_notes(t, turn))]
        data = {"route": pack.route, "pack": pack, "reply": None, "masked": bool(answer.masking_notes(t, turn))}
        return Output(data, lambda: Document(None, sections))
    if afresh:
        await sessions.start_afresh(desk, actor, PLACE)
    trace = await run_turn(desk, question, TurnOptions(conversation=conversation, images=images))
    changes = await proposals.of_trace(desk, trace)
    pack = trace.turn.pack or await preview(desk, question)
    masked = bool(answer.masking_notes(t, trace.turn))
    data = await shape_of(desk, trace, changes) | {"route": pack.route, "pack": pack, "masked": masked}
    shown = Document(None, [*answer.reply(t, trace).sections, *card(t, trace, changes)])
    failed = trace.turn.outcome not in ("answered", "no_model")
    if failed and trace.turn.problem and not (trace.turn.reply or changes):
        click.echo(t.plain_phrase(trace.turn.problem), err=True)
        shown = shown if trace.turn.facts else Document(None)
    return Output(data, lambda: shown, int(failed))


# `dawnpost trace`.


LISTED = 20


async def shape_of(desk: Desk, trace: Trace, changes: Sequence[Proposal]) -> dict[str, Any]:
    t, turn, names = desk.texts, trace.turn, await people_rows.names(desk.db.read)
    cited = citations.resolve(turn.reply, turn.evidence)
    return {
        "id": trace.id,
        "at": trace.at,
        "question": turn.question,
        "outcome": turn.outcome,
        "error": turn.problem and t.plain_phrase(turn.problem),
        "route": turn.pack and turn.pack.route,
        "pack": turn.pack,
        "reply": answer.reply(t, trace).as_text(names) if turn.reply or turn.shortcut or turn.facts else None,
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
async def trace_command(desk: Desk, actor: Actor, number: int | None, action: str | None) -> Output:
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
    data = await shape_of(desk, trace, changes)
    return Output(data, lambda: Document(None, [*story, *card(t, trace, changes)]), int(failed))
