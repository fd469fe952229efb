"""The days on which users have said that they are away."""

from datetime import date

from dawnpost.core.absences import Absence
from dawnpost.state.sql import Sql


async def since(sql: Sql, day: date) -> list[Absence]:
    """Those that last until that day or longer, the earliest first."""
    return await sql.readable(Absence, "SELECT * FROM absences WHERE last >= ? ORDER BY first, id", day)


async def add(sql: Sql, user: int, first: date, last: date) -> None:
    """Stores an absence in place of any of the user's that it overlaps."""
    await sql.rows("DELETE FROM absences WHERE user = ? AND last >= ? AND first <= ?", user, first, last)
    await sql.insert("absences", {"user": user, "first": first, "last": last})


async def delete(sql: Sql, absence: Absence) -> None:
    await sql.rows("DELETE FROM absences WHERE id = ?", absence.id)
