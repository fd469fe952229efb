import pytest

from dawnpost.agent.context import skills
from dawnpost.core.errors import Refused
from dawnpost.core.people import DESK
from dawnpost.cron import runner
from dawnpost.desk.desk import OwnChannels
from dawnpost.desk.jobs import jobs
from dawnpost.desk.memory import memories, questions
from dawnpost.desk.panels import dreaming
from dawnpost.desk.tickets import closing, tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.desk.transfer import forgetting
from tests.standins.model import KEY, Fails
from tests.support.asking import ask
from tests.support.desks import A_MEMBER, MORNING, THE_OWNER, entry
from tests.support.talking import behave, items_of, say, texts

CHECKS = entry("checks", "there", "file", path="dawnpost.toml") + entry("checks", "gone", "file", path="missing.txt")
HOBBIES = [f"I play {game}" for game in ("chess", "tennis", "piano", "golf", "darts", "poker")]


async def night(desk, clock, days=1):
    clock.advance(days=days)
    assert (await runner.run_now(desk, THE_OWNER, "dreaming")).status == "silent"


async def remember(desk, *said, actor=THE_OWNER):
    for text in said:
        await memories.remember(desk, actor, text)


async def publish(desk, clock, title, override=None, **keys):
    clock.advance(minutes=1)
    ticket = await tickets.open_ticket(desk, THE_OWNER, Draft(title=title, **{"checks": ["there"]} | keys))
    await tickets.note(desk, THE_OWNER, ticket.id, "Build with --drafts off")
    await closing.close(desk, THE_OWNER, ticket.id, override=override)


async def test_it_runs_at_four_by_default(desk):
    [job] = [each for each in await jobs.listed(desk, DESK) if each.kind == "dreaming"]

    assert jobs.next_runs(desk, job, 1)[0].astimezone(desk.zone).isoformat() == "2026-03-10T04:00:00+09:00"


async def test_duplicates_are_merged_with_no_key_and_opposites_are_not(desk, clock):
    await remember(desk, "I am allergic to peanuts", "I'm allergic to peanut", "I am not allergic to peanuts")
    await remember(desk, "저는 고양이를 키워요", "나는 고양이 키워")

    await night(desk, clock)

    assert await texts(desk) == {"I'm allergic to peanut", "I am not allergic to peanuts", "나는 고양이 키워"}
    assert "Merged a duplicate" in (await dreaming.report(desk, THE_OWNER)).as_text()


async def test_a_merge_keeps_the_zone_that_the_user_set(desk, clock):
    await remember(desk, "My time zone is Europe/Lisbon", "Time zone: Europe/Lisbon")

    await night(desk, clock)

    assert len(await texts(desk)) == 1 and (await memories.profile(desk, THE_OWNER.id)).zone == "Europe/Lisbon"


async def test_a_home_that_the_model_merged_is_still_replaced_by_a_move(make_desk, model, clock):
    desk = await make_desk(model.table(), environ=KEY)
    behave(model, summary=lambda request: {"summary": "", "duplicates": [list(items_of(request))]})
    await remember(desk, "I live in Busan", "Busan is where I live")
    await night(desk, clock, 0)
    assert len(await texts(desk)) == 1

    await remember(desk, "I moved to Jeju")

    assert await texts(desk) == {"I moved to Jeju"}


@pytest.mark.parametrize("team", [True, False])
async def test_the_briefing_tells_of_private_tidying_only_in_private(make_desk, clock, team):
    desk = await make_desk(MORNING, team=team)
    desk.kept(OwnChannels).users[200] = THE_OWNER.id
    await remember(desk, "I am allergic to peanuts", "I'm allergic to peanut")
    await night(desk, clock)

    briefing = (await runner.run_now(desk, THE_OWNER, "morning")).text

    assert ("🌙 Memory: 1 duplicate merged" in briefing) != team and "peanut" not in briefing


