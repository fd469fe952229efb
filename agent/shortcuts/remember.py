"""Answers "remember that…"."""

from dawnpost.agent.context.question import Question
from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.documents import Button, Document
from dawnpost.core.errors import Problem
from dawnpost.core.memory.records import Provenance
from dawnpost.core.memory.statements import request_in
from dawnpost.desk.conversations.turns import Turns
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import memories
from dawnpost.desk.panels import memory as panels


async def answer(desk: Desk, question: Question, said: SessionEvent) -> Document | None:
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
