"""The entries of `[[checks]]` and `[[ticket_templates]]`."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from dawnpost.core.checks import Attached
from dawnpost.core.errors import BadInput
from dawnpost.core.settings.entries import NAME_LIMIT, Entry, require_distinct
from dawnpost.core.tables import Options, nearest
from dawnpost.core.tickets import Priority


class Check(Entry, kw_only=True):
    timeout_seconds: Annotated[float, Meta(gt=0, le=600)] = 60


class TicketTemplate(Options):
    name: Annotated[str, Meta(min_length=1, max_length=NAME_LIMIT)]
    title: str = ""
    details: str = ""
    criteria: tuple[str, ...] = ()
    no_touch: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    priority: Priority = "normal"
    skill: str = ""
    surface: str = ""
    thread: bool = False


def check_templates(templates: Sequence[TicketTemplate], checks: Sequence[Check]) -> None:
    require_distinct([template.name for template in templates], "ticket_templates")
    known = [check.name for check in checks]
    for template in templates:
        for name in (Attached.parse(typed).name for typed in template.checks):
            if name not in known:
                problem = BadInput("checks.unknown", name=name, nearest=nearest(name, known)).phrase
                raise BadInput("settings.in_table", where=f"[[ticket_templates]] {template.name}", problem=problem)
