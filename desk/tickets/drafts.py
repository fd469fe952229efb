"""The fields that people give a ticket, as they are typed, and what they are understood to be.

`Draft` declares each field once. The options, tool schemas and columns of files are made from `FIELDS`.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_type_hints

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core import tickets as rules
from dawnpost.core.checks import Attached, clean_commit
from dawnpost.core.dates import parse_when
from dawnpost.core.errors import BadInput
from dawnpost.core.settings.entries import TicketTemplate
from dawnpost.core.tables import nearest
from dawnpost.core.tickets import Priority, Ticket
from dawnpost.core.time import When
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import checks

_NOTHING = ("", "-", "none", "없음")


Interface = Literal["slash", "model", "mcp"]


class Field(NamedTuple):
    """How a field of `Draft` is offered and read. The command line and files have them all."""

    help: str = ""
    """For the command line."""
    clean: Callable[[Any, str], object] | None = None
    """From what was typed and the field's name, to what is stored. Without it, see `understand`."""
    flag: str = ""
    """The command line's option, if that is not the field's name."""
    metavar: str | None = None
    prose: bool = False
    proof: bool = False
    """It decides whether the ticket may close, so neither a file nor the model alone changes it."""
    not_in: Mapping[Interface, str] = {}
    """The interfaces that leave it out, each with the reason."""
    name: str = ""
    type: Any = str
    """These two are filled in from `Draft`."""


def _title(typed: str, name: str) -> str:
    return rules.clean_line(typed, name, required=True)


def _labels(typed: Iterable[str], _: str) -> tuple[str, ...]:
    return rules.clean_labels(each for each in typed if not _is_nothing(each))


_IN_A_FORM: Mapping[Interface, str] = {"slash": "An option holds one line, so the Edit or Setup form takes the list."}


class Draft(Struct, frozen=True, kw_only=True):
    """The fields of a ticket to open or edit. What is unset stays as it is."""

    title: Annotated[str | UnsetType, Field(clean=_title, prose=True)] = UNSET
    due: Annotated[
        str | UnsetType, Field("Such as fri, 'tomorrow 9am' or '내일 오후 3시'; 'none' clears it.", metavar="WHEN")
    ] = UNSET
    priority: Annotated[Priority | UnsetType, Field()] = UNSET
    assignee: Annotated[
        int | UnsetType | None,
        Field("0 for nobody.", metavar="USER_ID", not_in={"mcp": "An agent does not hand work to people."}),
    ] = UNSET
    details: Annotated[str | UnsetType, Field("Longer text.", rules.clean_text, prose=True)] = UNSET
    criteria: Annotated[
        list[str] | UnsetType,
        Field("An acceptance criterion; may be repeated.", rules.clean_list, flag="criterion", not_in=_IN_A_FORM),
    ] = UNSET
    no_touch: Annotated[
        list[str] | UnsetType,
        Field("What the work must leave alone; may be repeated.", rules.clean_list, not_in=_IN_A_FORM),
    ] = UNSET
    labels: Annotated[list[str] | UnsetType, Field("May be repeated.", _labels, flag="label")] = UNSET
    checks: Annotated[
        list[str] | UnsetType,
        Field("Such as 'site path=day-3'; may be repeated.", flag="check", metavar="NAME", proof=True),
    ] = UNSET
    """All of its checks, each as `NAME path=…`."""
    commit: Annotated[
        str | UnsetType,
        Field(
            "The commit that git and CI checks look for.",
            metavar="HASH",
            proof=True,
            not_in={"mcp": "An agent gives it with `ticket_check_inputs`, once the work is done."},
        ),
    ] = UNSET
    skill: Annotated[str | UnsetType, Field("The skill that the work follows.", rules.clean_line)] = UNSET
    surface: Annotated[str | UnsetType, Field("Where the result is meant to appear.", rules.clean_line)] = UNSET
    attach: list[str] = []
    """Checks to add. Each takes the place of those with its name."""
    template: str = ""
    private: bool = False
    thread: bool = False
    """These three are read only when a ticket is opened."""


def _declared(name: str, hint: Any) -> Field:
    field: Field = hint.__metadata__[0]
    return field._replace(name=name, type=get_args(hint.__origin__)[0])


FIELDS = {
    name: _declared(name, hint)
    for name, hint in get_type_hints(Draft, include_extras=True).items()
    if hasattr(hint, "__metadata__")
}


def fields_in(interface: Interface) -> list[Field]:
    return [field for field in FIELDS.values() if interface not in field.not_in]


def optional_arguments(interface: Interface) -> dict[str, tuple[str, Any, None]]:
    """The fields of a tool's arguments, as `msgspec.defstruct` takes them."""
    return {field.name: (field.name, field.type | None, None) for field in fields_in(interface)}


def template_named(desk: Desk, name: str) -> TicketTemplate:
    templates = {template.name: template for template in desk.settings.ticket_templates}
    if name not in templates:
        raise BadInput("tickets.no_template", name=markup.shorten(name, 60), nearest=nearest(name, templates))
    return templates[name]


def with_template(desk: Desk, draft: Draft) -> Draft:
    """The draft with its unset or empty fields filled in from its template."""
    if not draft.template:
        return draft
    template = template_named(desk, draft.template)
    shared = (name for name in template.__struct_fields__ if name in draft.__struct_fields__)
    given = {name: getattr(template, name) for name in shared if not getattr(draft, name)}
    return replace(draft, **{name: list(each) if isinstance(each, tuple) else each for name, each in given.items()})


async def understand(desk: Desk, draft: Draft, ticket: Ticket) -> Ticket:
    """The ticket as the draft would leave it."""
    fields: dict[str, Any] = {
        name: field.clean(typed, name) if field.clean else typed
        for name, field in FIELDS.items()
        if (typed := getattr(draft, name)) is not UNSET and name != "commit"
    }
    if draft.criteria is not UNSET:
        fields["ticked"] = tuple(each for each in fields["criteria"] if each in ticket.ticked)
    if draft.due is not UNSET:
        fields["due"] = read_due(desk, draft.due)
    if draft.assignee is not UNSET:
        fields["assignee"] = (await people.admit_by_id(desk, draft.assignee)).id if draft.assignee else None
    if draft.commit is not UNSET:
        fields["commit_hash"] = "" if _is_nothing(draft.commit) else clean_commit(draft.commit)
    if draft.checks is not UNSET or draft.attach:
        lines = [check.typed for check in ticket.checks] if draft.checks is UNSET else draft.checks
        fields["checks"] = checks.read_attached(desk, _merged(lines, draft.attach), kept=ticket.checks)
    return replace(ticket, **fields)


def _merged(lines: list[str], added: list[str]) -> list[str]:
    """Merge added checks into a ticket's, replacing those of the same name.

    The order is kept, since checks run in it.
    """
    merged = []
    for line in lines:
        merged += [each for each in added if Attached.parse(each).name == Attached.parse(line).name] or [line]
    return list(dict.fromkeys([*merged, *added]))


def _is_nothing(typed: str) -> bool:
    return typed.strip().lower() in _NOTHING


def read_due(desk: Desk, typed: str) -> When | None:
    return None if _is_nothing(typed) else parse_when(typed, desk.now(), desk.zone, desk.texts.language)
