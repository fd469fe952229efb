"""Runs the checks of the settings. Only a name and typed values come from a ticket; the rest is the operator's."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from dawnpost.core import checks as rules
from dawnpost.core import markup
from dawnpost.core.checks import Attached, CheckResult, Scope
from dawnpost.core.errors import BadInput, Phrase, Problem, SourceError
from dawnpost.core.secrets import redact
from dawnpost.core.settings import Check
from dawnpost.core.tables import nearest
from dawnpost.desk.desk import Desk
from dawnpost.plugins.protocols import CheckRequest, Verdict
from dawnpost.plugins.relocation import Relocation
from dawnpost.plugins.web import Web

log = logging.getLogger(__name__)

OUTPUT_KEPT = 1500
_GRACE_SECONDS = 3
"""So that a kind's own time-out, which says more, comes first."""


def named(desk: Desk, name: str) -> Check:
    checks = {check.name: check for check in desk.settings.checks}
    if name not in checks:
        raise BadInput("checks.unknown", name=markup.shorten(name, 60), nearest=nearest(name, checks))
    return checks[name]


def parameters(desk: Desk, check: Check) -> Sequence[str]:
    kind = desk.plugins.checks[check.kind]
    return kind.parameters(check.options) if kind.parameters else ()


def target(desk: Desk, attached: Attached) -> str:
    """What the check looks at; empty if its kind does not say, or the settings have lost it."""
    for check in desk.settings.checks:
        if check.name == attached.name and (describe := desk.plugins.checks[check.kind].target):
            return rules.fill(describe(check.options), attached.values)
    return ""


def need_a_commit(desk: Desk, attached: Sequence[Attached]) -> bool:
    names = {check.name for check in attached}
    return any(desk.plugins.checks[check.kind].needs_commit for check in desk.settings.checks if check.name in names)


def is_local(desk: Desk, attached: Attached) -> bool:
    """Whether a check is a local one. One that the settings have lost counts as local, where it fails first."""
    kinds = (desk.plugins.checks[check.kind] for check in desk.settings.checks if check.name == attached.name)
    return all(kind.scope == "local" for kind in kinds)


def lacking(desk: Desk, attached: Sequence[Attached]) -> list[Phrase]:
    """Why any of these checks could not be run with the values that it has."""
    problems = []
    for each in attached:
        try:
            rules.checked_values(each, parameters(desk, named(desk, each.name)), complete=True)
        except BadInput as problem:
            problems.append(problem.phrase)
    return problems


def read_attached(desk: Desk, lines: Sequence[str], kept: Sequence[Attached] = ()) -> tuple[Attached, ...]:
    """Parse a ticket's checks, one a line, as `NAME path=… text=…`.

    Those in `kept` stay, even if the settings have lost them.
    """
    typed = [line for line in lines if line.strip()]
    if len(typed) > rules.CHECKS_LIMIT:
        raise BadInput("checks.too_many", limit=rules.CHECKS_LIMIT)
    attached: list[Attached] = []
    for each in map(Attached.parse, typed):
        wanted = list(each.values) if each in kept else parameters(desk, named(desk, each.name))
        values = rules.checked_values(each, wanted, complete=False)
        if (check := Attached(each.name, values)) not in attached:
            attached.append(check)
    return tuple(attached)


def read_whole(desk: Desk, line: str) -> Attached:
    """Parse one check that must have all its values, as a watch does: nobody fills them in later."""
    each = Attached.parse(line)
    return Attached(each.name, rules.checked_values(each, parameters(desk, named(desk, each.name)), complete=True))


async def run_check(
    desk: Desk,
    check: str | Attached,
    commit: str = "",
    not_before: datetime | None = None,
    place: Relocation | None = None,
) -> CheckResult:
    """Runs one check now, and stores nothing. A string is read as `NAME path=…`.

    It does not raise: what cannot be run, such as a name that has left the settings, has failed.
    With `place`, a local check looks at a runner's copy, and not at the user's checkout.
    """
    attached = Attached.parse(check) if isinstance(check, str) else check
    scope: Scope = "local"
    try:
        entry = named(desk, attached.name)
        scope = desk.plugins.checks[entry.kind].scope
        if place and scope == "local":
            entry = replace(entry, options=place.options(entry.options, desk.settings.path.parent, attached.values))
        verdict = await _run(desk, entry, attached, commit, not_before)
    except Problem as problem:
        verdict = Verdict("failed", problem.phrase)
    except Exception as error:  # A plugin's bug must read as a failure. Its message may hold a token.
        log.exception("the check %s crashed", attached.name)
        verdict = Verdict("failed", Phrase.of("checks.crashed", error=type(error).__name__))
    output = redact(markup.printable(verdict.output), desk.settings.secrets).strip()[-OUTPUT_KEPT:]
    return CheckResult(
        check=attached,
        scope=scope,
        outcome=verdict.outcome,
        why=verdict.why,
        output=output,
        commit=commit,
        at=desk.now(),
    )


async def _run(desk: Desk, entry: Check, attached: Attached, commit: str, not_before: datetime | None) -> Verdict:
    kind = desk.plugins.checks[entry.kind]
    values = rules.checked_values(attached, parameters(desk, entry), complete=True)
    if kind.needs_commit and not commit:
        return Verdict("failed", Phrase.of("checks.no_commit"))
    timeout, folder = entry.timeout_seconds, desk.settings.path.parent
    try:
        web = Web(one_site=True, public_only=entry.public_only)
        async with web, asyncio.timeout(timeout + _GRACE_SECONDS):
            request = CheckRequest(
                now=desk.now(),
                folder=folder,
                timeout=timeout,
                commit=commit,
                not_before=not_before,
                values=values,
                web=web,
            )
            return await kind.run(entry.options, request)
    except (TimeoutError, SourceError) as error:
        if isinstance(error, SourceError) and error.phrase.key != "web.timeout":
            raise
        return Verdict("failed", Phrase.of("checks.timeout", seconds=f"{timeout:g}"))
