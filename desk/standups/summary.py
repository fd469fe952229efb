"""How a day's stand-up stands, and its one message: blockers first, then the answers, then who is missing."""

from collections.abc import Sequence
from datetime import UTC, timedelta

from markupsafe import Markup
from msgspec import Struct

from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.core.people import DESK
from dawnpost.core.settings import Job
from dawnpost.core.standups import FACT_KINDS, Fact, FactKind, Said, Standup, Turn, mark_of
from dawnpost.core.time import day_start
from dawnpost.desk import absences, quiet
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.standups import facts, team
from dawnpost.state import live_messages, outbox, restoring, standups
from dawnpost.state.sql import Sql
from dawnpost.templates.texts import Texts

SHOWN = 4
"""How many facts of a kind are named for one person."""


class Summary(Struct, frozen=True):
    standup: Standup
    answers: list[Turn]
    missing: list[int]
    later: list[int]
    """Their own time has not come yet."""
    away: list[int]


async def read(desk: Desk, sql: Sql, job: Job | None, standup: Standup) -> Summary:
    """Who has answered, and who is missing, later or away. Someone whose absence is private is in no list."""
    turns = await facts.still_shared(sql, await standups.turns(sql, standup), standup.audience * standup.by_dm)
    summary = Summary(standup, [turn for turn in turns if turn.answered_at], [], [], [])
    taking_part = await team.participants(desk, job) if job else {}
    for turn in sorted(turns, key=lambda each: each.id):
        if turn.answered_at or not (job and (person := taking_part.get(turn.user))):
            continue
        absence = await absences.on(desk, turn.user, standup.day)
        due = team.due(job, standup, person)
        if absence or turn.away:
            is_hidden = absence.private if absence else turn.away == "hidden"
            summary.away.extend([] if is_hidden else [turn.user])
        elif turn.asked_at:
            summary.missing.append(turn.user)
        elif due and desk.now() < person.awake_from(due[1]) + team.WORTH_ASKING:
            summary.later.append(turn.user)
    return summary


def draw(t: Texts, summary: Summary) -> Document:
    standup, answers = summary.standup, summary.answers
    blockers = [row for turn in answers for row in _blockers(t, turn)]
    lists = {"missing": summary.missing, "later": summary.later, "away_today": summary.away}
    others = [
        Row(t(f"standups.{name}", users=users), quiet=name != "missing") for name, users in lists.items() if users
    ]
    count = {"answered": len(answers), "expected": len(answers) + len(summary.missing) + len(summary.later)}
    return Document(
        t("standups.title", standup=standup),
        [
            Section(t("standups.blockers"), blockers),
            *(Section(None, [_answer(t, turn)]) for turn in answers),
            Section(t("standups.answers", **count), others),
            controls([Button(t.plain("standups.do.mine"), "standup.mine", (standup.id,))]),
        ],
        "warning" if blockers else "plain",
        line=t("standups.line", standup=standup, blockers=len(blockers), **count),
    )


def _blockers(t: Texts, turn: Turn) -> list[Row]:
    rows = []
    for text in turn.said.blockers:
        if ticket := turn.tickets.get(mark_of(text)):
            button = Button(f"#{ticket}", "ticket", (ticket,))
        else:
            button = Button(t.plain("standups.do.ticket"), "standup.ticket", (turn.id, mark_of(text)))
        rows.append(Row(t("standups.blocker", user=turn.user, text=text), (button,)))
    blocked = fact_lines(t, turn.facts, ("blocked",))
    return rows + [Row(t("standups.blocked", user=turn.user, facts=line)) for line in blocked]


def _answer(t: Texts, turn: Turn) -> Row:
    lines = [*fact_lines(t, turn.facts, FACT_KINDS[:-1]), *said_lines(t, Said(turn.said.done, turn.said.next))]
    is_empty = not (turn.facts or turn.said != Said())
    return Row(Markup("\n").join([t("standups.person", turn=turn, is_empty=is_empty), *lines]))


def fact_lines(t: Texts, known: Sequence[Fact], kinds: Sequence[FactKind] = FACT_KINDS) -> list[Markup]:
    """A line for each kind that there is."""
    groups = {kind: [fact for fact in known if fact.kind == kind] for kind in kinds}
    return [
        t("standups.facts", kind=kind, facts=own[:SHOWN], more=len(own[SHOWN:])) for kind, own in groups.items() if own
    ]


def said_lines(t: Texts, said: Said) -> list[Markup]:
    parts = {"done": said.done.splitlines(), "next": said.next.splitlines(), "blockers": list(said.blockers)}
    return [t("standups.said", part=part, lines=lines) for part, lines in parts.items() if lines]


async def document_of(desk: Desk, sql: Sql, job: Job | None, standup: Standup) -> Document:
    return draw((jobs.desk_of(desk, job) if job else desk.common).texts, await read(desk, sql, job, standup))


def topic_of(standup: Standup) -> str:
    return f"standup:{standup.id}:"


async def show(desk: Desk, sql: Sql, job: Job | None, standup: Standup) -> None:
    """Posts the summary if that has not been done, and otherwise redraws it."""
    document, now = await document_of(desk, sql, job, standup), desk.now()
    if (await standups.get(sql, standup.id) or standup).posted:
        await live_messages.redraw(sql, topic_of(standup), document)
    else:
        reader = standup.audience if standup.by_dm else DESK
        held = None if standup.called_at or (job and job.urgent) else await quiet.held_until(desk, reader)
        topic = topic_of(standup)
        await outbox.add(sql, document, now, channel=standup.channel, audience=reader, held_until=held, topic=topic)
        await name_message(sql, standup, "summary")
    await standups.update(sql, standup, posted=True, stale=False)


async def name_message(sql: Sql, standup: Standup, what: str) -> None:
    """Names the message just added, so that a desk restored from a backup does not send it again."""
    begins_somewhere = day_start(standup.day, UTC) - timedelta(hours=14)
    await restoring.name_last_message(sql, f"standup {standup.job} {standup.day} {what}", begins_somewhere)
