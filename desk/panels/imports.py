"""What an import would do, or did."""

from collections import Counter
from collections.abc import Sequence

from markupsafe import Markup

from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.imports import Skipped
from dawnpost.desk.panels import day
from dawnpost.desk.transfer.imports import Taken
from dawnpost.templates.texts import Texts


def tally(t: Texts, taken: Sequence[Taken]) -> Markup:
    counts = Counter(each.outcome for each in taken)
    return t.series(t("imports.count", outcome=outcome, count=count) for outcome, count in counts.items())


def left_out(t: Texts, skipped: Sequence[Skipped], limit: int | None) -> list[Section]:
    """The rows that were skipped, and the columns that were not read."""
    entries, columns = [each for each in skipped if not each.column], [each.text for each in skipped if each.column]
    rows = [Row(t("imports.entry", entry=each), note=t.phrase(each.why)) for each in entries[:limit]]
    return [
        Section(t("imports.skipped", count=len(entries)), day.capped(t, rows, len(rows), len(entries))),
        Section(None, [Row(t("imports.unread_columns", names=", ".join(columns)))] if columns else []),
    ]


def draw(t: Texts, taken: Sequence[Taken], skipped: Sequence[Skipped], *, done: bool, limit: int | None) -> Document:
    """What was not understood comes first, since that is what a reader would regret."""
    ordered = sorted(taken, key=lambda each: not each.unread_status)[:limit]
    rows = [Row(t("imports.entry", entry=each), note=t("imports.entry_note", entry=each)) for each in ordered]
    return Document(
        t("imports.done" if done else "imports.preview", count=len(taken)),
        [
            Section(None, [Row(tally(t, taken))] if taken else []),
            Section(None, day.capped(t, rows, len(rows), len(taken))),
            *left_out(t, skipped, limit),
        ],
    )
