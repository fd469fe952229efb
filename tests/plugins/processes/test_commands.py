"""The runner of the operator's commands."""

import asyncio
import os
import sys

import pytest

from dawnpost.core.errors import SourceError
from dawnpost.plugins.processes.commands import run_command
from tests.support.runners import is_alive, until

WITH_A_CHILD = ["sh", "-c", "sleep 60 > pipe & wait"]
"""The child holds the pipe open for as long as it lives."""


@pytest.fixture
async def child_ends(tmp_path):
    os.mkfifo(tmp_path / "pipe")

    async def opened():
        pipe = await asyncio.to_thread((tmp_path / "pipe").open, "rb")

        async def ended():
            with pipe:
                return await asyncio.wait_for(asyncio.to_thread(pipe.read), 20) == b""

        return ended

    return opened


async def test_arguments_reach_no_shell():
    assert (await run_command(["echo", "$HOME; `id` *"], timeout=10)).stdout == b"$HOME; `id` *\n"


async def test_the_bots_secrets_are_not_in_its_environment(monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "a-secret")
    monkeypatch.setenv("CANVAS", "a-secret")
    printed = (await run_command(["env"], env={"CI": "1"}, timeout=10)).stdout
    assert b"a-secret" not in printed and b"CI=1" in printed and b"PATH=" in printed


async def test_only_the_end_of_long_output_is_kept():
    finished = await run_command(["sh", "-c", "seq 100000; echo bad >&2; exit 3"], timeout=10, limit=13)
    assert (finished.status, finished.stdout, finished.stderr) == (3, b"99999\n100000\n", b"bad\n")


async def test_endless_output_is_refused_when_it_is_wanted_whole():
    with pytest.raises(SourceError, match="too_much"):
        await run_command(["yes"], timeout=30, whole=True)


async def test_a_missing_program_or_folder_is_named(tmp_path):
    with pytest.raises(SourceError, match="no-such-program"):
        await run_command(["no-such-program"], timeout=10)
    with pytest.raises(SourceError, match="no_folder"):
        await run_command(["true"], cwd=tmp_path / "gone", timeout=10)


async def test_the_time_limit_ends_its_children(tmp_path, child_ends):
    running = asyncio.create_task(run_command(WITH_A_CHILD, cwd=tmp_path, timeout=1))
    ended = await child_ends()
    with pytest.raises(SourceError, match="timeout"):
        await running
    assert await ended()


async def test_cancelling_ends_its_children(tmp_path, child_ends):
    running = asyncio.create_task(run_command(WITH_A_CHILD, cwd=tmp_path, timeout=60))
    ended = await child_ends()
    running.cancel()
    await asyncio.wait([running])
    assert await ended()


async def test_cancelling_in_mid_start_ends_its_children(tmp_path):
    running = asyncio.create_task(run_command(["sh", "-c", "sleep 60 & wait"], timeout=60, cwd=tmp_path))
    loop = asyncio.get_running_loop()
    connect, may_go_on = loop.connect_read_pipe, asyncio.Event()

    started = asyncio.Future()

    async def slow_connect(factory, pipe):
        if not started.done():
            started.set_result(factory().proc.get_pid())
        await may_go_on.wait()
        return await connect(factory, pipe)

    loop.connect_read_pipe = slow_connect
    pid = await started
    running.cancel()
    may_go_on.set()
    await asyncio.wait([running], timeout=30)
    assert running.cancelled() and not is_alive(pid)


async def test_our_own_death_ends_its_children(tmp_path, child_ends):
    script = "import asyncio, dawnpost.plugins.processes.commands as c; asyncio.run(c.run_command({!r}, timeout=60))"
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", script.format(WITH_A_CHILD), cwd=tmp_path)
    ended = await child_ends()
    parent.kill()
    await parent.wait()
    assert await ended()


async def test_a_command_that_we_did_not_live_to_guard_never_starts(tmp_path):
    script = """import asyncio, os, dawnpost.plugins.processes.commands as c
c._start_guard = lambda group, _: print(group, flush=True) or os._exit(0)
asyncio.run(c.run_command(["touch", "started"], timeout=60))"""
    group = int((await run_command([sys.executable, "-c", script], cwd=tmp_path, timeout=60)).stdout)
    await until(lambda: not is_alive(group))
    assert not (tmp_path / "started").exists()


async def test_a_child_left_behind_does_not_hold_up_the_answer():
    assert (await run_command(["sh", "-c", "sleep 60 & echo done"], timeout=30)).stdout == b"done\n"
