import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.agent.context import wording
from dawnpost.agent.context.question import Attachment, Said
from dawnpost.core.assistant.pack import Exchange, LeftOut, cut_to, tokens_in
from dawnpost.core.people import DESK
from dawnpost.cron import runner
from dawnpost.desk.sources import candidates, sources
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from tests.standins.calendars import calendar, event
from tests.standins.site import Answer, Site
from tests.support.desks import A_MEMBER, MORNING, THE_OWNER, entry
from tests.support.packs import pack_for, told

STAND_UP = calendar(event("DTSTART:20260309T003000Z", title="Stand-up"))


async def test_the_pack_has_the_local_date_weekday_and_zone(desk):
    assert "Monday 9 March 07:30 (2026-03-09, Asia/Seoul)" in await told(desk, "hello")


async def test_a_reply_to_the_briefing_has_that_briefing(desk):
    pack = await pack_for(desk, "Tell me about the second one", replied_to=Said(text="1. Alpha\n2. Beta"))
    [item] = pack.evidence_items
    assert (item.text, item.outside, pack.state.session_context) == ("1. Alpha\n2. Beta", True, (item.id,))


async def test_the_system_prefix_is_the_same_for_any_user_question_and_day(desk, clock):
    first = wording.system_prefix(desk, await pack_for(desk, "what is on today?"))
    clock.advance(days=1)
    assert wording.system_prefix(desk, await pack_for(desk, "close #1", actor=A_MEMBER)) == first


async def test_the_budget_keeps_what_was_named_and_records_the_rest(make_desk):
    desk = await make_desk("[assistant]\npack_tokens = 500")
    for number in range(30):
        await tickets.open_ticket(desk, THE_OWNER, Draft(title=f"Chore {number} " + "x" * 100))
    pack = await pack_for(desk, "which tickets are open?", replied_to=Said(text="Look here"))
    shown = [item for item in pack.evidence_items if item.source == "ticket"]
    assert pack.evidence_items[0].text == "Look here"
    assert sum(map(wording.cost_of, pack.evidence_items)) <= 500
    assert len(shown) + sum(each.count for each in pack.left_out) == 30
    assert {each.reason for each in pack.left_out} == {"budget", "limit"}


async def test_long_attachments_share_the_room_and_say_that_they_were_cut(desk):
    files = tuple(Attachment(name, "한글 <b> line\n" * 20_000) for name in ("a.txt", "b.txt"))
    pack = await pack_for(desk, "summarise", attachments=files)
    assert [item.origin for item in pack.evidence_items if item.text.endswith("did not fit]")] == ["a.txt", "b.txt"]
    assert LeftOut("a.txt", 1, "cut") in pack.left_out


async def test_only_the_last_turns_that_fit_are_kept(make_desk):
    desk = await make_desk("[assistant]\nhistory_tokens = 100")
    history = tuple(Exchange(question=f"q{n}", answer="a" * 120) for n in range(5))
    pack = await pack_for(desk, "go on", history=history)
    assert ([each.question for each in pack.history], pack.left_out[0].count) == (["q3", "q4"], 3)


async def test_what_is_private_is_in_no_pack_of_another_user_or_of_a_shared_channel(make_desk, feed, tmp_path):
    (tmp_path / "own.ics").write_text(STAND_UP)
    own = entry("sources", "own", "calendar", path="own.ics", private_to=THE_OWNER.id)
    desk = await make_desk(own + feed.write("Zebra news").source(private_to=THE_OWNER.id))
    async with desk.db.transaction() as sql:
        await tickets.open_within(desk, sql, THE_OWNER, Draft(title="Zebra surgery", due="today"), THE_OWNER.id)
    asked = "today's agenda, tickets, candidates, dashboard and #1?"
    private = ("Stand-up", "Zebra news", "Zebra surgery")
    mine = await told(desk, asked)
    assert all(text in mine for text in private)
    for other in (await told(desk, asked, actor=A_MEMBER), await told(desk, asked, viewer=DESK)):
        assert not any(text in other for text in private)


