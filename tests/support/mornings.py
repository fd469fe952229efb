"""Briefings for tests, and a `json` source that reports whatever a test needs."""

import json
from dataclasses import dataclass
from pathlib import Path

from dawnpost.desk.panels.briefing import draw
from dawnpost.desk.today import briefing
from tests.support.desks import THE_OWNER, entry


async def brief(desk, actor=THE_OWNER, *, delivered=False):
    """The text of a briefing that is asked for now."""
    gathered = await briefing.on_request(desk, actor)
    if delivered:
        await briefing.mark_reported(desk, gathered)
    return draw(desk.texts, gathered).as_text()


@dataclass
class Report:
    path: Path

    def write(self, captured_at="2999-01-01", **facts):
        """Unless it is given a time, it is always fresh."""
        self.path.write_text(json.dumps({"captured_at": captured_at, **facts}), encoding="utf-8")
        return self

    def source(self, **keys):
        return entry("sources", self.path.stem, "json", path=self.path, **keys)


def meeting(title, start, end="", day="09", **more):
    """On a day of March 2026, by the desk's clock."""
    return {"title": title, "start": f"2026-03-{day}T{start}", "end": end and f"2026-03-{day}T{end}", **more}
