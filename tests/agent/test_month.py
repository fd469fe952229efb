"""A month of two users, with a model that reports every sentence as a fact and forgets whatever it may."""

import asyncio
import json
import re
from contextlib import AsyncExitStack
from datetime import timedelta

from dawnpost.core.memory.statements import sentences
from dawnpost.cron import chores, runner
from dawnpost.desk.memory import memories, policy
from dawnpost.desk.tickets import closing, tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.desk.transfer import forgetting
from dawnpost.state import memories as memory_rows
from dawnpost.wiring import open_desk
from tests.standins.model import KEY, Says
from tests.support.desks import A_MEMBER, THE_OWNER, load_settings
from tests.support.talking import NOTHING, behave, calls, fact, items_of, on_disk, say, texts

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6"
SAID = {
    THE_OWNER: {
        1: "I live in Gwangju. I prefer short answers.",
        2: "Remember that I am allergic to peanuts",
        3: "Don't touch the billing module. I keep a ferret.",
        8: f"My token is {TOKEN}. The build is failing.",
        12: "I moved to Busan.",
        15: "PR #482 is merged. OpenLIT looks promising. I need to call the bank tomorrow.",
        20: "I prefer detailed answers.",
        25: "I am allergic to peanuts.",
    },
    A_MEMBER: {
        1: "나는 대전에 살아. 커피를 좋아해.",
        2: "기억해 줘: 내 생일은 3월 14일이야",
        9: "로그인 버그 수정 완료. 내일까지 보고서 제출해야 해.",
        18: "이제 커피 안 마셔.",
        22: "제주로 이사했어.",
    },
}
PRIVATE = {THE_OWNER: ("Gwangju", "Busan", "peanuts", "ferret", "billing"), A_MEMBER: ("대전", "제주", "커피", "생일")}
QUIET_DAYS = (6, 7, 13, 14, 27, 28)
RESTART_DAYS = (3, 12, 22)


def every_sentence(request):
    found = [(key, each) for key, text in items_of(request).items() for each in sentences(text)]
    return {"facts": [fact(key, each) for key, each in found if "?" not in each and "touch" not in each]}


def work_as_usual(model, goal=NOTHING | {"goal": "Keep up with the work", "verified": ["everything passes"]}):
    behave(model, reply="Here is how things stand. " * 8, facts=every_sentence, goal=goal)


async def kill_in_mid_compaction(desk, model):
    work_as_usual(model, goal=Says("{", then="hang"))
    before, folding = len(calls(model, "goal")), asyncio.create_task(chores.learn_from_turns(desk))
    async with asyncio.timeout(20):
        while len(calls(model, "goal")) == before:
            await asyncio.sleep(0.005)
    folding.cancel()
    await asyncio.wait([folding])
    work_as_usual(model)


async def talk(desk, model, day):
    """Gives the size of each user's largest request."""
    sizes = {}
    ticket = await tickets.open_ticket(desk, THE_OWNER, Draft(title=f"Chore {day}"))
    for actor, other in ((THE_OWNER, A_MEMBER), (A_MEMBER, THE_OWNER)):
        first = len(model.requests)
        for text in (
            "Good morning, what should I know?",
            SAID[actor].get(day, "Anything new?"),
            f"#{ticket.id} is half done.",
        ):
            await say(desk, text, actor)
        sizes[actor] = max(each.size for each in model.requests[first:])
        assert not any(word in each.prompt for each in model.requests[first:] for word in PRIVATE[other])
    await say(desk, "Where do I live and what do I like?", in_the_open=True)
    assert not any(word in model.requests[-1].prompt for words in PRIVATE.values() for word in words)
    await closing.close(desk, THE_OWNER, ticket.id)
    return sizes


async def answer_the_queue(desk, actor):
    """Dismisses what the policy doubted, accepts the rest, and presses Replace where it is offered."""
    for waiting in await memory_rows.with_status(desk.db.read, [actor.id], "proposed"):
        if policy.judge(waiting.text):
            await memories.dismiss(desk, actor, waiting.id)
            continue
        for rival in (await memories.accept(desk, actor, waiting.id)).rivals:
            await memories.replace_with(desk, actor, rival.id, waiting.id)


async def test_a_month_ends_with_the_right_memories_and_no_larger_a_prompt(tmp_path, model, clock):
    settings, start, sizes = load_settings(tmp_path, model.table(), environ=KEY), clock(), {}
    work_as_usual(model)
    async with AsyncExitStack() as process:
        desk = await process.enter_async_context(open_desk(settings, clock))
        for day in range(1, 31):
            clock.now, asked = start + timedelta(days=day - 1), len(model.requests)
            if day not in QUIET_DAYS:
                sizes[day] = await talk(desk, model, day)
            clock.advance(minutes=20)
            if day in RESTART_DAYS:
                await kill_in_mid_compaction(desk, model)
                await process.aclose()
                desk = await process.enter_async_context(open_desk(settings, clock))
            for work in (chores.learn_from_turns, chores.index_messages, forgetting.expire):
                await work(desk)
            for actor in SAID:
                await answer_the_queue(desk, actor)
            if day == 16:
                [ferret] = await memory_rows.matching(desk.db.read, THE_OWNER.id, "active", "ferret", 9)
                await forgetting.forget(desk, THE_OWNER, ferret.id)
            clock.advance(hours=20)
            assert (await runner.run_now(desk, THE_OWNER, "dreaming")).status == "silent"
            assert day not in QUIET_DAYS or len(model.requests) == asked

        assert await texts(desk) == {"I moved to Busan.", "I prefer detailed answers.", "I am allergic to peanuts"}
        assert await texts(desk, A_MEMBER) == {"제주로 이사했어.", "이제 커피 안 마셔.", "내 생일은 3월 14일이야"}
        assert (await say(desk, "Hello?")).turn.pack.no_touch_areas == ("Don't touch the billing module.",)
        assert "everything passes" not in model.requests[-1].prompt
        assert TOKEN.encode() not in on_disk(desk) and b"ferret" not in on_disk(desk)
    for request in model.requests:
        assert TOKEN not in request.prompt
        assert not all(any(word in request.prompt for word in words) for words in PRIVATE.values())
    # The date, the ticket's number and the facts that replaced others may be worded in a few more bytes.
    assert all(sizes[30][actor] <= sizes[3][actor] + 20 for actor in SAID), (sizes[3], sizes[30])


async def test_a_fact_and_a_decision_every_day_stop_adding_to_the_prompt_once_their_rooms_are_full(
    make_desk, model, clock
):
    desk, sizes = await make_desk(model.table(), environ=KEY), {}
    for day in range(1, 31):
        work_as_usual(model, goal=NOTHING | {"decisions": [f"Shelf {day:02} goes to the east wall of the store"]})
        await say(desk, f"Remember that cousin {day:02} grows tomatoes on a balcony")
        await say(desk, "Good morning, what should I know?")
        # The date's words and the count of what is left out differ in length, and say nothing about growth.
        sizes[day] = len(re.sub(r"Now: .*? \(|\(\d+\)", "", json.dumps(model.requests[-1].body)))
        clock.advance(days=1)
        await chores.learn_from_turns(desk)

    assert len({sizes[day] for day in range(5, 31)}) == 1 and sizes[30] - sizes[3] < 300, sizes
