"""Tries a source or a check before it is saved, and finds the lists on a page. Nothing that it reads is stored."""

import asyncio

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.checks import Attached, CheckResult
from dawnpost.core.errors import Phrase, Problem
from dawnpost.core.facts import Harvest
from dawnpost.core.people import Actor
from dawnpost.core.settings import Source
from dawnpost.core.settings.edits import Edit, unescaped
from dawnpost.desk.desk import Desk
from dawnpost.desk.settings import drafts, entries
from dawnpost.desk.settings.drafts import Draft
from dawnpost.desk.sources import sources
from dawnpost.desk.tickets import checks
from dawnpost.plugins.location import web_address
from dawnpost.plugins.payload import PageList

_FINDER = "dawnpost.plugins.parsers.page_lists:find"


class Trial(Struct, frozen=True):
    harvest: Harvest | None = None
    result: CheckResult | None = None
    problem: Phrase | None = None
    lists: list[PageList] | None = None
    """For a page, what could be read from it."""

    @property
    def why_not(self) -> Phrase | None:
        return self.problem or (self.result.why if self.result and not self.result.passed else None)


def _source(would_be: Desk, edit: Edit, name: str) -> Source:
    if edit.stored:
        return entries.read_source(would_be, edit)
    return next(each for each in would_be.settings.sources if each.name == (name or unescaped(edit.name)))


async def run(would_be: Desk, edit: Edit, name: str = "") -> Trial:
    """Tries the entry of a checked edit. A check that needs a ticket's values gives an empty trial."""
    if edit.family == "checks":
        check = checks.named(would_be, name or unescaped(edit.name))
        if checks.parameters(would_be, check) or would_be.plugins.checks[check.kind].needs_commit:
            return Trial()
        return Trial(result=await checks.run_check(would_be, Attached(check.name, {})))
    source = _source(would_be, edit, name)
    [(state, harvest)] = await sources.read_once(would_be, [source], sources.stored_days(would_be))
    problem = state.problems[0] if state.status == "failed" else None
    offers = source.kind == "page" and source.options.url and (not problem or problem.key.startswith("page."))
    return Trial(
        None if problem else harvest, None, problem, (await _lists(would_be, source)).lists if offers else None
    )


async def lists_for(desk: Desk, actor: Actor, draft: Draft) -> Trial:
    """The lists on a page whose draft has no selector yet."""
    whole = replace(draft, table=draft.table | {"selector": "a"})
    [edit], would_be = await drafts.check(desk, actor, whole)
    return await _lists(would_be, _source(would_be, edit, draft.name))


async def _lists(desk: Desk, source: Source) -> Trial:
    try:
        async with asyncio.timeout(source.timeout_seconds), sources.web_for(desk, source) as web:
            agent = {"user-agent": source.user_agent} if source.user_agent else {}
            reply = (await web.request("GET", web_address(source.options.url), headers=agent)).check()
            return Trial(lists=await web.children.call(_FINDER, reply.data, returns=list[PageList]))
    except TimeoutError:
        return Trial(problem=Phrase.of("sources.too_slow", seconds=f"{source.timeout_seconds:g}"))
    except Problem as problem:
        return Trial(problem=problem.phrase)
