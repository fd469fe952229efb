"""Readers given nearly valid input: it is read, or refused in words. The others are fuzzed beside their own tests."""

import json
from contextlib import contextmanager
from datetime import UTC

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dawnpost import settings as settings_loader
from dawnpost.core import codec
from dawnpost.core.assistant import transcripts
from dawnpost.core.errors import Problem
from dawnpost.core.time import system_clock
from dawnpost.plugins.parsers import feeds
from dawnpost.plugins.payload import Payload
from dawnpost.templates.texts import Texts
from tests.standins import calendars

TEXTS = Texts("en", UTC, system_clock)
SETTINGS = """timezone = "Asia/Seoul"
language = "en"
data_dir = "data"
keep_days = 90
discord.guild = 100
discord.owners = [300]
model.prices = { mine = [0.5, 1.5] }
model.base_url = "https://example.org"
schedule.quiet_hours = "22:00-07:00"
listener.port = 8080
templates."common.open" = "Go"
assistant.workspaces = [{ name = "docs", path = "docs" }]
[[sources]]
name = "news"
kind = "feed"
url = "https://example.org/feed"
include = ["a"]
timeout_seconds = 5
[[jobs]]
name = "morning"
kind = "briefing"
cron = "30 7 * * *"
timezone = "UTC"
[[jobs]]
name = "once"
kind = "reminder"
text = "Stretch"
at = 2026-03-09T07:30:00
[[checks]]
name = "up"
kind = "http"
url = "https://example.org/{path}"
"""
VALUES = ['""', '" "', '"\\u0000"', '"../x"', '"http://["', '"{"', '"{{ x | y }}"', '"${X}"', f'"{"x" * 300}"', "-1"]
VALUES += ["nan", "inf", "9" * 30, "true", "[]", "[[]]", "[{}]", "{}", "07:30:00", "0001-01-01T00:00:00+14:00"]
VALUES += ["9999-12-31T23:59:59", "[" * 400 + "]" * 400, "{" + "a." * 1500 + "a = 1}"]

CALENDAR = calendars.calendar(
    calendars.zone("Office"),
    calendars.event(
        "DTSTART;TZID=Office:20260302T090000",
        "DURATION:PT1H",
        "RRULE:FREQ=WEEKLY;INTERVAL=1;BYDAY=MO,TU;UNTIL=20270101T000000Z",
        "EXDATE;TZID=Office:20260310T090000",
        "RDATE;VALUE=PERIOD:20260311T090000Z/PT1H",
    ),
    calendars.event("RECURRENCE-ID;RANGE=THISANDFUTURE:20260309T080000Z", "DTSTART;VALUE=DATE:20260312", "SEQUENCE:1"),
)
FEEDS = [
    '<?xml version="1.0" encoding="utf-8"?><rss><channel><item><title><![CDATA[A]]> &amp; &#66;</title>'
    "<link>https://example.org:80/a</link><guid>1</guid></item></channel></rss>",
    '<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://example.org/"><entry><title type="html">A</title>'
    '<link href="a"/></entry></feed>',
    json.dumps({"version": "https://jsonfeed.org/version/1", "items": [{"id": 1, "title": "A", "url": "https://a.b"}]}),
]
TRANSCRIPT = '{"session": "a", "id": "1", "author": "me", "at": "2026-03-09T07:30:00", "text": "Hi"}'
SPLINTERS = ["", "0", "9" * 20, "-", "0001", "9999", "\0", "\r\n", ";", ":", "=", ",", '"', "<", "&#", "[", "\\ud800"]


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.randoms(use_true_random=False)).randrange(len(text))
        text = text[:at] + draw(st.sampled_from(SPLINTERS)) + text[at + draw(st.integers(0, 4)) :]
    return text


@contextmanager
def read_or_refused():
    try:
        yield
    except Problem as problem:
        assert TEXTS.phrase(problem.phrase)


def load(folder, text):
    (folder / "dawnpost.toml").write_text(text)
    return settings_loader.load(folder / "dawnpost.toml", {})


@pytest.mark.parametrize("value", VALUES, ids=lambda value: value[:20])
def test_any_value_of_any_setting_is_read_or_refused(tmp_path, value):
    assert load(tmp_path, SETTINGS).jobs
    for line in (line for line in SETTINGS.splitlines() if " = " in line):
        with read_or_refused():
            loaded = load(tmp_path, SETTINGS.replace(line, f"{line.partition(' = ')[0]} = {value}"))
            assert all(next(job.slots_after(system_clock(), loaded.zone), True) for job in loaded.jobs)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(damaged(SETTINGS))
def test_damaged_settings_are_read_or_refused(tmp_path, text):
    with read_or_refused():
        assert load(tmp_path, text).zone


@given(damaged(CALENDAR))
def test_a_damaged_calendar_gives_what_can_be_stored_or_is_refused(text):
    with read_or_refused():
        assert codec.encode(calendars.read(text))


@given(st.sampled_from(FEEDS).flatmap(damaged))
def test_a_damaged_feed_gives_what_can_be_stored_or_is_refused(text):
    with read_or_refused():
        assert codec.encode(feeds.parse(Payload(text.encode())))


@given(damaged(TRANSCRIPT))
def test_a_damaged_transcript_gives_what_can_be_stored_or_is_refused(text):
    with read_or_refused():
        assert codec.encode(transcripts.read_messages(text.encode(), UTC))
