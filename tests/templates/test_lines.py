"""A line that is kept reads as it would if it were worded again."""

from datetime import UTC, date

from markupsafe import Markup

from dawnpost.core.time import When
from dawnpost.templates.texts import Texts


def test_a_kept_line_follows_the_day(clock):
    t = Texts("en", UTC, clock)

    def line():
        return t.line("dashboard.next_job", name="tidy", at=When(date(2026, 3, 9)))

    assert line().endswith("tomorrow")
    clock.advance(days=1)
    assert line().endswith("today")


def test_outside_text_is_not_taken_for_the_markup_that_it_spells(clock):
    t = Texts("en", UTC, clock)
    assert t.line("dashboard.tickets", counts=Markup("<i>1</i>")).endswith("<i>1</i>")
    assert t.line("dashboard.tickets", counts="<i>1</i>").endswith("&lt;i&gt;1&lt;/i&gt;")
