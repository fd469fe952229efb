import json

import pytest

from dawnpost.desk.memory import memories
from tests.standins.discord import MEMBER
from tests.support.asking import said
from tests.support.desks import THE_OWNER
from tests.support.talking import texts


async def test_a_memory_shows_its_origin_and_can_be_edited_and_forgotten(start_bot, discord):
    service = await start_bot()
    await discord.slash("remember", text="I live in Seoul")
    receipt = await discord.slash("remember", text="I moved to Busan")
    assert receipt.ephemeral and "replaces “I live in Seoul”" in receipt.text

    shown = await discord.click(receipt, "Open")
    assert "Asked to be remembered, Monday 9 March 07:30" in shown.text and "I live in Seoul" in shown.text
    edited = await discord.submit(await discord.click(shown, "Edit"), text="I moved to Jeju")
    assert await texts(service.desk) == {"I moved to Jeju"}

    sure = await discord.click(await discord.click(edited, "Open"), "Forget")
    assert "Nothing yet" in (await discord.click(sure, "Forget")).text


@pytest.mark.parametrize(
    ("language", "old", "new", "label"),
    [("en", "I work at Acme", "I work for Minji", "Replace"), ("ko", "네이버에서 일해", "카카오에서 일해", "대체")],
)
async def test_a_rival_is_kept_until_replace_is_pressed(start_bot, discord, language, old, new, label):
    desk = (await start_bot(language=language)).desk
    await discord.slash("remember", text=old)
    receipt = await discord.slash("remember", text=new)
    assert old in receipt.text and await texts(desk) == {old, new}

    await discord.click(receipt, label)

    assert await texts(desk) == {new} and old in (await discord.slash("memory list", view="archive")).text


async def test_forgetting_names_the_earlier_value_and_spares_another_fact(start_bot, discord):
    desk = (await start_bot()).desk
    for text in ("I live in Seoul", "I moved to Busan", "I have a lodger"):
        await discord.slash("remember", text=text)
    await memories.replace_with(desk, THE_OWNER, 3, 2)

    sure = await discord.slash("memory forget", memory=2)
    assert "erased too: “I live in Seoul”" in sure.text and "“I have a lodger”, which it replaced, stays" in sure.text
    await discord.click(sure, "Forget")

    assert await texts(desk, status="superseded") == {"I have a lodger"}


def test_the_command_line_offers_to_replace_and_names_what_forgetting_takes(cli):
    cli("memory", "add", "I live in Seoul")
    assert "dawnpost memory replace 1 2" in cli("memory", "add", "I moved to Hallstatt").stdout
    assert cli("memory", "replace", "1", "2", "--json").json["replaces"] == [1]
    assert "“I live in Seoul”, which it replaced, stays in the archive" in cli("memory", "forget", "2").stdout

    cli("memory", "accept", "1")
    cli("memory", "add", "I moved to Busan")
    assert "was erased too: “I live in Seoul”" in cli("memory", "forget", "3").stdout


async def test_progress_is_offered_to_its_ticket(start_bot, discord):
    await start_bot()
    await discord.slash("ticket open", title="Renew")

    refusal = await discord.slash("remember", text="#1 is half done")
    assert "add it to #1?" in refusal.text
    noted = await discord.submit(await discord.click(refusal, refusal.labels[0]))

    assert "#1 is half done" in noted.text


@pytest.mark.parametrize(
    ("language", "text", "note"),
    [("en", "remember that #1 is half done", "#1 is half done"), ("ko", "#1 절반 끝났어. 기억해 줘", "#1 절반 끝났어")],
)
async def test_progress_in_a_message_is_offered_too_and_only_to_its_author(start_bot, discord, language, text, note):
    await start_bot(language=language)
    await discord.slash("ticket open", title="Renew")
    refusal = await said(discord, text)
    await start_bot(language=language)

    assert "/remember" in (await discord.click(refusal, refusal.labels[0], user=MEMBER)).text
    noted = await discord.submit(await discord.click(refusal, refusal.labels[0]))

    assert note in noted.text and noted.ephemeral


async def test_a_passing_moment_is_kept_only_for_a_conversation(start_bot, discord):
    await start_bot()

    assert "only for now" in (await discord.slash("remember", text="I'm tired today")).text
    assert "Remembered" in (await said(discord, "For this conversation, remember that I'm tired today")).text


@pytest.mark.parametrize("text", ["Buy milk", "OpenLIT looks promising", "I like tea"])
async def test_other_refusals_open_a_form_with_the_text(start_bot, discord, text):
    await start_bot()

    refusal = await discord.slash("remember", text=text, scope="desk")

    assert text in (await discord.submit(await discord.click(refusal, refusal.labels[0]))).text


