"""The members whom the question names, and the desk's spending and commands when it asks about those."""

from dawnpost.agent.context.items import desk as items
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.resolving import Resolved
from dawnpost.desk.desk import Desk
from dawnpost.desk.search import finding, things

_MEMBERS = 20
_COMMANDS = 6
_PART = 0.3
"""Of a question, that a command must hold when none holds most of it."""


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
        # Of a Korean verb, only the first syllable is sure to stand in a command's description: 닫아, 닫습니다.
        text = " ".join([asked.question.text, *(word[0] for word in asked.named.words if not word.isascii())])
        hits = await finding.search(desk, asked.viewer, text, kinds=["command"], limit=_COMMANDS)
        commands = [hit.record for hit in hits if hit.match.strong]
        if asked.named.words and not (commands or asked.names()):
            commands = [hit.record for hit in hits if hit.match.share >= _PART][: _COMMANDS // 2]
        if not (commands or asked.named.words):
            commands = [each.record for each in things.commands_in(desk.texts.language)]
        parts += [Part(items=[items.of_commands(desk, commands)], records=commands)] if commands else []
    return parts
