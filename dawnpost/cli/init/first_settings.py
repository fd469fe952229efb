"""Writes a new desk's commented settings, and its secrets to the `.env` beside them."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import time
from io import StringIO
from itertools import count
from pathlib import Path

from dotenv.parser import parse_stream

from dawnpost import settings_file
from dawnpost.core.errors import Refused
from dawnpost.core.markup import one_line
from dawnpost.core.secrets import Secret
from dawnpost.core.settings import Discord
from dawnpost.state.disk import replacing
from dawnpost.templates.texts import Texts


@dataclass(frozen=True)
class Answers:
    zone: str
    briefing: time
    discord: Discord
    token: Secret | None = None
    sources: Mapping[str, Path | Secret] = field(default_factory=dict)
    """A file or an address, by kind."""
    names: Mapping[int, str] = field(default_factory=dict)
    """What the ids stand for, to be noted beside them."""


def variables(answers: Answers) -> dict[str, str]:
    """What goes into the `.env`."""
    values = {"DISCORD_TOKEN": answers.token.reveal()} if answers.token else {}
    return values | {_variable(kind): url.reveal() for kind, url in answers.sources.items() if isinstance(url, Secret)}


def _variable(kind: str) -> str:
    return f"{kind.upper()}_URL"


def settings_text(texts: Texts, answers: Answers) -> str:
    def note(key: str) -> str:
        return "\n".join(f"# {line}".rstrip() for line in texts.plain(f"init.note.{key}").splitlines())

    def ids(key: str, value: int | tuple[int, ...] | None) -> str:
        each = value if isinstance(value, tuple) else (value,) if value else ()
        names = ", ".join(one_line(answers.names[id]) for id in each if id in answers.names)
        line = f"{key} = {list(each) if isinstance(value, tuple) else value}" if value is not None else f"# {key} ="
        return f"{note(key)}\n{line}" + (f"  # {names}" if names else "")

    def source(kind: str) -> str:
        place = answers.sources.get(kind)
        where = _pair("path", str(place)) if isinstance(place, Path) else _pair("url", "${" + _variable(kind) + "}")
        lines = ("[[sources]]", _pair("name", kind), _pair("kind", kind), where)
        return "\n".join((note(kind), *(line if place else f"# {line}" for line in lines)))

    def job(name: str, kind: str, cron: str) -> str:
        return "\n".join((note(kind), "[[jobs]]", _pair("name", name), _pair("kind", kind), _pair("cron", cron)))

    discord = answers.discord
    addresses = (_pair(key, value) for key in ("api_url", "gateway_url") if (value := getattr(discord, key)))
    people_and_places = (ids(key, getattr(discord, key)) for key in ("guild", "channel", "owners", "members"))
    blocks = [
        note("top"),
        "\n".join((note("timezone"), _pair("timezone", answers.zone), _pair("language", texts.language))),
        "\n".join((note("data_dir"), _pair("data_dir", "data"))),
        "\n".join(("[discord]", *people_and_places, *addresses)),
        source("calendar"),
        source("feed"),
        job("morning", "briefing", f"{answers.briefing.minute} {answers.briefing.hour} * * *"),
        job("weekly", "report", "0 17 * * 5"),
    ]
    return "\n\n".join(blocks) + "\n"


def _pair(key: str, value: str) -> str:
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'{key} = "' + "".join(each if each.isprintable() else f"\\U{ord(each):08X}" for each in escaped) + '"'


def env_text(before: str, values: Mapping[str, str]) -> str:
    """The text of the `.env` with these values set. Every other line stays as it was."""
    kept = "".join(each.original.string for each in parse_stream(StringIO(before)) if each.key not in values)
    lines = (f"{name}='" + value.replace("\\", "\\\\").replace("'", "\\'") + "'\n" for name, value in values.items())
    return kept + ("\n" if kept and not kept.endswith("\n") else "") + "".join(lines)


def write(path: Path, texts: Texts, answers: Answers) -> Path | None:
    """Write the settings and the `.env`. Returns the backup copy of any settings that were there."""
    secrets, kept = path.with_name(".env"), None
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.exists():
            kept = next(each for number in count(1) if not (each := Path(f"{path}.{number}.bak")).exists())
            shutil.copy2(path, kept)
        before = settings_file.read_text(secrets) if secrets.is_file() else ""
        for file, text in ((secrets, env_text(before, variables(answers))), (path, settings_text(texts, answers))):
            with replacing(file.resolve()) as draft:
                draft.write_text(text, encoding="utf-8")
    except OSError as error:
        raise Refused("init.cannot_write", path=str(path), reason=error.strerror) from None
    return kept
