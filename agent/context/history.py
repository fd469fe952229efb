"""A session's recent events as whole turns, for the pack to choose from."""

from collections.abc import Sequence

from msgspec.structs import replace

from dawnpost.agent.context.question import Question
from dawnpost.core.assistant.pack import Exchange
from dawnpost.core.assistant.sessions import NOBODY, Session, SessionEvent
from dawnpost.core.memory.compaction import KEPT_TURNS, SITTING
from dawnpost.desk.desk import Desk
from dawnpost.state import compactions, sessions

_MOST_EVENTS = 80


async def continuing(desk: Desk, question: Question, session: Session) -> Question:
    """The question with the turns before it that compaction has not folded away."""
    done = await compactions.get(desk.db.read, session.id)
    turns = _turns(await sessions.latest(desk.db.read, session.audience, session.id, _MOST_EVENTS, after=done.covered))
    old = [turn for turn in turns if desk.now() - turn[0].at > SITTING]
    if old and not session.ticket:
        # The question may answer the last of them. The state stands for the others, once they are in it.
        kept = 1 if old[-1][0].id <= done.compacted else KEPT_TURNS
        turns = [turn for turn in turns if turn not in old[:-kept]]
    history = tuple(_exchange(desk, question.actor.id, turn) for turn in turns)
    return replace(question, session=session.id, history=history)


def _turns(events: Sequence[SessionEvent]) -> list[list[SessionEvent]]:
    turns: list[list[SessionEvent]] = []
    for event in events:
        if event.role == "user":
            turns.append([event])
        elif turns:
            turns[-1].append(event)
    return turns


def _exchange(desk: Desk, asker: int, turn: Sequence[SessionEvent]) -> Exchange:
    """One stored turn as a question and its answer.

    A turn that was killed or failed keeps its question, so that "try again" means something.
    """
    t, (asked, *rest) = desk.texts, turn
    another = asked.author not in (asker, NOBODY)
    said = [
        t.plain("specialists.history.specialist", name=event.name, text=event.text) if event.name else event.text
        for event in rest
        if event.role == "assistant"
    ]
    receipts = [t.plain("assistant.history.receipt", text=event.text) for event in rest if event.role == "receipt"]
    text = t.plain("assistant.history.another", user=asked.author, text=asked.text) if another else asked.text
    day = desk.day_of(asked.at).isoformat()
    return Exchange(
        question=t.plain("recall.said_on", day=day, text=text) if desk.now() - asked.at > SITTING else text,
        answer="\n".join(said + receipts) or t.plain("assistant.history.unanswered"),
        foreign=another or any(event.outside for event in turn),
    )
