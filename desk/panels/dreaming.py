"""What Dreaming shows: its line in the briefing, its questions and its report."""

from datetime import timedelta

from msgspec.structs import asdict

from dawnpost.core.documents import Button, Document, File, Row, Section, controls
from dawnpost.core.memory.dreams import DreamQuestion
from dawnpost.core.people import DESK, Actor
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import questions
from dawnpost.desk.memory.questions import Overnight
from dawnpost.state import dreams, memories
from dawnpost.templates.texts import Texts

_REPORTED = timedelta(days=7)
_QUESTIONS_SHOWN = 3
_NAMED = 5


def briefing_rows(t: Texts, news: Overnight | None) -> list[Row]:
    if news is None:
        return []
    parts = [t(f"dreaming.count.{name}", count=count) for name, count in asdict(news).items() if count]
    review = Button(t.plain("dreaming.do.review"), "memory", ("queue",) if news.proposed and not news.questions else ())
    return [
        Row(t("dreaming.line", parts=t.series(parts)), (review,) if news.proposed or news.questions else (), quiet=True)
    ]


def _answers(t: Texts, question: DreamQuestion) -> tuple[Button, ...]:
    return tuple(
        Button(t.plain(f"dreaming.do.{question.kind}_{answer}"), "memory.answer", (question.id, answer))
        for answer in ("yes", "no")
    )


async def question_section(desk: Desk, actor: Actor) -> Section:
    t, rows = desk.texts, []
    for question in (await questions.waiting_for(desk, actor))[:_QUESTIONS_SHOWN]:
        if memory := await memories.get(desk.db.read, actor.id, question.memory or 0):
            rows.append(Row(t("dreaming.ask.stale", memory=memory), _answers(t, question)))
        else:
            read = Button(t.plain("dreaming.do.read"), "memory.skill", (question.id,), "primary")
            rows.append(Row(t("dreaming.ask.skill", question=question), (read,)))
    return Section(t("dreaming.questions"), rows)


def skill(t: Texts, question: DreamQuestion) -> Document:
    """The question that offers a drafted skill, with the whole draft for an owner to read first."""
    draft = Section(None, [Row(t("dreaming.draft", question=question))])
    files = (File("SKILL.md", question.draft.encode()),)
    return Document(t("dreaming.ask.skill", question=question), [draft, controls(_answers(t, question))], files=files)


async def report(desk: Desk, actor: Actor) -> Document:
    """What Dreaming did in the last week, as a panel and a file."""
    t, sql, sections = desk.texts, desk.db.read, []
    for dream in await dreams.since(sql, actor.id, desk.now() - _REPORTED):
        tally = dream.tally
        rows = [Row(t("dreaming.reviewed", tally=tally))]
        named = await memories.by_ids(sql, actor.id, tally.merged[:_NAMED])
        rows += [Row(t("dreaming.merged", memory=each)) for each in named]
        rows += [Row(t("common.more", count=len(tally.merged) - _NAMED))] if len(tally.merged) > _NAMED else []
        rows += [
            Row(t("dreaming.workflow", workflow=each))
            for each in await dreams.workflows(sql, actor.id, tally.workflows)
        ]
        counts = {"proposed": tally.proposed, "questions": tally.questions}
        rows += [Row(t(f"dreaming.count.{name}", count=count)) for name, count in counts.items() if count]
        sections.append(Section(t("dreaming.night", at=dream.at, shared=dream.audience == DESK), rows))
    whole = Document(t("dreaming.title"), sections or [Section(None, [Row(t("dreaming.nothing"))])])
    files = (File("dreaming.txt", whole.as_text().encode()),) if sections else ()
    return Document(
        whole.title, [*whole.sections[:4], controls([Button(t.plain("memory.do.panel"), "memory")])], files=files
    )
