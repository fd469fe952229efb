"""A team's stand-up in Discord. The clock starts on Monday 9 March at 07:30 in Seoul."""

import pytest

from dawnpost.core.people import Actor
from dawnpost.desk.jobs import jobs, retention
from dawnpost.desk.standups import answers
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.desk.transfer import forgetting
from tests.standins.calendars import calendar, event
from tests.standins.discord import CHANNEL, MEMBER, OWNER, ROLE, ROLE_MEMBER
from tests.standins.github import GitHub
from tests.support.desks import entry
from tests.support.packs import told

MINA, BOSS = Actor(MEMBER), Actor(OWNER, is_owner=True)


class Team:
    def __init__(self, start_bot, discord, clock):
        self._start_bot, self._discord, self._clock = start_bot, discord, clock

    async def start(self, tables="", language="en", **keys):
        self._settings = tables + entry("jobs", "daily", "standup", cron="30 9 * * 1-5", **keys), language
        await self.restart()

    async def restart(self):
        self.service = await self._start_bot(self._settings[0], language=self._settings[1])
        self.desk = self.service.desk

    async def at(self, time=None, day=9):
        if time:
            self._clock.set(f"2026-03-{day:02}T{time}+09:00")
        await self.service.tick()
        await self.service.tick()

    def summaries(self, channel=CHANNEL):
        return [
            each
            for each in self._discord.messages(channel)
            if {"My stand-up", "내 스탠드업"} & {*each.labels} and each.rich
        ]

    async def write(self, card, user=MEMBER, button="Add my words", **words):
        answer = await self._discord.submit(await self._discord.click(card, button, user=user), **words)
        await self.at()
        return answer


@pytest.fixture
def team(start_bot, discord, clock):
    return Team(start_bot, discord, clock)


async def work(desk, title, move, text="", **fields):
    ticket = await tickets.open_ticket(desk, MINA, Draft(title=title, **fields))
    await (
        tickets.note(desk, MINA, ticket.id, text) if move == "note" else tickets.move(desk, MINA, ticket.id, move, text)
    )
    return ticket


async def test_one_tap_sends_the_shared_facts_and_words_follow(team, discord):
    await team.start()
    for move in ("close", "start", "block", "note"):
        await work(team.desk, f"Shared {move}", move, f"why {move}")
        await work(team.desk, f"Secret {move}", move, "secret", private=True)
    await team.at("09:29")
    assert not discord.dms(MEMBER) and not team.summaries()

    await team.at("09:30")
    [card], [summary] = discord.dms(MEMBER), team.summaries()
    assert all(words in card.text for words in ("Shared close", "Shared start", "why block", "why note"))
    assert "Shared" not in discord.dms(OWNER)[0].text + summary.text and f"<@{MEMBER}>" in summary.text
    await work(team.desk, "Last minute", "close")
    await team.at("09:40")
    assert "Last minute" in discord.dms(MEMBER)[0].text

    await team.restart()
    await discord.click(card, "Send as it is", user=MEMBER)
    await team.at()
    [card], [summary] = discord.dms(MEMBER), team.summaries()
    assert summary.text.index("Shared block") < summary.text.index("Last minute") < summary.text.index("Not answered")
    assert "secret" not in (card.text + summary.text).lower() and not summary.notified

    await team.write(card, button="Edit", next="@everyone **ship**", blockers="- No VPN access\nnone")
    [summary] = team.summaries()
    assert "(edited)" in summary.text and "**ship**" not in summary.text and summary.labels.count("Make a ticket") == 1
    made = [(await discord.click(summary, "Make a ticket", user=user)).text for user in (OWNER, MEMBER)]
    await team.at()
    assert made[0] == made[1] and "No VPN access" in made[0] and "#10" in team.summaries()[0].labels

    for time in ("11:29", "11:30", "14:00", "23:00"):
        await team.at(time)
        assert (len(discord.dms(OWNER)), len(discord.dms(MEMBER))) == (1 + (time != "11:29"), 1)
    await team.at("09:30", 10)
    assert "Shared start" in discord.dms(MEMBER)[1].text and "Shared close" not in discord.dms(MEMBER)[1].text
    assert "has passed" in discord.dms(OWNER)[0].text and not discord.dms(OWNER)[0].labels

    await team.at("08:00", 21)
    await forgetting.forget_me(team.desk, MINA)
    await team.at()
    assert "VPN" not in team.summaries()[0].text and await answers.past(team.desk, OWNER, limit=9) == []