@pytest.mark.parametrize(
    "text", ["open a ticket to call Ada, due tomorrow", "remind me tomorrow", "내일 9시에 알려 줘"]
)
async def test_a_plain_request_for_a_change_reads_nothing_foreign(make_desk, feed, tmp_path, text):
    (tmp_path / "work.ics").write_text(STAND_UP)
    desk = await make_desk(MORNING + feed.write("News").source() + entry("sources", "w", "calendar", path="work.ics"))
    await tickets.open_ticket(desk, A_MEMBER, Draft(title="Theirs", due="today"))
    await runner.run_now(desk, THE_OWNER, "morning")
    assert not (await pack_for(desk, text)).foreign_to(THE_OWNER.id)


async def test_a_ticket_is_foreign_once_another_user_or_a_feed_wrote_in_it(make_desk, feed):
    desk = await make_desk(feed.write("News").source())
    await sources.refresh(desk, desk.settings.sources)
    for _ in range(2):
        await tickets.open_ticket(desk, THE_OWNER, Draft(title="Mine"))
    await tickets.edit(desk, A_MEMBER, 2, Draft(title="Reworded"))
    await candidates.make_ticket(desk, THE_OWNER, 1)
    foreign = [(await pack_for(desk, f"close #{number}")).foreign_to(THE_OWNER.id) for number in (1, 2, 3)]
    assert foreign == [False, True, True]


async def test_no_secret_reaches_the_pack(make_desk):
    desk = await make_desk(environ={"DISCORD_TOKEN": "plainwordsecret"})
    text = "plainwordsecret and my password is hunter22"
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Rotate plainwordsecret"))
    pack = await pack_for(desk, f"#1 {text}", talk=(Said(text=text, author=301),), attachments=(Attachment("a", text),))
    assert not re.search("plainwordsecret|hunter22", repr(pack))


async def test_the_guard_reads_an_old_source_again_but_not_a_fresh_or_unneeded_one(make_desk, clock):
    async with Site() as site:
        desk = await make_desk(entry("sources", "work", "calendar", url=site.serve("/c", Answer(STAND_UP))))
        visits = []
        for minutes, text in ((0, "today?"), (10, "today?"), (0, "what is on now?"), (60, "what's blocked?")):
            clock.advance(minutes=minutes)
            await pack_for(desk, text)
            visits.append(len(site.visits))
    assert visits == [1, 1, 2, 2]


async def test_a_source_that_hangs_is_labelled_and_not_waited_for(make_desk, clock):
    async with Site() as site:
        url = site.serve("/c", Answer(STAND_UP), Answer(STAND_UP, drip=True))
        desk = await make_desk(
            entry("sources", "work", "calendar", url=url) + "[assistant]\nrefresh_timeout_seconds = 0.05"
        )
        await sources.refresh(desk, desk.settings.sources)
        clock.advance(hours=3)
        assert re.search('freshness="stale".*age="3 hours".*Stand-up', await told(desk, "what is on today?"))


async def test_a_calendar_that_was_never_read_is_not_an_empty_day(make_desk):
    text = await told(await make_desk(entry("sources", "work", "calendar", path="gone.ics")), "what is on today?")
    assert "It is not known what is on" in text and "could not be refreshed" in text


@given(st.text(st.sampled_from("<>/item\uff1c\U000e003c\x00 \n&lt;")) | st.text())
def test_no_text_can_open_or_close_an_element(text):
    assert not re.search("[<\uff1c\U000e003c]", wording.inert(text))


@given(st.text(), st.integers(0, 30))
def test_a_cut_text_is_a_start_of_it_that_fits(text, tokens):
    assert text.startswith(cut_to(text, tokens)) and tokens_in(cut_to(text, tokens)) <= tokens
