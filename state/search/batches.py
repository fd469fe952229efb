"""Works off what waits to be indexed, in short transactions, past any row that cannot be read."""

from collections.abc import Awaitable, Callable

from dawnpost.state.database import Database
from dawnpost.state.disk import is_of_the_whole_database
from dawnpost.state.sql import Sql


async def work_off(
    db: Database,
    waits: Callable[[Sql], Awaitable[bool]],
    add: Callable[[Sql, int], Awaitable[None]],
    skip: Callable[[Sql], Awaitable[str]],
    size: int,
) -> None:
    """`add` indexes so many of the next rows. `skip` leaves the next one out, and gives its name.

    A batch that fails is halved until the row at fault stands alone.
    """
    most = size
    while await waits(db.read):
        try:
            async with db.transaction() as sql:
                await add(sql, most)
            most = min(2 * most, size)
        except Exception as error:
            if is_of_the_whole_database(error):
                raise
            if most == 1:
                async with db.transaction() as sql:
                    sql.pass_over(await skip(sql), error)
            most = max(most // 2, 1)
        if await waits(db.read):
            await db.give_way()
