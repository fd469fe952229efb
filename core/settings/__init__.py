"""The settings, as typed records. `dawnpost.settings` reads them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from msgspec import Meta, field

from dawnpost.core.secrets import Secret
from dawnpost.core.settings.agents import McpServer, Runner, Specialist, check_peers
from dawnpost.core.settings.alerts import Alerts
from dawnpost.core.settings.assistant import Assistant, Memory
from dawnpost.core.settings.entries import (
    Check,
    Entry,
    Id,
    Job,
    Language,
    Schedule,
    Source,
    TicketTemplate,
    require_distinct,
)
from dawnpost.core.settings.listener import Listener
from dawnpost.core.settings.models import Model
from dawnpost.core.tables import Options

# The `[discord]` table.


class Discord(Options):
    guild: Id | None = None
    channel: Id | None = None
    dashboard_channel: Id | None = None
    owners: tuple[Id, ...] = ()
    members: tuple[Id, ...] = ()
    api_url: str | None = None
    gateway_url: str | None = None

    @property
    def sole_user(self) -> int | None:
        """The one user of a desk that has no other. Its channel is then that user's private space."""
        people = {*self.owners, *self.members}
        return self.owners[0] if self.owners and len(people) == 1 else None


class Person(Options):
    """A `[[people]]` entry: what else a member is called."""

    id: Id
    names: tuple[str, ...] = ()
    github: str = ""


__all__ = ["Check", "Discord", "Entry", "Id", "Job", "Language", "Model", "Settings", "Source", "Tables"]


class Tables(Options):
    """The keys of the file that are read by their types alone."""

    refresh_minutes: Annotated[int, Meta(ge=1, le=1440)] = 30
    keep_days: Annotated[int, Meta(ge=1, le=36500)] = 90
    backups_kept: Annotated[int, Meta(ge=0, le=366)] = 7
    ping_url: Secret | None = None
    discord: Discord = field(default_factory=Discord)
    model: Model = field(default_factory=Model)
    assistant: Assistant = field(default_factory=Assistant)
    memory: Memory = field(default_factory=Memory)
    schedule: Schedule = field(default_factory=Schedule)
    alerts: Alerts = field(default_factory=Alerts)
    listener: Listener | None = None
    people: tuple[Person, ...] = ()
    ticket_templates: tuple[TicketTemplate, ...] = ()
    specialists: tuple[Specialist, ...] = ()
    mcp_servers: tuple[McpServer, ...] = ()
    runners: tuple[Runner, ...] = ()

    def __post_init__(self) -> None:
        check_peers(self.specialists, self.mcp_servers)
        require_distinct([each.name for each in self.runners], "runners")


class Settings(Tables, kw_only=True):
    path: Path
    zone: ZoneInfo
    language: Language
    data_dir: Path
    plugin_dir: Path
    sources: tuple[Source, ...]
    jobs: tuple[Job, ...]
    checks: tuple[Check, ...]
    templates: dict[str, str]
    discord_token: Secret | None
    model_key: Secret | None
    github_token: Secret | None
    environ: Mapping[str, str] | None
    """What they were read with in place of the process's environment, as the demo's are."""
    secrets: tuple[Secret, ...]
    """Every token and source URL, so that logs and prompts can be cleaned of them."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.sources = tuple(each.kept_private(next(iter(self.discord.owners), None)) for each in self.sources)
