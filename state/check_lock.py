"""Lets one ticket's checks run once at a time, across tasks and processes."""

from contextlib import AbstractContextManager
from pathlib import Path

from dawnpost.core.errors import Refused
from dawnpost.state.disk import locked


class Busy(Refused):
    """The ticket's checks are running elsewhere."""


def check_lock(data_dir: Path, ticket_id: int) -> AbstractContextManager[None]:
    """A file lock, not a lease: it ends with its process, so a close that was killed can be repeated at once."""
    return locked(data_dir / "locks" / f"ticket-{ticket_id}", lambda: Busy("proof.busy", id=ticket_id))