async def test_each_zone_has_its_own_monday_in_one_summary(team, discord):
    await team.start(nudge_minutes=0)
    await discord.slash("preferences", timezone="America/Los_Angeles", language="ko", user=MEMBER)
    await discord.slash("preferences", timezone="Pacific/Auckland")
    await team.at("09:30")
    assert not discord.dms(MEMBER) and "Asked later" in team.summaries()[0].text
    await team.at("01:30", 10)
    [card] = discord.dms(MEMBER)
    assert "3월 9일" in card.text and len(team.summaries()) == 1

    await team.at("05:30", 10)
    assert len(discord.dms(OWNER)) == 2
    await team.write(card, button="내용 덧붙이기", done="늦은 답", blockers="없음")
    monday, tuesday = team.summaries()
    assert "늦은 답" in monday.text and "Blockers" not in monday.text and "늦은 답" not in tuesday.text


async def test_closed_dms_are_asked_in_the_channel(team, discord):
    discord.world.closed_dms.add(MEMBER)
    await team.start()
    await team.at("09:30")
    [card] = [each for each in discord.messages() if "Send as it is" in each.labels]
    assert card.notified == {MEMBER}
    assert "is for" in (await discord.click(card, "Send as it is", user=OWNER)).text
    await team.at("11:30")
    assert discord.messages()[-1].notified == {MEMBER} and "still open" in discord.messages()[-1].text
    await team.write(card, done="Interviews")
    assert ["Interviews" in each.text for each in discord.messages()].count(True) == 1
    assert "Interviews" in team.summaries()[0].text


async def test_quiet_hours_an_outage_and_a_pause(team, discord, clock):
    clock.set("2026-03-09T11:00+09:00")
    await team.start(nudge_minutes=0)
    await discord.slash("preferences", quiet_hours="23:00-12:00", user=MEMBER)
    await team.at("12:30")
    assert not team.summaries()

    def asked():
        return len(discord.dms(OWNER)), len(discord.dms(MEMBER))

    for time, day, expected in ("11:00", 10, (1, 0)), ("12:00", 10, (1, 1)), ("22:00", 11, (1, 1)):
        await team.at(time, day)
        assert asked() == expected
    await jobs.set_paused(team.desk, BOSS, "daily", True)
    await team.at("12:00", 12)
    await jobs.set_paused(team.desk, BOSS, "daily", False)
    await team.at("12:05", 12)
    assert asked() == (1, 1) and len(team.summaries()) == 1


async def test_a_member_by_role_joins_with_a_click_and_an_early_answer_counts(team, discord):
    await team.start()
    await team.write(await discord.slash("standup", user=MEMBER), done="Early")
    await team.at("09:30")
    assert not discord.dms(MEMBER) and not discord.dms(ROLE_MEMBER) and "400" not in team.summaries()[0].text
    await discord.click(await discord.click(team.summaries()[0], "My stand-up", user=ROLE_MEMBER), "Send as it is")
    await team.at("09:30", 10)
    assert "2 of 3 answered" in team.summaries()[0].text and len(discord.dms(ROLE_MEMBER)) == 1

    discord.world.add_user(ROLE_MEMBER, "teammate", roles=[])
    await team.at("09:30", 11)
    assert len(discord.dms(ROLE_MEMBER)) == 1 and "0 of 2 answered" in team.summaries()[2].text


async def test_a_role_that_nobody_is_known_to_hold_is_invited_once(team, discord):
    await team.start(members=[ROLE])
    await team.at("09:30")
    await team.restart()
    await team.at("09:30", 10)
    [invitation] = [each for each in discord.messages() if not each.pinned]
    assert invitation.notified == {ROLE}

    card = await discord.click(invitation, "Join", user=ROLE_MEMBER)
    assert card.ephemeral and "10 Mar" in card.text
    await discord.click(card, "Send as it is")
    await team.at("09:30", 11)
    assert "11 Mar" in discord.dms(ROLE_MEMBER)[-1].text


async def test_those_away_are_skipped_and_a_private_absence_is_not_told(team, discord, tmp_path):
    off = event("DTSTART;VALUE=DATE:20260309", "DTEND;VALUE=DATE:20260310", uid="1", title="병가")
    (tmp_path / "own.ics").write_text(calendar(off), encoding="utf-8")
    await team.start(entry("sources", "own", "calendar", path="own.ics", private_to=ROLE_MEMBER), nudge_minutes=0)
    assert "private calendar" in (await discord.slash("away", user=ROLE_MEMBER)).text
    panel = await discord.slash("away", until="wednesday", user=MEMBER)
    assert "Mon 9 Mar through Wed 11 Mar" in panel.text and str(ROLE_MEMBER) not in panel.text
    assert "owner" in (await discord.slash("away", until="friday", member=OWNER, user=MEMBER)).text
    await team.at("09:30")
    text = team.summaries()[0].text
    assert f"Away: <@{MEMBER}>" in text and str(ROLE_MEMBER) not in text
    assert not discord.dms(MEMBER) and not discord.dms(ROLE_MEMBER)

    await team.at("10:00", 10)
    await discord.click(await discord.slash("away", user=MEMBER), "Back now")
    await team.at()
    assert len(discord.dms(MEMBER)) == len(discord.dms(ROLE_MEMBER)) == 1
    assert ["Away" in each.text for each in team.summaries()] == [True, False]


