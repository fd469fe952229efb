import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.desk.memory import policy
from dawnpost.desk.memory.classifier import Classifier
from scripts import train_policy


@pytest.mark.retrain
def test_the_weights_are_those_that_the_sentences_and_features_give():
    stored = Classifier.parse(policy.WEIGHTS.read_text(encoding="utf-8"))
    labelled = list(train_policy.sentences())
    fresh = Classifier(0, 0, train_policy.train(labelled))

    # Another processor may round a few weights the other way.
    assert max(abs(stored.weigh(text)[1] - fresh.weigh(text)[1]) for _, _, text, _ in labelled) < 0.5


def test_the_weights_are_small():
    assert policy.WEIGHTS.stat().st_size < 100_000


@given(st.text(max_size=500) | st.text("가았요 .!?%:0a'#", max_size=8))
def test_any_text_can_be_judged(text):
    policy.judge(text)
