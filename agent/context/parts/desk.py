"""The members whom the question names, and the desk's spending and commands when it asks about those."""

from dawnpost.agent.context.items import desk as items
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.resolving import Resolved
from dawnpost.desk.desk import Desk
from dawnpost.desk.search import finding, things

_MEMBERS = 20
_COMMANDS = 6


async def gather_people(desk: Desk, asked: Resolved) -> list[Part]:
    members = list(asked.named.people or (asked.roster if asked.named.has("people") else ()))[:_MEMBERS]
    return [
        Part(
            priority=Priority.ROUTED if asked.named.has("people") else Priority.RELATED,
            items=[items.of_member(desk, each) for each in members],
            records=members,
        )
    ]


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    parts = [Part(items=[await items.of_spend(desk, asked.named.periods)])] if asked.named.has("spend") else []
    if asked.named.has("help"):
        hits = await finding.search(desk, asked.viewer, asked.question.text, kinds=["command"], limit=_COMMANDS)
        commands = [hit.record for hit in hits if hit.match.strong]
        if not (commands or asked.named.words):
            commands = [each.record for each in things.commands_in(desk.texts.language)]
        parts += [Part(items=[items.of_commands(desk, commands)], records=commands)] if commands else []
    return parts
