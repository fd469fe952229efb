from dawnpost.core.people import Actor
from dawnpost.desk.transfer import forgetting
from dawnpost.state import sent_reminders
from tests.standins.discord import CHANNEL, GUILD, MEMBER, OWNER, ROLE, ROLE_MEMBER, STRANGER


async def remind(discord, who=MEMBER, when="daily 9:00", what="Send the invoice", **more):
    return await discord.click(await discord.slash("remind", what=what, when=when, who=who, **more), "Save", **more)


async def after(service, clock, **amount):
    clock.advance(**amount)
    await service.tick()


async def test_it_comes_by_their_clock_names_its_sender_and_can_be_stopped(start_bot, discord, clock):
    service = await start_bot()
    await discord.slash("preferences", timezone="Europe/Berlin", user=MEMBER)
    preview = await discord.slash("remind", what="Ask @everyone", when="daily 9:00", who=MEMBER)
    assert (
        f"<@{MEMBER}> · Monday 9 March 09:00" in preview.text and "For you it is Monday 9 March 17:00" in preview.text
    )
    for _ in range(2):
        await discord.click(preview, "dp1:reminder.send:1", forged=True)
    assert f"From <@{OWNER}>" in (await discord.slash("schedule list", user=MEMBER)).text
    assert "@everyone" not in (await discord.slash("schedule list", user=ROLE_MEMBER)).text
    await after(service, clock, hours=9)
    assert discord.dms(MEMBER) == []

    await after(service, clock, minutes=30)
    [reminder] = discord.dms(MEMBER)
    assert reminder.notification.startswith(f"🔔 From <@{OWNER}>: Ask @") and not reminder.pings
    assert discord.dms(OWNER) == []

    stopped = await discord.click(reminder, "Stop", user=MEMBER)
    await after(service, clock, days=1)
    assert len(discord.dms(MEMBER)) == 1
    muted = await discord.click(stopped, "Stop all from them", user=MEMBER)
    assert "takes no reminders" in (await discord.slash("remind", what="x", when="9:00", who=MEMBER)).text
    await discord.click(muted, "Allow again", user=MEMBER)
    assert "is set" in (await remind(discord)).text


async def test_a_role_reaches_each_admitted_holder_while_they_hold_it(start_bot, discord, clock):
    service = await start_bot()
    assert "seen no member" in (await discord.slash("remind", what="x", when="9:00", who=ROLE)).text
    discord.world.members[MEMBER]["roles"].append(str(ROLE))
    await discord.slash("preferences", language="ko", user=ROLE_MEMBER)
    await discord.slash("preferences", timezone="Asia/Bangkok", user=MEMBER)
    await remind(discord, ROLE)

    await after(service, clock, minutes=90)
    assert "님이 보낸 알림" in discord.dms(ROLE_MEMBER)[0].text and discord.dms(MEMBER) == []
    await after(service, clock, hours=2)
    assert len(discord.dms(MEMBER)) == 1

    discord.world.members[MEMBER]["roles"].clear()
    await discord.slash("schedule list", user=MEMBER)
    await after(service, clock, days=1)
    assert (len(discord.dms(ROLE_MEMBER)), len(discord.dms(MEMBER))) == (2, 1)

    await discord.click(await discord.click(await discord.slash("schedule list"), "For others"), "Take back")
    await after(service, clock, days=1)
    assert len(discord.dms(ROLE_MEMBER)) == 2


async def test_what_would_flood_or_reach_outsiders_is_refused(start_bot, discord, clock):
    service = await start_bot()
    for options, words in (
        ({"who": STRANGER}, "not a member"),
        ({"who": GUILD}, "cannot go to everyone"),
        ({"when": "every 2 hours"}, "once a day"),
        ({"where": "here"}, "by DM"),
    ):
        refusal = await discord.slash("remind", **{"what": "My words", "when": "9:00", "who": MEMBER} | options)
        assert words in refusal.text and "My words" in refusal.text

    previews = [await discord.slash("remind", what="x", when="in 1 minute", who=MEMBER) for _ in range(11)]
    answers = [await discord.click(each, "Save") for each in previews]
    await discord.click(answers[0], "Undo")
    assert "You have 10" in answers[-1].text
    await after(service, clock, hours=2)
    assert len(discord.dms(MEMBER)) == 9
    assert "You have 10" in (await discord.slash("remind", what="x", when="in 1 minute", who=MEMBER)).text
    await after(service, clock, days=1)
    assert "is set" in (await remind(discord)).text


async def test_it_waits_for_quiet_hours_but_a_snooze_does_not(start_bot, discord, clock):
    service = await start_bot()
    await discord.slash("preferences", quiet_hours="07:00-09:00", user=MEMBER)
    await remind(discord, when="8:00")
    await after(service, clock, minutes=89)
    assert discord.dms(MEMBER) == []
    await after(service, clock, minutes=1)
    await discord.slash("preferences", quiet_hours="07:00-11:00", user=MEMBER)
    await discord.click(discord.dms(MEMBER)[0], "In 10 min", user=MEMBER)
    await after(service, clock, minutes=10)
    assert len(discord.dms(MEMBER)) == 2


async def test_its_sender_hears_when_it_does_not_arrive(start_bot, discord, clock):
    service = await start_bot()
    discord.world.closed_dms.add(MEMBER)
    await remind(discord, when="8:00")
    await after(service, clock, minutes=30)
    assert f"did not reach <@{MEMBER}>" in discord.dms(OWNER)[0].text
    assert not any("invoice" in each.text for each in discord.messages(CHANNEL))


async def test_its_words_are_not_the_recipient_s_to_change(start_bot, discord):
    await start_bot()
    await remind(discord)
    listing = await discord.slash("schedule list", user=MEMBER)
    form = await discord.click(listing, "dp1:settings.edit:jobs:reminder#2", forged=True, user=MEMBER)
    assert "not change it" in (await discord.submit(form, user=MEMBER, text="I quit")).text


async def test_forgetting_either_person_erases_it(start_bot, discord, clock):
    service = await start_bot()
    await remind(discord, OWNER, what="From the one who leaves", user=MEMBER)
    await remind(discord, MEMBER, what="For the one who leaves")
    await after(service, clock, hours=2)
    await forgetting.forget_me(service.desk, Actor(MEMBER))

    sql = service.desk.db.read
    assert await sent_reminders.by(sql, OWNER) == await sent_reminders.by(sql, MEMBER) == []
    assert b"who leaves" not in service.desk.db.path.read_bytes()
    await after(service, clock, days=1)
    assert (len(discord.dms(OWNER)), len(discord.dms(MEMBER))) == (1, 1)


async def test_a_role_across_the_date_line(start_bot, discord):
    """It is Monday 07:30 for the sender and one holder, and Sunday 15:30 for the other."""
    await start_bot()
    discord.world.members[MEMBER]["roles"].append(str(ROLE))
    await discord.slash("preferences", timezone="America/Los_Angeles", user=MEMBER)
    await discord.slash("preferences", user=ROLE_MEMBER)

    async def preview(when, who=ROLE):
        return (await discord.slash("remind", what="Call", when=when, who=who)).text

    one_moment = await preview("tomorrow 9am KST")
    assert "America/Los Angeles. For you it is Tuesday 10 March 09:00" in one_moment
    assert f"<@{ROLE_MEMBER}> · Tuesday 10 March 09:00" in one_moment
    passed, partly = f"For <@{MEMBER}> it is already Sunday 8 March 15:30", await preview("today 15:00")
    assert passed in partly and f"<@{ROLE_MEMBER}> · Monday 9 March 15:00" in partly
    assert passed in await preview("today 15:00", MEMBER)
