"""Which member a GitHub login is, and whose a token's own reviews and issues are."""

from dawnpost.core.people import DESK
from dawnpost.core.settings import Source
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.state import snapshots
from dawnpost.state.sql import Sql


class Logins(dict[str, int]):
    """The members, by their logins in lower case."""

    def member(self, login: str) -> int | None:
        return self.get(login.casefold())

    def members(self, logins: tuple[str, ...]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(filter(None, map(self.member, logins))))


async def listed(desk: Desk) -> Logins:
    """The logins of those in `[[people]]` who may use the desk."""
    named = {each.github.strip().removeprefix("@").casefold(): each.id for each in desk.settings.people}
    return Logins({login: user for login, user in named.items() if login and await people.is_member(desk, user)})


async def of_source(desk: Desk, sql: Sql, source: Source) -> Logins:
    """The listed logins, and the token's own where it can only be one person's."""
    known = await listed(desk)
    user = source.private_to or source.owner or (None if desk.is_team else people.operator(desk).id)
    if user and (login := await snapshots.account(sql, source.name)) and await people.is_member(desk, user):
        known.setdefault(login.casefold(), user)
    return known


async def task_audience(desk: Desk, sql: Sql, source: Source) -> int:
    """Who sees a source's tasks. A token's may be of any repository that its holder can read, so they are private."""
    if source.kind != "github" or source.audience != DESK or not desk.is_team:
        return source.audience
    holder = (await listed(desk)).member(await snapshots.account(sql, source.name))
    return holder or source.owner or people.operator(desk).id
