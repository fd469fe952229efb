"""The `[listener]` table: the HTTP port, and the agents and webhooks that may use it."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from dawnpost.core import markup
from dawnpost.core.errors import BadInput
from dawnpost.core.secrets import Secret
from dawnpost.core.settings.alerts import Minutes
from dawnpost.core.settings.entries import NAME_LIMIT, Id, require_distinct
from dawnpost.core.tables import Options

SHORTEST_SECRET = 16


def _check(name: str, key: str, secret: Secret) -> None:
    """Validates a name and its secret. A name is part of a URL, and a token travels in a header."""
    if not re.fullmatch(rf"\w[\w.-]{{0,{NAME_LIMIT - 1}}}", name):
        raise BadInput("listener.bad_name", limit=NAME_LIMIT)
    if not re.fullmatch(rf"[ -~]{{{SHORTEST_SECRET},}}", secret.reveal()):
        raise BadInput("listener.weak_secret", name=key, limit=SHORTEST_SECRET)


class Caller(Options):
    """An agent that may ask the assistant over A2A, on one user's behalf."""

    name: str
    user: Id
    token: Secret

    def __post_init__(self) -> None:
        _check(self.name, "token", self.token)


class Webhook(Options):
    name: str
    secret: Secret | None = None
    token: Secret | None = None
    """For a sender that cannot sign its body."""
    kind: Literal["dawnpost", "github", "alertmanager", "uptime_kuma", "heartbeat"] = "dawnpost"
    user: Id | None = None
    """In whose name it opens tickets; the first owner unless given."""
    private: bool = False
    template: str = ""
    issue_label: str = ""
    stale_after_hours: Annotated[float, Meta(gt=0, le=24 * 366)] = 24
    notify: tuple[Id, ...] = ()
    on_call: bool = False
    escalate_minutes: Minutes | None = None
    urgent: bool = False
    """All its alerts are critical."""
    silent_minutes: Annotated[int, Meta(ge=1, le=366 * 24 * 60)] | None = None
    """How long a heartbeat may go without a call."""

    def __post_init__(self) -> None:
        if not (self.secret or self.token) or (self.kind == "github" and not self.secret):
            raise BadInput("listener.no_secret", kind=self.kind)
        for key, secret in (("secret", self.secret), ("token", self.token)):
            if secret is not None:
                _check(self.name, key, secret)
        if (self.kind == "heartbeat") != bool(self.silent_minutes):
            raise BadInput("listener.silent_minutes")


class Listener(Options):
    port: Annotated[int, Meta(ge=1, le=65535)]
    host: Annotated[str, Meta(pattern=r"^[0-9A-Za-z.:_-]+$")] = "127.0.0.1"
    public_url: str = ""
    requests_per_minute: Annotated[int, Meta(ge=1, le=10_000)] = 60
    a2a: tuple[Caller, ...] = ()
    webhooks: tuple[Webhook, ...] = ()

    def __post_init__(self) -> None:
        if self.public_url and not markup.is_link(self.public_url):
            raise BadInput("listener.bad_public_url")
        require_distinct([each.name for each in self.a2a], "listener.a2a")
        require_distinct([each.name for each in self.webhooks], "listener.webhooks")
        secrets = [
            *(each.token for each in self.a2a),
            *{key for each in self.webhooks for key in (each.secret, each.token) if key},
        ]
        if len(set(secrets)) < len(secrets):
            raise BadInput("listener.shared_token")
