from zoneinfo import ZoneInfo

import pytest

from dawnpost.core.errors import BadInput
from dawnpost.core.search.sounds import sounds_alike
from dawnpost.desk import people, preferences, roster
from dawnpost.state.people import Person
from tests.support.desks import A_MEMBER, THE_OWNER

NAMES = ["Sam Okafor", "김서연", "Julia", "Will", "Minho", "Alex", "José", "Ada Kim", "Ben Kim"]
TEAM = [roster.Member(id=number, names=(name,), zone=ZoneInfo("UTC")) for number, name in enumerate(NAMES, 1)]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("what's on sam's plate", [1]),
        ("Okafor and jose", [1, 7]),
        ("샘한테 넘겨줘", [1]),
        ("서연이는 뭐 해?", [2]),
        ("is Seoyeon in?", [2]),
        ("줄리아랑 민호님", [3, 5]),
        ("알렉스 휴가", [6]),
        ("ask <@3>", [3]),
        ("Will it rain? who will go", []),
        ("is Will away", [4]),
        ("Ada Kim OOO", [8]),
        ("ben.kim@example.org", [9]),
        ("ask Kim", [8, 9]),
        ("같은 sample, 민호수", []),
    ],
)
def test_a_member_is_found_by_any_name_in_either_script(text, named):
    assert [each.id for each in roster.named_in(TEAM, text)[0]] == named


@pytest.mark.parametrize(
    ("hangul", "latin", "alike"),
    [
        ("마이크", "Mike", True),
        ("케이트", "Kate", True),
        ("크리스", "Chris", True),
        ("지훈", "Ji-hoon", True),
        ("슬랙", "Slack", True),
        ("도커", "Docker", True),
        ("메뉴", "Mina", False),
        ("팀", "Tom", False),
    ],
)
def test_a_word_is_known_by_its_sound(hangul, latin, alike):
    assert sounds_alike(hangul, latin) == alike


async def test_the_roster_has_names_and_zones_and_nobody_who_has_left(make_desk):
    desk = await make_desk(f'[[people]]\nid = {A_MEMBER.id}\nnames = ["Bee"]\ngithub = "bee-k"')
    for person in (Person(A_MEMBER.id, "Beatrix"), Person(999, "Gone")):
        await people.remember(desk, person)
    await preferences.change(desk, A_MEMBER, preferences.Typed(timezone="Europe/Lisbon"))

    found = await roster.find(desk, THE_OWNER, "bee")

    assert (found.id, found.names, found.zone.key) == (A_MEMBER.id, ("Beatrix", "Bee"), "Europe/Lisbon")
    assert (await roster.find(desk, THE_OWNER, "me")).id == THE_OWNER.id
    with pytest.raises(BadInput, match=r"people\.unknown"):
        await roster.find(desk, THE_OWNER, "Gone")
