"""A member's own zone, language and quiet hours, beside the desk's."""

from tests.standins.discord import MEMBER
from tests.standins.model import Calls
from tests.support.asking import said
from tests.support.desks import OWNER
from tests.support.mornings import Report, meeting


async def test_panels_opened_from_a_personal_briefing_keep_its_zone_and_language(start_bot, discord, clock, tmp_path):
    service = await start_bot(Report(tmp_path / "work.json").write(events=[meeting("Thesis", "18:00")]).source())
    await discord.slash("preferences", timezone="Europe/Berlin", language="ko", user=MEMBER)
    await discord.click(await discord.slash("schedule add", kind="briefing", every="매일 7시", user=MEMBER), "저장")
    clock.advance(hours=8)
    await service.tick()

    panel = await discord.click(discord.dms(MEMBER)[0], "dp1:today", user=MEMBER, forged=True)
    assert "10:00" in panel.text and "오늘" in panel.text + " ".join(panel.labels)
    assert "18:00" in (await discord.click(discord.pins()[0], "Today")).text
    assert "시각" in (await discord.slash("remind", what="x", when="내일", user=MEMBER)).text


async def test_a_due_time_is_typed_in_one_s_own_zone_and_told_to_all_in_the_desk_s(start_bot, discord):
    service = await start_bot()
    await discord.slash("preferences", timezone="Europe/Berlin", language="ko", user=MEMBER)
    receipt = await discord.slash("ticket open", title="Submit", due="2026-03-10 10:00", assignee=OWNER, user=MEMBER)
    await service.tick()

    assert "10:00" in receipt.text
    assert "10 March 18:00" in discord.messages()[-1].text


async def test_an_assignment_waits_for_the_end_of_the_assignee_s_quiet_hours(start_bot, discord, clock):
    service = await start_bot()
    await discord.slash("preferences", timezone="Europe/Berlin", quiet_hours="22:00-07:00", user=MEMBER)
    await discord.slash("ticket open", title="Submit", assignee=MEMBER)
    pinged = []
    for _ in range(2):
        clock.advance(hours=4)
        await service.tick()
        pinged.append(any(MEMBER in each.pings for each in discord.messages()))

    assert pinged == [False, True]


async def test_the_assistant_keeps_one_s_own_day_in_a_dm_and_the_desk_s_in_the_open(start_bot, discord, model):
    await start_bot(model.table())
    await discord.slash("preferences", timezone="Europe/Berlin", user=MEMBER)
    model.script("Hello.", Calls("ticket_open", title="Submit", due="tomorrow 10:00"), "Shall I?")
    await said(discord, "hello", user=MEMBER)
    await said(discord, "open a ticket to submit everything", user=MEMBER, dm=True)
    proposal = await discord.wait_for(lambda: next((m for m in discord.dms(MEMBER) if "Confirm" in m.labels), None))

    assert "Asia/Seoul" in model.requests[0].prompt and "Europe/Berlin" in model.requests[1].prompt
    assert "Monday 9 March 10:00" in (await discord.click(proposal, "Confirm", user=MEMBER)).text


async def test_the_profile_and_the_preferences_are_one(start_bot, discord):
    await start_bot()
    await discord.slash("remember", text="My time zone is Lisbon")
    assert "Europe/Lisbon" in (await discord.slash("preferences")).text

    await discord.slash("preferences", timezone="Europe/Berlin", language="ko", notices="1h")
    listed = (await discord.slash("memory list")).text
    assert "내 시간대는 Europe/Berlin" in listed and "Lisbon" not in listed

    await discord.slash("remember", text="영어로 답해 줘")
    await discord.slash("preferences", timezone="default")
    shown = (await discord.slash("preferences")).text
    assert "Asia/Seoul" in shown and "English" in shown and "1 h" in shown
    assert "Berlin" not in (await discord.slash("memory list")).text
