"""Each MCP server lists its tools, each remote agent gives its card, and each specialist names things that exist."""

import asyncio
from collections.abc import AsyncIterator, Awaitable

from dawnpost.agent.changes.change import all_kinds
from dawnpost.agent.context import skills
from dawnpost.agent.context.question import Question
from dawnpost.agent.tools import servers
from dawnpost.agent.tools.call import Call
from dawnpost.agent.tools.toolbox import Toolbox
from dawnpost.agent.turn import preview
from dawnpost.core.errors import Phrase, Problem
from dawnpost.core.people import Actor
from dawnpost.core.settings.agents import McpServer, Specialist
from dawnpost.core.tables import nearest
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.doctor.exam import Exam, Result
from dawnpost.plugins import extras

ORDER = 96


async def check(exam: Exam) -> AsyncIterator[Result]:
    desk = exam.desk
    checks = [
        *(_server(desk, each) for each in desk.settings.mcp_servers),
        *(_specialist(desk, each) for each in desk.settings.specialists),
    ]
    for results in await asyncio.gather(*map(_whatever_fails, checks)):
        for result in results:
            yield result


async def _whatever_fails(checking: Awaitable[list[Result]]) -> list[Result]:
    try:
        return await checking
    except Problem as problem:
        return [Result("failed", problem.phrase)]


async def _server(desk: Desk, server: McpServer) -> list[Result]:
    names = {each.name for each in await servers.tools_of(desk, server)}
    marked = len(names.intersection(server.read_only))
    return [
        Result("ok", Phrase.of("servers.doctor.ready", name=server.name, count=len(names), read_only=marked)),
        *(
            Result("warning", Phrase.of("servers.doctor.no_tool", name=server.name, tool=tool))
            for tool in sorted({*server.read_only, *(server.tools or ())} - names)
        ),
    ]


async def _specialist(desk: Desk, specialist: Specialist) -> list[Result]:
    name = specialist.name
    absent = set(specialist.skills) - {each.name for each in skills.installed(desk.settings)}
    problems = [Phrase.of("specialists.doctor.no_skill", name=name, skill=skill) for skill in sorted(absent)]
    known = await _tool_names(desk, specialist) if specialist.tools else set()
    for tool in sorted(set(specialist.tools) - known):
        problems.append(Phrase.of("specialists.doctor.no_tool", name=name, tool=tool, nearest=nearest(tool, known)))
    if specialist.model and not desk.settings.model.knows_price_of(specialist.model):
        problems.append(Phrase.of("assistant.doctor.no_price", name=specialist.model))
    results = [Result("warning", problem) for problem in problems]
    if not specialist.is_outside:
        return results or [Result("ok", Phrase.of("specialists.doctor.ready", name=name))]
    await extras.load("dawnpost.plugins.peers.a2a_client", "a2a")
    from dawnpost.plugins.peers import a2a_client

    title = await a2a_client.name_on_card(specialist)
    return [Result("ok", Phrase.of("specialists.doctor.remote", name=name, title=title)), *results]


async def _tool_names(desk: Desk, specialist: Specialist) -> set[str]:
    """Asked as a question about tickets, for which no source is read."""
    actor = Actor(specialist.private_to) if specialist.private_to else people.operator(desk)
    question = Question(actor=actor, viewer=actor.id, text="#0")
    offered = Toolbox(Call.of(desk, question, await preview(desk, question))).offered
    return {name for name in offered if not name.startswith("ask_")} | set(all_kinds(desk))
