"""The course of `dawnpost init`: nothing is written until every answer is in and any loss is agreed to."""

import os
import shlex
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time
from pathlib import Path

from dawnpost import settings_file
from dawnpost.cli.init import first_settings, joining
from dawnpost.cli.init.questions import Questions
from dawnpost.core.dates.refusals import quoted
from dawnpost.core.dates.times import split_time
from dawnpost.core.dates.words import normalize
from dawnpost.core.errors import BadInput, Phrase
from dawnpost.core.secrets import Secret
from dawnpost.core.time import system_clock
from dawnpost.core.zones import read_zone
from dawnpost.plugins.location import Located
from dawnpost.templates.texts import LANGUAGES, Texts


@dataclass(frozen=True)
class Flags(joining.Wanted):
    timezone: str | None
    time: str | None
    calendar: str | None
    feed: str | None
    force: bool


def choose_language(given: str | None, asking: bool) -> Questions:
    def read(typed: str) -> str:
        code = {"english": "en", "korean": "ko", "한국어": "ko"}.get(typed.lower(), typed.lower())
        if code not in LANGUAGES:
            raise BadInput("settings.bad_language", name=typed)
        return code

    locale = next((value for name in ("LC_ALL", "LC_MESSAGES", "LANG") if (value := os.environ.get(name))), "")
    default = "ko" if locale.startswith("ko_") else "en"
    language = Questions(Texts(default, UTC, system_clock), asking).text("init.ask.language", given, read, default)
    return Questions(Texts(language, UTC, system_clock), asking)


def interview(ask: Questions, path: Path, flags: Flags) -> None:
    if flags.solo and (flags.members or len(set(flags.owners)) > 1):
        raise BadInput("init.solo_and_team")
    if path.exists() and not flags.force:
        ask.consent(Phrase.of("init.ask.overwrite", path=str(path)), Phrase.of("init.exists", path=str(path)))
    stored = settings_file.read_environment(path, {})
    joined = joining.join(ask, flags, os.environ.get("DISCORD_TOKEN") or stored.get("DISCORD_TOKEN"))
    zone = ask.text("init.ask.timezone", flags.timezone, read_zone, settings_file.local_zone())
    briefing = ask.text("init.ask.time", flags.time, _read_time, "07:30")
    places = {kind: ask.text(f"init.ask.{kind}", getattr(flags, kind), _read_place) for kind in ("calendar", "feed")}
    sources = {kind: place for kind, place in places.items() if place}
    answers = first_settings.Answers(zone.key, briefing, joined.discord, joined.token, sources, joined.names)

    values = first_settings.variables(answers)
    if (changed := [name for name in values if stored.get(name, values[name]) != values[name]]) and not flags.force:
        where = {"path": str(path.with_name(".env")), "names": ", ".join(changed)}
        ask.consent(Phrase("init.ask.replace", where), Phrase("init.has_values", where))
    kept = first_settings.write(path, ask.texts, answers)
    ask.say("init.written", path=str(path), secrets=str(path.with_name(".env")), kept=kept and str(kept))
    for name, value in values.items():
        if os.environ.get(name, "").strip() not in ("", value):
            ask.say("init.shadowed", name=name)
    discord = joined.discord
    ask.say(
        "init.next",
        command="dawnpost" if settings_file.locate(None) == path else f"dawnpost --config {shlex.quote(str(path))}",
        ready=bool(joined.token and discord.guild and discord.channel and discord.owners),
        time=f"{briefing:%H:%M}",
        zone=zone.key,
    )


def _read_time(typed: str) -> time:
    with suppress(BadInput):
        since_midnight, rest = split_time(normalize(typed)) if len(typed) <= 40 else (None, typed)
        if since_midnight is not None and not rest:
            return (datetime.min.replace(tzinfo=UTC) + since_midnight).time()
    raise BadInput("dates.bad_time_of_day", text=quoted(typed))


def _read_place(typed: str) -> Path | Secret | None:
    """Read a typed file path or URL. Errors never repeat it, since even a mistyped address is a secret."""
    # A file dragged into a terminal comes in quotes, and an address copied from a message in angle brackets.
    if len(typed) > 1 and typed[0] + typed[-1] in ("''", '""', "<>", "“”"):
        typed = typed[1:-1]
    if not typed:
        return None
    try:
        typed.encode()
        if "://" in typed:
            Located(url=Secret(typed))
            return Secret(typed)
        file = Path(typed).expanduser().absolute()
        found = file.is_file()
    except (BadInput, OSError, ValueError, RuntimeError):
        found = False
    if not found:
        raise BadInput("init.bad_place")
    if "${" in str(file):
        raise BadInput("init.variable_in_path")
    return file
