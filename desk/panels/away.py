"""Who is away, with a way to take an absence back."""

from dawnpost.core.documents import Button, Document, Row, Section
from dawnpost.core.people import Actor
from dawnpost.desk import absences
from dawnpost.desk.desk import Desk


async def panel(desk: Desk, actor: Actor) -> Document:
    t, rows = desk.texts, []
    for each in await absences.coming(desk, actor.id):
        label = t.plain("standups.away.back" if each.first <= desk.today() else "standups.away.cancel")
        may = each.id and (actor.is_owner or each.user == actor.id)
        buttons = (Button(label, "away.back", (each.user, each.id)),) if may else ()
        rows.append(Row(t("standups.away.row", absence=each), buttons))
    foot = Row(t("standups.away.means"), quiet=True)
    return Document(t("standups.away.title"), [Section(None, [*(rows or [Row(t("standups.away.none"))]), foot])])
