"""What waits, what ranks first, and which entries of a feed are the same."""

from datetime import timedelta

import pytest

from dawnpost.core.facts import Finding
from dawnpost.core.people import DESK
from dawnpost.desk.panels.briefing import draw
from dawnpost.desk.sources import candidates, news
from dawnpost.desk.today import briefing
from dawnpost.state import candidates as candidate_rows
from tests.support.desks import A_MEMBER, THE_OWNER, FeedFile

FIVE = ["Alder", "Birch", "Cedar", "Elm", "Fir"]


@pytest.fixture
async def desk(make_desk, feed):
    return await make_desk(feed.write().source())


async def morning(desk, actor=THE_OWNER, days=1):
    desk.now.advance(days=days)
    gathered = await briefing.on_request(desk, actor)
    document = draw(desk.texts, gathered)
    await briefing.mark_reported(desk, gathered, document)
    return gathered.news, document.as_text()


def titles(found):
    return [each.title for each in found]


def dated(title, day, **keys):
    return {"title": title, "date_published": f"{day}T09:00:00Z", **keys}


async def take_in(desk, *findings):
    async with desk.db.transaction() as sql:
        await candidates.take_in(desk, sql, desk.settings.sources[0], findings)


async def test_what_was_only_counted_waits_until_it_is_shown(desk, feed):
    feed.write(*FIVE)
    assert "2 more new" in (await morning(desk))[1]
    feed.write("Gum", "Holly", *FIVE)
    told, text = await morning(desk)
    assert (titles(told.new), titles(told.waiting), told.no_change) == (["Gum", "Holly"], ["Elm", "Fir"], 3)
    assert "Elm" in text and "Fir" not in text and "1 waiting · 3 unchanged" in text
    told, text = await morning(desk)
    assert titles(told.waiting) == ["Fir"] and "Not shown yet\n  Fir · news" in text
    assert (await morning(desk))[0].no_change == 7


@pytest.mark.parametrize(("days", "left"), [(7, 2), (8, 0)])
async def test_waiting_ends_after_a_week(desk, feed, days, left):
    feed.write(*FIVE)
    await morning(desk)
    assert len((await morning(desk, days=days))[0].waiting) == left


async def test_a_message_that_arrives_late_does_not_bring_back_what_was_shown(desk, feed):
    feed.write(*FIVE)
    late = await briefing.on_request(desk, THE_OWNER)
    await morning(desk)
    await morning(desk)
    await briefing.mark_reported(desk, late)
    assert (await morning(desk))[0].unseen == []


async def test_releases_are_named_without_a_watch_and_those_with_no_room_come_next(desk):
    async def release(version):
        await take_in(
            desk, *(Finding(title=name, guid=name, tracked={"version": version}, followed=True) for name in FIVE)
        )
        gathered = await briefing.gather(desk, DESK, await briefing.last_cursor(desk, THE_OWNER))
        document = draw(desk.texts, gathered)
        await briefing.mark_reported(desk, gathered, document)
        return document.as_text().count("v1 → v2")

    assert [await release(version) for version in ("v1", "v1", "v2", "v2", "v2")] == [0, 0, 3, 2, 0]


async def test_a_row_says_whose_it_is(desk):
    repository = Finding(title="acme/heron", summary="Wades through logs", stars=12345)
    await take_in(desk, repository, Finding(title="v3.1", url="https://github.com/acme/stoat/releases/tag/v3.1"))
    text = draw(desk.texts, await briefing.gather(desk, DESK, await briefing.last_cursor(desk, THE_OWNER))).as_text()
    assert "acme/heron · news · ★ 12,345 · Wades through logs" in text and "stoat v3.1 · news" in text


async def test_what_is_marked_or_added_by_hand_is_not_new(desk, feed):
    feed.write("Alder", "Birch")
    first, _ = (await briefing.on_request(desk, THE_OWNER)).news.new
    await candidates.mark(desk, THE_OWNER, first.id, "watch")
    await candidates.add(desk, THE_OWNER, "My own find", "https://example.org/mine")
    assert titles((await morning(desk))[0].new) == ["Birch"]


async def test_a_first_personal_briefing_starts_from_the_desk_s_record(make_desk, feed, tmp_path):
    own = FeedFile(tmp_path / "own.json").write("Mine").source("own", private_to=A_MEMBER.id)
    desk = await make_desk(feed.write(*FIVE, "Gum", "Holly").source() + own)
    await briefing.on_request(desk, A_MEMBER)
    await morning(desk)
    told, _ = await morning(desk, A_MEMBER)
    assert (titles(told.new), titles(told.waiting)) == (["Mine"], ["Elm", "Fir", "Gum", "Holly"])
    assert titles((await morning(desk, A_MEMBER))[0].unseen) == ["Gum", "Holly"]
    assert len((await morning(desk))[0].waiting) == 4


async def test_the_newest_come_first_whatever_the_feed_s_order(desk, feed):
    feed.write(*(dated(f"Annual {year}", f"{year}-01-05") for year in range(2020, 2027)))
    assert titles((await morning(desk))[0].new[:3]) == ["Annual 2026", "Annual 2025", "Annual 2024"]


