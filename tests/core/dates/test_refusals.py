"""Whatever a refusal advises is typed into the place that refused."""

import re
from datetime import datetime
from html import unescape
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dawnpost.core import markup
from dawnpost.core.dates import parse_when
from dawnpost.core.dates.repeats import parse_once_or_schedule, parse_schedule
from dawnpost.core.dates.times import parse_leads, parse_quiet_hours
from dawnpost.core.errors import BadInput
from dawnpost.templates.texts import LANGUAGES, Texts
from tests.core.dates import test_dates, test_repeats

ZONE = ZoneInfo("America/Chicago")
NOW = datetime(2026, 3, 20, 19, tzinfo=ZONE)
TEXTS = {language: Texts(language, ZONE, lambda: NOW) for language in LANGUAGES}
READERS = {
    "due date": parse_when,
    "reminder": parse_once_or_schedule,
    "schedule": parse_schedule,
    "quiet hours": lambda text, *_: parse_quiet_hours(text),
    "notices": lambda text, *_: parse_leads(text),
}
TYPED = [text for text, _ in test_dates.cases(test_dates.REFUSALS | test_repeats.REFUSALS)]
TYPED += ["2026-11-01 01:30", "2027-03-14 02:30", "today at 9", "mar 14 9am", "daily at 3 until mar 14", "tomorrow"]


def advice(read, typed, now=NOW, language="en"):
    try:
        read(typed, now, ZONE, language)
    except BadInput as refusal:
        if refusal.phrase.key.startswith("crontab."):  # These advise on the one field that is wrong.
            return []
        key, said = refusal.phrase.key, TEXTS[language].phrase(refusal.phrase)
    else:
        return []
    forms = [unescape(form) for form in re.findall("<code>(.*?)</code>", said)]
    assert forms
    assert markup.one_line(typed)[:50] in markup.plain(said) or key == "dates.empty"
    for form in forms:
        read(form, now, ZONE, language)
    return forms


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("reader", READERS)
def test_a_refusal_gives_the_text_back_and_advises_what_is_accepted(reader, language):
    assert sum(bool(advice(READERS[reader], typed, language=language)) for typed in TYPED) > 40


@settings(max_examples=200, deadline=None)
@given(
    st.sampled_from(sorted(READERS)),
    st.lists(st.sampled_from(test_dates.WORDS) | st.sampled_from(test_repeats.WORDS), min_size=1, max_size=5),
    st.datetimes(datetime(2026, 1, 1), datetime(2040, 1, 1), timezones=st.just(ZONE)),
    st.sampled_from(LANGUAGES),
)
def test_the_advice_holds_for_any_words_on_any_day(reader, words, now, language):
    advice(READERS[reader], " ".join(words), now, language)


@pytest.mark.parametrize(
    ("reader", "typed", "forms"),
    [
        ("reminder", "tomorrow", ["tomorrow 09:00", "tomorrow 18:00"]),
        ("reminder", "today at 9", ["today at 21:00"]),
        ("reminder", "mar 14 9am", ["2027-03-14 9am"]),
        ("schedule", "daily at 3 until jun 3", ["daily at 03:00 until jun 3", "daily at 15:00 until jun 3"]),
        ("due date", "4/5 at 9", [f"2026-{day} at {at}" for at in ("09:00", "21:00") for day in ("04-05", "05-04")]),
    ],
)
def test_a_doubt_is_settled_in_the_writers_own_words(reader, typed, forms):
    assert advice(READERS[reader], typed) == forms
