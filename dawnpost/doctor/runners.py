"""The doctor's check of each runner."""

import os
import sys
from collections.abc import AsyncIterator
from pathlib import Path

from dawnpost.core.errors import Phrase, Problem, Refused
from dawnpost.core.settings.agents import Runner
from dawnpost.desk.desk import Desk
from dawnpost.doctor.setup import Result, Setup
from dawnpost.plugins import extras
from dawnpost.plugins.processes.commands import find_program
from dawnpost.plugins.worktrees import Remote

SERVICE_PATH = (
    "/usr/bin:/bin:/usr/sbin:/sbin" if sys.platform == "darwin" else "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
)
"""What launchd and systemd give a service whose file sets none, as those in `deploy/` do."""


async def check_runners(setup: Setup) -> AsyncIterator[Result]:
    """Check that each runner's program is found, also with a service's PATH, and that its remote can be read."""
    for runner in setup.desk.settings.runners:
        try:
            yield await _check(setup.desk, runner)
        except Problem as problem:
            yield Result("failed", Phrase.of("runners.doctor.problem", name=runner.name, why=problem.phrase))


async def _check(desk: Desk, runner: Runner) -> Result:
    program, folder, own = runner.command[0], desk.settings.path.parent, runner.env.get("PATH")
    if any("{mcp" in each for each in (*runner.command, *(value.reveal() for value in runner.env.values()))):
        extras.require("mcp")
    branch = (await (await Remote.of(runner)).branches(runner.base))[0] if runner.repository else ""
    path = own.reveal() if own else os.environ.get("PATH")
    found = find_program(program, folder, path) or find_program(program, runner.repository or folder, path)
    if not found:
        raise Refused("runners.no_program", program=program, runner=runner.name)
    if not (own or "/" in program or find_program(program, folder, SERVICE_PATH)):
        values = {"program": program, "path": SERVICE_PATH, "folder": str(Path(found).parent)}
        return Result("warning", Phrase.of("runners.doctor.not_on_service_path", name=runner.name, **values))
    return Result("ok", Phrase.of("runners.doctor.ready", name=runner.name, program=found, branch=branch))
