"""A logistic regression that tells a lasting fact from six kinds of passing matter."""

import math
from collections.abc import Mapping
from typing import Literal, get_args

from msgspec import Struct

from dawnpost.desk.memory.wording import features

Kind = Literal["progress", "pull_request", "error", "todo", "candidate", "moment"]
KINDS: tuple[Kind, ...] = get_args(Kind)
UNIT = 10
"""Weights are whole numbers of tenths."""


class Classifier(Struct, frozen=True):
    likely: float
    """The log odds against "lasting" above which a sentence is refused."""
    clear: float
    """Those that hardly any lasting fact reaches."""
    weights: Mapping[str, str]
    """A feature's weight for each of `KINDS` against "lasting", as written: only a sentence's own are parsed."""

    @classmethod
    def parse(cls, written: str) -> "Classifier":
        _comment, thresholds, *lines = written.splitlines()
        likely, clear = map(float, thresholds.split())
        return cls(likely, clear, dict(line.split(" ", 1) for line in lines))

    def weigh(self, text: str) -> tuple[Kind, float]:
        """The likeliest kind, and the log odds that the sentence is of any of them."""
        found = features(text)
        rows = [self.weights[each].split() for each in found if each in self.weights]
        scores = [sum(int(row[place]) for row in rows) / UNIT * scale(found) for place in range(len(KINDS))]
        best = max(scores)
        return KINDS[scores.index(best)], best + math.log(sum(math.exp(each - best) for each in scores))


def scale(found: set[str]) -> float:
    """So that a long sentence is not surer for its length alone. It is 1 for one of ordinary length."""
    return math.sqrt(40 / len(found))
