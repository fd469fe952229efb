"""Who is acting, and who may see a row."""

from msgspec import Struct

DESK = 0
"""The audience of a row that the whole desk may see. Any other audience is one user's id.

A `viewer` is an audience too: a user sees the desk's rows and their own, and the viewer `DESK` only the desk's.
"""

OPERATOR = 1
"""Stands for the person at the command line while the settings name no owner."""


def id_text(number: int | None) -> str | None:
    """A Discord id for JSON, where most readers would round a number of its size."""
    return str(number) if number else None


class Actor(Struct, frozen=True):
    """A user who has been admitted to the desk."""

    id: int
    is_owner: bool = False
    agent: str = ""
    """The program that acts for the user, if one does. What it writes is outside text."""
