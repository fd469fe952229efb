"""Puts a network's delay between a bot and its stand-in for Discord."""

import asyncio
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit


@asynccontextmanager
async def delayed(discord, round_trip):
    """A bot that starts inside the block reaches `discord` by a relay, which holds all bytes for half the trip."""
    loop, direct, port = (
        asyncio.get_running_loop(),
        (discord.api_url, discord.gateway_url),
        urlsplit(discord.api_url).port,
    )

    async def carry(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(1 << 16):
                loop.call_later(round_trip / 2, writer.write, data)
        loop.call_later(round_trip / 2, writer.close)

    async def relay(from_bot, to_bot):
        from_discord, to_discord = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(carry(from_bot, to_discord), carry(from_discord, to_bot))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        own = server.sockets[0].getsockname()[1]
        discord.api_url, discord.gateway_url = (url.replace(f":{port}/", f":{own}/") for url in direct)
        try:
            yield
        finally:
            discord.api_url, discord.gateway_url = direct
