"""The way from a runner's agent to the desk's MCP tools: a socket of this process, for as long as one attempt.

So the agent needs neither the settings nor their secrets, and reaches only its own ticket.
"""

import asyncio
import json
import shlex
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from dawnpost.core.ticket_runs import TicketRun
from dawnpost.core.tickets import COPY_LIMIT
from dawnpost.desk.desk import Desk
from dawnpost.plugins import extras

_BRIDGE = """\
import os, socket, sys, threading
line = socket.socket(socket.AF_UNIX)
line.connect(sys.argv[1])
def send():
    while data := os.read(0, 65536):
        line.sendall(data)
    line.shutdown(socket.SHUT_WR)
threading.Thread(target=send, daemon=True).start()
while data := line.recv(65536):
    sys.stdout.buffer.write(data)
    sys.stdout.flush()
"""
"""What the agent starts as its MCP server: it joins standard input and output to the socket."""


@asynccontextmanager
async def serving(desk: Desk, run: TicketRun) -> AsyncIterator[dict[str, str]]:
    """Gives the paths of `mcp`, a program that is an MCP server, and of `mcp_config`, a JSON file that names it."""
    if not find_spec("mcp"):
        yield {}
        return
    clients: set[asyncio.Task[None]] = set()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError):
            await extras.load("dawnpost.servers.mcp_server", "mcp")
            from dawnpost.servers.mcp_server import RunServer  # noqa: PLC0415 (an extra)

            await RunServer(desk, run).serve_on(reader, writer)

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        clients.add(asyncio.create_task(serve(reader, writer)))

    folder = run.folder(desk.settings.data_dir)
    program, config = folder / "mcp", folder / "mcp.json"
    with TemporaryDirectory(prefix="dawnpost-") as short:  # A socket's path holds about 100 bytes.
        address = str(Path(short, "mcp.sock"))
        program.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, '-I', '-c', _BRIDGE, address])}\n")
        program.chmod(0o700)
        config.write_text(json.dumps({"mcpServers": {"dawnpost": {"command": str(program), "args": []}}}))
        with closing(await asyncio.start_unix_server(accept, address, limit=2 * COPY_LIMIT)):
            try:
                yield {"mcp": str(program), "mcp_config": str(config)}
            finally:
                for client in clients:
                    client.cancel()
                await asyncio.gather(*clients, return_exceptions=True)
