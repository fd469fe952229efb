"""What keeps an unattended bot alive, and tells someone when it is not."""

import asyncio
import json
import logging
import plistlib
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from dawnpost.core.secrets import Secret
from dawnpost.cron import chores
from dawnpost.logs import start_logging
from tests.standins.site import Answer, Site
from tests.support.desks import MORNING

DEPLOY = Path(__file__).parents[2] / "deploy"


async def test_the_monitor_is_called_once_after_a_briefing_arrives_and_not_before(start_bot, discord, clock):
    async with Site() as site:
        url = site.serve("/ping", Answer(status=503), Answer())
        service = await start_bot(MORNING, top=f'ping_url = "{url}"')

        async def visits_after(**wait):
            clock.advance(**wait)
            await service.tick()
            await service.tick()
            return len(site.visits)

        outage = discord.faults.status("send", 503, times=None)
        assert await visits_after(days=1) == 0
        outage.times = outage.hits
        assert await visits_after(minutes=5) == 1 and "ping\\_url" in discord.pins()[0].text
        assert [await visits_after(minutes=5) for _ in range(2)] == [2, 2] and "ping" not in discord.pins()[0].text


async def test_the_watchdog_is_fed_only_while_the_database_answers(desk, tmp_path_factory, monkeypatch):
    address = str(tmp_path_factory.mktemp("n") / "notify")
    monkeypatch.setenv("NOTIFY_SOCKET", address)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address)
        systemd.setblocking(False)
        async with desk.db.transaction():
            feeding = asyncio.create_task(chores.notify_watchdog(desk))
            await desk.db.version()
            with pytest.raises(BlockingIOError):
                systemd.recv(99)
        await feeding
        assert systemd.recv(99) == b"WATCHDOG=1"


def test_a_log_line_is_json_without_secrets(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    secret = 'https://example.org/"private"'
    start_logging([Secret(secret)], logging.INFO)
    logging.getLogger("dawnpost.test").error("two\nlines, %s", secret, exc_info=ValueError(secret))
    line = json.loads(capsys.readouterr().err)
    assert (line["level"], line["message"], line["error"]) == ("ERROR", "two\nlines, ***", "ValueError: ***")


async def supervised(code):
    return await asyncio.create_subprocess_exec(
        *("/bin/sh", DEPLOY / "supervise.sh", sys.executable, "-c", code),
        env={"PATH": "/usr/bin:/bin", "DAWNPOST_RESTART_PAUSE": "0"},
        stderr=asyncio.subprocess.PIPE,
    )


async def test_the_supervisor_script_ends_after_a_crash_and_waits_after_status_two():
    assert await (await supervised("raise SystemExit(1)")).wait() == 1
    waiting = await supervised("raise SystemExit(2)")
    assert b"Not restarting" in await waiting.stderr.readline() and waiting.returncode is None
    await asyncio.sleep(0.1)
    waiting.terminate()
    assert await waiting.wait() == 0


def test_the_launchd_agent_runs_through_the_supervisor_script():
    agent = plistlib.loads((DEPLOY / "org.dawnpost.plist").read_bytes())
    assert "deploy/supervise.sh .venv/bin/dawnpost run" in agent["ProgramArguments"][-1]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="it takes systemd")
def test_systemd_finds_nothing_wrong_with_the_unit(tmp_path):
    text = (DEPLOY / "dawnpost.service").read_text(encoding="utf-8")
    unit = tmp_path / "dawnpost.service"
    unit.write_text(re.sub(r"(?m)^(Exec\w+=)\S+", rf"\g<1>{sys.executable}", text))  # The program must exist.

    result = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, check=False)

    assert result.returncode == 0 and "dawnpost.service" not in result.stderr
    assert all(re.search(f"(?m)^{key}=", text) for key in ("WatchdogSec", "ProtectSystem", "NoNewPrivileges"))


def test_the_image_does_not_run_as_root():
    assert re.findall(r"(?m)^USER (.+)", (DEPLOY / "Dockerfile").read_text(encoding="utf-8"))[-1] == "dawnpost"
