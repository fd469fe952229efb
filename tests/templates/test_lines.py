"""The quick ways of wording a line give what Jinja2 gives."""

from datetime import UTC, date

import pytest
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


@pytest.mark.parametrize(
    "source", ["{{ a }} & <b>{{ b }}</b>{{ a }}", "{{ a }} {x} }", "{{ a }}\n", "a\r\n{{ b }}", "{{ none }}", "{{a}}"]
)
@pytest.mark.parametrize("value", ["<i>{0}</i> & 'x'", Markup("<i>x</i>"), 3, None])
def test_a_template_with_only_blanks_is_filled_as_jinja_would(clock, source, value):
    t = Texts("en", UTC, clock, {"tickets.line": source})
    assert t("tickets.line", a=value, b="{{ a }}") == t.environment.from_string(source).render(a=value, b="{{ a }}")
