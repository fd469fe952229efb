"""The doctor's checks, which `run_checks` runs in the order of `CHECKS`.

When Discord could not be asked, or the bot is not in the server, one check says so and the others yield nothing.
A `Problem` that a check raises becomes a failure.
"""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack

from dawnpost.agent.changes.proposals import all_kinds
from dawnpost.agent.context import rules, skills
from dawnpost.agent.context.question import Question
from dawnpost.agent.tools import mcp_servers
from dawnpost.agent.tools.call import Call
from dawnpost.agent.tools.toolbox import Toolbox
from dawnpost.agent.turn import preview
from dawnpost.bot.server_info import TO_CONVERSE, TO_PIN, TO_POST, invite_link
from dawnpost.core.errors import Phrase, Problem
from dawnpost.core.people import Actor
from dawnpost.core.settings import Settings
from dawnpost.core.settings.agents import McpServer, Specialist
from dawnpost.core.tables import nearest
from dawnpost.desk import people
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.sources import sources
from dawnpost.desk.tickets.drafts import template_named
from dawnpost.doctor.runners import check_runners
from dawnpost.doctor.setup import Result, Setup, channels_in_use, prepare
from dawnpost.plugins import extras
from dawnpost.reloading import require_discord
from dawnpost.state import copies
from dawnpost.templates import overrides


async def check_settings(setup: Setup) -> AsyncIterator[Result]:
    """Check that the loaded settings have what running needs, and who can read the secrets."""
    settings = setup.desk.settings
    yield Result("ok", Phrase.of("doctor.settings", path=str(settings.path)))
    secrets = settings.path.with_name(".env")
    if os.name == "posix" and secrets.is_file() and secrets.stat().st_mode & 0o007:
        yield Result("warning", Phrase.of("doctor.env_exposed", path=str(secrets)))
    if unused := overrides.warning(settings.templates):
        yield Result("warning", unused)
    require_discord(settings)


LEAST_FREE = 1 << 20


async def check_data(setup: Setup) -> AsyncIterator[Result]:
    """Check that the data folder and its database can be written, and no page of it is damaged."""
    if setup.data_problem:
        yield Result("failed", setup.data_problem)
    elif not all(os.access(path, os.W_OK) for path in (setup.desk.db.path, setup.desk.db.path.parent)):
        yield Result("failed", Phrase.of("state.read_only", path=str(setup.desk.db.path)))
    elif shutil.disk_usage(setup.desk.settings.data_dir).free < LEAST_FREE:
        yield Result("failed", Phrase.of("state.disk_full", path=str(setup.desk.db.path)))
    elif not await asyncio.to_thread(copies.is_sound, setup.desk.db.path):
        yield Result("failed", Phrase.of("state.damaged", path=str(setup.desk.db.path)))
    else:
        yield Result("ok", Phrase.of("doctor.data", path=str(setup.desk.settings.data_dir)))


async def check_token(setup: Setup) -> AsyncIterator[Result]:
    """Check that Discord takes the token, and sends the application's interactions to the bot."""
    if setup.discord_problem:
        yield Result("failed", setup.discord_problem)
    if setup.server_info:
        yield Result("ok", Phrase.of("doctor.token", name=setup.server_info.application.name))
        if setup.server_info.application.has_interactions_url:
            yield Result("failed", Phrase.of("doctor.interactions_url"))


async def check_server(setup: Setup) -> AsyncIterator[Result]:
    """Check that the bot is in the settings' server."""
    if setup.server:
        yield Result("ok", Phrase.of("doctor.server", name=setup.server.name))
    elif server_info := setup.server_info:
        guild, link = setup.desk.settings.discord.guild, invite_link(server_info.application.id)
        yield Result("failed", Phrase.of("doctor.not_in_server", id=guild, link=link, servers=server_info.servers))


