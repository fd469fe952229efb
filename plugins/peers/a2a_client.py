"""Sends one message to a remote A2A agent. It needs the `a2a` extra, so import it only when it is used."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass

import msgspec
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.helpers.proto_helpers import get_data_parts, get_text_parts, get_url_parts, new_text_message
from a2a.types import AgentCard, GetTaskRequest, Part, Role, SendMessageRequest, Task, TaskState
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH, TransportProtocol

from dawnpost.core.settings.agents import Peer
from dawnpost.plugins.peers.line import Line

_POLL_SECONDS = 1.0
_UNDER_WAY = (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)


@dataclass(frozen=True)
class Answer:
    text: str
    state: str = "completed"
    """Or another of A2A's, such as `failed` or `input_required`."""


async def name_on_card(agent: Peer) -> str:
    """The name on an agent's card. It shows that the agent can be reached, and sends it no message."""
    async with _connected(agent) as (card, _):
        return str(card.name)


async def send(agent: Peer, text: str) -> Answer:
    """Sends an agent a message. Each starts a new conversation, so that one user's never continues another's."""
    async with _connected(agent) as (_, client):
        request = SendMessageRequest(message=new_text_message(text, role=Role.ROLE_USER))
        [response] = [each async for each in client.send_message(request)]
        if response.HasField("message"):
            return Answer(_text_of(response.message.parts))
        task = response.task
        while task.status.state in _UNDER_WAY:
            await asyncio.sleep(_POLL_SECONDS)
            task = await client.get_task(GetTaskRequest(id=task.id))
        return _answer_of(task)


def _answer_of(task: Task) -> Answer:
    parts = [*(part for artifact in task.artifacts for part in artifact.parts), *task.status.message.parts]
    said = [message for message in task.history if message.role == Role.ROLE_AGENT]
    state = TaskState.Name(task.status.state).removeprefix("TASK_STATE_").lower()
    return Answer(_text_of(parts or (said[-1].parts if said else ())), state)


def _text_of(parts: Iterable[Part]) -> str:
    parts = list(parts)
    data = (msgspec.json.encode(each).decode() for each in get_data_parts(parts))
    return "\n".join([*get_text_parts(parts), *data, *get_url_parts(parts)])


@asynccontextmanager
async def _connected(agent: Peer) -> AsyncIterator[tuple[AgentCard, Client]]:
    line, bindings = Line(agent), [TransportProtocol.JSONRPC.value, TransportProtocol.HTTP_JSON.value]
    try:
        async with asyncio.timeout(agent.timeout_seconds), await line.client() as http:
            card = await A2ACardResolver(http, line.url.removesuffix(AGENT_CARD_WELL_KNOWN_PATH)).get_agent_card()
            config = ClientConfig(streaming=False, httpx_client=http, supported_protocol_bindings=bindings)
            for interface in card.supported_interfaces:
                if interface.protocol_binding in bindings:
                    line.stay(interface.url)
            yield card, ClientFactory(config).create(card)
    except Exception as error:
        raise line.explain(error) from None
