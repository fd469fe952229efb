"""What every use case is handed: the settings, the database, the clock, the words and the plugins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any, Protocol, TypeVar, cast
from zoneinfo import ZoneInfo

from msgspec import Struct

from dawnpost.core.people import DESK
from dawnpost.core.settings import Language, Settings
from dawnpost.core.settings.edits import Edit, Table
from dawnpost.core.time import Clock
from dawnpost.plugins.kinds import Kinds
from dawnpost.plugins.protocols import CheckKind, SourceKind
from dawnpost.plugins.third_party.catalog import ThirdParty
from dawnpost.state.database import Database
from dawnpost.templates.texts import Texts

T = TypeVar("T")


class Plugins(Struct, frozen=True):
    sources: Kinds[SourceKind[Any]]
    jobs: Kinds[Any]
    """A job is handed the desk, so its kind is typed above this module: see `jobs.kind.kind_of`."""
    checks: Kinds[CheckKind[Any]]
    third_party: ThirdParty


class Written(Struct, frozen=True):
    settings: Settings
    version: str
    """The name of the kept copy of the file as it was."""
    digest: str
    """Of the file as it is."""


class SettingsFile(Protocol):
    """The file that the settings come from. Its methods block, and raise what loading it would."""

    def tables(self, version: str = "") -> Table:
        """What it holds, or what a kept version held, with no variable put in."""

    def variables(self) -> dict[str, str]: ...

    def check(self, edits: Sequence[Edit], secrets: Mapping[str, str]) -> Settings:
        """The settings that the edits would give, with `secrets` as new variables."""

    def write(self, edits: Sequence[Edit], secrets: Mapping[str, str], now: datetime, version: str = "") -> Written:
        """Makes the edits. An entry that they bring back from a kept `version` gets its comments from there."""

    def put_back(self, version: str, digest: str, now: datetime) -> Written | None:
        """Returns to a kept version, or gives None if the file no longer has that digest."""


@dataclass
class OwnChannels:
    """The channels that the bot has confirmed only one user can read, each with that user."""

    users: dict[int, int] = field(default_factory=dict)


@dataclass
class TeamZones:
    differ: bool = False
    """Whether some member's clock shows another time than the desk's."""


@dataclass
class Desk:
    settings: Settings
    db: Database
    now: Clock
    plugins: Plugins
    file: SettingsFile
    language: Language | None = None
    reader_zone: ZoneInfo | None = None
    shared: bool = True
    """Whether what it words may have several readers."""
    _common: "Desk | None" = None
    _texts: dict[tuple[str, ZoneInfo, bool], Texts] = field(default_factory=dict)
    _kept: dict[type, object] = field(default_factory=dict)

    def kept(self, kind: type[T]) -> T:
        """The one instance of `kind` that lives as long as the desk, such as a cache."""
        if kind not in self._kept:
            self._kept[kind] = kind()
        return cast(T, self._kept[kind])

    def reading_as(self, language: Language | None, zone: ZoneInfo | None, *, shared: bool = False) -> "Desk":
        """The same desk in one reader's language and zone, for one piece of work. None keeps the desk's own."""
        return replace(self, language=language, reader_zone=zone, shared=shared, _common=self.common)

    def imagining(self, settings: Settings) -> "Desk":
        """The desk under other settings, to see what they would do. It leaves this one as it is."""
        return replace(self, settings=settings, _common=None, _texts={})

    @property
    def common(self) -> "Desk":
        """The desk in its own language and zone, for what is stored or is read by everyone."""
        return self._common or self

    def reconfigure(self, settings: Settings) -> None:
        for each in (self, self.common):
            each.settings, each._texts = settings, {}

    @property
    def zone(self) -> ZoneInfo:
        return self.reader_zone or self.settings.zone

    @property
    def texts(self) -> Texts:
        language, stamps = self.language or self.settings.language, self.shared and self.kept(TeamZones).differ
        key = (language, self.zone, stamps)
        if key not in self._texts:
            self._texts[key] = Texts(language, self.zone, self.now, self.settings.templates, stamps)
        return self._texts[key]

    @property
    def is_team(self) -> bool:
        return len({*self.settings.discord.owners, *self.settings.discord.members}) > 1

    def today(self) -> date:
        return self.day_of(self.now())

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def viewer_of(self, channel: int | None) -> int:
        """Whose view a message in that channel may show; None is the desk's own channel.

        It is the shared view, unless the desk has one user and the bot has confirmed that nobody else can read there.
        """
        discord = self.settings.discord
        reader = self.kept(OwnChannels).users.get(channel or discord.channel or 0)
        return reader if reader and reader == discord.sole_user else DESK