async def check_channels(setup: Setup) -> AsyncIterator[Result]:
    """Check that each channel in use exists, and the bot has there the permissions that its use needs."""
    if not (server := setup.server):
        return
    discord = setup.desk.settings.discord
    names = {id: channel.name for id, channel in server.channels.items()}
    if not discord.channel:
        yield Result("failed", Phrase.of("doctor.no_channel", id=None, channels=names))
    for id in await channels_in_use(setup.desk):
        if not (channel := server.channels.get(id)):
            yield Result("failed", Phrase.of("doctor.no_channel", id=id, channels=names))
            continue
        needed = [
            *TO_POST,
            *(TO_PIN if id == (discord.dashboard_channel or discord.channel) else ()),
            *(TO_CONVERSE if id == discord.channel else ()),
        ]
        if missing := channel.lacks(needed):
            yield Result("failed", Phrase.of("doctor.lacks", name=channel.name, permissions=missing))
        else:
            yield Result("ok", Phrase.of("doctor.channel", name=channel.name))


async def check_people(setup: Setup) -> AsyncIterator[Result]:
    """Check that each owner is a person in the server, and each member a person or a role."""
    if not (server := setup.server):
        return
    discord, known = setup.desk.settings.discord, server.people | server.roles
    likely = {"id": server.likely_owner, "name": server.people.get(server.likely_owner, "")}
    for id in discord.owners:
        if id not in server.people:
            yield Result("failed", Phrase.of("doctor.no_owner", id=id, likely=likely))
    for id in discord.members:
        if id not in known:
            yield Result("failed", Phrase.of("doctor.no_member", id=id, roles=server.roles))
    if owners := [server.people[id] for id in discord.owners if id in server.people]:
        members = [known[id] for id in discord.members if id in known]
        yield Result("ok", Phrase.of("doctor.people", owners=owners, members=members))


_MESSAGE_CONTENT = ("gateway_message_content", "gateway_message_content_limited")


async def check_models(setup: Setup) -> AsyncIterator[Result]:
    """Check that the model and its fallback can be asked, and have a price."""
    model, servers = setup.desk.settings.model, spending.servers(setup.desk)
    if not (servers or model.fallback):
        yield Result("ok", Phrase.of("usage.no_model"))
        return
    for server in filter(None, (model, model.fallback)):
        if server not in servers:
            yield Result("warning", Phrase.of("model.doctor.no_key", name=server.name))
            continue
        key = "assistant.doctor.model" if server is servers[0] else "model.doctor.fallback"
        yield Result("ok", Phrase.of(key, name=server.name, budget=model.daily_budget_usd))
        if not model.knows_price_of(server.name):
            yield Result("warning", Phrase.of("assistant.doctor.no_price", name=server.name))
    if any(server.api == "chat" for server in servers):
        extras.require("openai")


async def check_assistant(setup: Setup) -> AsyncIterator[Result]:
    """Check that Discord lets the bot read the channels in which it is to listen."""
    named = setup.desk.settings.assistant
    channels = (*named.chat_channels, *named.listen_channels)
    if setup.server_info and channels:
        is_on = not setup.server_info.application.flags.isdisjoint(_MESSAGE_CONTENT)
        yield Result("ok" if is_on else "failed", Phrase.of(f"assistant.doctor.intent_{'on' if is_on else 'off'}"))
    for channel in channels if setup.server else ():
        if setup.server and channel not in setup.server.channels:
            yield Result("warning", Phrase.of("discord.no_channel", channel=channel))


async def check_privacy(setup: Setup) -> AsyncIterator[Result]:
    """Check that nobody else can read the channel of a one-user desk, since it shows private matters."""
    discord = setup.desk.settings.discord
    if setup.server and discord.sole_user and (channel := setup.server.channels.get(discord.channel or 0)):
        if channel.others_can_read:
            yield Result("warning", Phrase.of("doctor.exposed", name=channel.name))
        else:
            yield Result("ok", Phrase.of("doctor.private", name=channel.name))


async def check_sources(setup: Setup) -> AsyncIterator[Result]:
    """Check that each source can be read now. Nothing of it is stored, so no news is used up."""
    desk = setup.desk
    for state, harvest in await sources.read_once(desk, desk.settings.sources, sources.stored_days(desk)):
        count = len(harvest.events) + len(harvest.deadlines) + len(harvest.findings)
        says = Phrase.of(f"doctor.source.{state.status}", name=state.name, count=count, problems=state.problems[:3])
        yield Result("warning" if state.status == "partial" else state.status, says)


