"""Nothing that is due disappears: not by age, not on a full day, and not by another person's snooze."""

import json
from datetime import date

import pytest

from dawnpost.bot import layout
from dawnpost.core.people import DESK
from dawnpost.core.time import When
from dawnpost.desk.panels import dashboard as dashboard_panel
from dawnpost.desk.panels import today
from dawnpost.desk.panels.wrapup import draw_wrapup
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.desk.today import briefing, dashboard, duties, reports
from dawnpost.state import snoozes
from tests.desk.today.test_duties import add
from tests.standins.discord import MEMBER, OWNER
from tests.standins.schools import PLANNER, Moodle, planner_item
from tests.standins.site import Answer
from tests.support.desks import A_MEMBER, THE_OWNER, entry
from tests.support.mornings import Report, brief, meeting
from tests.support.packs import told

JANUARY = "2026-01-05T14:59:00Z"


@pytest.fixture
def report(tmp_path):
    return Report(tmp_path / "script.json")


async def shared_views(desk):
    board = dashboard_panel.draw(desk.texts, dashboard.read(await dashboard.publish(desk)))
    wrapup = draw_wrapup(desk, await reports.wrap_up(desk, DESK, desk.today()))
    return [await brief(desk), board.as_text(), wrapup.as_text()]


async def whole_day(desk, actor=THE_OWNER):
    pages = [await today.panel(desk, actor)]
    while (page := await today.panel(desk, actor, len(pages))) != pages[0]:
        pages.append(page)
    assert all(len(layout.views(page)) == 1 for page in pages)
    return "\n".join(page.as_text() for page in pages)


async def shown_to(desk, viewer):
    return [each.title for each in (await duties.until(desk, viewer, desk.today())).now]


async def test_a_script_s_open_work_stays_however_old(report, make_desk):
    work = [{"title": name, "due": "2024-03-01", "submission": name} for name in ("not_submitted", "submitted")]
    desk = await make_desk(report.write(deadlines=work).source())

    found = (await briefing.on_request(desk, THE_OWNER)).overview.duties

    assert [each.fact.title for each in found.deadlines] == ["not_submitted"]
    assert all("1 overdue for more than a week" in text for text in await shared_views(desk))
    assert "not_submitted" in (text := await whole_day(desk)) and "Nothing" not in text


async def test_canvas_is_asked_for_open_work_until_it_is_handed_in(site, make_desk, clock):
    items = [planner_item(1, "Essay", JANUARY), planner_item(2, "Quiz", JANUARY, submitted=True)]
    items.append(planner_item(3, "Reading", JANUARY, "wiki_page") | {"submissions": False})
    site.serve(PLANNER, lambda visit: Answer([i for i in items if i["plannable_date"] >= visit.query["start_date"]]))
    desk = await make_desk(entry("sources", "school", "canvas", url=site.url, token="school-token"))

    for _ in range(2):
        assert [each.title for each in (await briefing.on_request(desk, THE_OWNER)).overview.duties.old] == ["Essay"]
        clock.advance(days=500)
    items[0]["submissions"]["submitted"] = True
    assert "Nothing is planned or due today" in await brief(desk)


async def test_moodle_is_asked_for_old_work(site, make_desk):
    moodle = Moodle(site)
    moodle.add(1, "Essay", due=JANUARY)
    desk = await make_desk(entry("sources", "school", "moodle", url=site.url, token="school-token"))

    assert "1 overdue for more than a week" in await brief(desk)
    assert int(moodle.calls[0]["timesortfrom"]) < moodle.work[1][2]


@pytest.mark.parametrize("count", [7, 45])
async def test_every_urgent_ticket_is_named_and_the_rest_keep_some_room(desk, count):
    plain = [await add(desk, When(desk.today())) for _ in range(9)]
    dues = [None, When(date(2025, 1, 1)), When(desk.today()), When(date(2026, 9, 1))]
    urgent = [await add(desk, dues[number % 4], "urgent") for number in range(count)]

    morning, _, evening = await shared_views(desk)

    for text in (morning, evening):
        assert all(f"#{each.id} Pay" in text for each in [*urgent, *plain[:2]]) and "7 more" in text


async def test_today_lists_all_that_the_briefing_counts(report, make_desk):
    report.write(events=[meeting(f"Talk {number}.", "10:00", day="16") for number in range(6)])
    desk = await make_desk(report.source() + entry("jobs", "morning", "briefing", cron="30 7 * * 1"))
    made = [await add(desk, When(day)) for day in (date(2026, 1, 1), desk.today(), desk.today()) for _ in range(20)]
    for each in made[-20:]:
        await duties.snooze(desk, THE_OWNER, f"t{each.id}", 1)
    assert "Talk 5." not in await brief(desk)

    text = await whole_day(desk)

    assert all(text.count(f"#{each.id} Pay") == 1 for each in made) and "Talk 5." in text


