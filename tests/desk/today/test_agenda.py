import pytest

from dawnpost.core.people import DESK, Actor
from dawnpost.desk.panels import today
from dawnpost.desk.sources import sources
from dawnpost.desk.today import agenda, dashboard, overview
from tests.standins.calendars import calendar, event
from tests.standins.discord import MEMBER, OWNER, ROLE_MEMBER
from tests.support.desks import A_MEMBER, THE_OWNER, FeedFile, entry
from tests.support.mornings import Report, brief, meeting

DOCTOR = meeting("Doctor", "10:00", "11:00", location="Clinic", private=True, id="doctor")
THESIS = meeting("Thesis", "14:00", "15:00", id="thesis")


@pytest.fixture
def work(tmp_path):
    return Report(tmp_path / "work.json")


@pytest.fixture
def then(work, make_desk, clock):
    """`await then(told, now)` delivers a briefing of the first events, and an hour later lists the second."""

    async def change(told, now):
        desk = await make_desk(work.write(events=told).source())
        await brief(desk, delivered=True)
        clock.advance(hours=1)
        work.write(events=now)
        return desk

    return change


@pytest.mark.parametrize(("keys", "sees"), [({}, OWNER), ({"owner": MEMBER}, MEMBER)])
async def test_a_private_event_shows_to_others_as_busy(work, make_desk, keys, sees):
    desk = await make_desk(work.write(events=[DOCTOR]).source(**keys))
    for viewer in DESK, OWNER, MEMBER:
        [fetched] = (await agenda.fetch(desk, viewer, desk.today())).events
        assert (fetched.fact.title, fetched.fact.location) == (("Doctor", "Clinic") if viewer == sees else ("Busy", ""))
    assert b"octor" not in await dashboard.publish(desk)


async def test_a_private_source_is_not_even_named_to_others(work, make_desk):
    facts = {"events": [THESIS], "tiles": {"title": "Thesis", "state": "ok"}, "candidates": [{"title": "Thesis"}]}
    work.write("2026-01-01", deadlines=[{"title": "Thesis", "due": "2026-03-09"}], **facts)
    desk = await make_desk(work.source(private_to=MEMBER))
    assert (await brief(desk, A_MEMBER)).count("Thesis") == 4
    for text in await brief(desk), await brief(desk, Actor(ROLE_MEMBER)), (await dashboard.publish(desk)).decode():
        assert "Thesis" not in text and "work" not in text


async def test_a_name_that_passes_to_a_shared_source_takes_no_private_facts_along(work, make_desk):
    await brief(await make_desk(work.write(events=[THESIS]).source(private_to=MEMBER)), A_MEMBER)
    work.path.unlink()
    assert "Thesis" not in await brief(await make_desk(work.source()))


async def test_only_one_person_s_overlapping_events_clash(tmp_path, work, make_desk):
    work.write(events=[THESIS, meeting("Call", "14:30", "15:30"), meeting("Tea", "15:30", "16:00")])
    theirs = Report(tmp_path / "theirs.json").write(events=[meeting("Gym", "15:00", "16:00")])
    desk = await make_desk(work.source() + theirs.source(owner=MEMBER))
    assert "14:00 Thesis · clash\n  14:30 Call · clash\n  15:00 Gym\n  15:30 Tea\n" in await brief(desk) + "\n"


@pytest.mark.parametrize(
    ("now", "words"),
    [
        ([], "Thesis · today 14:00 · cancelled"),
        ([meeting("Thesis", "16:00", id="thesis")], "16:00 Thesis · moved from today 14:00"),
        ([meeting("Thesis", "16:00", id="made anew")], "16:00 Thesis · moved from today 14:00"),
        ([meeting("Thesis", "10:00", day="11", id="thesis")], "Thesis · moved from today 14:00 to Wednesday 10:00"),
    ],
)
async def test_a_move_or_cancellation_is_told_until_it_is_delivered(then, clock, now, words):
    desk = await then([THESIS], now)
    assert (await brief(desk)).count("Thesis") == 1
    assert words in await brief(desk, delivered=True)
    clock.advance(minutes=5)
    assert words not in await brief(desk)


@pytest.mark.parametrize("change", [{"id": "made anew"}, {"title": "Thesis review"}, {"location": "Room 1"}])
async def test_a_new_id_or_name_is_no_move(then, change):
    text = await brief(await then([THESIS], [THESIS | change]))
    assert "moved" not in text and "cancelled" not in text


async def test_what_came_and_went_between_briefings_is_not_told(then, work, clock):
    desk = await then([THESIS], [meeting("Thesis", "16:00", id="thesis"), meeting("Lunch", "12:00")])
    await brief(desk)
    clock.advance(hours=1)
    work.write(events=[THESIS])
    assert (await brief(desk)).endswith("Today\n  14:00 Thesis")


async def test_an_event_that_could_not_be_read_is_not_cancelled(then):
    assert "cancelled" not in await brief(await then([THESIS], [THESIS | {"start": "soon"}]))


async def test_each_recipient_is_told_of_a_cancellation_and_a_private_one_stays_private(work, make_desk, clock):
    desk = await make_desk(work.write(events=[DOCTOR]).source())
    for actor in THE_OWNER, A_MEMBER:
        await brief(desk, actor, delivered=True)
    clock.advance(hours=1)
    work.write(events=[])
    assert "Doctor · today 10:00 · cancelled" in await brief(desk, delivered=True)
    assert "Busy · today 10:00 · cancelled" in await brief(desk, A_MEMBER)
    assert (await overview.gather(desk, MEMBER)).shifts == []


async def test_the_today_panel_keeps_what_the_morning_s_briefing_told(work, make_desk, clock):
    desk = await make_desk(work.write(events=[meeting("Thesis", "14:00", day="10")]).source())
    await brief(desk, delivered=True)
    clock.advance(days=1)
    work.write(events=[])
    await brief(desk, delivered=True)
    assert "cancelled" in (await today.panel(desk, THE_OWNER)).as_text()


async def test_an_event_put_off_past_the_stored_days_is_moved_and_not_cancelled(tmp_path, make_desk, clock):
    path = tmp_path / "own.ics"
    path.write_text(calendar(event("DTSTART:20260309T050000Z", title="Dentist")))
    desk = await make_desk(entry("sources", "own", "calendar", path=path))
    await brief(desk, delivered=True)
    for hours, others in enumerate(([], [event("DTSTART:20260320T050000Z", uid="two")]), 1):
        clock.advance(hours=hours)
        path.write_text(calendar(event("DTSTART:20260601T050000Z", title="Dentist"), *others))
        assert "Dentist · moved from today 14:00 to Mon 1 Jun 14:00" in await brief(desk)


async def test_a_source_that_is_made_private_takes_its_own_candidates_along(tmp_path, make_desk, feed):
    shared = FeedFile(tmp_path / "shared.json").write("Both").source("shared")
    await brief(await make_desk(feed.write("Clinic", "Both").source() + shared))
    desk = await make_desk(feed.source(private_to=MEMBER) + shared)
    await sources.refresh_stale(desk)

    others = await brief(desk)
    assert "Clinic" not in others and "Both" in others
    assert (await brief(desk, A_MEMBER)).count("Clinic") == 1
