"""Questions that code answers, before any pack or model, and so with no key.

Each shortcut gives None for a question that is not its own. `said` is the question as it was stored.
"""

from collections.abc import Awaitable, Callable

from dawnpost.agent.context.question import Question
from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.documents import Button, Document, Row, Section
from dawnpost.core.errors import Problem
from dawnpost.core.memory.records import Provenance
from dawnpost.core.memory.statements import request_in, to_forget
from dawnpost.desk.conversations.sessions import Turns
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import memories, retrieval
from dawnpost.desk.panels import memory as panels

_OFFERED = 3


async def forget(desk: Desk, question: Question, said: SessionEvent) -> Document | None:
    """Answers "forget that I…" with the memories to forget, since a model could only say that it had."""
    t, user = desk.texts, question.actor.id
    if (about := to_forget(question.text)) is None:
        return None
    if question.viewer != user:  # Others are reading, and must not learn what is known.
        return Document.saying(t("privacy.yours"))
    found = [each for each in await retrieval.search_memories(desk, user, about, _OFFERED) if each.audience == user]
    if not found:
        return None
    rows = [Row(t("memory.plain_line", memory=each), (panels.button(t, "forget", each.id),)) for each in found]
    return Document(t("memory.found", query=about), [Section(None, [*rows, Row(t("changes.none"), quiet=True)])])


async def remember(desk: Desk, question: Question, said: SessionEvent) -> Document | None:
    """Answers "remember that…"."""
    request = request_in(question.text)
    if request is None or question.place == "background":
        return None
    source, session = Provenance("said", said.at, said.id, said.text), said.session if request.for_session else None
    try:
        if typed := request_in(question.typed):
            memories.draft(desk, question.actor, typed.text, source, anyway=True)  # Raises for a token.
            desk.kept(Turns).unmasked.append((said.id, typed.text))
        memory = memories.draft(desk, question.actor, request.text, source, session=session)
    except memories.NotAMemory as refused:
        form = await panels.better_place(desk, question.viewer, refused.refusal, request.text)
        move = Button(form.title, "memory.move", (said.id,), "primary") if form else None
        anyway = None if refused.refusal.certainty == "final" else panels.button(desk.texts, "anyway", said.id)
        return panels.refusal(desk.texts, refused, request.text, move, anyway)
    except Problem as problem:
        return Document.saying(desk.texts.phrase(problem.phrase), tone="warning")
    change = await memories.add(desk, memory)
    if question.viewer != question.actor.id:
        # Others are reading, and must not learn what was known before.
        return Document.saying(desk.texts("memory.did.created", memory=change.memory), tone="good")
    return panels.receipt(desk.texts, change)


SHORTCUTS: tuple[Callable[[Desk, Question, SessionEvent], Awaitable[Document | None]], ...] = (forget, remember)
