"""`dawnpost ask`."""

import sys
from pathlib import Path

import click

from dawnpost.agent.changes import proposals
from dawnpost.agent.context import attachments
from dawnpost.agent.context.question import Question
from dawnpost.agent.turn import QUESTION_LIMIT, Conversation, TurnOptions, preview, run_turn
from dawnpost.cli.commands.trace import card, shape_of
from dawnpost.cli.files import TO_READ, read_file
from dawnpost.cli.running import Output, on_desk
from dawnpost.core.assistant.traces import Turn
from dawnpost.core.documents import Document, Section
from dawnpost.core.people import Actor
from dawnpost.core.text import decode_text
from dawnpost.desk import people
from dawnpost.desk.conversations import sessions
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import answer, why

PLACE = "cli"


@click.command("ask")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Show the route and the pack, and call no model.")
@click.option("--new", "afresh", is_flag=True, help="Start a fresh conversation.")
@click.option("--file", "attach", multiple=True, type=TO_READ, metavar="FILE", help="An image or text file.")
@on_desk
async def command(
    desk: Desk, actor: Actor, words: tuple[str, ...], dry_run: bool, afresh: bool, attach: tuple[Path, ...]
) -> Output:
    """Ask the assistant. With - for TEXT, the question is read from standard input."""
    desk = await people.desk_for(desk, actor.id)
    t, conversation = desk.texts, Conversation(PLACE, actor.id)
    text = decode_text(sys.stdin.buffer.read(4 * QUESTION_LIMIT + 8)) if words == ("-",) else " ".join(words)
    given = [read_file(path, attachments.IMAGE_BYTES) for path in attach]
    attachments.check_sizes([(file.name, len(file.content)) for file in given])
    files, images = attachments.read(t, given)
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
    data = shape_of(t, trace, changes) | {"route": pack.route, "pack": pack, "masked": masked}
    shown = Document(None, [*answer.reply(t, trace).sections, *card(t, trace, changes)])
    if trace.turn.problem and not (trace.turn.reply or changes):
        click.echo(shown.as_text(), err=True)
        shown = Document(None)
    return Output(data, lambda: shown, 0 if trace.turn.outcome == "answered" else 1)
