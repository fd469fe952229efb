"""Other programs as they call the desk: the official MCP and A2A clients, and a sender of webhooks."""

import hmac
import json
import socket
from contextlib import asynccontextmanager

import httpx
from a2a import types
from a2a.client import ClientConfig, create_client
from a2a.helpers.proto_helpers import get_message_text, new_text_message

from tests.standins.discord import MEMBER, OWNER

SECRET = "the-secret-of-the-webhook"
TOKENS = {OWNER: "the-token-of-the-owner", MEMBER: "the-token-of-the-member"}


class Agent:
    """Around an MCP client: `await agent.ticket_note(id=1, text="…")` gives the text of a call that must work."""

    def __init__(self, client):
        self.client = client

    def __getattr__(self, tool):
        return lambda **arguments: self._call(tool, arguments, failed=False)

    async def refused(self, tool, **arguments):
        return await self._call(tool, arguments, failed=True)

    async def _call(self, tool, arguments, failed):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error == failed, result.content[0].text
        return result.content[0].text


class Port:
    """A free port of loopback, the `[listener]` table for it, and its callers."""

    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.number = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.number}"

    def table(self, keys="", webhook=""):
        callers = "".join(
            f'[[listener.a2a]]\nname = "helper-{user}"\nuser = {user}\ntoken = "{token}"\n'
            for user, token in TOKENS.items()
        )
        hook = f'[[listener.webhooks]]\nname = "blog"\nsecret = "{SECRET}"\n{webhook}\n'
        return f"[listener]\nport = {self.number}\n{keys}\n{callers}{hook}"

    def http(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.AsyncClient(base_url=self.url, headers=headers, trust_env=False, verify=False, timeout=60)

    async def request(self, method, path, token=None, **keys):
        async with self.http(token) as http:
            return await http.request(method, path, **keys)

    async def post(self, body, *, secret=SECRET, name="blog", header="X-Dawnpost-Signature", headers=()):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        signed = {header: "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest(), **dict(headers)}
        return await self.request("POST", f"/webhooks/{name}", content=body, headers=signed)

    async def post_as_github(self, event, delivery, body):
        headers = {"X-GitHub-Event": event, "X-GitHub-Delivery": delivery}
        return await self.post(body, header="X-Hub-Signature-256", headers=headers)

    @asynccontextmanager
    async def a2a(self, token):
        """Gives `ask(text, context=None)`, which gives the reply's text and its context."""
        async with self.http(token) as http:
            client = await create_client(self.url, ClientConfig(httpx_client=http))

            async def ask(text, context=None):
                message = new_text_message(text, context_id=context, role=types.Role.ROLE_USER)
                [reply] = [each async for each in client.send_message(types.SendMessageRequest(message=message))]
                return get_message_text(reply.message), reply.message.context_id

            yield ask
