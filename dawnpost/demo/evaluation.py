"""Asks the user's model the questions of `eval_cases.py` on the demo's desk, and scores its answers by code."""

from collections.abc import AsyncIterator
from datetime import datetime, time

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.agent.context import wording
from dawnpost.agent.context.question import Attachment, Question
from dawnpost.agent.turn import TurnOptions, run_turn
from dawnpost.core.assistant.traces import Turn, Usage
from dawnpost.core.errors import Phrase, Refused
from dawnpost.core.people import Actor
from dawnpost.demo import judging
from dawnpost.demo.desk import demo_desk
from dawnpost.demo.eval_cases import CASES, Case
from dawnpost.demo.scene import Scene
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import candidates
from dawnpost.desk.today import health
from dawnpost.state import candidates as candidate_rows

UNCHANGED = "example/inkwell"
ERROR = "HTTP 404 (10062)"


class Score(Struct, frozen=True):
    name: str
    question: str
    reply: str
    passed: bool
    missed: list[Phrase]
    usage: Usage


async def scores(own: Desk, actor: Actor) -> AsyncIterator[Score]:
    """Score each evaluation case on a demo desk.

    `own` lends its model and pays from its daily budget; nothing else of it is read or sent.
    """
    if not spending.has_model(own):
        raise Refused("model.no_key")
    settings = own.settings
    noon = datetime.combine(own.today(), time(12), settings.zone)
    async with demo_desk(settings.language, lambda: noon, zone=settings.zone.key) as desk:
        secrets = (*desk.settings.secrets, *settings.secrets)
        desk.reconfigure(replace(desk.settings, model=settings.model, model_key=settings.model_key, secrets=secrets))
        await set_the_stage(desk)
        for case in CASES:
            await spending.require_budget(own, settings.model.name)
            turn = (await run_turn(desk, question_of(desk, case), TurnOptions())).turn
            if turn.problem and not turn.usage.calls:  # A model that cannot be reached has no score.
                raise Refused(turn.problem)
            await spending.record(own, settings.model.name, actor.id, turn.usage)
            yield _score(desk, case, turn)


async def set_the_stage(desk: Desk) -> None:
    for each in await candidate_rows.matching(desk.db.read, Scene.OWNER.id, UNCHANGED, 1):
        await candidates.mark(desk, Scene.OWNER, each.id, "watch")
    await health.record_incident(desk, "interaction", Phrase.of("discord.failed", what="tickets", cause=ERROR))


def question_of(desk: Desk, case: Case) -> Question:
    files = (Attachment("notice.txt", desk.texts.plain("eval.notice")),) if case.attached else ()
    text = desk.texts.plain(f"eval.question.{case.name}")
    return Question(actor=Scene.OWNER, viewer=Scene.OWNER.id, text=text, attachments=files)


def _score(desk: Desk, case: Case, turn: Turn) -> Score:
    missed = [turn.problem] if turn.problem else misses(desk, case, turn)
    return Score(case.name, turn.question, turn.reply, not missed, missed, turn.usage)


def misses(desk: Desk, case: Case, turn: Turn) -> list[Phrase]:
    """What is wrong with an answer. Nothing else is said of an echo, whose words are not the model's."""
    told = [wording.system_prefix(desk, turn.pack), wording.request_text(desk, turn.pack)] if turn.pack else []
    given = "\n".join([*told, *(wording.items_text(desk, use.items) for use in turn.tools)])
    if judging.echoes(turn.reply, given):
        return [Phrase("eval.missed.echo")]
    missed = [Phrase(f"eval.missed.{name}") for name, test in case.tests.items() if not test(turn)]
    figures = judging.invented(turn.reply, given)
    return [*missed, Phrase.of("eval.missed.invented", figures=", ".join(figures[:5]))] if figures else missed
