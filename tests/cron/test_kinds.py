import sys

import pytest

from dawnpost.core.errors import BadInput
from dawnpost.cron.runner import run_now
from dawnpost.desk.jobs import jobs
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.state import outbox
from dawnpost.state import tickets as ticket_rows
from tests.standins.calendars import calendar, event
from tests.support.desks import MORNING, THE_OWNER, FeedFile, entry


def job(kind, **keys):
    return entry("jobs", "it", kind, cron="0 21 * * *", **keys)


async def run(desk, name="it"):
    """Its message counts as delivered."""
    done = await run_now(desk, THE_OWNER, name)
    async with desk.db.transaction() as sql:
        for message in await outbox.pending(sql):
            await outbox.finish(sql, message, "sent")
    return done


def python(code, **keys):
    return job("command", command=[sys.executable, "-c", code], **keys)


@pytest.mark.parametrize(("language", "tomorrow"), [("en", "Tomorrow"), ("ko", "내일")])
async def test_the_wrapup_has_what_is_left_what_was_closed_and_tomorrow(make_desk, tmp_path, clock, language, tomorrow):
    (tmp_path / "work.ics").write_text(calendar(event("DTSTART:20260310T003000Z", title="Stand-up")))
    desk = await make_desk(job("wrapup") + entry("sources", "work", "calendar", path="work.ics"), language=language)
    for title, due in (("Finished", "today"), ("Left", "today"), ("Next", "tomorrow"), ("Far", "fri")):
        await tickets.open_ticket(desk, THE_OWNER, Draft(title=title, due=due))
    await tickets.move(desk, THE_OWNER, 1, "close")
    clock.advance(hours=13)

    _, left, closed, following = (await run(desk)).text.split("\n\n")

    assert "Left" in left and "Finished" in closed
    assert following.startswith(tomorrow) and "Next" in following and "09:30 Stand-up" in following


async def test_a_digest_tells_its_own_sources_news_once_and_leaves_the_briefings(make_desk, feed, tmp_path):
    other = FeedFile(tmp_path / "other.json").write("Elsewhere", "In both")
    sources = other.source("other") + feed.write("Ours", "In both").source()
    desk = await make_desk(MORNING + job("digest", sources=["news"]) + sources)

    first, second = await run(desk), await run(desk)

    assert "Ours" in first.text and "In both" in first.text and "Elsewhere" not in first.text
    assert second.status == "silent"
    assert "Ours" in (await run(desk, "morning")).text


@pytest.mark.parametrize(("named", "news"), [(["news", "removed"], True), (["removed"], False)])
async def test_a_digest_names_a_removed_source_as_a_gap_and_tells_the_rest(make_desk, feed, named, news):
    desk = await make_desk(job("digest", sources=named) + feed.write("Ours").source())
    first, second = await run(desk), await run(desk)

    assert "⚠ “removed” could not be read (there is no such source" in first.text and ("Ours" in first.text) == news
    assert (first.status, second.status) == ("ok", "silent")


async def test_a_digest_admits_a_gap_once_and_says_when_it_is_over(make_desk, feed):
    desk = await make_desk(job("digest") + feed.write("One").source())
    await run(desk)
    feed.path.unlink()
    gap, again = await run(desk), await run(desk)
    feed.write("One")

    assert "⚠" in gap.text and again.status == "silent"
    assert "Every source was read" in (await run(desk)).text


async def test_a_commands_output_is_posted_without_secrets(make_desk):
    desk = await make_desk(python("print('3 backups, tok-123456789')"), environ={"DISCORD_TOKEN": "tok-123456789"})
    done = await run(desk)

    assert done.status == "ok" and "3 backups" in done.text and "tok-123456789" not in done.text


async def test_a_command_that_prints_nothing_is_silent(make_desk):
    assert (await run(await make_desk(python("pass")))).status == "silent"


async def test_a_failed_commands_output_is_kept_and_not_posted(make_desk):
    done = await run(await make_desk(python("raise SystemExit('No space left')")))

    assert (done.status, done.delivery) == ("failed", None) and "No space left" in done.text


async def watch(make_desk, tmp_path, states, **keys):
    desk = await make_desk(job("watch", check="up", **keys) + entry("checks", "up", "file", path="up.txt"))
    said = []
    for up in states:
        (tmp_path / "up.txt").write_text("yes") if up else (tmp_path / "up.txt").unlink(missing_ok=True)
        said.append((await run(desk)).text[:1])
    return desk, said


