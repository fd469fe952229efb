"""Makes edits in the text of the settings file, and leaves every other line as it is.

tomlkit edits one table at a time. Given the whole file, it would gather the entries of a list that stand apart, and
take the comment above a table for the end of the one before.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, MutableMapping
from dataclasses import dataclass
from typing import Any

import tomlkit

from dawnpost.core.settings.edits import GENERAL, Edit, Table, entries_in, entry_in, holder_of, holding, name_of


@dataclass
class _Block:
    """A header with its keys, or the keys above the first header."""

    body: str
    tables: Table
    tail: str = ""
    """The comments and blank lines under its last key."""

    @property
    def header(self) -> str:
        found = re.match(r"\s*\[+([^\]]*)", self.body)
        return re.sub(r"[\s\"']", "", found[1]) if found else ""


def edited(text: str, edits: Iterable[Edit], earlier: str = "") -> str:
    """The text with the edits made. An entry that comes back from the `earlier` text comes as it stood there."""
    blocks, were = (list(_blocks(each if each.endswith("\n") or not each else each + "\n")) for each in (text, earlier))
    for edit in edits:
        if edit.family == GENERAL:
            for dotted in edit.keys:
                _set_general(blocks, dotted, (edit.after or {}).get(dotted))
        elif edit.before is not None or edit.family in blocks[0].tables:
            _edit_entry(blocks, edit)
        elif was := next((at for at, each in enumerate(were) if entry_in(each.tables, edit.family, edit.name)), 0):
            _bring_back(blocks, edit.family, were[was - 1], were[was])
        else:
            _add(blocks, edit.family, lines_of(edit))
    return "".join(block.body + block.tail for block in blocks)


def lines_of(edit: Edit) -> str:
    """What the edit writes, as a person would type it: the changed keys under their header."""
    after = edit.after or {}
    changed = {key: after[key] for key in after if key in edit.keys or key in ("name", "id")}
    if edit.family != GENERAL:
        return tomlkit.dumps(holding({}, edit.family, [changed])) if changed else ""
    nested: Table = {}
    for dotted in sorted(changed, key=lambda each: "." in each):
        group, _, key = dotted.rpartition(".")
        (nested.setdefault(group, {}) if group else nested)[key] = changed[dotted]
    return tomlkit.dumps(nested)


def _blocks(text: str) -> Iterator[_Block]:
    start = 0
    for end in (*(found.start() for found in re.finditer(r"(?m)^[ \t]*\[", text)), len(text)):
        try:
            tables = tomllib.loads(text[start:end])
        except ValueError:  # That bracket was inside a long string or a list.
            continue
        lines = text[start:end].splitlines(keepends=True)
        cut = len(lines)
        while cut and re.match(r"\s*(#|$)", lines[cut - 1]) and _reads_as("".join(lines[: cut - 1]), tables):
            cut -= 1
        yield _Block("".join(lines[:cut]), tables, "".join(lines[cut:]))
        start = end


def _reads_as(text: str, tables: Table) -> bool:
    try:
        return tomllib.loads(text) == tables
    except ValueError:
        return False


def _rewrite(block: _Block, document: tomlkit.TOMLDocument) -> None:
    block.body = document.as_string()
    block.tables = tomllib.loads(block.body)


def _add(blocks: list[_Block], family: str, body: str) -> None:
    """Adds a table after the last of its family, or else at the end."""
    own = [at for at, block in enumerate(blocks) if block.header.partition(".")[0] == family]
    at = own[-1] if own else len(blocks) - 1
    last = blocks[at]
    gap = re.search(r"(?m)^[ \t]*\n", last.tail) if at < len(blocks) - 1 else None
    cut = gap.start() if gap else len(last.tail) * (at == len(blocks) - 1)
    kept, moved = last.tail[:cut], last.tail[cut:]
    last.tail = kept if (last.body + kept).endswith("\n\n") or not last.body + kept else kept + "\n"
    blocks.insert(at + 1, _Block(body, tomllib.loads(body), moved))


def _bring_back(blocks: list[_Block], family: str, was_above: _Block, removed: _Block) -> None:
    """Puts a removed table under the comment that it had, if that still follows the same table."""
    heading = was_above.tail

    def named(block: _Block) -> tuple[str, list[str]]:
        return block.header, [name_of(each) for each in entries_in(block.tables, block.header)]

    for at, above in enumerate(blocks):
        if named(above) == named(was_above) and above.tail.startswith(heading):
            below = above.tail[len(heading) :]
            gap = "" if below.startswith("\n") or not (below or blocks[at + 1 :]) else "\n"
            above.tail = heading
            blocks.insert(at + 1, _Block(removed.body, removed.tables, gap + below))
            return
    _add(blocks, family, removed.body)


def _edit_entry(blocks: list[_Block], edit: Edit) -> None:
    """Edits a `[[jobs]]` table, or a list that is written as `jobs = [{…}, {…}]`."""
    block = next((each for each in blocks if entry_in(each.tables, edit.family, edit.name)), blocks[0])
    if edit.after is None and block.header == edit.family:
        at = blocks.index(block)
        above = blocks[at - 1]
        # A comment that stood above it keeps its distance from the next table, which it is not about.
        above.tail += block.tail.lstrip("\n") if re.search(r"(?:^|\n)\n\Z", above.tail) else block.tail
        del blocks[at]
        return
    document: Any = tomlkit.parse(block.body)
    entries = holder_of(document, edit.family)[edit.family]
    at = next((at for at, each in enumerate(entries) if name_of(each.unwrap()) == edit.name), len(entries))
    if edit.after is None:
        del entries[at]
    else:
        if at == len(entries):
            entries = _open_ended(document, edit.family)
            entries.append(tomlkit.inline_table())
        for key in edit.keys:
            _set(entries[at], key, edit.after.get(key))
    _rewrite(block, document)


def _open_ended(table: MutableMapping[str, Any], key: str) -> Any:
    """A list that can be added to. tomlkit forgets the comma after a last item that has comments under it."""
    text, held = table[key].as_string(), {"list": table[key].unwrap()}
    for end in (each.start() for each in re.finditer(r"(?<![\s,\[])\s*#", text)):
        if _reads_as(f"list = {text[:end]}]", held):
            table[key] = tomlkit.array(f"{text[:end]},{text[end:]}")
            break
    return table[key]


def _set_general(blocks: list[_Block], dotted: str, value: object) -> None:
    group, _, key = dotted.rpartition(".")
    holders = (each for each in blocks if each.header == group or (each is blocks[0] and group in each.tables))
    if (block := next(holders, None)) is None:
        _add(blocks, group, tomlkit.dumps({group: {key: value}}))
        return
    if not block.body:  # The file's opening comment stays at its top.
        opening, gap, rest = block.tail.rpartition("\n\n")
        block.body, block.tail = opening + gap + tomlkit.dumps({key: value}), "\n" + rest
    document: Any = tomlkit.parse(block.body)
    _set(document[group] if group else document, key, value)
    _rewrite(block, document)


def _set(table: MutableMapping[str, Any], key: str, value: object) -> None:
    """Sets or removes a key. A list is changed item by item, which keeps the comments inside it."""
    if value is None:
        table.pop(key, None)
    elif isinstance(value, list) and isinstance(table.get(key), list):
        items = _open_ended(table, key)
        for at in reversed(range(len(items))):
            if items[at] not in value:
                del items[at]
        for at, item in enumerate(value):
            if at >= len(items) or items[at] != item:
                items.insert(at, item)
        while len(items) > len(value):
            del items[-1]
    else:
        table[key] = value
