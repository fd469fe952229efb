"""What an import would do, or did."""

from collections import Counter
from collections.abc import Sequence

from markupsafe import Markup

from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.files.seen import Skipped
from dawnpost.desk.imports import Taken
from dawnpost.desk.panels import day
from dawnpost.templates.texts import Texts


def tally(t: Texts, taken: Sequence[Taken]) -> Markup:
    counts = Counter(each.outcome for each in taken)
    return t.series(t("imports.count", outcome=outcome, count=count) for outcome, count in counts.items())


def draw(t: Texts, taken: Sequence[Taken], skipped: Sequence[Skipped], *, done: bool, limit: int | None) -> Document:
    """What replaces something comes first, since that is what a reader would regret."""
    ordered = sorted(taken, key=lambda each: not each.replaces)[:limit]
    rows = [Row(t("imports.entry", entry=each), note=t("imports.entry_note", entry=each)) for each in ordered]
    left = [Row(t("imports.entry", entry=each), note=t.phrase(each.why)) for each in skipped[:limit]]
    return Document(
        t("imports.done" if done else "imports.preview", count=len(taken)),
        [
            Section(None, [Row(tally(t, taken))] if taken else []),
            Section(None, day.capped(t, rows, len(rows), len(taken))),
            Section(t("imports.skipped", count=len(skipped)), day.capped(t, left, len(left), len(skipped))),
        ],
    )
