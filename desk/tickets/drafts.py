"""A ticket's fields as a person typed them, and what they are understood to be."""

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core import tickets as rules
from dawnpost.core.checks import Attached, clean_commit
from dawnpost.core.errors import BadInput
from dawnpost.core.settings.entries import TicketTemplate
from dawnpost.core.tables import nearest
from dawnpost.core.tickets import Priority, Ticket
from dawnpost.core.time import When
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import checks

_NOTHING = ("", "-", "none", "없음")


class Draft(Struct, frozen=True, kw_only=True):
    """What is unset stays as it is."""

    title: str | UnsetType = UNSET
    details: str | UnsetType = UNSET
    criteria: list[str] | UnsetType = UNSET
    due: str | UnsetType = UNSET
    priority: Priority | UnsetType = UNSET
    assignee: int | UnsetType | None = UNSET
    no_touch: list[str] | UnsetType = UNSET
    labels: list[str] | UnsetType = UNSET
    commit: str | UnsetType = UNSET
    skill: str | UnsetType = UNSET
    surface: str | UnsetType = UNSET
    checks: list[str] | UnsetType = UNSET
    """All of its checks, each as `NAME path=…`."""
    attach: list[str] = []
    """Checks to add. Each takes the place of those with its name."""
    template: str = ""
    private: bool = False
    thread: bool = False
    """These three are read only when a ticket is opened."""


def template_named(desk: Desk, name: str) -> TicketTemplate:
    templates = {template.name: template for template in desk.settings.ticket_templates}
    if name not in templates:
        raise BadInput("tickets.no_template", name=markup.shorten(name, 60), nearest=nearest(name, templates))
    return templates[name]


def with_template(desk: Desk, draft: Draft) -> Draft:
    """The template fills in what is unset or empty."""
    if not draft.template:
        return draft
    template = template_named(desk, draft.template)
    shared = (name for name in template.__struct_fields__ if name in draft.__struct_fields__)
    given = {name: getattr(template, name) for name in shared if not getattr(draft, name)}
    return replace(draft, **{name: list(each) if isinstance(each, tuple) else each for name, each in given.items()})


async def understand(desk: Desk, draft: Draft, ticket: Ticket) -> Ticket:
    """The ticket as the draft would leave it."""
    fields: dict[str, object] = {}
    if draft.title is not UNSET:
        fields["title"] = rules.clean_line(draft.title, "title", required=True)
    if draft.details is not UNSET:
        fields["details"] = rules.clean_text(draft.details, "details")
    if draft.criteria is not UNSET:
        criteria = rules.clean_list(draft.criteria, "criteria")
        fields |= {"criteria": criteria, "ticked": tuple(each for each in criteria if each in ticket.ticked)}
    if draft.no_touch is not UNSET:
        fields["no_touch"] = rules.clean_list(draft.no_touch, "no_touch")
    if draft.labels is not UNSET:
        fields["labels"] = rules.clean_labels(each for each in draft.labels if not _is_nothing(each))
    if draft.due is not UNSET:
        fields["due"] = read_due(desk, draft.due)
    if draft.priority is not UNSET:
        fields["priority"] = draft.priority
    if draft.assignee is not UNSET:
        fields["assignee"] = (await people.admit_by_id(desk, draft.assignee)).id if draft.assignee else None
    if draft.commit is not UNSET:
        fields["commit_hash"] = "" if _is_nothing(draft.commit) else clean_commit(draft.commit)
    for name, typed in (("skill", draft.skill), ("surface", draft.surface)):
        if typed is not UNSET:
            fields[name] = rules.clean_line(typed, name)
    if draft.checks is not UNSET or draft.attach:
        lines = [check.typed for check in ticket.checks] if draft.checks is UNSET else draft.checks
        fields["checks"] = checks.read_attached(desk, _merged(lines, draft.attach), kept=ticket.checks)
    return replace(ticket, **fields)


def _merged(lines: list[str], added: list[str]) -> list[str]:
    """The order is kept, since checks run in it."""
    merged = []
    for line in lines:
        merged += [each for each in added if Attached.parse(each).name == Attached.parse(line).name] or [line]
    return list(dict.fromkeys([*merged, *added]))


def _is_nothing(typed: str) -> bool:
    return typed.strip().lower() in _NOTHING


def read_due(desk: Desk, typed: str) -> When | None:
    from dawnpost.core.dates import parse_when

    return None if _is_nothing(typed) else parse_when(typed, desk.now(), desk.zone, desk.texts.language)
