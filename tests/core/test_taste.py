import pytest

from benchmarks.ranking import measure


@pytest.mark.parametrize("language", ["en", "ko"])
def test_twenty_marks_bring_a_liked_subject_to_the_top(language):
    ranked, newest_first = measure(language, readers=15)
    assert ranked >= 0.8 and newest_first < 0.35