async def test_three_questions_a_week_which_expire_and_are_not_asked_again(desk, clock):
    await remember(desk, *HOBBIES)
    await night(desk, clock, 91)
    first = await questions.waiting_for(desk, THE_OWNER)
    await questions.answer(desk, THE_OWNER, first[0].id, yes=False)
    await night(desk, clock, 6)
    assert await questions.waiting_for(desk, THE_OWNER) == first[1:] and len(first) == 3
    assert await questions.waiting_for(desk, A_MEMBER) == []

    await night(desk, clock, 2)

    second = await questions.waiting_for(desk, THE_OWNER)
    assert len(second) == 3 and {each.memory for each in first}.isdisjoint(each.memory for each in second)
    with pytest.raises(Refused, match="not_open"):
        await questions.answer(desk, THE_OWNER, first[1].id, yes=True)


async def test_an_unused_fact_is_asked_about_and_archived_only_by_the_answer(make_desk, clock):
    desk = await make_desk("[memory]\nstale_days = 999\n")
    await remember(desk, "I am allergic to penicillin", "Call me Sam")

    await night(desk, clock, 181)
    assert await texts(desk) == {"Call me Sam", "I am allergic to penicillin"}
    [question] = await questions.waiting_for(desk, THE_OWNER)
    await questions.answer(desk, THE_OWNER, question.id, yes=False)

    assert await texts(desk, status="archived") == {"I am allergic to penicillin"}


@pytest.mark.parametrize(
    "facts",
    [
        ("I am allergic to peanuts", "I am allergic to peanuts and shellfish"),
        ("My eldest son plays the cello", "My youngest son plays the cello"),
        ("I teach at Yonsei", "I taught at Yonsei"),
        ("I volunteer at the zoo", "I volunteered at the zoo"),
        ("I take my pills before dinner", "I take my pills after dinner"),
        ("나는 매일 서울에서 출근해", "나는 매일 서울로 출근해"),
    ],
)
async def test_two_facts_are_not_merged_whatever_the_model_says(make_desk, model, clock, facts):
    desk = await make_desk(model.table(), environ=KEY)
    behave(model, summary=lambda request: {"summary": "", "duplicates": [list(items_of(request))]})
    await remember(desk, *facts)

    await night(desk, clock, 0)

    assert await texts(desk) == set(facts)


async def test_an_owner_accepts_a_skill_from_repeated_tickets(start_bot, discord, clock):
    desk = (await start_bot(CHECKS)).desk
    for number in range(3):
        await publish(desk, clock, f"Publish blog post {number}")
    await night(desk, clock, 0)
    assert await questions.waiting_for(desk, A_MEMBER) == [] == skills.installed(desk.settings)

    draft = await discord.click(await discord.slash("memory list"), "Read the draft")
    await discord.click(draft, "Accept")
    await night(desk, clock, 8)

    [skill] = skills.installed(desk.settings)
    assert skill.name == "publish-blog-post" and "1. Build with --drafts off" in skill.body
    assert await questions.waiting_for(desk, THE_OWNER) == []


async def test_no_skill_comes_from_private_work(make_desk, clock):
    desk = await make_desk(CHECKS)
    for number in range(3):
        await publish(desk, clock, f"Publish diary entry {number}", private=True)
        await say(desk, "Publish my diary entry")

    await night(desk, clock, 0)

    assert await questions.waiting_for(desk, THE_OWNER) == []


async def walk_through(desk, model, clock, asked, reply, days=3, **keys):
    behave(model, reply=reply)
    for _ in range(days):
        await ask(
            desk, asked, A_MEMBER if desk.is_team else THE_OWNER, **{"viewer": DESK, "place": "channel:200"} | keys
        )
        await night(desk, clock)
    return await questions.waiting_for(desk, THE_OWNER)


STEPS = "Like this:\n1. Stop the worker\n2. Replace the key file\n3. Start the worker"