async def test_a_watch_speaks_when_its_check_starts_failing_and_when_it_recovers(make_desk, tmp_path):
    _, said = await watch(make_desk, tmp_path, [1, 0, 0, 1, 1])

    assert said == ["", "🔴", "", "🟢", ""]


async def test_a_watch_can_overlook_a_blip(make_desk, tmp_path):
    _, said = await watch(make_desk, tmp_path, [0, 1, 0, 0, 0, 1], failures=2)

    assert said == ["", "", "", "🔴", "", "🟢"]


async def test_a_flapping_watch_opens_one_ticket_that_carries_its_check(make_desk, tmp_path):
    desk, _ = await watch(make_desk, tmp_path, [0, 1, 0, 1], open_ticket=True)

    [ticket] = await ticket_rows.in_view(desk.db.read, 0, "all")
    assert [check.name for check in ticket.checks] == ["up"]
    assert [each.kind for each in await ticket_rows.history(desk.db.read, ticket)] == ["open", "note", "note", "note"]


@pytest.mark.parametrize(
    ("check", "why"), [("typo", "unknown"), ("page", "missing_value"), ("page path=a text=b", "unwanted_value")]
)
async def test_a_watch_on_a_mistyped_check_fails_and_raises_no_alarm(make_desk, check, why):
    done = await run(await make_desk(job("watch", check=check) + entry("checks", "page", "file", path="site/{path}")))

    assert (done.status, done.error.key) == ("failed", f"checks.{why}")


async def test_a_recurring_ticket_waits_for_the_last_one_to_close(make_desk, clock):
    desk = await make_desk(job("ticket", title="Review {date}", due_days=2))
    await run(desk)
    assert "still open" in (await run(desk)).text

    await tickets.move(desk, THE_OWNER, 1, "close")
    clock.advance(days=7)
    await run(desk)

    opened = [(each.title, each.due.iso()) for each in await ticket_rows.in_view(desk.db.read, 0, "all")]
    assert opened == [("Review 2026-03-09", "2026-03-11"), ("Review 2026-03-16", "2026-03-18")]


async def test_a_recurring_ticket_can_come_from_a_template(make_desk):
    template = '[[ticket_templates]]\nname = "backup"\ntitle = "Test the backup"\npriority = "high"'
    desk = await make_desk(job("ticket", template="backup") + template)
    await run(desk)

    ticket = await tickets.get(desk, THE_OWNER, 1)
    assert (ticket.title, ticket.priority) == ("Test the backup", "high")


async def test_the_report_charts_each_day(make_desk, clock):
    desk = await make_desk(job("report"))
    for title in "abc":
        await tickets.open_ticket(desk, THE_OWNER, Draft(title=title))
    clock.advance(days=1)
    await tickets.move(desk, THE_OWNER, 1, "close")

    text = (await run(desk)).text

    assert "03-08        │\n03-09   3 ░░░│\n03-10        │█ 1" in text


@pytest.mark.parametrize("kind", ["briefing", "wrapup", "report"])
async def test_a_new_date_alone_is_no_change(make_desk, clock, feed, kind):
    desk = await make_desk(job(kind, only_changes=True) + feed.write("One").source())
    await run(desk)
    clock.advance(days=1)
    assert (await run(desk)).status == "silent"

    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Renew", due="today"))
    assert (await run(desk)).status == "ok"


@pytest.mark.parametrize(
    "keys",
    [{}, {"cron": "@daily", "at": "2026-04-01T09:00:00"}, {"cron": "@daily", "user": 1, "channel": 2}],
)
async def test_an_entry_with_no_single_schedule_or_destination_is_refused(make_desk, keys):
    with pytest.raises(BadInput):
        await make_desk(entry("jobs", "it", "report", **keys))


@pytest.mark.parametrize(
    ("tables", "crons"),
    [
        ("", ["0 4 * * *"]),
        (entry("jobs", "night", "dreaming", cron="0 3 * * *"), ["0 3 * * *"]),
        (entry("jobs", "dreaming", "dreaming", enabled=False), []),
    ],
)
async def test_dreaming_runs_at_four_unless_the_settings_say_otherwise(make_desk, tables, crons):
    assert [each.cron for each in await jobs.listed(await make_desk(tables), 0)] == crons
