"""Invitations as Google, Outlook, iCloud, Naver and Nextcloud write them: answers, cancellations, calls and guests."""

import pytest

from dawnpost.plugins.parsers.ics.parser import parse
from dawnpost.plugins.payload import Payload
from tests.standins.calendars import calendar, event

AT = "DTSTART:20260310T010000Z"
DAILY = AT, "RRULE:FREQ=DAILY;COUNT=3"
SECOND = "RECURRENCE-ID:20260311T010000Z", "DTSTART:20260311T050000Z"
NO = "ATTENDEE;CUTYPE=INDIVIDUAL;PARTSTAT=DECLINED;CN=Jun;X-NUM-GUESTS=0:mailto:jun@lab.example"
YES = NO.replace("DECLINED", "ACCEPTED")
ZOOM = "https://uni.zoom.us/j/8123?pwd=aB.1"
TEAMS = "https://teams.microsoft.com/l/meetup-join/19%3ameeting_N2%40thread.v2/0?context=%7b%22Tid%22%7d"
MEET = "https://meet.google.com/abc-defg-hij"


def events(*parts, me=(), exclude=()):
    harvest = parse(Payload(calendar(*parts).encode()), "2026-03-09", "2026-03-15", "UTC", me, exclude)
    assert harvest.problems == []
    return harvest.events


def days(*parts, **words):
    return [each.start.iso()[8:13] for each in events(*parts, **words)]


@pytest.mark.parametrize(
    ("guests", "me", "listed"),
    [
        ([NO], ["Jun@Lab.example"], False),
        (['ATTENDEE;CN="Park, Jun: PhD";PARTSTAT="DECLINED":MAILTO:JUN@lab.example'], ["jun@lab.example"], False),
        (["ATTENDEE;EMAIL=jun@lab.example;PARTSTAT=DECLINED:/aMTk4/principal/"], ["jun@lab.example"], False),
        (["ATTENDEE;PARTSTAT=DECL\r\n INED:mailto:jun@lab.example"], ["old@home.example", "jun@lab.example"], False),
        ([NO], ["jun"], False),
        ([NO, "ORGANIZER:mailto:jun@other.example"], ["jun"], True),
        ([NO], ["un@lab.example"], True),
        ([NO], [], True),
        ([NO.replace("DECLINED", "TENTATIVE")], ["jun@lab.example"], True),
        ([NO, YES.replace("lab", "home")], ["jun@lab.example", "jun@home.example"], True),
        (["BEGIN:VALARM", NO, "END:VALARM"], ["jun@lab.example"], True),
    ],
)
def test_only_one_s_own_refusal_leaves_an_invitation_out(guests, me, listed):
    assert bool(events(event(AT, *guests), me=me)) == listed


def test_me_is_the_calendar_s_own_address_unless_it_is_given():
    parts = "X-WR-CALNAME:jun@lab.example", event(AT, NO)
    assert not events(*parts) and events(*parts, me=["sora@lab.example"])


def test_one_occurrence_has_an_answer_of_its_own():
    me = ["jun@lab.example"]
    assert days(event(*DAILY, YES), event(*SECOND, NO), me=me) == ["10T01", "12T01"]
    assert days(event(*DAILY, NO), event(*SECOND, YES), me=me) == ["11T05"]
    assert days(event(*DAILY, NO), event(*SECOND), me=me) == []


@pytest.mark.parametrize("title", ["Canceled: Sync", "CANCELLED:Sync", "취소됨: 주간 회의", "Canceled\\: Sync"])
def test_a_title_can_cancel_an_event_or_one_occurrence(title):
    assert days(event(AT, title=title)) == []
    assert days(event(*DAILY), event(*SECOND, title=title)) == ["10T01", "12T01"]


@pytest.mark.parametrize("title", ["Cancelled flights: claim refund", "Cancel: gym", "수강 취소: 마감"])
def test_a_title_about_cancelling_is_an_event(title):
    assert days(event(AT, title=title)) == ["10T01"]


@pytest.mark.parametrize(
    ("line", "free"),
    [
        ("TRANSP:TRANSPARENT", True),
        ("X-MICROSOFT-CDO-BUSYSTATUS:FREE", True),
        ("X-MICROSOFT-CDO-BUSYSTATUS:OOF", False),
    ],
)
def test_an_entry_may_be_marked_free(line, free):
    assert [each.free for each in events(event(AT, line))] == [free]


