"""`list_files`, `grep` and `read_file` over the workspaces that the settings name, and `load_skill`."""

import asyncio
import unicodedata
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from dawnpost.agent.context import skills
from dawnpost.agent.tools.call import Call, DeskTool
from dawnpost.core import markup
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.credentials import MASK, redact_secrets
from dawnpost.core.errors import Phrase, Refused, SourceError
from dawnpost.core.secrets import redact
from dawnpost.plugins.processes.child import Children
from dawnpost.plugins.tools import workspace
from dawnpost.plugins.tools.protocol import Arguments, Tool, ToolResult
from dawnpost.plugins.tools.workspace import LONGEST_LINE, Folder, Search

LISTED_FILES = 200
GREP_LINES = 50
READ_LINES = 400
READ_CHARACTERS = 32_000
SEARCH_SECONDS = 5.0

_HIT_WIDTH = 300


class Listing(Arguments):
    path: str = ""
    glob: str = ""


class Searching(Listing, kw_only=True):
    pattern: str


class Reading(Arguments):
    path: str
    start: Annotated[int, Meta(ge=0)] = 0


def tools(call: Call) -> list[DeskTool]:
    workspaces = call.desk.settings.assistant.workspaces
    names = ", ".join(each.name for each in workspaces if each.serves(call.actor, call.viewer))
    if not names:
        return []
    return [
        Tool("list_files", Phrase.of("tools.about.list_files", names=names), Listing, list_files),
        Tool("grep", Phrase.of("tools.about.grep", most=GREP_LINES), Searching, grep),
        Tool("read_file", Phrase.of("tools.about.read_file", most=READ_LINES), Reading, read_file),
    ]


async def list_files(arguments: Listing, call: Call) -> ToolResult:
    async with Children() as children:
        task = f"{workspace.__name__}:list_files", _places(call, arguments.path), arguments.glob, LISTED_FILES + 1
        names = await children.call(*task, returns=list[str], timeout=2 * SEARCH_SECONDS)
    cut = Phrase.of("tools.cut.files", most=LISTED_FILES) if len(names) > LISTED_FILES else None
    return ToolResult([_item(call, arguments.path or "list_files", names[:LISTED_FILES])] if names else [], cut=cut)


async def grep(arguments: Searching, call: Call) -> ToolResult:
    pattern = unicodedata.normalize("NFC", arguments.pattern)
    task = f"{workspace.__name__}:grep", _places(call, arguments.path), pattern, arguments.glob, GREP_LINES
    try:
        async with Children() as children:
            search = await children.call(*task, SEARCH_SECONDS, returns=Search, timeout=2 * SEARCH_SECONDS)
    except SourceError:
        raise Refused("tools.costly_pattern") from None
    by_file: dict[str, list[str]] = {}
    for hit in search.hits:
        if redact(hit.text, call.desk.settings.secrets) == hit.text:
            line = f"{hit.path}:{hit.line}: {markup.shorten(hit.text.strip(), _HIT_WIDTH)}"
            by_file.setdefault(hit.path, []).append(line)
    return ToolResult(
        [_item(call, path, lines) for path, lines in by_file.items()],
        note=Phrase.of("tools.skipped", count=search.skipped) if search.skipped else None,
        cut=None if search.whole else Phrase.of("tools.cut.grep", count=len(search.hits)),
    )


async def read_file(arguments: Reading, call: Call) -> ToolResult:
    folder, path = _places(call, arguments.path)[0]
    return await asyncio.to_thread(read_from, call, folder, path, max(arguments.start, 1))


