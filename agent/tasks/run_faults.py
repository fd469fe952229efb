"""What keeps a runner's commit from being pushed, whatever its checks say."""

import os
from collections.abc import Sequence
from pathlib import Path

from dawnpost.core.errors import Phrase
from dawnpost.core.secrets import SHORTEST
from dawnpost.core.settings import Settings
from dawnpost.core.ticket_runs import Change, TicketRun, patterns, touches
from dawnpost.core.tickets import Ticket
from dawnpost.plugins.redaction import secrets_in
from dawnpost.plugins.worktrees import Store

_LINK, _REPOSITORY = "120000", "160000"
NAMED = 8


def _fault(name: str, paths: Sequence[str]) -> list[Phrase]:
    return [Phrase.of(f"runners.fault.{name}", paths=paths[:NAMED])] if paths else []


def of_paths(settings: Settings, run: TicketRun, ticket: Ticket, changes: Sequence[Change]) -> list[Phrase]:
    """Changes in a no-touch area, and links that lead into one or out of the repository. It reads the clean copy."""
    copy = run.checked_folder(settings.data_dir).resolve()

    def target(path: str) -> str | None:
        real = Path(os.path.realpath(copy / path))
        return str(real.relative_to(copy)) if real.is_relative_to(copy) else None

    areas = patterns([*ticket.no_touch, *settings.assistant.no_touch], Path(run.repository))
    areas += [f"/{real}" for each in areas if (real := target(each.strip("/"))) and real != "."]  # It may be a link.
    leads_to = {change.path: target(change.path) for change in changes if change.mode == _LINK}
    forbidden = [
        change.path
        for change in changes
        if any(touches(path, area) for path in (change.path, leads_to.get(change.path)) if path for area in areas)
    ]
    outside = [path for path, real in leads_to.items() if real is None or ".git" in real.split("/")]
    nested = [change.path for change in changes if (change.mode, change.status) == (_REPOSITORY, "A")]
    declared = any(change.path == ".gitmodules" for change in changes)
    return _fault("no_touch", forbidden) + _fault("link", outside) + _fault("nested", [] if declared else nested)


def _secrets(settings: Settings) -> list[str]:
    """The secrets that no commit may hold. A source's public address is none."""
    values = (secret.reveal() for secret in settings.secrets)
    parts = (part for value in values for part in (secrets_in(value) if "://" in value else [value]))
    return [line for part in parts if len(line := max(part.split("\n"), key=len)) >= SHORTEST]


async def of_content(settings: Settings, run: TicketRun, store: Store) -> list[Phrase]:
    secrets = _secrets(settings)
    leaking = await store.holding(run.commit_hash, secrets) - await store.holding(run.base, secrets)
    return _fault("secret", sorted(leaking))
