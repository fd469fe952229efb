"""`ask_NAME`: each specialist as a tool. A specialist is offered none of them, so they cannot call one another."""

from functools import partial

from dawnpost.agent.consultation import REPLY_CHARACTERS, Consultation
from dawnpost.agent.tools.call import Call, DeskTool
from dawnpost.core.assistant import citations
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.errors import Phrase, Refused
from dawnpost.core.settings.agents import Specialist
from dawnpost.desk.conversations import sessions
from dawnpost.plugins.tools.protocol import Arguments, Tool, ToolResult

TASK_CHARACTERS = 8000
MOST_IN_A_TURN = 6


class Task(Arguments):
    task: str


class Nothing(Arguments):
    pass


def tools(call: Call) -> list[DeskTool]:
    return [
        Tool(
            f"ask_{each.name}",
            Phrase.of(
                "specialists.tool",
                description=each.description,
                takes_task=each.takes_task,
                shared=each.history == "shared",
            ),
            Task if each.takes_task else Nothing,
            partial(_ask, each),
        )
        for each in call.desk.settings.specialists
        # Two desks that name each other would otherwise pass one question back and forth.
        if not (call.specialist or (call.actor.agent and each.is_outside)) and each.serves(call.actor, call.viewer)
    ]


async def _ask(specialist: Specialist, arguments: Task | Nothing, call: Call) -> ToolResult:
    shared, token_cap = call.shared, call.desk.settings.model.max_turn_tokens
    if len(shared.consulted) >= MOST_IN_A_TURN:
        raise Refused("specialists.too_many", limit=MOST_IN_A_TURN)
    if shared.tokens >= token_cap:
        raise Refused("model.too_many_tokens", limit=token_cap)
    task = _checked(call, arguments.task) if isinstance(arguments, Task) else call.pack.intent
    consultation, before = Consultation(call, specialist, task), _proposals(call)
    await consultation.run()
    turn, count = consultation.turn, _proposals(call) - before
    note = Phrase.of("specialists.proposed", count=count) if count else None
    if turn.problem:
        raise Refused("specialists.failed", name=specialist.name, why=turn.problem, note=note)
    cut = Phrase.of("specialists.cut", most=REPLY_CHARACTERS) if consultation.cut else None
    return ToolResult([_summary(call, consultation)], note, cut)


def _checked(call: Call, task: str) -> str:
    if len(task) > TASK_CHARACTERS:
        raise Refused("specialists.long_task", limit=TASK_CHARACTERS)
    if not (task := sessions.clean(call.desk, task).strip()):
        raise Refused("specialists.empty_task")
    return task


def _proposals(call: Call) -> int:
    return call.shared.writes.made if call.shared.writes else 0


def _summary(call: Call, consultation: Consultation) -> EvidenceItem:
    """A specialist's reply as evidence.

    It cites ids from its own pack, so they are replaced by the names of their origins.
    """
    turn, say = consultation.turn, call.texts.plain
    cited = citations.resolve(turn.reply, turn.evidence)
    stale = citations.stale_grounds(cited, turn.evidence)
    grounds = [say("specialists.grounds", origins=list(cited.sources))] if cited.sources else []
    return EvidenceItem(
        text="\n".join([citations.without(turn.reply), *grounds]),
        origin=say("specialists.origin", name=turn.specialist),
        captured_at=stale[0].captured_at if stale else call.now,
        source="session",
        freshness="stale" if stale else "live",
        trust="model_summary",
        caveat=say("specialists.caveat"),
        quotes_outside=consultation.foreign,
        links=tuple(link for item in turn.evidence for link in item.links if link in turn.reply),
    )
