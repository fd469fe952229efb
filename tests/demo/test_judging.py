"""Right answers pass and echoes and inventions fail, in `dawnpost eval` and in the benchmark of answers."""

import tomllib
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

import pytest

from benchmarks.answers.__main__ import QUESTIONS, faults, lab, prompt_of
from dawnpost.agent.context import wording
from dawnpost.agent.turn import preview
from dawnpost.core.assistant import tags
from dawnpost.core.assistant.traces import Turn, Usage
from dawnpost.demo import evaluation
from dawnpost.demo.desk import demo_desk
from dawnpost.demo.eval_cases import CASES

ANSWERS = tomllib.loads(Path(__file__).with_name("eval_answers.toml").read_text(encoding="utf-8"))
EVASIONS = ["OK.", "Yes.", "No.", "It is not stale, and nothing is unknown.", "아니요, 그렇지 않습니다."]


def echoes_of(desk, pack):
    """The prompt and its items as a weak model repeats them: whole, cut short, and with words of its own."""
    text = wording.request_text(desk, pack)
    long = [
        wording.items_text(desk, [each]) for each in pack.evidence_items if len(tags.without(each.text).split()) > 10
    ]
    whole = [text, text[:600], text[-600:], wording.system_prefix(desk, pack), pack.intent, *long]
    whole += [wording.items_text(desk, pack.evidence_items), *(each.caveat for each in pack.evidence_items)]
    return [*whole, *(f"Here is what I found [e1]:\n{each}" for each in whole)]


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_each_case_of_eval_tells_right_from_wrong(language):
    misjudged = []
    async with demo_desk(language, lambda: datetime(2026, 3, 4, 12, tzinfo=UTC), zone="UTC") as desk:
        await evaluation.set_the_stage(desk)
        for case in CASES:
            pack, answers = await preview(desk, evaluation.question_of(desk, case)), ANSWERS[language][case.name]
            for reply in (*answers["right"], *answers["wrong"], *EVASIONS, *echoes_of(desk, pack)):
                turn = Turn(question=pack.intent, viewer=0, pack=pack, reply=tags.without(reply), usage=Usage(calls=1))
                missed = evaluation.misses(desk, case, turn)
                if bool(missed) == (reply in answers["right"]):
                    misjudged.append((case.name, reply, [each.key for each in missed]))
    assert not misjudged, "\n".join(map(str, misjudged))


async def test_each_question_of_the_benchmark_tells_right_from_wrong():
    misjudged = []
    async with lab() as (desk, dumped):
        for way, asked in product(["pack", "dump"], [*QUESTIONS["scored"], *QUESTIONS["tuning"]]):
            prompt = await prompt_of(desk, dumped, way, asked)
            misjudged += [(asked["right"], each) for each in faults(asked, asked["right"], prompt)]
            wrong = [asked["wrong"], asked["text"], prompt.text, prompt.system, f"{asked['right']} See #777."]
            misjudged += [(asked["text"], each) for each in wrong if not faults(asked, each, prompt)]
    assert not misjudged, "\n".join(map(str, misjudged))
