"""`dawnpost doctor`."""

import asyncio
from datetime import UTC

import click

from dawnpost.cli.running import json_option, load_settings, settings_path
from dawnpost.core import codec
from dawnpost.core.errors import BadInput
from dawnpost.core.secrets import redact
from dawnpost.core.time import system_clock
from dawnpost.settings import language_of
from dawnpost.templates.texts import Texts

_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "failed": ("✗", "red")}


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Check the settings, Discord and the sources. Each failure names its remedy.

    Exit status 1 means that a check failed, and 2 that the settings cannot be read at all.
    """
    try:
        settings = load_settings()
    except BadInput as problem:
        texts = Texts(language_of(settings_path()), UTC, system_clock)
        message = texts.plain_phrase(problem.phrase)
        _print(texts, [{"check": "settings", "status": "failed", "message": message}], as_json)
        raise SystemExit(2) from None

    from dawnpost.doctor.checks import run_checks

    texts = Texts(settings.language, settings.zone, system_clock, settings.templates)
    results = [
        {
            "check": name,
            "status": result.status,
            "message": redact(texts.plain_phrase(result.says).strip(), settings.secrets),
        }
        for name, result in asyncio.run(run_checks(settings))
    ]
    _print(texts, results, as_json)
    raise SystemExit(int(any(each["status"] == "failed" for each in results)))


def _print(texts: Texts, results: list[dict[str, str]], as_json: bool) -> None:
    statuses = [each["status"] for each in results]
    if as_json:
        click.echo(codec.encode({"ok": "failed" not in statuses, "checks": results}))
        return
    for each in results:
        mark, colour = _MARKS[each["status"]]
        click.echo(f"{click.style(mark, fg=colour)} " + each["message"].replace("\n", "\n    "))
    click.echo("\n" + texts.plain("doctor.summary", failed=statuses.count("failed"), warned=statuses.count("warning")))
