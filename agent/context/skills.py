"""Skills: folders with a SKILL.md in the Agent Skills format. All are listed by name; a few are loaded."""

import json
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from dawnpost.core import markup
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import SkillName
from dawnpost.core.errors import Phrase, Problem, Refused
from dawnpost.core.settings import Settings
from dawnpost.plugins.tools.workspace import read_text

NAME_LIMIT = 64
DESCRIPTION_LIMIT = 1024
LISTED_CHARACTERS = 2400
"""Of all descriptions together, so that many skills do not swell every request."""

_FRONT_MATTER = re.compile(r"\s*+---[ \t]*+\n(.*?)^(?:---|\.\.\.)[ \t]*+$(.*)", re.DOTALL | re.MULTILINE)


class Skill(Struct, frozen=True):
    name: str
    description: str
    body: str
    folder: Path


def installed(settings: Settings) -> list[Skill]:
    return scan(settings)[0]


def scan(settings: Settings) -> tuple[list[Skill], list[Phrase]]:
    """The skills by name, and what is wrong with the folders that gave none."""
    found: dict[str, Skill] = {}
    problems = []
    if settings.assistant.skills and not settings.assistant.skills.is_dir():
        problems.append(Phrase.of("context.no_folder", path=str(settings.assistant.skills)))
    for path in sorted(settings.assistant.skills_folder(settings.data_dir).glob("*/[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]")):
        try:
            skill = parse(read_text(path, f"{path.parent.name}/{path.name}"), path.parent)
            if found.setdefault(skill.name, skill) is not skill:
                raise Refused("context.skill_twice", folder=path.parent.name, name=skill.name)
        except Problem as problem:
            problems.append(problem.phrase)
    return [found[name] for name in sorted(found)], problems


def listing(skills: list[Skill]) -> tuple[SkillName, ...]:
    share = max(LISTED_CHARACTERS // max(len(skills), 1), 1)
    return tuple(SkillName(skill.name, markup.shorten(skill.description, share)) for skill in skills)


def as_item(name: str, text: str, now: datetime) -> EvidenceItem:
    """A skill's text as an evidence item.

    The operator put it there, so it guides the work; it is still not the asker's instruction.
    """
    return EvidenceItem(
        text=text,
        origin=f"{name}/SKILL.md",
        captured_at=now,
        source="file",
        freshness="live",
        trust="local_state",
        use_as="constraint",
    )


def parse(text: str, folder: Path) -> Skill:
    match = _FRONT_MATTER.match(text)
    description = _value(match[1], "description") if match else ""
    if not (match and description):
        raise Refused("context.skill_undescribed", folder=folder.name)
    name = (_value(match[1], "name") or folder.name)[:NAME_LIMIT]
    return Skill(name, markup.shorten(description, DESCRIPTION_LIMIT), match[2].strip(), folder)


def _value(front: str, key: str) -> str:
    """Read one value of YAML front matter as a line.

    A YAML library would refuse the common `description: Use when: …`.
    """
    match = re.search(rf"^{key}[ \t]*:(.*(?:\n(?:[ \t].*)?$)*)", front, re.MULTILINE)
    raw = match[1].strip() if match else ""
    if block := re.match(r"[|>][-+\d]{0,2}[ \t]*(?:#.*)?\n", raw):
        return markup.one_line(raw[block.end() :])
    if quoted := re.fullmatch(r"""("(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')(?:\s+#.*)?""", raw, re.DOTALL):
        inner = quoted[1][1:-1]
        if raw[0] == "'":
            return markup.one_line(inner.replace("''", "'"))
        with suppress(ValueError):
            inner = json.loads(quoted[1], strict=False)
        return markup.one_line(inner)
    return markup.one_line(re.sub(r"(?:^|[ \t])#[ \t].*", "", raw))
