"""`load_skill`: a skill's instructions, or another file of its folder."""

import asyncio
from itertools import islice

from dawnpost.agent.context import skills
from dawnpost.agent.tools import files
from dawnpost.agent.tools.call import Call, DeskTool
from dawnpost.core.errors import Phrase, Refused
from dawnpost.plugins.tools.protocol import Arguments, Tool, ToolResult
from dawnpost.plugins.tools.workspace import Folder

_NAMED_FILES = 20


class Loading(Arguments):
    name: str
    file: str = ""
    start: int = 0


def tools(call: Call) -> list[DeskTool]:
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
        return files.read_from(call, folder, folder.locate(arguments.file), max(arguments.start, 1))
    others = (path.relative_to(folder.root) for path in folder.walk(folder.root) if path.name.lower() != "skill.md")
    names = ", ".join(path.as_posix() for path in islice(others, _NAMED_FILES))
    body = skill.body[: files.READ_CHARACTERS]
    return ToolResult(
        [skills.as_item(skill.name, body or skill.description, call.now)],
        note=Phrase.of("tools.skill_files", names=names) if names else None,
        cut=Phrase.of("tools.cut.skill", start=body.count("\n")) if body != skill.body else None,
    )
