"""A change to the settings as plain tables, and the `${NAME}` variables that those tables may hold."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.errors import BadInput, Refused

Table = dict[str, Any]

GENERAL = "desk"
"""The family of the keys that belong to no list. Its one table has dotted keys, such as `discord.owners`."""

WEBHOOKS = "webhooks"
"""The one family that lies inside another table: `[[listener.webhooks]]`."""

OWN_VARIABLE = r"DAWNPOST_\w+_[0-9A-F]{8}"
"""The name that a secret gets in `.env` when it is typed into a form."""

_VARIABLE = re.compile(r"\$(\$\{\w+\})|\$\{(\w+)\}")


def expand(value: Any, variables: Mapping[str, str]) -> Any:
    """Puts in the value of each `${NAME}`. `$${NAME}` is the text `${NAME}` itself."""

    def look_up(match: re.Match[str]) -> str:
        if match[2] and match[2] not in variables:
            raise BadInput("settings.unset_variable", name=match[2])
        return match[1] or variables[match[2]]

    if isinstance(value, dict):
        return {key: expand(each, variables) for key, each in value.items()}
    if isinstance(value, list):
        return [expand(each, variables) for each in value]
    return _VARIABLE.sub(look_up, value) if isinstance(value, str) else value


def literal(text: str) -> str:
    """The text as the file must hold it for nothing in it to be expanded."""
    return re.sub(r"\$\{\w+\}", r"$\g<0>", text)


def unescaped(text: str) -> str:
    """The text as it was typed. A variable stays a name."""
    return _VARIABLE.sub(lambda match: match[1] or match[0], text)


def variables_in(value: object) -> set[str]:
    return {name for _, name in _VARIABLE.findall(str(value)) if name}


class Edit(Struct, frozen=True, omit_defaults=True):
    """One entry as it is written, before and after. `before` is None for a new one, and `after` for a removed one."""

    family: str
    name: str
    before: Table | None
    after: Table | None
    stored: bool = False
    """The entry is in the database, and not in the file."""
    whole: bool = False
    """It holds only for the entry exactly as `before` has it."""

    @property
    def keys(self) -> list[str]:
        """Those that it changes."""
        before, after = self.before or {}, self.after or {}
        return [key for key in after | before if before.get(key) != after.get(key)]

    @property
    def alters(self) -> bool:
        """Whether it neither adds nor removes its entry."""
        return self.before is not None and self.after is not None

    @property
    def new_name(self) -> str:
        """Its entry's name once it is made."""
        return name_of(self.after or {}) if self.alters and "name" in self.keys else self.name

    def reversed(self) -> "Edit":
        return replace(self, name=self.new_name, before=self.after, after=self.before)

    def onto(self, present: Table | None) -> Table | None:
        """The entry as it is now, with this edit made. Refused if someone has since changed what the edit changes."""
        if present is None or self.before is None or self.after is None or self.whole:
            if present != self.before:
                raise Refused("configure.changed_meanwhile")
            return self.after
        keys = self.keys
        if any(present.get(key) != self.before.get(key) for key in keys):
            raise Refused("configure.changed_meanwhile")
        return without_unset(present | {key: self.after.get(key) for key in keys})


def without_unset(table: Table) -> Table:
    """The table without its keys that are None, which TOML cannot hold."""
    return {key: value for key, value in table.items() if value is not None}


def added_by(table: Table) -> int | None:
    """Who added a stored source or job."""
    return table.get("added_by", table.get("author"))


def name_of(entry: Mapping[str, Any]) -> str:
    return str(entry.get("name", entry.get("id", "")))


def holder_of(tables: Table, family: str) -> Table:
    """The table that has a family's list."""
    holder = tables.get("listener") if family == WEBHOOKS else tables
    return holder if isinstance(holder, dict) else {}


def holding(tables: Table, family: str, entries: list[Table]) -> Table:
    """The tables with these as a family's entries."""
    holder = holder_of(tables, family) | {family: entries}
    return tables | {"listener": holder} if family == WEBHOOKS else holder


def entries_in(tables: Table, family: str) -> list[Table]:
    listed = holder_of(tables, family).get(family)
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def entry_in(tables: Table, family: str, name: str) -> Table | None:
    if family != GENERAL:
        return next((each for each in entries_in(tables, family) if name_of(each) == name), None)
    flat = {key: value for key, value in tables.items() if not isinstance(value, dict | list)}
    groups = {group: table for group, table in tables.items() if isinstance(table, dict)}
    return flat | {f"{group}.{key}": value for group, table in groups.items() for key, value in table.items()}


def applied(tables: Table, edit: Edit) -> Table:
    """The whole file's tables with the edit made."""
    present = entry_in(tables, edit.family, edit.name)
    after = edit.onto(present)
    if edit.family != GENERAL:
        entries = [after if each is present else each for each in entries_in(tables, edit.family)]
        return holding(tables, edit.family, list(filter(None, entries if present else [*entries, after])))
    result = dict(tables)
    for dotted in edit.keys:
        group, _, key = dotted.rpartition(".")
        if group:
            result[group] = dict(result.get(group, {}))
        holder = result[group] if group else result
        holder.pop(key, None)
        holder.update({key: after[dotted]} if after and dotted in after else {})
    return result