def read_from(call: Call, folder: Folder, path: Path, start: int) -> ToolResult:
    lines = folder.lines(path)
    if start > len(lines):
        raise Refused("tools.past_the_end", count=len(lines))
    shown: list[str] = []
    room, narrowed = READ_CHARACTERS, False
    for number, line in enumerate(lines[start - 1 : start - 1 + READ_LINES], start):
        masked = redact_secrets(redact(line, call.desk.settings.secrets, MASK)[: 2 * LONGEST_LINE])
        if (room := room - min(len(masked), LONGEST_LINE)) < 0:
            break
        narrowed |= len(masked) > LONGEST_LINE
        shown.append(f"{number}: {markup.shorten(masked, LONGEST_LINE)}")
    last = start + len(shown) - 1
    cut = Phrase.of("tools.cut.read", last=last, count=len(lines), narrowed=narrowed)
    return ToolResult([_item(call, folder.shown(path), shown)], cut=cut if narrowed or last < len(lines) else None)


def _places(call: Call, written: str) -> list[tuple[Folder, Path]]:
    """Resolve a path that the model wrote to workspace folders and paths.

    A path starts with its workspace's name, which may be left out when there is only one. No path is all of them.
    """
    folders = _folders(call)
    path = written.strip().replace("\\", "/").removeprefix("./")
    if path in ("", ".", "/"):
        return [(folder, folder.root) for folder in folders.values()]
    name, _, rest = path.partition("/")
    if name not in folders and len(folders) > 1:
        raise Refused("tools.which_workspace", names=", ".join(folders))
    folder, relative = (folders[name], rest) if name in folders else (next(iter(folders.values())), path)
    if not (found := folder.locate(relative)).exists():
        raise Refused("tools.no_file", path=path)
    return [(folder, found)]


def _folders(call: Call) -> dict[str, Folder]:
    """The workspaces by name, each with its barred paths: it may hold the desk's own files, or private ones."""
    settings = call.desk.settings
    workspaces = settings.assistant.workspaces
    # A calendar's file also has the events that the desk shows only as "Busy".
    others = [path for each in settings.sources if isinstance(path := getattr(each.options, "path", None), Path)]
    others += [each.path for each in workspaces if not each.serves(call.actor, call.viewer)]
    barred = tuple(path.resolve() for path in (settings.path, settings.data_dir, *others))
    roots = [(each, each.path.resolve()) for each in workspaces if each.serves(call.actor, call.viewer)]
    return {
        each.name: Folder(each.name, root, each.hide, tuple(path for path in barred if path not in root.parents))
        for each, root in roots
    }


def _item(call: Call, origin: str, lines: Iterable[str]) -> EvidenceItem:
    return EvidenceItem(
        text="\n".join(lines),
        origin=origin,
        captured_at=call.now,
        source="file",
        freshness="live",
        trust="external_claim",
    )


# `load_skill`: a skill's instructions, or another file of its folder.


_NAMED_FILES = 20


class Loading(Arguments):
    name: str
    file: str = ""
    start: int = 0


def skill_tools(call: Call) -> list[DeskTool]:
    return [Tool("load_skill", Phrase("tools.about.load_skill"), Loading, load_skill)] if call.pack.skills else []


async def load_skill(arguments: Loading, call: Call) -> ToolResult:
    return await asyncio.to_thread(_load, arguments, call)


def _load(arguments: Loading, call: Call) -> ToolResult:
    known = {skill.name: skill for skill in skills.installed(call.desk.settings)}
    if arguments.name not in known:
        raise Refused("tools.no_skill", known=", ".join(known))
    skill = known[arguments.name]
    folder = Folder(skill.name, skill.folder.resolve())
    if arguments.file:
        return read_from(call, folder, folder.locate(arguments.file), max(arguments.start, 1))
    others = (path.relative_to(folder.root) for path in folder.walk(folder.root) if path.name.lower() != "skill.md")
    names = ", ".join(path.as_posix() for path in islice(others, _NAMED_FILES))
    body = skill.body[:READ_CHARACTERS]
    return ToolResult(
        [skills.as_item(skill.name, body or skill.description, call.now)],
        note=Phrase.of("tools.skill_files", names=names) if names else None,
        cut=Phrase.of("tools.cut.skill", start=body.count("\n")) if body != skill.body else None,
    )
