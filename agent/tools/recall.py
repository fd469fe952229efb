"""`recall`: searches the asker's memories and past conversations."""

from dawnpost.agent.memory import packs
from dawnpost.agent.tools.call import Call, DeskTool
from dawnpost.core.errors import Phrase
from dawnpost.desk.memory import retrieval
from dawnpost.plugins.tools.protocol import Arguments, Tool, ToolResult

_MEMORIES = 8
_MESSAGES = 10
_MESSAGE_TOKENS = 250


class Recall(Arguments):
    search: str


def tools(call: Call) -> list[DeskTool]:
    return [Tool("recall", Phrase("recall.about"), Recall, recall)]


async def recall(query: Recall, call: Call) -> ToolResult:
    desk = call.desk
    found = await retrieval.search_memories(desk, call.viewer, query.search, _MEMORIES + 1)
    said = await retrieval.search_history(desk, call.actor.id, call.viewer, query.search, _MESSAGES + 2)
    said = [event for event in said if event.text != call.question.text]
    messages = [packs.of_event(event, _MESSAGE_TOKENS) for event in said[:_MESSAGES]]
    memories = [packs.of_memory(desk, each) for each in found[:_MEMORIES]]
    cut = Phrase("recall.cut") if len(found) > _MEMORIES or len(said) > _MESSAGES else None
    return ToolResult([*memories, *messages], Phrase("recall.then") if said else None, cut)
