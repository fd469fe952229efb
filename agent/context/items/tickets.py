"""Tickets and their ledgers as evidence."""

from collections.abc import Sequence

from msgspec.structs import replace

from dawnpost.agent.context import freshness, words
from dawnpost.core.assistant.evidence import EvidenceItem, Source
from dawnpost.core.checks import CheckResult
from dawnpost.core.tickets import Artifact, Ledger, Ticket, TicketEvent
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import checks
from dawnpost.state import lookups, people, tickets

_NOTES = 5
_DECISIONS = 10


async def of(desk: Desk, found: Sequence[Ticket], *, whole: bool = False, decisions: bool = True) -> list[EvidenceItem]:
    """An evidence item of one line for each ticket; `whole` adds the details, the criteria and the latest notes.

    It adds the decisions too, unless the caller gives those as constraints.
    """
    if not found:
        return []
    sql, now = desk.db.read, desk.now()
    authorship, names = await lookups.of_tickets(sql, found), await people.names(sql)
    items = []
    for ticket in found:
        overdue = ticket.is_overdue(now, desk.zone)
        assignee = names.get(ticket.assignee or 0, "")
        text = desk.texts.plain("evidence.ticket", ticket=ticket, overdue=overdue, assignee=assignee, team=desk.is_team)
        if whole:
            history = await tickets.history(sql, ticket)
            notes = [each for each in history if each.kind == "decision" and decisions][-_DECISIONS:]
            notes += [each for each in history if each.kind == "note"][-_NOTES:]
            text += desk.texts.plain("evidence.ticket_body", ticket=ticket, notes=notes, names=names)
        written = authorship[ticket.id]
        item = EvidenceItem(
            text=text,
            origin=f"#{ticket.id}",
            captured_at=now,
            source="ticket",
            freshness="live",
            trust="local_state",
            authors=tuple(sorted({ticket.opened_by, ticket.responsible, *written.authors})),
            quotes_outside=written.outside,
            links=words.links_in(text) if whole else (),
        )
        items.append(item)
    return items


async def of_titles(desk: Desk, found: Sequence[Ticket]) -> list[EvidenceItem]:
    """A short line for each ticket, in one item: enough to recognise it, at a fraction of an item for each."""
    if not found:
        return []
    sql, say = desk.db.read, desk.texts.plain
    written, names = (await lookups.of_tickets(sql, found)).values(), await people.names(sql)
    lines = (say("evidence.ticket_title", ticket=each, assignee=names.get(each.assignee or 0, "")) for each in found)
    authors = {user for each in found for user in (each.opened_by, each.responsible)}
    item = EvidenceItem(
        text="\n".join(lines),
        origin=say("context.origin.tickets"),
        captured_at=desk.now(),
        source="ticket",
        freshness="live",
        trust="local_state",
        caveat=say("evidence.titles_only"),
        authors=tuple(sorted(authors.union(*(each.authors for each in written)))),
        quotes_outside=any(each.outside for each in written),
    )
    return [item]


async def of_steps(desk: Desk, viewer: int, steps: Sequence[lookups.Step]) -> tuple[list[Ticket], list[EvidenceItem]]:
    """The tickets that the steps belong to, and an item for each with those steps."""
    sql = desk.db.read
    numbers = dict.fromkeys(step.ticket for step in steps)
    found = [ticket for number in numbers if (ticket := await tickets.get(sql, viewer, number))]
    names = await people.names(sql) if found else {}

    def told(ticket: Ticket) -> str:
        own = [step for step in reversed(steps) if step.ticket == ticket.id]
        return desk.texts.plain("evidence.steps", steps=own, names=names)

    items = zip(found, await of(desk, found), strict=True)
    return found, [replace(item, text=item.text + told(ticket)) for ticket, item in items]


# A ticket's ledger as evidence: each check's result, what binds the work, and what it has produced.


OUTPUT_ROOM = 600
CHECKPOINTS = 3


def of_result(desk: Desk, ticket: Ticket, result: CheckResult) -> EvidenceItem:
    """A check's result as evidence. Never live: it was stored, and a close runs the check again."""
    say, external = desk.texts.plain, result.scope == "external"
    is_file = any(each.name == result.check.name and each.kind == "file" for each in desk.settings.checks)
    source: Source = "web" if external else "file" if is_file else "command"
    output = "" if result.passed else result.output[-OUTPUT_ROOM:]
    return EvidenceItem(
        text=say("resume.result", result=result, output=output),
        origin=f"#{ticket.id} {result.check.name}",
        captured_at=result.at,
        source=source,
        freshness=freshness.of_moment(desk, result.at),
        trust="verified_output",
        caveat=say(f"resume.caveat.{result.scope}"),
        quotes_outside=external or bool(output),
    )


def binding(desk: Desk, ledger: Ledger) -> list[EvidenceItem]:
    """A ticket's constraints as evidence: the no-touch areas, then the decisions, the latest first."""
    ticket, say = ledger.ticket, desk.texts.plain

    def constraint(text: str, events: list[TicketEvent]) -> EvidenceItem:
        return EvidenceItem(
            text=text,
            origin=f"#{ticket.id}",
            captured_at=events[-1].at,
            source="ticket",
            freshness="live",
            trust="local_state",
            use_as="constraint",
            authors=tuple(sorted({event.actor for event in events})),
        )

    writers = ledger.events("open", "import", "edit")
    areas = [constraint(say("resume.no_touch", areas=ticket.no_touch), writers)] if ticket.no_touch else []
    return areas + [constraint(say("resume.decision", event=each), [each]) for each in ledger.events("decision")[::-1]]


def checkpoints(desk: Desk, ledger: Ledger) -> list[EvidenceItem]:
    """A ticket's latest checkpoints as evidence.

    They count as outside text, since the model may have read anything before writing them.
    """
    return [
        EvidenceItem(
            text=event.detail["text"],
            origin=desk.texts.plain("resume.checkpoint", id=ledger.ticket.id),
            captured_at=event.at,
            source="ticket",
            freshness=freshness.of_moment(desk, event.at),
            trust="model_summary",
            use_as="background",
            quotes_outside=True,
        )
        for event in ledger.events("checkpoint")[-CHECKPOINTS:]
    ]


def of_artifact(desk: Desk, artifact: Artifact) -> EvidenceItem:
    return EvidenceItem(
        text=desk.texts.plain("resume.artifact", artifact=artifact),
        origin=f"#{artifact.ticket}",
        captured_at=artifact.added_at,
        source="ticket",
        freshness=freshness.of_moment(desk, artifact.added_at),
        trust="local_state",
        caveat=desk.texts.plain("resume.caveat.artifact"),
        authors=(artifact.added_by,),
        quotes_outside=bool(artifact.agent),
        links=(artifact.location,) if artifact.kind == "url" else (),
    )


def verification(desk: Desk, ticket: Ticket) -> list[str]:
    """What has to hold before the ticket may be called done."""
    say = desk.texts.plain
    lines = [
        say("resume.must_pass", id=ticket.id, check=check, target=checks.target(desk, check)) for check in ticket.checks
    ]
    if checks.need_a_commit(desk, ticket.checks):
        lines.append(say("resume.commit", ticket=ticket, slash=True))
    return lines + [say("resume.must_meet", text=text) for text in ticket.criteria if text not in ticket.ticked]
