"""Which keys of which table a form offers, and to whom. Whatever it does not offer stays in the settings file."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.documents import MOST_CHOICES
from dawnpost.core.people import Actor
from dawnpost.core.settings import Check, Job, Person, Source, Tables
from dawnpost.core.settings.edits import GENERAL, WEBHOOKS, Table, added_by
from dawnpost.core.settings.entries import TicketTemplate
from dawnpost.core.settings.fields import Spec, specs_of
from dawnpost.core.settings.listener import Webhook
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import schedules
from dawnpost.desk.tickets import checks
from dawnpost.plugins.kinds import Kinds

WATCH = "watch"
"""A family that is in no file: its one form adds an `http` check and the job that runs it."""
RECORDS: dict[str, type[Struct]] = {
    "jobs": Job,
    "sources": Source,
    "checks": Check,
    "ticket_templates": TicketTemplate,
    "people": Person,
    WEBHOOKS: Webhook,
}
GROUPS = {
    "general": ("timezone", "language", "discord.channel", "discord.dashboard_channel", "schedule.quiet_hours"),
    "assistant": ("model.name", "model.daily_budget_usd", "assistant.chat_channels"),
    "alerts": ("alerts.notify", "alerts.on_call", "alerts.calendar", "alerts.escalate_minutes"),
    "access": ("discord.members", "discord.owners"),
}
"""The forms of the family `GENERAL`, by name. A key that is not named here cannot be changed in Discord."""
SCHEDULE = ("cron", "interval", "starts", "until", "at")
AUDIENCE = {"jobs": "user", "sources": "private_to"}
FIELDS_IN_A_FORM = 5

_TOP = (Spec("timezone", "text", required=True), Spec("language", "choice", default="en", choices=("en", "ko")))
_NEVER_ASKED = ("kind", "options", "author", "public_only", *SCHEDULE, *AUDIENCE.values())
_FOR_OWNERS = ("priority", "timeout_seconds", "owner", "urgent", "model", "enabled", "shared")
_FIRST = {"github": ["repositories", "releases", "audience", "search"]}
"""What a kind's first form asks for, where that is not just its required and its first option."""
_OF_ITS_ALERTS = ("notify", "on_call", "escalate_minutes", "urgent", "silent_minutes")
"""All that a webhook's form asks for. Who may call it, and as whom, stays in the file."""
NAME, WHEN = Spec("name", "text"), Spec("when", "when", required=True)
SEEN_BY = Spec("audience", "audience", choices=("desk", "me"))


def _kinds(desk: Desk, family: str) -> Kinds[Any] | None:
    return {"jobs": desk.plugins.jobs, "sources": desk.plugins.sources, "checks": desk.plugins.checks}.get(family)


def options_of(desk: Desk, family: str, kind: str) -> tuple[Spec, ...]:
    kinds = _kinds(desk, family)
    found = kinds.find(kind) if kinds else None
    return specs_of(found.options) if found else ()


def is_plugin(desk: Desk, family: str, kind: str) -> bool:
    kinds = _kinds(desk, family)
    return kinds is not None and not kinds.is_built_in(kind)


def leads_somewhere(desk: Desk, family: str, kind: str, spec: Spec) -> bool:
    """Whether an option says where its entry connects to. Any of a plugin's texts might."""
    return spec.address or (spec.input in ("text", "lines") and not spec.secret and is_plugin(desk, family, kind))


def _needs_the_host(options: Iterable[Spec]) -> bool:
    """Whether a kind works only on this machine: it needs a path or a command, or has one and takes no address."""
    of_the_host = [each for each in options if each.input is None]
    has_address = any(each.address and each.input for each in options)
    return any(each.required or (each.default and not has_address) for each in of_the_host)


def addable(desk: Desk, actor: Actor, family: str) -> list[str]:
    """The kinds that this user may add."""
    kinds = _kinds(desk, family)
    names = [each for each in (kinds.names() if kinds else ()) if not _needs_the_host(options_of(desk, family, each))]
    if actor.is_owner:
        return [each for each in names if each != "dreaming"]
    if family == "jobs":
        return [each for each in schedules.KINDS if each != "watch"]
    return [each for each in names if family == "sources" and not is_plugin(desk, family, each)]


