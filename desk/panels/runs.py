"""Runners' runs as rows of the dashboard and the briefing."""

from collections.abc import Sequence

from dawnpost.core.documents import Button, Row
from dawnpost.core.ticket_runs import RunLine
from dawnpost.desk.panels import day
from dawnpost.templates.texts import Texts

LISTED = 3
_WANT_A_PERSON = ("review", "held", "failed", "delivered")


def rows(t: Texts, lines: Sequence[RunLine]) -> list[Row]:
    """A row for each run. Those that want a person come first, each with a button to its ticket."""

    def row(line: RunLine) -> Row:
        wanted = line.state in _WANT_A_PERSON
        button = Button(t.plain("common.open"), "ticket", (line.ticket,))
        return Row(t("runners.row", line=line), (button,) if wanted else (), quiet=not wanted)

    return day.capped(
        t, [row(each) for each in sorted(lines, key=lambda each: each.state not in _WANT_A_PERSON)], LISTED
    )