@pytest.mark.parametrize(
    "dropped", [(*DAILY, "EXDATE:20260311T010000Z"), (AT, "RRULE:FREQ=DAILY;UNTIL=20260310T235959Z")]
)
@pytest.mark.parametrize(
    ("series", "override", "stands"),
    [
        (["SEQUENCE:3"], ["SEQUENCE:1"], False),
        (["LAST-MODIFIED:20260305T100000Z"], ["LAST-MODIFIED:20260305T090000Z"], False),
        (["SEQUENCE:1", "LAST-MODIFIED:20260305T100000Z"], ["SEQUENCE:2", "LAST-MODIFIED:20260220T090000Z"], False),
        (["LAST-MODIFIED:20260305T100001Z"], ["SEQUENCE:1", "LAST-MODIFIED:20260305T100000Z"], True),
        (["SEQUENCE:1"], ["SEQUENCE:2"], True),
        ([], [], True),
    ],
)
def test_an_override_goes_when_its_series_dropped_it_later(dropped, series, override, stands):
    assert ("11T05" in days(event(*dropped, *series), event(*SECOND, *override))) == stands


def test_an_older_override_stands_while_its_series_has_the_day():
    assert "11T05" in days(event(*DAILY, "SEQUENCE:3"), event(*SECOND, "SEQUENCE:1"))


def test_excluded_words_are_looked_for_in_the_title():
    titles = "Team LUNCH", "점심시간", "Launch"
    found = events(*(event(AT, uid=title, title=title) for title in titles), exclude=["lunch", "점심"])
    assert [each.title for each in found] == ["Launch"]


@pytest.mark.parametrize(
    ("line", "link"),
    [
        (f"X-GOOGLE-CONFERENCE:{MEET}", MEET),
        (f"X-MICROSOFT-SKYPETEAMSMEETINGURL:{TEAMS}", TEAMS),
        ("CONFERENCE;VALUE=URI;FEATURE=PHONE:tel:+1555\r\nCONFERENCE:https://v.example/1", "https://v.example/1"),
        (f"LOCATION:Room 4 ({ZOOM})", ZOOM),
        (f"DESCRIPTION:Help<https://aka.ms/JoinTeamsMeeting>\\nJoin now<{TEAMS}>\\nID: 1", TEAMS),
        (f'DESCRIPTION:<a href="https://www.google.com/url?q={MEET}&amp\\;sa=D">here</a>', MEET),
        (f"DESCRIPTION:https://kor01.safelinks.protection.outlook.com/?url={MEET.replace('/', '%2F')}&data=0", MEET),
        (f"DESCRIPTION:https://urldefense.com/v3/__{ZOOM}__\\;!!Mih3wA$", ZOOM),
        (f"DESCRIPTION:----( Video Call )----\\n{ZOOM}\\n---===---", ZOOM),
        ("DESCRIPTION:https://whaleon.us/o/CSab12/77에서 만나요.", "https://whaleon.us/o/CSab12/77"),
        ("LOCATION:https://cloud.example/index.php/call/k3x9", "https://cloud.example/index.php/call/k3x9"),
        ("DESCRIPTION:Notes: https://docs.google.com/document/d/1 and https://zoom.us/download", ""),
        ("DESCRIPTION:https://zoom.us.example.net/j/1", ""),
        ("X-GOOGLE-CONFERENCE:javascript:alert(1)", ""),
    ],
)
def test_the_call_is_found_wherever_it_is_written(line, link):
    [found] = events(event(AT, line))
    assert found.join_url == link and "http" not in found.location


def test_guests_and_the_description_are_kept_short():
    guests = [NO, "ATTENDEE;CUTYPE=ROOM;CN=Room 4:mailto:r4@lab.example", "ATTENDEE:mailto:sora@lab.example"]
    notes = f"DESCRIPTION:<b>Bring</b> the draft.\\n\\nJoin with Google Meet: {MEET}\\nOr dial: 555 PIN: 12#"
    [found] = events(event(AT, notes, *guests, 'ATTENDEE;CN="김하나":mailto:h@lab.example'))
    assert (found.attendees, found.description) == (("sora", "김하나"), "Bring the draft.")
    crowd = (f"ATTENDEE;CN=P{number}:mailto:p{number}@lab.example" for number in range(300))
    [found] = events(event(AT, "DESCRIPTION:" + "word " * 5000, *crowd))
    assert len(found.attendees) == 10 and len(found.description) <= 200


def test_a_public_occurrence_takes_no_details_from_its_private_series():
    series = event(*DAILY, "CLASS:PRIVATE", YES, f"DESCRIPTION:Results {ZOOM}")
    inherited, public = (events(series, event(*SECOND, *lines))[1] for lines in ([], ["CLASS:PUBLIC"]))
    assert inherited.private and inherited.join_url == ZOOM
    assert not (public.private or public.join_url or public.attendees or public.description)
