import asyncio

import pytest

from dawnpost.core.errors import BadInput, Refused
from dawnpost.core.memory.records import Profile, Provenance
from dawnpost.core.people import DESK
from dawnpost.desk.memory import memories, retrieval
from dawnpost.desk.transfer import forgetting
from dawnpost.state import preferences
from tests.support.desks import A_MEMBER, THE_OWNER
from tests.support.talking import texts


async def remember(desk, *said, actor=THE_OWNER, **keys):
    return [(await memories.remember(desk, actor, text, **keys)).memory for text in said]


async def found(desk, query, viewer=THE_OWNER.id):
    return [each.text for each in await retrieval.search_memories(desk, viewer, query)]


async def test_a_move_replaces_the_old_home_and_says_so(desk):
    seoul, busan = await remember(desk, "I live in Seoul", "I moved to Busan")

    assert busan.replaces == (seoul.id,)
    assert await found(desk, "Where do I live?") == ["I moved to Busan"]
    assert await found(desk, "Seoul") == []


async def test_a_replaced_memory_can_be_brought_back(desk):
    seoul, _ = await remember(desk, "I live in Seoul", "I moved to Busan")

    await memories.accept(desk, THE_OWNER, seoul.id)

    assert await found(desk, "live") == ["I live in Seoul"]


async def test_what_is_not_certain_is_kept_and_offered(desk):
    [acme] = await remember(desk, "I work at Acme")
    change = await memories.remember(desk, THE_OWNER, "I work at Globex")
    assert (change.replaced, change.rivals) == ([], [acme]) and len(await texts(desk)) == 2

    with pytest.raises(Refused, match="not_found"):
        await memories.replace_with(desk, A_MEMBER, acme.id, change.memory.id)
    await memories.replace_with(desk, THE_OWNER, acme.id, change.memory.id)
    assert await texts(desk) == {"I work at Globex"}
    with pytest.raises(Refused, match="not_replaceable"):
        await memories.replace_with(desk, THE_OWNER, change.memory.id, acme.id)

    await memories.accept(desk, THE_OWNER, acme.id)
    assert len(await texts(desk)) == 2


async def test_only_an_earlier_value_is_a_version_of_a_memory(desk):
    seoul, busan, slack = await remember(desk, "I live in Seoul", "I moved to Busan", "We moved to Slack")
    slack = (await memories.replace_with(desk, THE_OWNER, busan.id, slack.id)).memory

    assert [each.id for each in await memories.versions(desk.db.read, busan)] == [busan.id, seoul.id]
    assert await memories.versions(desk.db.read, slack) == [slack]


async def test_an_import_changes_nothing_that_is_known(desk):
    await remember(
        desk, "I live in Daegu", "I moved to Seoul", "Call me Sam", "My time zone is Lisbon", "Answer in English"
    )
    before, profile = await texts(desk), await memories.profile(desk, THE_OWNER.id)
    new = {"I live in Busan", "My name is Ana", "My time zone is Tokyo", "한국어로 답해 줘"}

    for text in [*new, "I live in Daegu", "I live in Seoul"] * 2:
        await memories.add(desk, memories.draft(desk, THE_OWNER, text, Provenance("imported", desk.now())))

    assert await texts(desk) == before | new and await memories.profile(desk, THE_OWNER.id) == profile
    assert (await preferences.get(desk.db.read, THE_OWNER.id)).timezone == "Europe/Lisbon"


async def test_saying_it_again_confirms_it(desk, clock):
    [first] = await remember(desk, "I have two cats")
    clock.advance(days=3)
    [again] = await remember(desk, "i have two cats!")

    assert (again.id, again.confirmed_at, len(again.provenance)) == (first.id, clock(), 2)


async def test_many_moves_at_once_leave_one_home(desk):
    await asyncio.gather(*(remember(desk, f"I moved to {city}") for city in ("Oslo", "Rome", "Lima", "Busan", "Cork")))

    assert len(await texts(desk)) == 1


async def test_the_profile_is_read_from_what_was_said(desk):
    await remember(desk, "Call me Sam", "My time zone is Europe/Lisbon", "한국어로 답해 줘", "I prefer short answers")

    assert await memories.profile(desk, THE_OWNER.id) == Profile(
        "Sam", "Europe/Lisbon", "ko", ("I prefer short answers",)
    )


async def test_a_link_is_followed_one_step(desk):
    await remember(desk, "My advisor is Minji", "Minji works at KAIST", "KAIST is in Daejeon", "I have two cats")

    assert await found(desk, "Who is my advisor?") == ["My advisor is Minji", "Minji works at KAIST"]