async def test_a_secret_is_not_said_back(start_bot, discord):
    await start_bot()

    refusal = await discord.slash("remember", text="My password is hunter2")

    assert "looks like a secret" in refusal.text and "hunter2" not in refusal.text


async def test_the_queue_is_accepted_or_dismissed(start_bot, discord):
    desk = (await start_bot()).desk
    for text in ("I have a dog", "I have two cats"):
        await memories.propose(desk, THE_OWNER, text, "planner")

    queue = await discord.click(await discord.slash("memory list"), "Queue (2)")
    queue = await discord.click(queue, "dp1:memory.accept:2:queue")
    await discord.click(queue, "Dismiss")

    assert (await texts(desk), await texts(desk, status="proposed")) == ({"I have two cats"}, set())


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_long_hostile_memories_fit_and_stay_private(start_bot, discord, language):
    desk = (await start_bot(language=language)).desk
    for number in range(12):
        await memories.remember(desk, THE_OWNER, f"{number} @everyone `x` [a](b) " * 18)
        await memories.propose(desk, THE_OWNER, f"{number} **@here** " * 30, "<b>")

    for tab in ("mine", "queue"):
        panel = await discord.slash("memory list", view=tab)
        assert "@" in panel.text and not panel.pings
        assert "@" not in (await discord.slash("memory list", view=tab, user=MEMBER)).text
    assert "@" in (await discord.slash("memory search", query="everyone")).text
    assert not (await discord.autocomplete("memory forget", memory="every", user=MEMBER)).choices
    for choice in ("dream", "privacy"):
        assert len((await discord.select(await discord.slash("memory list"), choice)).text) > 20


async def test_export_gives_a_file(start_bot, discord):
    await start_bot()
    await discord.slash("remember", text="Call me Sam")

    export = await discord.slash("memory export")

    assert json.loads(export.message.files["memories.json"])["profile"]["name"] == "Sam"


async def test_privacy_admits_the_host_and_forget_me_asks_first(start_bot, discord):
    desk = (await start_bot()).desk
    await discord.slash("remember", text="Call me Sam")
    assert "Whoever runs this bot can read all of it" in (await discord.slash("privacy")).text

    sure = await discord.slash("forget-me")
    assert await texts(desk)
    await discord.click(sure, "Erase everything")

    assert not await texts(desk)


@pytest.mark.parametrize(("language", "label"), [("en", "Remember anyway"), ("ko", "그래도 기억하기")])
async def test_a_guess_can_be_overruled(start_bot, discord, language, label):
    service = await start_bot(language=language)

    refusal = await discord.slash("remember", text="The build is failing")
    assert f"“{label}”" in refusal.text and await texts(service.desk) == set()
    await discord.submit(await discord.click(refusal, label))

    assert await texts(service.desk) == {"The build is failing"}


async def test_a_guess_about_an_edit_can_be_overruled(start_bot, discord):
    service = await start_bot()
    shown = await discord.click(await discord.slash("remember", text="I live in Seoul"), "Open")

    refusal = await discord.submit(await discord.click(shown, "Edit"), text="Buy milk")
    await discord.submit(await discord.click(refusal, "Remember anyway"))

    assert await texts(service.desk) == {"Buy milk"}


async def test_a_guess_about_a_message_is_overruled_only_by_its_author(start_bot, discord):
    service = await start_bot()
    refusal = await said(discord, "remember that the build is failing")

    assert "not yours" in (await discord.click(refusal, "Remember anyway", user=MEMBER)).text
    assert (await discord.click(refusal, "Remember anyway")).ephemeral
    assert await texts(service.desk) == {"the build is failing"}


@pytest.mark.parametrize("text", ["#1 is half done", "PR #482 is merged", "My password is hunter2"])
async def test_what_is_remembered_anyway_is_kept_as_typed(start_bot, discord, text):
    service = await start_bot()
    refusal = await said(discord, f"remember that {text}")
    assert "hunter2" not in refusal.text and await texts(service.desk) == set()

    await discord.click(refusal, "Remember anyway")
    await discord.submit(await discord.click(await discord.slash("remember", text=text), "Remember anyway"))

    assert await texts(service.desk) == {text}


@pytest.mark.parametrize("text", ["I deploy with ghp_" + "aB3" * 12, "My key is AKIA" + "ABCD" * 4])
async def test_a_final_refusal_offers_no_way_round(start_bot, discord, text):
    await start_bot()

    for refusal in (await discord.slash("remember", text=text), await said(discord, f"remember that {text}")):
        assert "anyway" not in refusal.text and "Remember anyway" not in refusal.labels
