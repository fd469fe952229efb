"""Finds the plugin behind a `kind`, importing only the ones that are used."""

from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules
from typing import Any, Generic, TypeVar

from msgspec.structs import replace

from dawnpost.core.errors import BadInput
from dawnpost.core.settings import Entry
from dawnpost.core.tables import nearest, read_table

KindT = TypeVar("KindT")
EntryT = TypeVar("EntryT", bound=Entry)

_ALSO_CALLED = {
    **dict.fromkeys(("rss", "atom"), "feed"),
    **dict.fromkeys(("ics", "ical", "webcal"), "calendar"),
    **dict.fromkeys(("html", "web"), "page"),
    "script": "json",
    "url": "http",
    "shell": "command",
}
"""Likely guesses that are spelt nothing like the kind that they mean."""


def _module_names(package: str) -> list[str]:
    return sorted(module.name for module in iter_modules(import_module(package).__path__))


class Kinds(Generic[KindT]):
    """The kinds of one family. A built-in kind is the `plugin` of the module with its name in `package`.

    `others` gives the plugins' kinds. `stand_in` gives one for an unknown name while some plugin is broken, else None.
    """

    def __init__(
        self, package: str, others: Callable[[], Mapping[str, KindT]], stand_in: Callable[[str], KindT | None]
    ) -> None:
        self._package = package
        self._others = others
        self._stand_in = stand_in
        self._found: dict[str, KindT] = {}

    def is_built_in(self, name: str) -> bool:
        return name.isidentifier() and not name.startswith("_") and find_spec(f"{self._package}.{name}") is not None

    def find(self, name: str) -> KindT | None:
        if name not in self._found:
            if self.is_built_in(name):
                self._found[name] = import_module(f"{self._package}.{name}").plugin
            elif other := self._others().get(name):
                self._found[name] = other
        return self._found.get(name)

    def __contains__(self, name: str) -> bool:
        return (self.find(name) or self._stand_in(name)) is not None

    def __getitem__(self, name: str) -> KindT:
        if (kind := self.find(name) or self._stand_in(name)) is None:
            raise KeyError(name)
        return kind

    def names(self) -> list[str]:
        return sorted({*_module_names(self._package), *self._others()})


def read_entry(table: Mapping[str, Any], record: type[EntryT], kinds: Kinds[Any], *, where: str, base: Path) -> EntryT:
    """Reads the common keys into `record`, and the rest into its `options`, as its kind defines them."""
    common = [name for name in record.__struct_fields__ if name != "options"]
    kind = table.get("kind")
    if not (isinstance(kind, str) and kind in kinds):
        names = kinds.names()
        if kind is None:
            raise BadInput("settings.no_kind", where=where, known=", ".join(names))
        meant = _ALSO_CALLED.get(str(kind).lower())
        guess = meant if meant in names else nearest(str(kind), names)
        raise BadInput("settings.unknown_kind", name=kind, where=where, nearest=guess, known=", ".join(names))
    # A plugin's kind may have a key of its own with a common one's name, such as `user_agent`. Both get the value.
    only_common = set(common).difference(kinds[kind].options.__struct_fields__)
    own = {key: value for key, value in table.items() if key not in only_common and kinds.find(kind)}
    options = read_table(own, kinds[kind].options, where=where, base=base, siblings=common)
    entry = read_table({key: table[key] for key in common if key in table}, record, where=where, base=base)
    return replace(entry, options=options)