async def test_a_memory_is_its_users_alone(desk):
    [secret] = await remember(desk, "I am allergic to peanuts", actor=A_MEMBER)

    assert await found(desk, "peanuts") == await found(desk, "peanuts", DESK) == []
    for action in (memories.get, memories.accept, forgetting.forget):
        with pytest.raises(Refused, match="not_found"):
            await action(desk, THE_OWNER, secret.id)


async def test_only_owners_change_the_desks_memories_and_all_read_them(desk):
    [rule] = await remember(desk, "We release on Tuesdays", for_desk=True)

    assert await found(desk, "release", A_MEMBER.id) == [rule.text]
    with pytest.raises(Refused, match="owners_only"):
        await remember(desk, "We release on Fridays", actor=A_MEMBER, for_desk=True)
    with pytest.raises(Refused, match="owners_only"):
        await memories.edit(desk, A_MEMBER, rule.id, "We never release")


async def test_an_edit_passes_the_policy_and_is_indexed_anew(desk):
    [memory] = await remember(desk, "I have two cats")

    with pytest.raises(memories.NotAMemory):
        await memories.edit(desk, THE_OWNER, memory.id, "My password is hunter2")
    await memories.edit(desk, THE_OWNER, memory.id, "I have a dog")

    assert (await found(desk, "cats"), await found(desk, "dog")) == ([], ["I have a dog"])


async def test_an_agents_suggestion_changes_nothing_until_it_is_accepted(desk):
    await remember(desk, "I live in Seoul")
    waiting = (await memories.propose(desk, THE_OWNER, "I moved to Busan", "planner")).memory
    assert await found(desk, "live") == ["I live in Seoul"]

    await memories.accept(desk, THE_OWNER, waiting.id)

    assert await found(desk, "live") == ["I moved to Busan"]


async def test_the_queue_is_bounded(desk):
    for number in range(memories.QUEUE_LIMIT):
        await memories.propose(desk, THE_OWNER, f"I own {number} stamps", "planner")

    with pytest.raises(Refused, match="queue_full"):
        await memories.propose(desk, THE_OWNER, "I own a boat", "planner")


@pytest.mark.parametrize("text", ["", " \n", "x" * 501])
async def test_an_empty_or_overlong_text_is_a_wrong_call(desk, text):
    with pytest.raises(BadInput):
        await remember(desk, text)


async def test_a_shared_first_syllable_is_no_match(desk):
    await remember(desk, "부모님은 대구에 계셔", "책을 자주 읽어")

    assert (await found(desk, "부산"), await found(desk, "책은")) == ([], ["책을 자주 읽어"])


@pytest.mark.parametrize(
    ("said", "zone", "language"),
    [
        ("my timezone is new york", "America/New_York", None),
        ("I'm in the Pacific time zone", "America/Los_Angeles", None),
        ("My time zone is GMT+9", "Asia/Seoul", None),
        ("내 시간대는 서울이야", "Asia/Seoul", None),
        ("My time zone is europe/berlin", "Europe/Berlin", None),
        ("내 시간대는 한국 시간이야", "Asia/Seoul", None),
        ("My time zone is EST", "America/New_York", None),
        ("Answer me in Korean", None, "ko"),
        ("My language is French", None, None),
    ],
)
async def test_a_zone_or_a_language_holds_for_the_user_until_it_is_forgotten(desk, said, zone, language):
    [memory] = await remember(desk, said)
    own = await preferences.get(desk.db.read, THE_OWNER.id)
    assert (own.timezone, own.language) == (zone, language)

    await forgetting.forget(desk, THE_OWNER, memory.id)

    assert await preferences.everyone(desk.db.read) == {}


async def test_a_zone_outlasts_being_said_again_with_other_punctuation(desk):
    await remember(desk, "My time zone is Lisbon", "My time-zone is Lisbon")

    assert len(await texts(desk)) == 1 and (await memories.profile(desk, THE_OWNER.id)).zone == "Europe/Lisbon"


async def test_a_zone_that_is_unknown_or_only_suggested_sets_nothing(desk):
    with pytest.raises(Refused, match="bad_zone"):
        await remember(desk, "My time zone is Narnia")
    await memories.propose(desk, THE_OWNER, "My time zone is Lisbon", "planner")

    assert await preferences.everyone(desk.db.read) == {}


async def test_a_doubtful_name_is_the_users_only_once_they_say_so(desk):
    [first] = await remember(desk, "내 이름은 민수야")
    change = await memories.remember(desk, THE_OWNER, "내 이름은 한자야")

    assert change.rivals == [first] and (await memories.profile(desk, THE_OWNER.id)).name == "민수"
    await memories.replace_with(desk, THE_OWNER, first.id, change.memory.id)
    assert (await memories.profile(desk, THE_OWNER.id)).name == "한자"
