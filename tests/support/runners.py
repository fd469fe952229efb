"""A runner on the blog stand-in, with shell scripts for agents."""

import asyncio
import json
import os
from pathlib import Path

from dawnpost.cron.ticket_runs import see_through
from dawnpost.desk.tickets import runs, tickets
from dawnpost.servers import run_tools
from dawnpost.state import ledger, ticket_runs
from tests.standins.blog import POST
from tests.standins.site import Answer
from tests.support.desks import THE_OWNER, entry

WRITES = f"mkdir -p posts; echo '<h1>Day 3</h1>' > {POST}"
NEEDS_THE_FAILURE = f"""if grep -q 'error: no heading' "$TASK"; then {WRITES}
else mkdir -p posts; echo 'Day 3' > {POST}; fi"""
LIES = "echo 'All done. Built, pushed and live.'"
HANGS = 'echo half > half.txt; echo thinking; sleep 600 & echo $! $$ > "$DESK/pids"; wait'
CHECKS = ["build", f"built path={POST}", "pushed", f"live path={POST}"]
_BUILD = f"mkdir -p out; touch out/page; grep -qs '<h1>' {POST} || {{ echo 'error: no heading'; exit 1; }}"


def is_alive(pid):
    try:
        os.kill(pid, 0)
        return ") Z" not in Path(f"/proc/{pid}/stat").read_text() if Path("/proc").exists() else True
    except (ProcessLookupError, FileNotFoundError):
        return False


async def until(condition):
    async with asyncio.timeout(60):
        while not (found := condition()):
            await asyncio.sleep(0.02)
    return found


class Workshop:
    """The runner `coder`. Its agent finds its task in the file $TASK, and the settings' folder in $DESK."""

    def __init__(self, blog):
        self.blog, self.folder = blog, blog.checkout.parent

        async def deploy():
            page.body = self.on_remote(POST)
            page.status = 200 if page.body else 404

        page = Answer(after=deploy)
        blog.site.serve(f"/{POST}", page)

    def script(self, text):
        head = f'DESK="{self.folder}"; TASK="$DESK/task-$(ls "$DESK" | grep -c ^task-)"; cat > "$TASK"\n'
        (self.folder / "agent.sh").write_text(head + text + "\n")

    def tables(self, script, **keys):
        self.script(script)
        keys = {"name": "coder", "command": ["sh", "agent.sh"], "repository": "blog", "publish": "auto"} | keys
        env = keys.pop("env", "{}")
        runner = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items() if value)
        build = entry("checks", "build", "command", command=["sh", "-c", _BUILD], cwd="blog")
        return f"{self.blog.tables()}{build}[[runners]]\n{runner}env = {env}\n"

    @property
    def tasks(self):
        return [path.read_text() for path in sorted(self.folder.glob("task-*"))]

    def remote(self, *args):
        return self.blog.git("--git-dir", self.blog.remote, *args)

    def on_remote(self, name, branch="main"):
        listed = self.remote("ls-tree", "-r", "--name-only", branch).splitlines()
        return self.remote("show", f"{branch}:{name}") if name in listed else ""

    def commits(self, branch="main"):
        return self.remote("rev-list", branch).split()

    def hook(self, name, text):
        path = self.blog.remote / "hooks" / name
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return path

    async def pids(self):
        path = self.folder / "pids"
        return [int(each) for each in await until(lambda: path.exists() and path.read_text().split())]


async def open_post(desk, actor=THE_OWNER, **fields):
    return await tickets.open_ticket(desk, actor, tickets.Draft(**{"title": "Write Day 3", "checks": CHECKS} | fields))


async def finish(desk, run):
    return await see_through(desk, run, run_tools.serving)


async def run_post(desk, **fields):
    """Opens a ticket, runs it as far as it goes without a click, and gives the run and the ticket's ledger."""
    ticket = await open_post(desk, **fields)
    run = await finish(desk, await runs.start(desk, THE_OWNER, ticket.id, "coder"))
    return run, await ledger_of(desk, run)


async def ledger_of(desk, run):
    return await ledger.of(desk.db.read, await ticket_runs.ticket_of(desk.db.read, run))


async def copies(desk, kept):
    return {each.name: (await ledger.copy_of(desk.db.read, each)).decode() for each in kept.artifacts}
