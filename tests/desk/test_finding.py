"""One search over tickets, calendars, candidates, jobs, memories and commands."""

import random

import pytest

from dawnpost.bot.command_list import ROUTES
from dawnpost.core.errors import Refused
from dawnpost.core.people import DESK
from dawnpost.desk.jobs import jobs
from dawnpost.desk.memory import memories
from dawnpost.desk.search import finding
from dawnpost.desk.search.things import KINDS, commands_in
from dawnpost.desk.sources import sources
from dawnpost.desk.tickets import entries, tickets
from dawnpost.desk.transfer import backups, forgetting
from dawnpost.state import runs
from tests.standins.calendars import calendar, event
from tests.standins.discord import MEMBER, OWNER
from tests.support.desks import A_MEMBER, THE_OWNER, entry

TITLES = (
    "Renew the TLS certificate",
    "Stripe webhook retries",
    "Staging is slow",
    "Order more coffee",
    "운영체제 과제 HW4",
    "국가장학금 신청",
    "도서관에 책을 반납",
    "책상 조립",
    "회사 워크숍 준비",
)


def write_calendar(path, *events):
    made = (
        event("DTSTART:20260310T010000Z", "DURATION:PT1H", *lines, uid=title, title=title) for title, *lines in events
    )
    path.write_text(calendar(*made), encoding="utf-8")


async def named(desk, text, viewer=OWNER, kinds=KINDS[:-1]):
    return [hit.title for hit in finding.relevant(await finding.search(desk, viewer, text, kinds))]


async def open_one(desk, title, actor=THE_OWNER):
    return await tickets.open_ticket(desk, actor, tickets.Draft(title=title))


@pytest.fixture
async def desk(make_desk, tmp_path, feed):
    weekly = ("Stand-up", "RRULE:FREQ=DAILY", "LOCATION:Aquarium")
    write_calendar(tmp_path / "work.ics", weekly, ("Therapy", "CLASS:PRIVATE"), ("알고리즘 중간고사",))
    feed.write({"title": "langfuse", "summary": "Tracing for agents"})
    tables = entry("sources", "work", "calendar", path="work.ics", owner=MEMBER) + feed.source()
    desk = await make_desk(tables + entry("jobs", "nightly-backup", "command", cron="0 3 * * *", command=["true"]))
    await sources.refresh(desk, desk.settings.sources)
    for title in TITLES:
        await open_one(desk, title)
    return desk


async def test_it_forgives_endings_prefixes_and_slips_but_not_a_stray_word(desk):
    await tickets.note(desk, THE_OWNER, 2, "We keep exponential backoff", decision=True)
    await memories.remember(desk, THE_OWNER, "I am allergic to peanuts")
    wanted = {
        "renewing certs": [TITLES[0]],
        "certifciate": [TITLES[0]],
        "what did we decide about backoff?": [TITLES[1]],
        "스트라이프 건 끝났어?": [TITLES[1]],
        "스테이징은 어때": [TITLES[2]],
        "hw 4": [TITLES[4]],
        "과재 언제까지임": [TITLES[4]],
        "장학금을 신청했었나?": [TITLES[5]],
        "책은": [TITLES[6]],
        "중간 고사는 언제야": ["알고리즘 중간고사"],
        "standup": ["Stand-up"],
        "aquarium": ["Stand-up"],
        "any allergy?": ["I am allergic to peanuts"],
        "langfuse를 적용했나": ["langfuse"],
        "backups": ["nightly-backup"],
        "회의 있어?": [],
        "고마워!": [],
        "what is it?": [],
        "explain how to order a list of tuples in Python": [],
    }

    assert {text: await named(desk, text) for text in wanted} == wanted


async def test_a_hit_says_how_much_of_the_query_it_holds(desk):
    whole, part = await finding.search(desk, OWNER, "webhook retries coffee", ["ticket"])

    assert (whole.match.words, part.match.words) == ({"webhook", "retries"}, {"coffee"})
    assert (whole.match.share, part.match.share) == pytest.approx((2 / 3, 1 / 3))


async def test_a_series_is_one_hit_and_a_job_is_found_by_its_last_output(desk):
    await jobs.request_run(desk, THE_OWNER, "nightly-backup")
    async with desk.db.transaction() as sql:
        [run] = await runs.ready(sql, desk.now(), "test")
        await runs.finish(sql, run, "failed", desk.now(), "No space left on device")

    [series] = await finding.search(desk, OWNER, "stand-up", ["event"])
    assert [each.fact.start.day(desk.zone).day for each in series.record] == [10, 11, 12, 13, 14]
    assert await named(desk, "no space left") == ["nightly-backup"]


