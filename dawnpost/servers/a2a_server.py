"""The desk as an A2A agent: its card, and one turn of the assistant for each message.

The SDK's own dispatcher needs Starlette and keeps tasks. A turn ends within its request, so the answer is a message.
"""

import asyncio
import hashlib
from importlib.metadata import version
from typing import Any, Literal
from uuid import uuid4

import msgspec
from a2a import types
from a2a.compat.v0_3 import conversions
from a2a.compat.v0_3 import types as old_types
from a2a.helpers.proto_helpers import get_message_text, new_text_message
from a2a.server.jsonrpc_models import JSONParseError
from a2a.server.request_handlers.response_helpers import agent_card_to_dict, build_error_response
from a2a.utils import errors
from google.protobuf.json_format import MessageToDict, ParseDict, ParseError

from dawnpost.agent.changes import proposals
from dawnpost.agent.context.question import Question
from dawnpost.agent.turn import Conversation, TurnOptions, run_turn
from dawnpost.core import markup
from dawnpost.core.assistant import citations
from dawnpost.core.assistant.traces import Trace
from dawnpost.core.errors import BadInput
from dawnpost.core.people import Actor
from dawnpost.desk import people, quiet
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import answer as panels
from dawnpost.state import outbox
from dawnpost.templates.texts import Texts

_SEND, _OLD_SEND = "SendMessage", "message/send"
_UNSUPPORTED = {
    **dict.fromkeys(("GetTask", "CancelTask", "tasks/get", "tasks/cancel"), errors.TaskNotFoundError),
    **dict.fromkeys(
        ("SendStreamingMessage", "SubscribeToTask", "ListTasks", "GetExtendedAgentCard", "message/stream"),
        errors.UnsupportedOperationError,
    ),
}


class _Call(msgspec.Struct):
    jsonrpc: Literal["2.0"]
    method: str
    id: str | int | None = None
    params: dict[str, Any] = {}


def card(t: Texts, url: str) -> dict[str, Any]:
    bearer = types.SecurityScheme(http_auth_security_scheme=types.HTTPAuthSecurityScheme(scheme="Bearer"))
    skill = types.AgentSkill(
        id="ask", name=t.plain("agents.card.skill"), description=t.plain("agents.card.does"), tags=["agenda", "tickets"]
    )
    described = types.AgentCard(
        name="dawnpost",
        description=t.plain("agents.card.description"),
        version=version("dawnpost"),
        supported_interfaces=[
            types.AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=each) for each in ("1.0", "0.3")
        ],
        capabilities=types.AgentCapabilities(streaming=False, push_notifications=False),
        security_schemes={"token": bearer},
        security_requirements=[types.SecurityRequirement(schemes={"token": types.StringList()})],
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
        skills=[skill],
    )
    return agent_card_to_dict(described)


async def answer(desk: Desk, actor: Actor, body: bytes, protocol: str, stop: asyncio.Event) -> dict[str, Any]:
    """The JSON-RPC response to a request's body. `protocol` is its `A2A-Version`."""
    try:
        call = msgspec.json.decode(body, type=_Call)
    except msgspec.ValidationError as error:
        return build_error_response(None, errors.InvalidRequestError(str(error)))
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return build_error_response(None, JSONParseError())
    try:
        if protocol.partition(".")[0] not in ("", "0", "1"):
            raise errors.VersionNotSupportedError
        if call.method not in (_SEND, _OLD_SEND):
            raise _UNSUPPORTED.get(call.method, errors.MethodNotFoundError)()
        reply = await _reply(await people.desk_for(desk, actor.id), actor, _message_in(call), stop)
    except errors.A2AError as error:
        return build_error_response(call.id, error)
    if call.method == _OLD_SEND:
        result = conversions.to_compat_message(reply).model_dump(mode="json", by_alias=True, exclude_none=True)
    else:
        result = MessageToDict(types.SendMessageResponse(message=reply))
    return {"jsonrpc": "2.0", "id": call.id, "result": result}


def _message_in(call: _Call) -> types.Message:
    try:
        if call.method == _OLD_SEND:
            return conversions.to_core_message(old_types.MessageSendParams.model_validate(call.params).message)
        request = types.SendMessageRequest()
        ParseDict(call.params, request, ignore_unknown_fields=True)
        return request.message
    except (ParseError, ValueError, TypeError, RecursionError) as error:
        raise errors.InvalidParamsError(markup.shorten(str(error), 300)) from None


async def _reply(desk: Desk, actor: Actor, message: types.Message, stop: asyncio.Event) -> types.Message:
    t, context = desk.texts, message.context_id or str(uuid4())
    if message.task_id:
        raise errors.TaskNotFoundError
    if not all(part.HasField("text") for part in message.parts):
        raise errors.ContentTypeNotSupportedError(t.plain("agents.text_only"))
    place = f"a2a:{actor.agent}:{hashlib.sha256(context.encode()).hexdigest()[:16]}"
    question = Question(actor=actor, viewer=actor.id, text=get_message_text(message))
    options = TurnOptions(conversation=Conversation(place, actor.id), attended=False, stop=stop)
    try:
        trace = await run_turn(desk, question, options)
    except BadInput as bad:
        raise errors.InvalidParamsError(t.plain_phrase(bad.phrase)) from None
    waiting, turn = await _ask_the_user(desk, actor, trace), trace.turn
    problem = t.plain_phrase(turn.problem) if turn.problem else ""
    if problem and not (turn.reply or waiting):
        raise errors.InternalError(problem)
    cited = citations.resolve(turn.reply, turn.evidence)
    notes = [
        *(
            markup.plain(row.text)
            for row in (*panels.stale_warnings(t, turn), *panels.masking_notes(t, turn))
            if row.text
        ),
        t.plain("assistant.sources", sources=cited.sources) if cited.sources else "",
        t.plain("agents.waiting", changes=waiting) if waiting else "",
        problem,
    ]
    return new_text_message("\n\n".join(filter(None, [cited.text, *notes])), context_id=context)


async def _ask_the_user(desk: Desk, actor: Actor, trace: Trace) -> list[str]:
    """Sends the turn's proposals to the user, who alone can confirm them, and gives their descriptions."""
    made = await proposals.of_trace(desk, trace)
    if made:
        asked = desk.texts("agents.asked", agent=actor.agent, question=trace.turn.question)
        document = panels.changes(desk.texts, made).with_notice(asked)
        held_until = await quiet.held_until(desk, actor.id)
        async with desk.db.transaction() as sql:
            await outbox.add(sql, document, desk.now(), audience=actor.id, held_until=held_until)
    return [markup.plain(each.description) for each in made]
