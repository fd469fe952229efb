"""The names and roles of users as Discord last showed them, for the interfaces other than Discord."""

from msgspec import Struct
from msgspec.structs import asdict

from dawnpost.state.sql import Sql


class Person(Struct, frozen=True):
    id: int
    name: str
    roles: tuple[int, ...] = ()


async def get(sql: Sql, user: int) -> Person | None:
    return await sql.one(Person, "SELECT * FROM people WHERE id = ?", user)


async def save(sql: Sql, person: Person) -> None:
    await sql.insert("people", asdict(person), replace=True)


async def names(sql: Sql) -> dict[int, str]:
    return {row["id"]: row["name"] for row in await sql.rows("SELECT id, name FROM people")}


async def everyone(sql: Sql) -> list[Person]:
    return await sql.readable(Person, "SELECT * FROM people ORDER BY id")
