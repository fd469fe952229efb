"""Overrides and stored errors that were written for another release's templates."""

from datetime import UTC

import pytest

from dawnpost.core import codec
from dawnpost.core.errors import Phrase
from dawnpost.core.people import DESK
from dawnpost.desk.today import health
from dawnpost.templates.texts import LANGUAGES, Texts
from tests.support.desks import write_settings

OVERRIDES = '[templates]\ntickets.copy_anyway = "{{ x | gone }}"\nbriefing.title = "Good morning"\n'


@pytest.mark.parametrize("language", LANGUAGES)
async def test_an_override_whose_key_has_gone_is_a_warning_in_health(make_desk, language):
    desk = await make_desk(OVERRIDES, language=language)

    [warning] = (await health.gather(desk, DESK)).warnings
    assert "tickets.copy_anyway" in desk.texts.plain_phrase(warning)
    assert "[templates]" in desk.texts.plain_phrase(warning)


def test_doctor_names_it_and_the_other_overrides_hold(cli, tmp_path):
    write_settings(tmp_path, OVERRIDES + 'health.titel = "Status"')

    [warning] = [each for each in cli("doctor", "--json").json["checks"] if "[templates]" in each["message"]]
    assert warning["status"] == "warning" and "tickets.copy_anyway, health.titel" in warning["message"]
    assert cli("brief", "--json").json["text"].startswith("Good morning")


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("imports.bad_status", {"word": "<b>lab</b>"}),  # The key has gone,
        ("no_such_topic.failed", {"word": "<b>lab</b>", "rows": [1], "flag": True}),  # or its whole file has,
        ("settings.unset_variable", {"variable": "<b>lab</b>"}),  # or a value has another name,
        ("people.unknown", {"known": 3, "name": "<b>lab</b>"}),  # or another type.
    ],
)
def test_a_stored_phrase_that_no_longer_fits_reads_as_a_sentence(clock, language, key, values):
    t, old = Texts(language, UTC, clock), Phrase(key, values)
    stored = codec.decode(codec.encode(Phrase.of("health.ping_failed", problem=old)), Phrase)

    assert "&lt;b&gt;lab" in t.phrase(old) and "dawnpost" in t.phrase(old) and key not in t.phrase(old)
    assert t.phrase(old) in t.phrase(stored) and "ping_url" in t.phrase(stored)


def test_the_cause_inside_such_a_phrase_is_still_worded(clock):
    old = Phrase("gone.failed", {"problem": {"key": "common.verbatim", "values": {"text": "HTTP 503"}}})
    assert "HTTP 503" in Texts("en", UTC, clock).phrase(old)
