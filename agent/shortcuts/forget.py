"""Answers "forget that I…" with the memories to forget, since a model could only say that it had."""

from dawnpost.agent.context.question import Question
from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.memory.statements import to_forget
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import retrieval
from dawnpost.desk.panels import memory as panels

_OFFERED = 3


async def answer(desk: Desk, question: Question, said: SessionEvent) -> Document | None:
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