@pytest.mark.parametrize(
    ("liked", "disliked", "alike", "unlike"),
    [
        ("OpenLIT tracing for agents", "Celebrity wedding photos", "Tracing slow agents", "A royal wedding"),
        ("국가장학금 신청 안내", "주차장 공사 안내", "교내 장학금을 신청하세요", "주차장이 닫힙니다"),
    ],
)
async def test_marks_teach_the_order_and_the_row_says_why(desk, feed, liked, disliked, alike, unlike):
    feed.write(liked, disliked)
    for each, status in zip((await morning(desk))[0].new, ("watch", "dismissed"), strict=True):
        await candidates.mark(desk, THE_OWNER, each.id, status)
    feed.write(unlike, *FIVE, alike)
    told, text = await morning(desk)
    assert titles(told.new) == [alike, *FIVE, unlike]
    assert f"like {liked}, which you watch" in text and text.count("which you") == 1


async def test_a_private_mark_teaches_only_its_owner(desk, feed):
    secret = await candidates.add(desk, A_MEMBER, "Divorce lawyers compared", private=True)
    await candidates.mark(desk, A_MEMBER, secret.id, "applied")
    feed.write(*FIVE, "What divorce lawyers charge")
    assert (await briefing.on_request(desk, A_MEMBER)).news.new[0].title == "What divorce lawyers charge"
    for viewer in (DESK, THE_OWNER.id):
        shared = await news.gather(desk, viewer, await candidate_rows.cursor(desk.db.read, "desk"))
        assert titles(shared.new)[:5] == FIVE and shared.taste.reason(shared.new[5]) is None


DAY, NEXT = "2026-03-07", "2026-03-08"
PAGE = "https://example.org/page"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (dated("Ferry", DAY, id="1", url=f"{PAGE}/a1"), dated("Ferry", DAY, id="2", url=f"{PAGE}/b2")),
        ({"title": "Ferry", "id": "1", "url": PAGE}, {"title": "Ferry", "id": "2", "url": f"{PAGE}?fromRss=true"}),
        ({"title": "Ferry", "id": "1", "url": PAGE}, {"title": "Ferry", "id": PAGE, "url": f"{PAGE}?zz=81"}),
        tuple({"title": "Ferry", "id": "", "url": f"{PAGE}.do;jsessionid={each}.node1?no=7"} for each in ("A1", "B2")),
        (dated("Ferry", DAY, id="1"), dated("Ferry", DAY, id="2")),
        (dated("Ferry", DAY, id=""), dated("Ferry", NEXT, id="")),
        (dated("Ferry", DAY, id="oai:x:pagev1", url=PAGE), dated("Ferry", NEXT, id="oai:x:pagev2", url=PAGE)),
        *(
            ({"title": one, "id": "1", "url": PAGE}, {"title": other, "id": "1", "url": PAGE})
            for one, other in [
                ("Ferry", "Ferry (1 comment)"),
                ("Ferry [9 points, 2 replies]", "Ferry [1,204 points, 31 replies]"),
                ("배편 안내 [3]", "배편 안내 [12]"),
                ("배편 안내 (댓글 3개)", "배편 안내 (댓글 4개)"),
            ]
        ),
    ],
)
async def test_the_same_entry_is_neither_new_nor_changed(desk, feed, before, after):
    feed.write(before)
    await morning(desk)
    feed.write(after)
    told, _ = await morning(desk)
    assert (told.new, told.changed, told.no_change) == ([], [], 1)


async def test_a_link_that_differs_at_each_read_is_known_although_stored_undated_and_adds_no_aliases(desk, feed):
    feed.write({"title": "Ferry", "id": "", "url": f"{PAGE}?t=x"})
    await morning(desk)
    stored = set()
    for turn in range(3):
        feed.write(dated("Ferry", DAY, id="", url=f"{PAGE}?t={turn}"))
        assert (await morning(desk))[0].new == []
        stored.add(await desk.db.read.value("SELECT count(*) FROM candidate_aliases"))
    assert len(stored) == 1


async def test_one_link_with_a_new_id_and_a_new_date_is_new_once(desk, feed):
    first, second, third = (dated("Lunch", f"2026-03-0{day}", id=f"menu-{day}", url=PAGE) for day in (6, 7, 8))
    counts = []
    for listed in ([first], [second], [second], [third, second], [third], [first]):
        feed.write(*listed)
        told, _ = await morning(desk)
        counts.append(len(told.new) + len(told.changed))
    assert counts == [1, 1, 0, 1, 0, 0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"title": "Outage", "id": "1", "url": PAGE}, dated("Outage", "2026-04-01", id="2", url=PAGE)),
        (dated("Patch", DAY, id="1", summary="Login"), dated("Patch", DAY, id="2", url=PAGE, summary="Search")),
    ],
)
async def test_a_lookalike_with_its_own_id_is_new(desk, feed, before, after):
    feed.write(before)
    await morning(desk)
    feed.write(after)
    assert len((await morning(desk))[0].new) == 1


async def test_a_new_issue_under_a_pruned_link_is_new(desk):
    await take_in(desk, Finding(title="Outage", url=PAGE, guid="1", published=desk.now()))
    async with desk.db.transaction() as sql:
        await sql.rows("INSERT INTO pruned_aliases SELECT alias, audience, ? FROM candidate_aliases", desk.today())
        await sql.rows("DELETE FROM candidates")
    await take_in(desk, Finding(title="Outage", url=PAGE, guid="2", published=desk.now() + timedelta(days=2)))
    assert titles((await news.gather(desk, DESK, await briefing.last_cursor(desk, THE_OWNER))).new) == ["Outage"]


async def test_an_entry_from_long_before_the_known_ones_is_not_new(desk, feed):
    feed.write(dated("Pinned", "2019-01-01"), dated("Alder", DAY), dated("Birch", DAY))
    await morning(desk)
    feed.write(dated("Bumped", "2025-06-01"), dated("Late", "2026-03-01"), "Undated")
    assert titles((await morning(desk))[0].new) == ["Undated", "Late"]
