"""Finds the indexed tickets that have a text's words."""

from dawnpost.core.tickets import Ticket
from dawnpost.state.search import items, records, titled
from dawnpost.state.sql import Sql


async def search(sql: Sql, viewer: int, text: str, limit: int) -> list[Ticket]:
    _, found = await titled.search(sql, items.shelves("ticket", viewer), text, limit, None)
    ids = [each.item for each in found if each.match.strong][:limit]
    tickets = await records.tickets(sql, viewer, ids)
    return [tickets[each] for each in ids if each in tickets]
