"""The `[assistant]` and `[memory]` tables."""

import re
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from dawnpost.core.errors import BadInput
from dawnpost.core.people import Actor
from dawnpost.core.settings.entries import Id, UsedBy, may_use
from dawnpost.core.tables import Options


class Term(Options):
    """The desk's own words for something, and where the truth about it is."""

    words: tuple[str, ...]
    domain: str
    source_of_truth: tuple[str, ...] = ()
    surface: str = ""
    skill: str = ""

    def __post_init__(self) -> None:
        if not (self.words and all(word.strip() for word in self.words)):
            raise BadInput("context.empty_term")


class Workspace(Options):
    """A folder that the assistant may read."""

    name: str
    path: Path
    hide: tuple[str, ...] = ()
    """Patterns for more files to keep from it, beside the secret ones."""
    used_by: UsedBy = "owners"
    private_to: Id | None = None

    def serves(self, actor: Actor, viewer: int) -> bool:
        return may_use(actor, viewer, self.used_by, self.private_to)


class Assistant(Options):
    chat_channels: tuple[Id, ...] = ()
    listen_channels: tuple[Id, ...] = ()
    rules: Path | None = None
    skills: Path | None = None
    no_touch: tuple[str, ...] = ()
    pack_tokens: Annotated[int, Meta(ge=500, le=200_000)] = 4000
    history_tokens: Annotated[int, Meta(ge=100, le=200_000)] = 3000
    refresh_timeout_seconds: Annotated[float, Meta(gt=0, le=60)] = 4
    terms: tuple[Term, ...] = ()
    workspaces: tuple[Workspace, ...] = ()

    def __post_init__(self) -> None:
        names = [workspace.name for workspace in self.workspaces]
        if len(set(names)) < len(names) or not all(re.fullmatch(r"\w[\w.-]{0,39}", name) for name in names):
            raise BadInput("context.bad_workspace_name")

    def skills_folder(self, data_dir: Path) -> Path:
        return self.skills or data_dir / "skills"


# The `[memory]` table.


Days = Annotated[int, Meta(ge=1, le=36500)]


class Embeddings(Options):
    model: str = "ibm-granite/granite-embedding-107m-multilingual"
    folder: Path | None = None
    """Used in place of the hub."""
    file: str = "model.onnx"
    pooling: Literal["first", "mean"] = "first"


class Memory(Options):
    implicit: Literal["ask", "accept", "off"] = "ask"
    session_days: Days = 180
    trace_days: Days = 30
    stale_days: Days = 90
    archive_days: Days = 180
    embeddings: Embeddings | None = None
