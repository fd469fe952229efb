import pytest

from dawnpost.desk.memory import memories
from tests.support.desks import THE_OWNER
from tests.support.packs import toolbox

PETS = ["axolotl", "beagle", "canary", "donkey", "eel", "ferret", "gecko", "hamster", "iguana"]


@pytest.mark.parametrize(("count", "cut"), [(8, False), (9, True)])
async def test_recall_says_when_there_is_more(desk, count, cut):
    for pet in PETS[:count]:
        await memories.remember(desk, THE_OWNER, f"I own a pet {pet}")
    found = await (await toolbox(desk)).run("recall", {"search": "pet"})
    assert (len(found.items), found.cut) == (8, cut)
