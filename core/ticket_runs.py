"""A ticket in a runner's hands: the steps of the run, whose words it may act on, and what its diff may not touch."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from msgspec import Struct

from dawnpost.core.errors import Phrase
from dawnpost.core.tickets import Ticket, TicketEvent

Step = Literal["prepare", "work", "check", "review", "push", "confirm"]
Ending = Literal["closed", "delivered", "failed", "stopped", "discarded"]
"""`delivered` is for a ticket with no checks, which a run never closes."""

KEPT_FOR = timedelta(days=7)


class Change(Struct, frozen=True):
    path: str
    status: str
    """Git's letter: A, M, D or T. A rename is a D and an A."""
    mode: str = ""


class TicketRun(Struct, frozen=True, kw_only=True):
    id: int = 0
    ticket: int
    runner: str
    repository: str = ""
    actor: int
    """The owner who started it, or last let it go on."""
    step: Step = "prepare"
    ending: Ending | None = None
    held: bool = False
    """It waits until an owner has read what someone else wrote."""
    seen: int = 0
    """How many events of the ticket's history an owner has been shown."""
    attempt: int = 1
    starts: int = 0
    """How often the present step was begun."""
    branch: str = ""
    base: str = ""
    """The remote's commit that the work stands on."""
    commit_hash: str = ""
    """The work, as one commit on `base`."""
    changes: tuple[Change, ...] = ()
    approved: bool = False
    """An owner has seen the diff, and said to publish it."""
    checked_with: str = ""
    """The ticket's `terms` when the local checks passed."""
    rebases: int = 0
    wishes: tuple[str, ...] = ()
    """What owners asked to have changed."""
    faults: tuple[Phrase, ...] = ()
    """What was wrong with the last attempt, or why the run failed."""
    started_at: datetime
    step_at: datetime
    next_at: datetime | None = None
    ended_at: datetime | None = None
    version: int = 0
    """Counts its saves, so that a step which was overtaken stores nothing."""

    @property
    def agent(self) -> str:
        """What the ticket's history calls its agent."""
        return f"runner:{self.runner}"

    @property
    def state(self) -> str:
        if self.ending or self.held:
            return self.ending or "held"
        return "queued" if self.step == "prepare" and not self.starts else self.step

    @property
    def needs_click(self) -> bool:
        return self.state in ("held", "review")

    def is_due(self, now: datetime) -> bool:
        return not (self.ending or self.needs_click) and (self.next_at is None or self.next_at <= now)

    def folder(self, data_dir: Path) -> Path:
        return data_dir / "runs" / str(self.id)

    def worktree(self, data_dir: Path) -> Path:
        return self.folder(data_dir) / "work"

    def checked_folder(self, data_dir: Path) -> Path:
        """Where its local checks run: a clean copy of the commit, or the scratch folder itself."""
        return self.folder(data_dir) / "checked" if self.repository else self.worktree(data_dir)


class RunLine(Struct, frozen=True):
    """As much of a run as the dashboard and the briefing show."""

    ticket: int
    title: str
    runner: str
    state: str


def terms(ticket: Ticket) -> str:
    """All of a ticket that decides whether a commit may be pushed."""
    return "\n".join([*(check.typed for check in ticket.checks), "", *ticket.no_touch])


# Whose words reach the agent.


_WORDLESS = {
    *("start", "tick", "untick", "checked", "refused", "waiting", "wait_stopped", "share", "private", "no_thread"),
    *("marked", "removed", "unlink", "released", "work", "work_stopped", "run_stopped"),
}
_WORDLESS_FIELDS = {"due", "priority", "assignee"}


def unseen(run: TicketRun, history: Sequence[TicketEvent], owners: Collection[int]) -> list[TicketEvent]:
    """The events whose text no owner wrote or has been shown. What the run's own agent wrote is not among them."""

    def is_foreign(event: TicketEvent) -> bool:
        if event.kind in _WORDLESS or (event.kind == "edit" and event.detail.keys() <= _WORDLESS_FIELDS):
            return False
        if event.agent:
            return event.agent != run.agent or event.actor not in owners
        return event.kind in ("import", "checkpoint") or event.actor not in owners

    return [event for event in history[run.seen :] if is_foreign(event)]


# No-touch areas. People write a path, a pattern, a list of them, or a sentence that names some.


def _folded(text: str) -> str:
    """A path without the differences of case and composition that many file systems ignore."""
    return unicodedata.normalize("NFC", text).casefold()


def patterns(areas: Iterable[str], repository: Path) -> list[str]:
    """The paths in no-touch areas: each area whole, each part between commas, and each word with `/`, `.` or `*`."""
    found: list[str] = []
    for area in areas:
        text = area.replace("\\", "/").replace(f"{repository}/", "/")
        for each in (text, *re.split("[,;]", text), *re.findall("[`\"“']([^`\"”']+)[`\"”']", text)):
            found.append(each.strip())
        for word in text.split():
            bare = word.strip("`\"'“”(),;:").rstrip(".")
            if re.search(r"[/.*]", bare):
                found += [bare, re.sub(r"(?<=[!-~])[가-힣]{1,3}$", "", bare)]  # Less a Korean particle.
    inside = (each.replace(f"{repository.name}/", "/", 1) for each in found if each.startswith(f"{repository.name}/"))
    return [each for each in dict.fromkeys([*found, *inside]) if each.strip("/.")]


def touches(path: str, pattern: str) -> bool:
    """Whether the pattern names the path or a folder above it. As in `.gitignore`, a bare name holds at any depth."""
    parts, pattern = _folded(path).split("/"), _folded(pattern).rstrip("/")
    wanted = [part for part in pattern.split("/") if part not in ("", ".")]
    return _leads(wanted if "/" in pattern else ["**", *wanted], parts)


def _leads(wanted: Sequence[str], parts: Sequence[str]) -> bool:
    places = {0}
    for each in wanted:
        if each == "**":
            places = set(range(min(places), len(parts) + 1))
        else:
            places = {
                at + 1 for at in places if at < len(parts) and (parts[at] == each or fnmatchcase(parts[at], each))
            }
        if not places:
            return False
    return True
