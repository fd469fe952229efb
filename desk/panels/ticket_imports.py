"""What an import of tickets would do, or did."""

from collections.abc import Sequence

from dawnpost.core import markup
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.imports import Remark
from dawnpost.core.tickets import LINE_LIMIT
from dawnpost.desk.panels import day
from dawnpost.desk.tickets.files.importing import Imported, Updated
from dawnpost.templates.texts import Texts

_NAMES_ROOM = 200


def is_cut(result: Imported, limit: int) -> bool:
    """Whether `draw` leaves anything out at this limit."""
    longest = max(len(result.tickets), len(result.updated), len(result.remarks), len(result.skipped))
    return longest > limit or any(
        len(", ".join(each)) > _NAMES_ROOM for each in (result.ignored_columns, result.ignored_sheets)
    )


def draw(t: Texts, result: Imported, *, done: bool, limit: int | None) -> Document:
    """Updates come first, since they are what a reader would regret. Only a preview lists the new tickets."""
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
