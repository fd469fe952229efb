"""Asserting on a problem by the sentence that a user would read."""

from contextlib import contextmanager
from datetime import UTC

import pytest

from dawnpost.core import codec, markup
from dawnpost.core.errors import Phrase, Problem
from dawnpost.templates.texts import LANGUAGES, Texts
from tests.support.desks import FakeClock


def sentence(phrase):
    """In English, as it is after being stored. It has to have Korean words too."""
    stored = codec.decode(codec.encode(phrase), Phrase)
    english, korean = (markup.plain(Texts(language, UTC, FakeClock()).phrase(stored)) for language in LANGUAGES)
    assert english != korean or "HTTP" in english
    return english


@contextmanager
def fails_saying(words):
    with pytest.raises(Problem) as caught:
        yield
    assert words in sentence(caught.value.phrase)
