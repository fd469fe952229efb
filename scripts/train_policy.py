"""Trains the promotion policy's classifier on `policy_sentences/`, and prints its cross-validated scores.

python -m scripts.train_policy    rewrites desk/memory/promotion_weights.txt. Nothing in it is random.
"""

import zlib
from collections import Counter
from pathlib import Path

import numpy as np

from dawnpost.desk.memory.classifier import KINDS, UNIT, Classifier, features, scale
from dawnpost.desk.memory.policy import WEIGHTS

LABELS = ("lasting", *KINDS)
FOLDS = 10
LASTING_REFUSED = (0.01, 0.002)
"""The shares of lasting facts that may reach the two thresholds, "likely" and "clear"."""
FEATURES_KEPT = 3500
PENALTY = 0.25
STEPS = 150
PROMISED_WEIGHT = 15


def sentences():
    """As (language, label, text, weight)."""
    for path in sorted(Path(__file__).with_name("policy_sentences").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                label = line.strip("[]")
            elif line and not line.startswith("# "):
                yield path.stem, label, line.removeprefix("! "), PROMISED_WEIGHT if line.startswith("! ") else 1


def fit(examples, names):
    """Softmax regression with a squared penalty, by Adam on the whole set. A row for each name, against "lasting"."""
    column = {name: place for place, name in enumerate(names)}
    cells = [
        (row, column[name], scale(found))
        for row, (found, *_) in enumerate(examples)
        for name in sorted(found & column.keys())
    ]
    rows, columns, values = map(np.array, zip(*cells, strict=True))
    wanted = np.eye(len(LABELS))[[LABELS.index(label) for _, label, _ in examples]].T
    counts_for = np.array([weight for *_, weight in examples])
    weights, mean, square = np.zeros((3, len(LABELS), len(names)))
    for step in range(1, STEPS + 1):
        odds = np.exp([np.bincount(rows, each[columns] * values, len(examples)) for each in weights])
        errors = (odds / odds.sum(axis=0) - wanted) * counts_for
        slope = np.array([np.bincount(columns, each[rows] * values, len(names)) for each in errors]) + PENALTY * weights
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        weights -= 0.1 * (mean / (1 - 0.9**step)) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return (weights[1:] - weights[0]).T


def train(labelled):
    """Fits once to find the features that matter most, and again on those alone."""
    examples = [(features(text), label, weight) for _, label, text, weight in labelled]
    names = sorted(
        name for name, count in Counter(name for found, *_ in examples for name in found).items() if count > 1
    )
    strength = np.linalg.norm(fit(examples, names), axis=1).round(6)
    names = sorted({"*", *(names[place] for place in np.argsort(-strength, kind="stable")[:FEATURES_KEPT])})
    rounded = np.rint(fit(examples, names) * UNIT).astype(int)
    return {name: " ".join(map(str, row)) for name, row in zip(names, rounded, strict=True)}


def cross_validate(labelled):
    """Each sentence's (kind, odds), from weights that were trained without it."""
    fold_of = {each: zlib.crc32(each[2].encode()) % FOLDS for each in labelled}
    weighed = {}
    for fold in range(FOLDS):
        classifier = Classifier(0, 0, train([each for each in labelled if fold_of[each] != fold]))
        weighed |= {each: classifier.weigh(each[2]) for each in labelled if fold_of[each] == fold}
    return weighed


def main():
    labelled = list(sentences())
    weighed = cross_validate(labelled)
    lasting = [odds for (_, label, *_), (_, odds) in weighed.items() if label == "lasting"]
    likely, clear = np.ceil(100 * np.quantile(lasting, 1 - np.array(LASTING_REFUSED), method="higher")) / 100
    for language in sorted({each[0] for each in labelled}):
        for label in LABELS:
            results = [result for each, result in weighed.items() if each[:2] == (language, label)]
            kinds = [kind for kind, odds in results if odds > likely]
            print(f"{language} {label}: {len(kinds)} of {len(results)} refused, {kinds.count(label)} as that kind")
    heading = f"# Made by scripts/train_policy.py. Two thresholds, then a feature and its weights: {' '.join(KINDS)}"
    lines = [heading, f"{likely} {clear}", *(f"{name} {row}" for name, row in train(labelled).items())]
    WEIGHTS.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
