"""The `[assistant]`, `[model]` and `[memory]` tables."""

import re
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from dawnpost.core.errors import BadInput
from dawnpost.core.markup import is_link
from dawnpost.core.people import Actor
from dawnpost.core.secrets import Secret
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


# The `[model]` table.


Dollars = Annotated[float, Meta(ge=0)]
Price = tuple[Dollars, Dollars]
"""USD for a million tokens in, and out."""

_PRICES: dict[str, Price] = {
    "claude-sonnet-5-6": (2, 10),
    "claude-opus-5-6": (4, 20),
    "claude-haiku-5-5": (0.10, 0.50),
}


class Model(Options):
    name: str = "claude-sonnet-5-6"
    small: str | None = None
    base_url: str | None = None
    key: Secret | None = None
    """For `base_url`."""
    daily_budget_usd: Dollars = 1.0
    prices: dict[str, Price] = {}
    max_tokens: Annotated[int, Meta(ge=16, le=64000)] = 4096
    max_turn_tokens: Annotated[int, Meta(ge=1000)] = 150_000
    max_rounds: Annotated[int, Meta(ge=1, le=50)] = 8
    max_changes: Annotated[int, Meta(ge=0, le=20)] = 10
    proposal_minutes: Annotated[int, Meta(ge=1, le=10_080)] = 15
    timeout_seconds: Annotated[float, Meta(gt=0, le=600)] = 120

    def __post_init__(self) -> None:
        if self.base_url is not None and not is_link(self.base_url):
            raise BadInput("model.bad_address")
        if self.key and not self.base_url:
            raise BadInput("model.key_alone")

    @property
    def is_anthropic(self) -> bool:
        """Whether requests go to Anthropic's own host over HTTPS, the one place for Anthropic's credentials."""
        return not self.base_url or bool(re.fullmatch(r"(?ai)https://api\.anthropic\.com(:443)?(/.*)?", self.base_url))

    def key_to_send(self, anthropic_key: Secret | None) -> Secret | None:
        return self.key or (anthropic_key if self.is_anthropic else None)

    @property
    def small_name(self) -> str:
        """The model for background work. Another server is not expected to have Anthropic's small model."""
        return self.small or (self.name if self.base_url else "claude-haiku-5-5")

    def knows_price_of(self, name: str) -> bool:
        return name in self.prices or name in _PRICES

    def price_of(self, name: str) -> Price:
        """A model's price. One with no known price counts as the dearest, so that the budget still bounds a loop."""
        return self.prices.get(name) or _PRICES.get(name) or max(_PRICES.values())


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
