"""The skills that the router chose, loaded."""

from dawnpost.agent.context import skills
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.question import Question
from dawnpost.core.assistant.pack import Route
from dawnpost.desk.desk import Desk


async def gather(desk: Desk, question: Question, route: Route) -> list[Part]:
    return [part_with(desk, route.skills)] if route.skills else []


def part_with(desk: Desk, names: tuple[str, ...]) -> Part:
    chosen = [skill for skill in skills.installed(desk.settings) if skill.name in names]
    return Part(
        priority=Priority.POINTED_AT,
        compartment="durable_memory",
        items=[skills.as_item(skill.name, skill.body or skill.description, desk.now()) for skill in chosen],
        skills=[skill.name for skill in chosen],
    )
