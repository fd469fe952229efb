"""The `[model]` and `[model.fallback]` tables."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from dawnpost.core.errors import BadInput
from dawnpost.core.markup import is_link
from dawnpost.core.secrets import Secret
from dawnpost.core.tables import Options

Dollars = Annotated[float, Meta(ge=0)]
Price = tuple[Dollars, Dollars]
"""USD for a million tokens in, and out."""

ANTHROPIC = "https://api.anthropic.com"

_PRICES: dict[str, Price] = {
    "claude-sonnet-5-6": (2, 10),
    "claude-opus-5-6": (4, 20),
    "claude-haiku-5-5": (0.10, 0.50),
}
_TAKES_EFFORT = re.compile(r"claude-(opus-4-[5-9]|sonnet-4-[6-9]|[a-z]+-[5-9])(-|$)")


class Server(Options):
    """A model, and where and how it is asked."""

    name: str = "claude-sonnet-5-6"
    api: Literal["messages", "chat"] = "messages"
    effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    base_url: str | None = None
    key: Secret | None = None
    """For `base_url`."""

    def __post_init__(self) -> None:
        if self.base_url is not None and not is_link(self.base_url):
            raise BadInput("model.bad_address")
        if self.api == "chat" and not self.base_url:
            raise BadInput("model.chat_needs_address")
        if self.key and not self.base_url:
            raise BadInput("model.key_alone")

    @property
    def is_anthropic(self) -> bool:
        """Whether requests go to Anthropic's own host over HTTPS, the one place for Anthropic's credentials."""
        return not self.base_url or bool(re.fullmatch(r"(?ai)https://api\.anthropic\.com(:443)?(/.*)?", self.base_url))

    def key_to_send(self, anthropic_key: Secret | None) -> Secret | None:
        return self.key or (anthropic_key if self.is_anthropic else None)

    def effort_for(self, name: str, *, small: bool) -> str | None:
        """The effort to ask of a model. Many refuse any, so only one that is known or said to take it gets one."""
        known = self.api == "messages" and bool(_TAKES_EFFORT.match(name))
        if not (known or (self.effort and name == self.name)):
            return None
        if self.effort in ("none", "minimal"):
            return self.effort if self.api == "chat" else None
        return "low" if small else self.effort or "medium"


class Model(Server):
    small: str | None = None
    fallback: Server | None = None
    daily_budget_usd: Dollars = 1.0
    prices: dict[str, Price] = {}
    max_tokens: Annotated[int, Meta(ge=16, le=64000)] = 16_000
    max_turn_tokens: Annotated[int, Meta(ge=1000)] = 150_000
    max_rounds: Annotated[int, Meta(ge=1, le=50)] = 8
    max_changes: Annotated[int, Meta(ge=0, le=20)] = 10
    proposal_minutes: Annotated[int, Meta(ge=1, le=10_080)] = 15
    timeout_seconds: Annotated[float, Meta(gt=0, le=600)] = 120

    @property
    def small_name(self) -> str:
        """The model for background work. Another server is not expected to have Anthropic's small model."""
        return self.small or (self.name if self.base_url else "claude-haiku-5-5")

    def knows_price_of(self, name: str) -> bool:
        return name in self.prices or name in _PRICES

    def price_of(self, name: str) -> Price:
        """A model's price. One with no known price counts as the dearest, so that the budget still bounds a loop."""
        return self.prices.get(name) or _PRICES.get(name) or max(_PRICES.values())
