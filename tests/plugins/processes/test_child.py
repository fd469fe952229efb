import asyncio
import os
import sys

import pytest

from dawnpost.core.errors import SourceError
from dawnpost.plugins.processes.child import AT_ONCE, Children


@pytest.fixture
async def children():
    async with Children() as children:
        yield children


async def test_many_calls_share_a_few_processes(children):
    ids = set(await asyncio.gather(*(children.call("os:getpid", returns=int) for _ in range(50))))
    assert len(ids) <= AT_ONCE and os.getpid() not in ids


async def test_a_child_has_no_secrets_and_no_current_folder(children, monkeypatch, tmp_path):
    monkeypatch.setenv("DISCORD_TOKEN", "hunter2")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert await children.call("os:getenv", "DISCORD_TOKEN", "unset", returns=str) == "unset"
    assert not {"", str(tmp_path)} & set(await children.call("sys:path.copy", returns=list))


async def test_a_source_error_arrives_as_itself(children):
    with pytest.raises(SourceError) as caught:
        await children.call("dawnpost.plugins.web:check_size", 3 << 20, 2 << 20, returns=int)
    assert (caught.value.phrase.key, caught.value.phrase.values) == ("web.too_big", {"megabytes": "2"})


async def test_another_error_gives_only_its_type(children):
    with pytest.raises(SourceError) as caught:
        await children.call("builtins:int", "hunter2", returns=int)
    assert caught.value.phrase.values == {"error": "ValueError"}


async def test_printing_does_not_spoil_the_answer(children):
    assert await children.call("os:write", 1, b"noise", returns=int) == 5


async def test_a_slow_or_dead_child_is_replaced(children):
    with pytest.raises(SourceError, match="parse_too_slow"):
        await children.call("time:sleep", 60, returns=int, timeout=0.05)
    with pytest.raises(SourceError, match="parser_died"):
        await children.call("os:_exit", 1, returns=int)
    assert await children.call("builtins:len", b"x" * 3_000_000, returns=int) == 3_000_000


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
async def test_memory_is_limited(children):
    with pytest.raises(SourceError, match="parse_too_big"):
        await children.call("builtins:bytes", 2 << 30, returns=bytes)


@pytest.mark.skipif(sys.platform == "win32", reason="signal 0 is POSIX")
async def test_cancelling_a_call_ends_its_process(children):
    process = await children.call("os:getpid", returns=int)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(children.call("time:sleep", 60, returns=int), 0.05)
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)