async def check_jobs(setup: Setup) -> AsyncIterator[Result]:
    """Report when each job runs next."""
    standings = await jobs.standings(setup.desk, people.operator(setup.desk).id)
    for each in standings:
        if each.paused:
            yield Result("warning", Phrase.of("doctor.job_paused", name=each.job.name))
        elif each.next_run:
            yield Result("ok", Phrase.of("doctor.job", name=each.job.name, at=each.next_run))
    if not any(each.job.kind == "briefing" for each in standings):
        yield Result("warning", Phrase.of("doctor.no_briefing"))


async def check_listener(setup: Setup) -> AsyncIterator[Result]:
    """Check that the listener's agents and webhooks can do their work, and who can reach it."""
    listener = setup.desk.settings.listener
    if listener is None:
        return
    if listener.a2a:
        extras.require("a2a")
    for user in filter(None, [*(each.user for each in listener.a2a), *(each.user for each in listener.webhooks)]):
        await people.admit_by_id(setup.desk, user)
    for template in filter(None, (each.template for each in listener.webhooks)):
        template_named(setup.desk, template)
    if listener.host in ("localhost", "::1") or listener.host.startswith("127."):
        yield Result("ok", Phrase.of("listener.local", host=listener.host, port=listener.port))
    else:
        yield Result("warning", Phrase.of("listener.exposed", host=listener.host, port=listener.port))


async def check_context(setup: Setup) -> AsyncIterator[Result]:
    """Check that the rules file is readable and short, each skill can be read, and each workspace is there."""
    settings = setup.desk.settings
    assistant = settings.assistant
    found, problems = skills.scan(settings)
    problems += filter(None, [rules.problem(settings)])
    absent = (each.path for each in assistant.workspaces if not each.path.is_dir())
    problems += (Phrase.of("context.no_folder", path=str(path)) for path in absent)
    unknown = {term.skill for term in assistant.terms} - {"", *(skill.name for skill in found)}
    problems += (Phrase.of("context.no_skill", name=name) for name in sorted(unknown))
    for problem in problems:
        yield Result("warning", problem)
    if not problems and (assistant.rules or found or assistant.workspaces):
        counts = {"skills": len(found), "workspaces": len(assistant.workspaces)}
        yield Result("ok", Phrase.of("context.in_order", rules=bool(assistant.rules), **counts))


async def check_peers(setup: Setup) -> AsyncIterator[Result]:
    """Check that each MCP server lists its tools, each remote agent gives its card, and each specialist names what
    exists.
    """
    desk = setup.desk
    checks = [
        *(_mcp_server(desk, each) for each in desk.settings.mcp_servers),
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


async def _mcp_server(desk: Desk, server: McpServer) -> list[Result]:
    names = {each.name for each in await mcp_servers.tools_of(desk, server)}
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
    """The tool names that a specialist may list.

    They are found with a question about tickets, for which no source is read.
    """
    actor = Actor(specialist.private_to) if specialist.private_to else people.operator(desk)
    question = Question(actor=actor, viewer=actor.id, text="#0")
    offered = Toolbox(Call.of(desk, question, await preview(desk, question))).offered
    return {name for name in offered if not name.startswith("ask_")} | set(all_kinds(desk))


CHECKS: tuple[tuple[str, Callable[[Setup], AsyncIterator[Result]]], ...] = (
    ("settings", check_settings),
    ("data", check_data),
    ("token", check_token),
    ("server", check_server),
    ("channels", check_channels),
    ("people", check_people),
    ("assistant", check_models),
    ("assistant", check_assistant),
    ("privacy", check_privacy),
    ("sources", check_sources),
    ("jobs", check_jobs),
    ("listener", check_listener),
    ("context", check_context),
    ("peers", check_peers),
    ("runners", check_runners),
)
"""Each with the name that the JSON report gives it."""


async def run_checks(settings: Settings) -> list[tuple[str, Result]]:
    """Runs every check, whatever fails, and gives each result with the name of its check."""
    results = []
    async with AsyncExitStack() as exits:
        try:
            setup = await exits.enter_async_context(prepare(settings))
        except Problem as problem:
            return [("data", Result("failed", problem.phrase))]
        for name, check in CHECKS:
            try:
                async for result in check(setup):
                    results.append((name, result))
            except Problem as problem:
                results.append((name, Result("failed", problem.phrase)))
    return results
