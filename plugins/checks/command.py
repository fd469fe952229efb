"""The `command` check: the operator's command exits with status 0. Nothing of a ticket goes into it."""

import re
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from dawnpost.core.errors import Phrase
from dawnpost.core.markup import without_colours
from dawnpost.core.secrets import CREDENTIAL_NAME, Secret, redact
from dawnpost.core.tables import Options
from dawnpost.plugins.processes.commands import run_command
from dawnpost.plugins.protocols import CheckKind, CheckRequest, Verdict


class CommandOptions(Options, kw_only=True):
    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    cwd: Path | None = None
    env: dict[str, str] = {}


async def run(options: CommandOptions, request: CheckRequest) -> Verdict:
    finished = await run_command(
        options.command, cwd=options.cwd or request.folder, env=options.env, timeout=request.timeout, merged=True
    )
    credentials = [Secret(value) for name, value in options.env.items() if re.search(CREDENTIAL_NAME, name)]
    output = redact(without_colours(finished.stdout.decode(errors="replace")), credentials)
    why = Phrase.of("checks.command.exit", program=Path(options.command[0]).name, status=finished.status)
    return Verdict("failed" if finished.status else "passed", why, output)


plugin = CheckKind("command", CommandOptions, run, "local", target=lambda options: Path(options.command[0]).name)