def _locked(desk: Desk, family: str, table: Table) -> list[str]:
    """The options of an entry that only the file can change, given or not."""
    kind = table.get("kind", "")
    options = options_of(desk, family, kind)
    if _needs_the_host(options):
        return [each.key for each in options]
    of_the_host = [each.key for each in options if each.input is None]
    if table.keys().isdisjoint(of_the_host):
        return of_the_host
    if family == "sources" and not is_plugin(desk, family, kind):  # A filter on a file reads no more of the machine.
        return [*of_the_host, *(each.key for each in options if each.address)]
    return [each.key for each in options if each.input in (None, "text", "lines")]  # Words may become arguments.


def file_keys(desk: Desk, family: str, table: Table) -> list[str]:
    """The keys that an entry has and that only the file can change. Such an entry is removed there too."""
    if family == WEBHOOKS:
        return [key for key in ("secret", "token") if key in table]
    held = [key for key in _locked(desk, family, table) if key in table]
    return held or ["kind"] * _needs_the_host(options_of(desk, family, table.get("kind", "")))


def _with_choices(desk: Desk, spec: Spec, table: Table) -> Spec:
    """Makes a job's check or template a menu of those that there are, if one menu can hold them all."""
    if spec.key == "check":
        names = [each.name for each in desk.settings.checks]
        is_whole = not any(checks.parameters(desk, each) for each in desk.settings.checks)
    else:
        names, is_whole = [each.name for each in desk.settings.ticket_templates], spec.key == "template"
    if is_whole and 0 < len(names) < MOST_CHOICES and table.get(spec.key, names[0]) in names:
        return replace(spec, input="choice", choices=tuple(names), default=None)
    return spec


def all_specs(desk: Desk, family: str, table: Table) -> dict[str, Spec]:
    """Every key that the table may have."""
    if family == GENERAL:
        groups: dict[str, Any] = {
            key: type(getattr(Tables(), key)) for key in ("discord", "model", "assistant", "schedule", "alerts")
        }
        inner = [replace(each, key=f"{key}.{each.key}") for key, record in groups.items() for each in specs_of(record)]
        return {each.key: each for each in (*_TOP, *inner)}
    if family == WATCH:
        return {each.key: each for each in (*options_of(desk, "checks", "http"), WHEN, NAME)}
    options = {each.key: each for each in options_of(desk, family, table.get("kind", ""))}
    return options | {each.key: each for each in specs_of(RECORDS[family]) if each.key not in options}


def offered(desk: Desk, actor: Actor, family: str, name: str, table: Table, *, stored: bool) -> list[Spec]:
    """The fields of an entry's forms, the most needed first. `name` is empty for a new entry."""
    known = all_specs(desk, family, table)
    if family == GENERAL:
        return [replace(known[key], required=known[key].required or key == "discord.channel") for key in GROUPS[name]]
    if family == WATCH:
        return list(known.values())
    kind = table.get("kind", "")
    if family == WEBHOOKS:
        return [known[key] for key in _OF_ITS_ALERTS if key != "silent_minutes" or kind == "heartbeat"]
    options, hidden = options_of(desk, family, kind), {*_NEVER_ASKED, *_locked(desk, family, table)}
    hidden |= {"name", "id"} if name or (stored and family == "jobs") else set()
    hidden |= set(_FOR_OWNERS if stored else ())
    if stored and kind == "github":  # It is read with the desk's token, which must open nothing private.
        hidden |= {each.key for each in options if each.key != "releases"}
    specs = [each for each in known.values() if each.input and each.key not in hidden]
    if family not in AUDIENCE and family != "checks":
        return specs
    is_own = not stored or added_by(table) == actor.id
    extra = [WHEN] * (family == "jobs") + [SEEN_BY] * (family in AUDIENCE and is_own and "shared" not in known)
    own = [each.key for each in options]
    first = _FIRST.get(kind) or [each.key for each in options[:1] if each.input != "switch"]
    specs = [_with_choices(desk, each, table) if family == "jobs" else each for each in specs]

    def rank(spec: Spec) -> int:
        if spec.key in ("when", "url"):
            return 0
        if spec.key in first or (spec.key in own and (spec.required or spec.secret)):
            return 1
        return 2 if spec.key in ("name", "audience", "channel") else 3 if spec.key in own else 4

    needed = {"name": False} | ({} if is_plugin(desk, family, kind) else {"url": True, "releases": stored})
    return sorted([*(replace(each, required=needed.get(each.key, each.required)) for each in specs), *extra], key=rank)


def pages(specs: list[Spec]) -> list[list[Spec]]:
    return [specs[at : at + FIELDS_IN_A_FORM] for at in range(0, len(specs), FIELDS_IN_A_FORM)]
