"""The briefing's one model-written line, "where I would start"."""

import asyncio
import logging

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.agent.context.question import Question, Said
from dawnpost.agent.turn import TurnOptions, run_turn
from dawnpost.core import markup
from dawnpost.core.assistant import citations, prose
from dawnpost.core.documents import Button, Document, Row, Section
from dawnpost.core.people import DESK, Actor
from dawnpost.desk import people
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels.answer import stale_warnings

log = logging.getLogger(__name__)

SECONDS = 25
LONGEST = 400


async def with_starting_point(desk: Desk, viewer: int, briefing: Document) -> Document:
    """The briefing with the model's suggestion at its end; or as it was, whatever goes wrong."""
    if not spending.has_model(desk):
        return briefing
    t, operator = desk.texts, people.operator(desk)
    question = Question(
        actor=operator if viewer in (DESK, operator.id) else Actor(viewer),
        viewer=viewer,
        text=t.plain("assistant.start.question"),
        place="background",
        about=Said(text=briefing.as_text(), at=desk.now()),
    )
    stop = asyncio.Event()
    timer = asyncio.get_running_loop().call_later(SECONDS, stop.set)
    try:
        trace = await run_turn(desk, question, TurnOptions(offer=lambda tool: False, max_rounds=1, stop=stop))
    except Exception:
        log.exception("the briefing goes out without its starting point")
        return briefing
    finally:
        timer.cancel()
    turn = trace.turn
    text = markup.shorten(markup.one_line(citations.without(turn.reply)), LONGEST)
    if turn.outcome != "answered" or not text:
        return briefing
    why = Button(t.plain("assistant.why"), "ask.why", (trace.id,))
    rows = [Row(Markup(" ").join(prose.paragraphs(text, turn.links)), (why,)), *stale_warnings(t, turn)]
    end = max((at for at, each in enumerate(briefing.sections, 1) if any(row.text for row in each.rows)), default=0)
    section = Section(t("assistant.start.title"), rows)
    return replace(briefing, sections=[*briefing.sections[:end], section, *briefing.sections[end:]])