async def test_what_is_private_is_found_by_its_owner_alone(desk):
    await entries.make_private(desk, THE_OWNER, 4)
    [therapy] = await finding.search(desk, MEMBER, "therapy")

    assert [await named(desk, "coffee", viewer) for viewer in (OWNER, MEMBER, DESK)] == [[TITLES[3]], [], []]
    assert [await finding.search(desk, viewer, "therapy") for viewer in (OWNER, DESK)] == [[], []]
    with pytest.raises(Refused):
        await finding.fact(desk, OWNER, therapy.id)


async def test_it_follows_edits_and_what_a_source_lists(desk, tmp_path, clock):
    assert await named(desk, "coffee standup") != []
    await tickets.edit(desk, THE_OWNER, 4, tickets.Draft(title="Order more tea"))
    write_calendar(tmp_path / "work.ics", ("Retro",))
    clock.advance(minutes=1)
    await sources.refresh(desk, desk.settings.sources)

    assert await named(desk, "coffee standup") == []
    assert (await named(desk, "tea"), await named(desk, "retro")) == (["Order more tea"], ["Retro"])
    assert await desk.db.read.value("SELECT count(*) FROM search_counts WHERE term GLOB '*aquari*'") == 0


async def test_it_follows_a_renamed_source_and_a_restore(desk, make_desk, tmp_path):
    await finding.catch_up(desk)
    await backups.back_up(desk, THE_OWNER, tmp_path / "copy.db")
    await open_one(desk, "Paint the fence")
    desk = await make_desk(entry("sources", "office", "calendar", path="work.ics", owner=MEMBER))
    assert [hit.source for hit in await finding.search(desk, OWNER, "aquarium")] == ["office"]

    await backups.restore(tmp_path / "copy.db", desk.settings.data_dir, desk.now())

    assert [hit.source for hit in await finding.search(desk, OWNER, "aquarium")] == ["office"]
    assert (await named(desk, "fence"), await named(desk, "coffee")) == ([], [TITLES[3]])


async def test_nothing_of_a_forgotten_user_stays_in_the_files(make_desk, tmp_path):
    write_calendar(tmp_path / "own.ics", ("Zyzzyva",))
    desk = await make_desk(entry("sources", "own", "calendar", path="own.ics", private_to=MEMBER))
    await sources.refresh(desk, desk.settings.sources)
    await entries.make_private(desk, A_MEMBER, (await open_one(desk, "Quokka", A_MEMBER)).id)
    assert len(await named(desk, "zyzzyva quokka", MEMBER)) == 2
    await backups.nightly(desk)

    await forgetting.forget_me(desk, A_MEMBER)

    kept = b"".join(path.read_bytes() for path in desk.settings.data_dir.rglob("*") if path.is_file()).lower()
    assert b"zyzzyva" not in kept and b"quokka" not in kept


async def test_no_text_is_taken_for_syntax(desk):
    dice = random.Random(1)
    pieces = [*"\"'*?[]()^:§† -\0ßİ漢ㅇ²", "AND", "NEAR", "책", "과제", "stripe", "hw4", "9", "x" * 60]

    for _ in range(100):
        hits = await finding.search(desk, OWNER, "".join(dice.choices(pieces, k=dice.randrange(9))))
        assert all(0 <= hit.match.share <= 1.001 for hit in hits)


def test_the_commands_are_those_of_the_bot():
    paths = {command.path for routes in ROUTES for command in routes.commands if not command.on_message}

    assert {each.record.path for each in commands_in("ko")} == paths


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_each_row_of_the_panel_opens_its_thing(start_bot, discord, tmp_path, feed, language):
    write_calendar(tmp_path / "work.ics", ("Lease signing", "DESCRIPTION:Bring two stamps"))
    tables = entry("sources", "work", "calendar", path="work.ics") + feed.write("Solar panels").source()
    desk = (
        await start_bot(tables + entry("jobs", "rent", "reminder", cron="0 9 1 * *", text="Pay"), language=language)
    ).desk
    await sources.refresh(desk, desk.settings.sources)
    await tickets.note(desk, THE_OWNER, (await open_one(desk, "Fix the boiler")).id, "Plumber is away")
    await memories.remember(desk, THE_OWNER, "I am allergic to peanuts")
    opened = {"lease": "two stamps", "solar": "Solar", "boiler": "Plumber", "allergy": "peanuts", "rent": "rent"}

    for query, text in opened.items():
        panel = await discord.slash("search", query=query)
        assert panel.ephemeral and text in (await discord.click(panel, desk.texts.plain("common.open"))).text
    assert "/remind" in (await discord.slash("search", query="reminder")).text
    assert desk.texts.plain("search.none") in (await discord.slash("search", query="xylophone")).text