async def test_with_everything_hidden_no_view_says_that_nothing_is_due(report, make_desk):
    desk = await make_desk(report.write(deadlines=[{"title": "Essay", "due": "2026-03-09"}]).source())
    for due in (desk.today(), date(2026, 1, 1)):
        await add(desk, When(due))
    found = (await briefing.on_request(desk, THE_OWNER)).overview.duties
    for duty in found.now + found.old:
        await duties.snooze(desk, THE_OWNER, duty.key, 3 if duty.ticket else None)

    assert all("3 hidden" in text and "Nothing" not in text for text in await shared_views(desk))
    assert json.loads(await dashboard.publish(desk))["hidden"] == 3


@pytest.mark.parametrize(
    ("actor", "whose", "still_shown"),
    [(A_MEMBER, OWNER, [DESK, OWNER]), (A_MEMBER, MEMBER, [OWNER]), (THE_OWNER, MEMBER, [MEMBER])],
)
async def test_a_snooze_is_for_its_presser_and_only_by_right_for_the_desk(desk, actor, whose, still_shown):
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Renew", due="2026-03-09", assignee=whose))

    await duties.snooze(desk, actor, "t1", 1)

    assert [viewer for viewer in (DESK, OWNER, MEMBER) if await shown_to(desk, viewer)] == still_shown
    other = A_MEMBER if actor is THE_OWNER else THE_OWNER
    assert (f"snoozed by @{actor.id}" in await whole_day(desk, other)) == (DESK not in still_shown)


@pytest.mark.parametrize(("keys", "left"), [({}, []), ({"owner": MEMBER}, []), ({"owner": OWNER}, ["Essay"])])
async def test_a_member_ticks_off_for_the_desk_what_is_theirs_or_nobody_s(report, make_desk, keys, left):
    desk = await make_desk(report.write(deadlines=[{"title": "Essay", "due": "2026-03-09"}]).source(**keys))
    [essay] = (await briefing.on_request(desk, A_MEMBER)).overview.duties.now

    await duties.snooze(desk, A_MEMBER, essay.key, None)

    assert await shown_to(desk, DESK) == left


async def test_undo_reaches_the_shared_view_only_by_right_and_leaves_the_presser_s_own(desk):
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Renew", due="2026-03-09"))
    await tickets.open_ticket(desk, A_MEMBER, Draft(title="Order", due="2026-03-09"))
    for key in ("t1", "t2"):
        await duties.snooze(desk, THE_OWNER, key, 1)
        await duties.bring_back(desk, A_MEMBER, key)

    assert (await shown_to(desk, DESK), await shown_to(desk, OWNER)) == (["Order"], [])


async def test_a_snooze_with_no_presser_holds_for_all_until_it_is_undone(desk):
    await add(desk, When(desk.today()))
    async with desk.db.transaction() as sql:
        await snoozes.put(sql, snoozes.Snooze("t1", DESK, snoozes.FOR_GOOD, shared=True))
    assert [await shown_to(desk, viewer) for viewer in (DESK, OWNER, MEMBER)] == [[], [], []]

    await duties.bring_back(desk, THE_OWNER, "t1")

    assert await shown_to(desk, DESK) == ["Pay"]


@pytest.mark.parametrize(("days", "warned"), [(1, False), (3, True)])
async def test_a_snooze_past_the_due_time_says_so_and_today_undoes_it(start_bot, discord, days, warned):
    await start_bot()
    await discord.slash("ticket open", title="Renew", due="2026-03-10 15:00")
    morning = await discord.slash("brief")

    snoozed = await discord.click(morning, f"dp1:duty.snooze:t1:{days}", forged=True)
    assert ("before it comes back" in snoozed.text) == warned

    panel = await discord.click(await discord.slash("brief"), "Whole day")
    assert "1 hidden" in panel.text and ("due before then" in panel.text) == warned
    assert "hidden" not in (await discord.click(panel, "Undo")).text


async def test_the_assistant_is_told_what_is_old_and_what_is_snoozed(report, make_desk):
    desk = await make_desk(report.write(deadlines=[{"title": "Essay", "due": "2026-02-01"}]).source())
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Renew", due="2026-03-09"))
    await duties.snooze(desk, THE_OWNER, "t1", 3)
    await brief(desk)

    text = await told(desk, "What is due today?")

    assert "Essay" in text and "Renew" in text and "hidden from the briefing: 1" in text
