"""What people said in stand-ups, and who is away."""

from datetime import date, timedelta

from dawnpost.agent.context import words
from dawnpost.agent.context.items.jobs import of_state
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.resolving import Resolved
from dawnpost.core import markup
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import LeftOut
from dawnpost.core.standups import Answer
from dawnpost.desk import absences
from dawnpost.desk.desk import Desk
from dawnpost.desk.standups import answers, summary
from dawnpost.state import standups

_MOST, _READ = 12, 500
_LATELY = timedelta(days=4)


def _says(asked: Resolved, terms: str) -> bool:
    """Whether the question has one of these terms. They are no cues, since "Stand-up" is also an event's title."""
    return bool(words.found(words.listed(terms), words.fold(f"{asked.question.text} {asked.named.searched}")))


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    named, by_name = asked.named, _says(asked, "standup") and not asked.named.has("when")
    of_someone = bool(named.people) and (named.past or named.has("tickets", "started", "plan"))
    found: list[Answer] = [hit.record for hit in asked.of("standup")]
    if asked.changing and not by_name:
        return []
    # Another zone may be a day ahead.
    lately = date.min if by_name else desk.today() - _LATELY, desk.today() + timedelta(days=1)
    spans = [(each.first, each.last) for each in named.periods] or [lately]
    if by_name or of_someone or named.has("blocked", "summary", "workload"):
        users = () if by_name and not named.people and named.has("together") else asked.whose
        listed = [each for span in spans for each in await answers.past(desk, asked.viewer, users, *span, limit=_READ)]
        if not (named.periods or (by_name and users)):
            listed = list({(each.standup.job, each.turn.user): each for each in reversed(listed)}.values())[::-1]
        found += (each for each in listed if by_name or _adds_to_tickets(asked, each))
    found = list({each.turn.id: each for each in found}.values())
    standing = [Part(items=await _standing(desk, asked, spans[0]))] if by_name else []
    more = len(found) - _MOST
    part = Part(
        priority=Priority.ROUTED if by_name or asked.names("standup") or named.has("blocked") else Priority.RELATED,
        items=[_item(desk, each) for each in found[:_MOST]],
        records=found[:_MOST],
        left_out=[LeftOut(desk.texts.plain("standups.evidence.origin"), more, "limit")] if more > 0 else [],
    )
    return [*standing, part] if found else standing


def _adds_to_tickets(asked: Resolved, answer: Answer) -> bool:
    said = answer.turn.said
    return bool(said.blockers or (not asked.named.has("blocked") and (said.done or said.next)))


def _item(desk: Desk, answer: Answer) -> EvidenceItem:
    t, turn = desk.texts, answer.turn
    known, said = summary.fact_lines(t, turn.facts), summary.said_lines(t, turn.said)
    at = turn.edited_at or turn.answered_at
    return EvidenceItem(
        text=t.plain("standups.evidence.answer", answer=answer, known=known, said=said),
        origin=t.plain("standups.evidence.origin"),
        captured_at=at,
        source="user",
        freshness="today" if at and desk.day_of(at) == desk.today() else "unknown",
        trust="local_state",
        caveat=t.plain("standups.evidence.caveat"),
        authors=(turn.user,),
        quotes_outside=bool(turn.facts),
    )


async def _standing(desk: Desk, asked: Resolved, span: tuple[date, date]) -> list[EvidenceItem]:
    """Who has answered the latest stand-up of those days, and who has not."""
    t, held = desk.texts, await standups.between(desk.db.read, asked.viewer, *span)
    items = []
    for standup in (each for each in held if each.day == held[0].day):
        stands = await summary.read(desk, desk.db.read, await answers.job_of(desk, standup), standup)
        text = markup.plain(t("standups.evidence.standing", summary=stands), await answers.names(desk))
        items.append(of_state(desk, t.plain("standups.evidence.origin"), text))
    return items


async def gather_away(desk: Desk, asked: Resolved) -> list[Part]:
    """All absences when they are asked about, and otherwise those of the people who are named."""
    t, by_name = desk.texts, _says(asked, "away") or asked.named.has("on_call")
    users = {each.id for each in asked.named.people}
    if not (by_name or users):
        return []
    found = [each for each in await absences.coming(desk, asked.viewer) if by_name or each.user in users]
    lines = [asked.plain(t("standups.away.row", absence=each)) for each in found]
    items = [
        of_state(desk, t.plain("standups.away.title"), t.plain("standups.evidence.away", line=each)) for each in lines
    ]
    return [Part(items=items, records=found)] if found else []
