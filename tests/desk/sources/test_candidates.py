"""New, changed and no-change, against what was last delivered."""

import pytest

from dawnpost.core.errors import BadInput, Refused
from dawnpost.desk.panels.briefing import draw
from dawnpost.desk.sources import candidates
from dawnpost.desk.today import briefing
from tests.support.desks import A_MEMBER, OWNER, THE_OWNER, FeedFile


@pytest.fixture
async def desk(make_desk, feed):
    return await make_desk(feed.source())


async def morning(desk, *, delivered=True):
    desk.now.advance(days=1)
    gathered = await briefing.on_request(desk, THE_OWNER)
    if delivered:
        await briefing.mark_reported(desk, gathered)
    return gathered


async def summary(desk, **how):
    news = (await morning(desk, **how)).news
    changed = {each.candidate.title: [change.field for change in each.changes] for each in news.changed}
    return [each.title for each in news.new], changed, news.no_change


async def test_an_entry_is_new_once(desk, feed):
    feed.write("A", "B")
    assert await summary(desk) == (["A", "B"], {}, 0)
    feed.write("C", "A", "B")
    assert await summary(desk) == (["C"], {}, 2)


@pytest.mark.parametrize(
    "respelled",
    [
        {"id": "regenerated"},
        {"url": "https://example.org/A?utm_source=rss&utm_medium=feed"},
        {"id": "regenerated", "url": "http://www.example.org/A/"},
        {"url": "https://example.org/moved"},
    ],
)
async def test_a_new_guid_or_a_respelled_link_is_no_change(desk, feed, respelled):
    feed.write("A")
    await morning(desk)
    feed.write({"title": "A", **respelled})
    assert await summary(desk) == ([], {}, 1)


async def test_an_entry_that_is_gone_for_a_week_comes_back_as_no_change(desk, feed):
    feed.write("A", "B")
    await morning(desk)
    feed.write("B")
    assert [await summary(desk) for _ in range(7)] == [([], {}, 1)] * 7
    feed.write("A", "B")
    assert await summary(desk) == ([], {}, 2)


async def test_a_change_says_what_changed_and_is_told_once(desk, feed):
    feed.write("A")
    await morning(desk)
    feed.write({"title": "A, renamed", "id": "A", "url": "https://example.org/A"})
    assert await summary(desk) == ([], {"A, renamed": ["title"]}, 0)
    assert await summary(desk) == ([], {}, 1)


async def test_a_change_that_is_undone_before_it_is_told_is_no_change(desk, feed):
    feed.write("A")
    await morning(desk)
    feed.write({"title": "Typo", "id": "A", "url": "https://example.org/A"})
    await morning(desk, delivered=False)
    feed.write("A")
    assert await summary(desk) == ([], {}, 1)


async def test_what_was_not_delivered_is_still_new_tomorrow(desk, feed):
    feed.write("A")
    await morning(desk, delivered=False)
    feed.write("B")
    assert await summary(desk) == (["B", "A"], {}, 0)


async def test_guids_that_number_entries_by_position_hide_nothing(desk, feed):
    feed.write({"title": "A", "id": "1"})
    await morning(desk)
    feed.write({"title": "B", "id": "1"}, {"title": "A", "id": "2"})
    assert await summary(desk) == (["B"], {}, 1)


async def test_a_link_that_all_entries_share_identifies_none(desk, feed):
    board = "https://example.org/board"
    feed.write({"title": "A", "url": board}, {"title": "B", "url": board})
    assert await summary(desk) == (["A", "B"], {}, 0)
    feed.write(*({"title": title, "url": board} for title in "CAB"))
    assert await summary(desk) == (["C"], {}, 2)


async def test_five_hundred_entries_on_the_first_day_are_three_and_a_count(desk, feed):
    feed.write(*(f"Entry {number}" for number in range(500)))
    text = draw(desk.texts, await morning(desk)).as_text()
    assert text.count("Entry") == 3 and "497 more new" in text
    assert await summary(desk) == ([], {}, 3)


async def test_the_same_link_from_two_sources_is_one_candidate_that_does_not_flap(make_desk, feed, tmp_path):
    other = FeedFile(tmp_path / "other.json").write(
        {"title": "Worded otherwise", "url": "http://example.org/A?utm_id=1"}
    )
    desk = await make_desk(feed.write("A").source() + other.source("other"))
    assert len((await summary(desk))[0]) == 1
    assert await summary(desk) == ([], {}, 1)


async def test_the_top_is_by_priority_and_equal_sources_take_turns(make_desk, feed, tmp_path):
    quiet, key = FeedFile(tmp_path / "q.json").write("Q"), FeedFile(tmp_path / "k.json").write("K")
    desk = await make_desk(feed.write("A", "B", "C").source() + quiet.source("quiet") + key.source("key", priority=5))
    first, *next_two = (await summary(desk))[0][:3]
    assert (first, set(next_two)) == ("K", {"A", "Q"})


@pytest.mark.parametrize("status", ["applied", "dismissed"])
async def test_an_applied_or_dismissed_one_is_never_news_again(desk, feed, status):
    feed.write("A")
    [found] = (await morning(desk, delivered=False)).news.new
    await candidates.mark(desk, THE_OWNER, found.id, status)
    assert await summary(desk) == ([], {}, 0)
    feed.write({"title": "A, renamed", "id": "other", "url": "https://example.org/A"})
    assert await summary(desk) == ([], {}, 0)


async def test_the_briefing_shows_changes_of_watched_ones_and_counts_the_others(desk, feed):
    feed.write("A", "B")
    watched = (await morning(desk)).news.new[0]
    await candidates.mark(desk, THE_OWNER, watched.id, "watch")
    feed.write(*({"title": f"{name} two", "id": name, "url": f"https://example.org/{name}"} for name in "AB"))
    text = draw(desk.texts, await morning(desk)).as_text()
    assert "A two: was “A”" in text and "B two" not in text and "1 changed elsewhere" in text


async def test_adding_a_known_link_by_hand_gives_the_same_candidate(desk, feed):
    feed.write("A")
    [found] = (await morning(desk)).news.new
    assert (await candidates.add(desk, A_MEMBER, "My words", "http://example.org/A/")).id == found.id
    with pytest.raises(BadInput):
        await candidates.add(desk, A_MEMBER, "Script", "javascript:alert(1)")


async def test_a_candidate_gives_one_ticket_however_often_it_is_clicked(desk):
    added = await candidates.add(desk, A_MEMBER, "Try this", "https://example.org/try")
    first, second = [await candidates.make_ticket(desk, A_MEMBER, added.id) for _ in range(2)]
    assert first == second and first.title == "Try this" and "https://example.org/try" in first.details


async def test_a_private_source_s_candidates_are_its_user_s_alone(make_desk, feed):
    desk = await make_desk(feed.write("Secret").source(private_to=OWNER))
    [found] = (await morning(desk, delivered=False)).news.new
    assert (await briefing.on_request(desk, A_MEMBER)).news.new == []
    with pytest.raises(Refused):
        await candidates.mark(desk, A_MEMBER, found.id, "dismissed")
    assert (await candidates.make_ticket(desk, THE_OWNER, found.id)).audience == OWNER