@pytest.mark.parametrize(
    ("language", "asked", "reply", "step"),
    [
        ("en", "Hi. How do I rotate the signing key?", STEPS, "2. Replace the key file"),
        ("ko", "서명 키 교체 절차 알려 줘", "1. 워커를 멈춥니다\n2. 키 파일을 바꿉니다", "2. 키 파일을 바꿉니다"),
    ],
)
async def test_steps_asked_for_on_three_days_in_the_channel_become_a_draft(
    make_desk, model, clock, language, asked, reply, step
):
    desk = await make_desk(model.table(), environ=KEY, language=language)
    assert await walk_through(desk, model, clock, asked, reply, days=2) == []

    [question] = await walk_through(desk, model, clock, asked, reply, days=2)
    await questions.answer(desk, THE_OWNER, question.id, yes=True)

    [skill] = skills.installed(desk.settings)
    assert step in skill.body and asked[4:] in skill.description


@pytest.mark.parametrize(
    ("team", "keys", "reply", "drafts"),
    [
        (True, {"viewer": A_MEMBER.id, "place": "dm"}, STEPS, 0),
        (True, {"viewer": A_MEMBER.id}, STEPS, 0),
        (True, {}, "1. #4 is overdue\n2. #5 is due", 0),
        (False, {"viewer": THE_OWNER.id, "place": "dm"}, STEPS, 0),
        (False, {"viewer": THE_OWNER.id}, STEPS, 1),
    ],
)
async def test_no_draft_comes_from_private_talk_or_a_list_of_tickets(
    make_desk, model, clock, team, keys, reply, drafts
):
    desk = await make_desk(model.table(), environ=KEY, team=team)
    desk.kept(OwnChannels).users[200] = THE_OWNER.id

    assert len(await walk_through(desk, model, clock, "How do I rotate the key?", reply, **keys)) == drafts


async def test_a_draft_goes_with_the_user_whose_words_it_holds(make_desk, model, clock):
    desk = await make_desk(model.table(), environ=KEY)
    assert await walk_through(desk, model, clock, "How do I rotate the key?", STEPS)

    await forgetting.forget_me(desk, A_MEMBER)

    assert await questions.waiting_for(desk, THE_OWNER) == []


async def test_only_a_verified_workflow_is_offered_to_a_similar_ticket(make_desk, clock):
    desk = await make_desk(CHECKS)
    await publish(desk, clock, "Publish blog post 1")
    await publish(desk, clock, "Rotate the logs", "no time", checks=["gone"])
    await night(desk, clock, 0)
    offers = []
    for title in ("Publish blog post 2", "Rotate the logs", "Post the parcel"):
        ticket = await tickets.open_ticket(desk, THE_OWNER, Draft(title=title))
        trace = await say(desk, "How do I start?", ticket=ticket.id)
        offers.append([item.origin for item in trace.turn.evidence if "closed this way" in item.text])

    assert offers == [["#1"], [], []]


async def test_the_summary_rests_on_the_facts_and_goes_with_any_of_them(make_desk, model, clock):
    desk = await make_desk(model.table(), environ=KEY)
    summary = "I play chess, tennis and piano."
    behave(model, summary=lambda request: {"summary": summary, "duplicates": [list(items_of(request))]})
    await remember(desk, *HOBBIES)
    await night(desk, clock, 0)
    assert await texts(desk) == {*HOBBIES, summary}

    await night(desk, clock)
    assert len(model.requests) == 1

    await forgetting.forget(desk, THE_OWNER, 1)
    assert await texts(desk) == set(HOBBIES[1:])


async def test_it_goes_on_when_the_model_fails(make_desk, model, clock):
    desk = await make_desk(model.table(), environ=KEY)
    model.otherwise = Fails(400)
    await remember(desk, "I am allergic to peanuts", "I'm allergic to peanut")

    await night(desk, clock, 0)

    assert len(model.requests) == len(await texts(desk)) == 1
