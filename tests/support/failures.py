"""Asserting on a problem by the sentence that a user would read."""

import sqlite3
from contextlib import closing, contextmanager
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


def from_the_future(path):
    """Makes the database look like a newer version's."""
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 999")
