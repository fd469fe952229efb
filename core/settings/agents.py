"""The entries of `[[specialists]]`, `[[mcp_servers]]` and `[[runners]]`: whom the desk may call on, and for whom."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from dawnpost.core.checks import PARAMETERS
from dawnpost.core.errors import BadInput
from dawnpost.core.markup import is_link, shorten
from dawnpost.core.people import Actor
from dawnpost.core.secrets import CREDENTIAL_NAME, Secret
from dawnpost.core.settings.entries import NAME_LIMIT, Id, UsedBy, may_use, require_distinct
from dawnpost.core.tables import Options, nearest

Seconds = Annotated[float, Meta(gt=0, le=600)]


class Peer(Options, kw_only=True):
    name: str
    description: Annotated[str, Meta(max_length=300)] = ""
    url: Secret | None = None
    token: Secret | None = None
    headers: dict[str, Secret] = {}
    timeout_seconds: Seconds = 30
    used_by: UsedBy | None = None
    private_to: Id | None = None

    def __post_init__(self) -> None:
        # A name becomes part of a tool's name, for which the Messages API takes only these.
        if not re.fullmatch(rf"[A-Za-z0-9_-]{{1,{NAME_LIMIT}}}", self.name):
            raise BadInput("peers.bad_name", limit=NAME_LIMIT)
        if self.url is None:
            self._refuse_keys("url", "token", "headers")
        elif not is_link(self.url.reveal()):
            raise BadInput("web.url_setting", name="url")
        sent = [*self.headers, *(each.reveal() for each in (self.token, *self.headers.values()) if each)]
        if not all(each.isascii() and each.isprintable() for each in sent):
            raise BadInput("peers.bad_header")

    @property
    def is_outside(self) -> bool:
        """Whether it works with the operator's credentials, and not with the asker's rights."""
        return True

    def serves(self, actor: Actor, viewer: int) -> bool:
        return may_use(actor, viewer, self.used_by or ("owners" if self.is_outside else "members"), self.private_to)

    def _refuse_keys(self, needed: str, *keys: str) -> None:
        if given := [key for key in keys if getattr(self, key)]:
            raise BadInput("peers.needs_key", name=given[0], needed=needed)


class McpServer(Peer, kw_only=True):
    command: tuple[str, ...] = ()
    env: dict[str, Secret] = {}
    read_only: tuple[str, ...] = ()
    """The operator's word. What a server says of its own tools is not believed."""
    tools: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if bool(self.command) == (self.url is not None):
            raise BadInput("peers.command_or_url")
        if not self.command:
            self._refuse_keys("command", "env")
        super().__post_init__()

    def allows(self, tool: str) -> bool:
        return self.tools is None or tool in self.tools or tool in self.read_only


class Specialist(Peer, kw_only=True):
    description: Annotated[str, Meta(min_length=1, max_length=300)]
    timeout_seconds: Seconds = 120
    history: Literal["separate", "shared"] = "separate"
    instructions: Annotated[str, Meta(max_length=12_000)] = ""
    skills: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    servers: tuple[str, ...] = ()
    model: str | None = None
    sends: Literal["question", "task", "pack"] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.url is None:
            self._refuse_keys("url", "sends")
        elif given := [key for key in ("tools", "servers", "model") if getattr(self, key)]:
            raise BadInput("peers.local_key", name=given[0])
        elif self.sends != "pack":
            self._refuse_keys('sends = "pack"', "skills")

    @property
    def is_outside(self) -> bool:
        return self.url is not None

    @property
    def takes_task(self) -> bool:
        """Whether it is given words that the model wrote."""
        return not self.is_outside or self.sends in ("task", "pack")


Minutes = Annotated[float, Meta(gt=0, le=24 * 60)]

_PLAIN_VARIABLES = ("PATH", "HOME", "LANG", "LC_ALL", "TZ", "SHELL", "TERM")


class Runner(Options, kw_only=True):
    """A coding agent that tickets can be handed to."""

    name: str
    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    repository: Path | None = None
    remote: str = "origin"
    base: str = ""
    branch: str = ""
    publish: Literal["ask", "auto"] = "ask"
    copy_ignored: tuple[str, ...] = ("node_modules",)
    env: dict[str, Secret] = {}
    attempts: Annotated[int, Meta(ge=1, le=10)] = 3
    timeout_minutes: Minutes = 60
    silent_minutes: Minutes = 20
    wait_minutes: Minutes = 60

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w .-]{0,29}", self.name):
            raise BadInput("runners.bad_name")
        for key, name in (("base", self.base), ("branch", self.branch_for(1))):
            if name and not self.repository:
                raise BadInput("peers.needs_key", name=key, needed="repository")
            if name and not re.fullmatch(PARAMETERS["branch"], name):
                raise BadInput("runners.bad_branch", name=key)
        for path in map(Path, self.copy_ignored):
            if path.is_absolute() or not path.parts or {"..", ".git"} & set(path.parts):
                raise BadInput("runners.bad_copy", name=str(path))

    def secrets(self, variables: Collection[str]) -> list[Secret]:
        """The values of `env` that are named like a credential, or are a variable's. A site's name is none."""
        return [
            value
            for name, value in self.env.items()
            if re.search(CREDENTIAL_NAME, name) or (value.reveal() in variables and name not in _PLAIN_VARIABLES)
        ]

    def branch_for(self, ticket: int) -> str:
        return self.branch.replace("{id}", str(ticket))


def runner_named(runners: Sequence[Runner], name: str) -> Runner:
    """The runner of that name or, with no name, the only one."""
    known = {runner.name: runner for runner in runners}
    if not name and len(runners) == 1:
        return runners[0]
    if name not in known:
        near = nearest(name, known) if name else ""
        raise BadInput("runners.unknown", name=shorten(name, 60), nearest=near, known=list(known))
    return known[name]


def check_peers(specialists: Sequence[Specialist], servers: Sequence[McpServer]) -> None:
    require_distinct([each.name for each in specialists], "specialists")
    require_distinct([each.name for each in servers], "mcp_servers")
    for specialist in specialists:
        if unknown := sorted(set(specialist.servers) - {each.name for each in servers}):
            raise BadInput("peers.unknown_server", specialist=specialist.name, name=unknown[0])
