"""The promotion policy with its weights, which are read when the first sentence is judged."""

from functools import cache
from pathlib import Path

from dawnpost.desk.memory import policy
from dawnpost.desk.memory.classifier import Classifier

WEIGHTS = Path(__file__).with_name("promotion_weights.txt")


def judge(text: str, *, for_desk: bool = False) -> policy.Refusal | None:
    return policy.judge(text, _classifier(), for_desk=for_desk)


@cache
def _classifier() -> Classifier:
    return Classifier.parse(WEIGHTS.read_text(encoding="utf-8"))
