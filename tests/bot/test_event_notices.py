"""The DM before each timed event. The desk's clock starts on Monday 9 March at 07:30."""

import pytest

from tests.standins.discord import MEMBER, OWNER
from tests.support.mornings import Report, meeting

CALL = "https://meet.google.com/abc-defg-hij"
REVIEW = meeting("Review", "09:00", "10:00", id="review", join_url=CALL, attendees=["Sora"], description="Slides")


@pytest.fixture
def work(tmp_path):
    return Report(tmp_path / "work.json")


@pytest.fixture
def at(discord, clock):
    """`await at(service, "08:50")` gives the owner's DMs that are new by then."""
    seen = []

    async def new_dms(service, time, day="09"):
        clock.set(f"2026-03-{day}T{time}+09:00")
        await service.tick()
        new = [each.text for each in discord.dms()][len(seen) :]
        seen.extend(new)
        return new

    return new_dms


async def test_a_notice_comes_once_with_its_link(start_bot, discord, work, at):
    service = await start_bot(work.write(events=[REVIEW, {"title": "Holiday", "start": "2026-03-10"}]).source())
    assert "Notices before an event: 10 min" in (await discord.slash("preferences", event_notices="10")).text
    assert await at(service, "08:49") == []
    [text] = await at(service, "08:50")
    assert all(part in text for part in ("Review starts today 09:00", CALL, "Sora", "Slides"))

    for time, change in ("08:52", {"title": "Design review"}), ("08:54", {"id": "made anew"}):
        work.write(events=[REVIEW | change, {"title": "Holiday", "start": "2026-03-10"}])
        await discord.slash("brief")
        assert await at(service, time) == []
    service = await start_bot(work.source())
    assert await at(service, "08:56") == await at(service, "23:55") == discord.dms(MEMBER) == []


async def test_a_notice_follows_a_change_made_since_the_last_read(start_bot, discord, work, at):
    service = await start_bot(work.write(events=[REVIEW, meeting("Tea", "09:00")]).source())
    await discord.slash("preferences", event_notices="10m")
    assert await at(service, "08:45") == []
    work.write(events=[REVIEW | meeting("Review", "11:00")])
    assert await at(service, "08:50") == []
    assert ["11:00" in text for text in await at(service, "10:50")] == [True]

    work.write(events=[REVIEW | meeting("Review", "14:00"), meeting("Missed", "12:00")])
    assert await at(service, "13:40") == []
    work.path.unlink()
    [text] = await at(service, "13:50")
    assert "14:00" in text and "may have changed" in text


async def test_nobody_is_told_of_another_person_s_events(start_bot, discord, work, at, tmp_path):
    work.write(events=[REVIEW, meeting("Doctor", "09:00", private=True)])
    theirs, secret = (
        Report(tmp_path / f"{name}.json").write(events=[meeting(name, "09:00")]) for name in ("Gym", "Bank")
    )
    service = await start_bot(work.source() + theirs.source(owner=MEMBER) + secret.source(private_to=MEMBER))
    for user in OWNER, MEMBER:
        await discord.slash("preferences", event_notices="5m", user=user)
    await at(service, "08:55")

    def titles(user):
        return {each.text.split()[1] for each in discord.dms(user)}

    assert (titles(OWNER), titles(MEMBER)) == ({"Review", "Doctor"}, {"Review", "Gym", "Bank"})


async def test_quiet_hours_hold_only_a_notice_that_can_wait(start_bot, discord, work, at):
    events = [meeting("Flight", "06:00", day="10"), meeting("Class", "08:00", day="10")]
    service = await start_bot(work.write(events=events).source())
    await discord.slash("preferences", event_notices="2시간", quiet_hours="22:00-07:00", language="ko")
    assert ["Flight · 오늘 06:00 시작" in text for text in await at(service, "04:00", "10")] == [True]
    assert await at(service, "06:30", "10") == []
    assert ["Class" in text for text in await at(service, "07:00", "10")] == [True]