async def test_answers_in_a_restricted_channel_stay_there(team, discord):
    discord.world.add_channel(250, "leads")
    discord.world.make_private(250, OWNER, MEMBER)
    await team.start(channel=250, members=[OWNER, MEMBER])
    await discord.slash("away", user=ROLE_MEMBER)
    await team.at("09:30")
    await team.write(discord.dms(MEMBER)[0], blockers="Pay review")
    [summary] = team.summaries(250)
    assert not team.summaries() and not discord.dms(ROLE_MEMBER)
    assert [len(await answers.past(team.desk, user, limit=9)) for user in (0, ROLE_MEMBER, MEMBER)] == [0, 0, 1]
    assert "only whoever wrote" in (await discord.click(summary, "Make a ticket", user=OWNER)).text
    assert "There is no stand-up" in (await discord.slash("standup", user=ROLE_MEMBER)).text


async def test_past_answers_can_be_asked_about(team, discord):
    await team.start()
    await discord.slash("away", until="tuesday")
    for day, words in (9, {"done": "Met the auditors"}), (10, {"blockers": "Vendor contract unsigned"}):
        await team.at("09:30", day)
        await team.write(discord.dms(MEMBER)[-1], **words)
    for question, present, absent in (
        ("What did member say in yesterday's stand-up?", "auditors", "Vendor"),
        ("어제 스탠드업에서 뭐라고 했어?", "auditors", "Vendor"),
        ("Who is blocked?", "Vendor contract", "auditors"),
        ("What happened with the auditors?", "Met the auditors", "Vendor"),
        ("Who missed the standup?", "Away: @owner", "auditors"),
        ("Who is on vacation?", "through Tue 10 Mar", "Vendor"),
    ):
        text = await told(team.desk, question)
        assert present in text and absent not in text, question
    found = await discord.slash("search", query="vendor")
    assert "Blockers" in (await discord.click(found, "Open")).text


async def test_one_is_added_in_discord_and_old_ones_are_deleted(start_bot, discord, clock):
    service = await start_bot()
    preview = await discord.slash("schedule add", kind="standup", every="weekdays 9:30")
    await discord.click(preview, preview.labels[0])
    clock.advance(hours=2)
    await service.tick()
    await discord.click(discord.dms(MEMBER)[0], "Send as it is", user=MEMBER)
    await service.tick()
    assert any("has nothing to report" in each.text for each in discord.messages())
    for days, kept in (80, 1), (20, 0):
        clock.advance(days=days)
        await retention.prune(service.desk)
        assert len(await answers.past(service.desk, OWNER, limit=9)) == kept


@pytest.mark.parametrize("is_private", [False, True])
async def test_each_merge_of_a_shared_source_is_told_once(team, discord, site, clock, is_private):
    hub = GitHub(site)
    for number, title, author in (1, "Retry uploads", "mina"), (2, "Drop IE", "mina"), (3, "Not hers", "dana"):
        hub.pull(number, title, author, clock())
    hub.merge(1, clock())
    hub.merge(3, clock())
    person = f'[[people]]\nid = {MEMBER}\ngithub = "mina"\n'
    await team.start(person + hub.settings(f"private_to = {MEMBER}" * is_private))
    for day in 9, 10:
        await team.at("09:30", day)
        if day == 9:
            hub.merge(2, clock())
        clock.advance(minutes=1)
        await discord.click(discord.dms(MEMBER)[-1], "Send as it is", user=MEMBER)
        await team.at()
    named = [[title for title in ("Retry", "Drop IE", "Not hers") if title in each.text] for each in team.summaries()]
    assert named == ([[], []] if is_private else [["Retry"], ["Drop IE"]])


async def test_the_longest_answers_fit_discord(team, discord):
    await team.start()
    for move in ("close", "start", "block", "note") * 5:
        await work(team.desk, "긴 *제목* " * 25, move, "_why_ " * 600)
    await team.at("09:30")
    words = {"done": "*a* " * 250, "next": "나" * 1000, "blockers": "\n".join(f"{n}" * 199 for n in range(5))}
    for user in MEMBER, OWNER:
        card = next(each for each in discord.dms(user) if "Add my words" in each.labels)
        await team.write(card, user, **words)
    assert sum(each.labels.count("Make a ticket") for each in discord.messages()) == 10
    assert sum(each.text.count("나") for each in discord.messages()) == 2000
