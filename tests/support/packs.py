"""Packs and toolboxes for tests, as an interface would ask for them."""

from dawnpost.agent.context import wording
from dawnpost.agent.context.assembler import build_pack
from dawnpost.agent.context.question import Question
from dawnpost.agent.tools.call import Call
from dawnpost.agent.tools.toolbox import Toolbox
from tests.support.desks import THE_OWNER


def question(text, actor=THE_OWNER, **more):
    return Question(text=text, actor=actor, **{"viewer": actor.id, **more})


async def pack_for(desk, text, **more):
    return await build_pack(desk, question(text, **more))


async def told(desk, text, **more):
    """All that the model would read."""
    pack = await pack_for(desk, text, **more)
    return f"{wording.system_prefix(desk, pack)}\n{wording.turn_text(desk, pack)}"


async def toolbox(desk, text="hello", **more):
    asked = question(text, **more)
    return Toolbox(Call.of(desk, asked, await build_pack(desk, asked)))
