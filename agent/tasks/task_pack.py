"""The task-start pack, from which a person, the assistant or a coding agent picks a ticket up cold."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from dawnpost.agent.context import router, skills
from dawnpost.agent.context.items import tickets as ticket_items
from dawnpost.agent.context.part import admit
from dawnpost.agent.context.parts import ledger as ledger_parts
from dawnpost.agent.context.parts.ledger import parts_of
from dawnpost.agent.context.question import Question
from dawnpost.core import markup
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.people import Actor
from dawnpost.core.secrets import redact
from dawnpost.core.tickets import Ledger
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import checks, tickets
from dawnpost.state import ledger, people


class TaskPack(Struct, frozen=True, kw_only=True):
    task_id: int
    user_intent: str
    target_surface: str
    source_of_truth: tuple[str, ...]
    relevant_skills: tuple[str, ...]
    current_state: str
    evidence: tuple[EvidenceItem, ...]
    assumptions: tuple[str, ...]
    no_touch: tuple[str, ...]
    verification: tuple[str, ...]


async def build(desk: Desk, actor: Actor, ticket_id: int, *, for_runner: bool = False, slash: bool = False) -> TaskPack:
    """Build a ticket's task pack: the same parts as a model's pack, with no budget.

    It runs no check and reads no source. A runner's has no other ticket's words, which no owner was shown with this
    one, and does not say how to record a commit or close. With `slash`, it says that in Discord's commands.
    """
    sql, settings, say = desk.db.read, desk.settings.assistant, desk.texts.plain
    ticket = await tickets.get(desk, actor, ticket_id)
    kept, installed = await ledger.of(sql, ticket), skills.installed(desk.settings)
    parts = parts_of(desk, kept)
    question = Question(actor=actor, viewer=actor.id, text=f"{ticket.title}\n{ticket.details}", ticket=ticket_id)
    route = router.route(question, settings, installed)
    blockers = [] if for_runner else [await tickets.get(desk, actor, number) for number in ticket.blocked_by]
    items = [*await ticket_items.of(desk, [ticket], whole=True), *await ticket_items.of(desk, blockers)]
    items += [item for part in parts for item in part.items]
    items += [] if for_runner else await ledger_parts.workflow_items(desk, actor.id, ticket)
    finishing = [say(key, ticket=ticket, slash=slash) for key in ("resume.commit", "resume.close")]
    in_discord = say("resume.commit", ticket=ticket, slash=True)
    verification = [finishing[0] if line == in_discord else line for part in parts for line in part.verification]
    verification.append(finishing[-1])
    mapped = [term for term in settings.terms if term.domain in route.domains]

    def lines(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(redact(text, desk.settings.secrets) for text in texts if text))

    return TaskPack(
        task_id=ticket_id,
        user_intent=lines([say("resume.intent", ticket=ticket)])[0],
        target_surface=ticket.surface or route.target_surface,
        source_of_truth=lines(
            [
                say("resume.ledger", id=ticket_id),
                *(path for term in mapped for path in term.source_of_truth),
                *(checks.target(desk, check) for check in ticket.checks),
            ]
        ),
        relevant_skills=lines([ticket.skill, *route.skills]),
        current_state="\n".join(lines(_state(desk, kept, await people.names(sql)))),
        evidence=tuple(admit(desk, item, number) for number, item in enumerate(items, 1)),
        assumptions=lines(_assumptions(desk, kept, {skill.name for skill in installed})),
        no_touch=lines([*ticket.no_touch, *settings.no_touch]),
        verification=lines(line for line in verification if not (for_runner and line in finishing)),
    )


def _state(desk: Desk, kept: Ledger, names: dict[int, str]) -> Iterator[str]:
    t, ticket = desk.texts, kept.ticket
    yield markup.plain(t("tickets.facts", ticket=ticket, room=200, overdue=False), names)
    if ticket.unverified:
        yield t.plain("proof.waived", text=ticket.override_reason, room=200)
    if ticket.criteria:
        yield t.plain("resume.ticked", ticket=ticket)
    if kept.results:
        unmet = [result.check.name for result in kept.results if not result.passed]
        yield t.plain("resume.last_run", at=kept.results[-1].at, unmet=unmet)
    elif ticket.checks:
        yield t.plain("resume.unrun")
    if kept.closing and kept.closing.until:
        yield t.plain("proof.waiting", until=kept.closing.until)
    if kept.work:
        yield t.plain("work.under_way", work=kept.work)


def _assumptions(desk: Desk, kept: Ledger, installed: set[str]) -> Iterator[str]:
    ticket = kept.ticket
    holding = {
        "old_results": kept.results,
        "ticks": ticket.ticked,
        "drafts": any(not artifact.final for artifact in kept.artifacts),
        "no_checks": not ticket.checks,
        "no_skill": ticket.skill and ticket.skill not in installed,
    }
    return (desk.texts.plain(f"resume.assume.{name}", ticket=ticket) for name, holds in holding.items() if holds)


def draw(desk: Desk, pack: TaskPack) -> Document:
    t = desk.texts

    def section(name: str, lines: Iterable[str], key: str = "resume.line") -> Section:
        return Section(t(f"resume.field.{name}"), [Row(t(key, text=line)) for line in lines])

    evidence = [Row(t("resume.item", item=item), note=t("resume.item_note", item=item)) for item in pack.evidence]
    sections = [
        section("user_intent", [pack.user_intent], "common.verbatim"),
        section("current_state", [pack.current_state], "common.verbatim"),
        section("verification", pack.verification),
        section("no_touch", pack.no_touch),
        section("target_surface", [pack.target_surface], "common.verbatim"),
        section("source_of_truth", pack.source_of_truth),
        section("relevant_skills", pack.relevant_skills),
        section("assumptions", pack.assumptions),
        Section(t("resume.field.evidence"), evidence),
    ]
    return Document(t("resume.title", id=pack.task_id), sections)
