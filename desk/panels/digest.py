"""A digest as it is posted."""

from dawnpost.core.documents import Button, Choice, Document, Menu, Row, Section, controls
from dawnpost.desk.panels import day
from dawnpost.desk.today.digests import Digest
from dawnpost.templates.texts import Texts

OTHERS = 5


def draw(t: Texts, digest: Digest, sources: str, limit: int) -> Document:
    shown = digest.new[: limit + 1]
    new = [Row(t("candidates.name", candidate=each), note=t("report.digest.about", candidate=each)) for each in shown]
    changed = [Row(t("briefing.change", candidate=each.candidate, changes=each.changes)) for each in digest.changed]
    errors, tiles = day.error_rows(t, digest.errors, room=120), day.tile_rows(t, digest.tiles)
    choices = tuple(Choice(each.title, str(each.id)) for each in shown[:25])
    nothing = [] if new or changed or errors or tiles or digest.gaps else [Row(t("report.digest.nothing"))]
    sections = [
        Section(t("briefing.new"), day.capped(t, new, limit, len(digest.new))),
        Section(None, day.capped(t, changed, limit)),
        Section(None, day.capped(t, tiles, OTHERS) + day.capped(t, errors, OTHERS)),
        Section(None, nothing + day.gap_rows(t, digest.gaps, 2)),
        controls(
            [Menu(t.plain("candidates.pick"), "candidate", (), choices)] if choices else [],
            [Button(t.plain("dashboard.to.candidates"), "candidates")] if new or changed else [],
        ),
    ]
    return Document(t("report.digest.title", sources=sources), sections, "warning" if digest.gaps else "plain")
