"""The stored counts agree with the rows, whatever is done to them."""

import random

from dawnpost.core.candidates import Candidate
from dawnpost.core.tickets import Ticket
from dawnpost.state import candidates, tickets

COUNTED = "SELECT status, audience, count FROM status_counts WHERE kind = ? ORDER BY 1, 2"


async def test_the_counts_follow_every_insert_update_and_delete(desk):
    dice, now = random.Random(1), desk.now()
    statuses = {"tickets": ["open", "blocked", "done"], "candidates": ["candidate", "watch", "applied"]}
    async with desk.db.transaction() as sql:
        for _ in range(20):
            await tickets.add(sql, Ticket(id=0, title="a", opened_by=7, opened_at=now, updated_at=now), desk.zone)
            await candidates.add(sql, [Candidate(id=0, title="a", url="", source="news", found_at=now)])
        for _ in range(120):
            table = dice.choice(list(statuses))
            status = dice.choice(statuses[table])
            change, *values = dice.choice(
                [
                    (f"UPDATE {table} SET status = ? WHERE id % 5 = ?", status, dice.randrange(5)),
                    (f"UPDATE {table} SET audience = ? WHERE id % 3 = ?", dice.choice([0, 7]), dice.randrange(3)),
                    (f"DELETE FROM {table} WHERE id = ?", dice.randrange(20)),
                ]
            )
            await sql.rows(change, *values)
            rows = await sql.rows(f"SELECT status, audience, count(*) FROM {table} GROUP BY 1, 2 ORDER BY 1, 2")
            assert list(map(tuple, await sql.rows(COUNTED, table))) == list(map(tuple, rows))
