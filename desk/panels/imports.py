"""What an import would do, or did."""

from collections import Counter
from collections.abc import Sequence

from markupsafe import Markup

from dawnpost.core import markup
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.imports import Remark, Skipped
from dawnpost.core.tickets import LINE_LIMIT
from dawnpost.desk.panels import day
from dawnpost.desk.tickets.files.importing import Imported, Updated
from dawnpost.desk.transfer.imports import Taken
from dawnpost.templates.texts import Texts


def count_new(taken: Sequence[Taken]) -> int:
    """How many entries were imported, not counting memories that were known already."""
    return sum(each.outcome != "merged" for each in taken)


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
    """The preview or receipt of an import.

    Entries that were not understood come first, since they most need checking.
    """
    ordered = sorted(taken, key=lambda each: not each.unread_status)[:limit]
    rows = [Row(t("imports.entry", entry=each), note=t("imports.entry_note", entry=each)) for each in ordered]
    return Document(
        t("imports.done" if done else "imports.preview", count=count_new(taken)),
        [
            Section(None, [Row(tally(t, taken))] if taken else []),
            Section(None, day.capped(t, rows, len(rows), len(taken))),
            *left_out(t, skipped, limit),
        ],
    )


# Ticket imports.


_NAMES_ROOM = 200


def is_cut(result: Imported, limit: int) -> bool:
    """Whether `draw_tickets` leaves anything out at this limit."""
    longest = max(len(result.tickets), len(result.updated), len(result.remarks), len(result.skipped))
    return longest > limit or any(
        len(", ".join(each)) > _NAMES_ROOM for each in (result.ignored_columns, result.ignored_sheets)
    )


def draw_tickets(t: Texts, result: Imported, *, done: bool, limit: int | None) -> Document:
    """The preview or receipt of a ticket import.

    Updates come first, since they most need checking. Only a preview lists the new tickets.
    """
    room = 60 if limit else LINE_LIMIT

    def capped(rows: list[Row], total: int) -> list[Row]:
        return day.capped(t, rows, len(rows), total)

    def remarks(key: str, listed: Sequence[Remark]) -> Section:
        rows = [Row(t("transfer.row", remark=each, room=room), note=t.phrase(each.why)) for each in listed[:limit]]
        return Section(t(key, count=len(listed)), capped(rows, len(listed)))

    new = [
        Row(t("transfer.new_ticket", ticket=each, room=room), note=t("transfer.new_note", ticket=each))
        for each in result.tickets[:limit]
    ]
    updated = [_update(t, each, room) for each in result.updated[:limit]]
    unread = [
        Row(t(f"transfer.unread_{kind}", names=markup.shorten(names, _NAMES_ROOM) if limit else names))
        for kind, listed in (("columns", result.ignored_columns), ("sheets", result.ignored_sheets))
        if (names := markup.one_line(", ".join(listed)))
    ]
    return Document(
        t("transfer.imported" if done else "transfer.preview", done=result),
        [
            Section(None, [] if done else [Row(t("transfer.not_yet", tool=result.tool), quiet=True)]),
            Section(t("transfer.updates", done=done), capped(updated, len(result.updated))),
            Section(t("transfer.new"), [] if done else capped(new, len(result.tickets))),
            remarks("transfer.remarks", result.remarks),
            remarks("transfer.skipped", result.skipped),
            Section(None, unread),
        ],
    )


def _update(t: Texts, update: Updated, room: int) -> Row:
    ticket = update.ticket
    fields = (
        t("transfer.changed_field", name=name, value=getattr(ticket, name, None), ticket=ticket, room=room)
        for name in update.fields
    )
    return Row(t("transfer.updated_ticket", ticket=ticket, room=room), note=t.series(fields))
