"""Nothing reaches a reader who could not see it where it came from."""

import sqlite3
from contextlib import closing

import pytest

from dawnpost.cron import runner
from dawnpost.desk.jobs import jobs
from dawnpost.desk.tickets import tickets
from dawnpost.desk.today import health
from dawnpost.desk.transfer import backups, forgetting
from dawnpost.state import copies, traces
from dawnpost.state import tickets as ticket_rows
from dawnpost.state.search import items
from tests.standins.discord import CHANNEL, GUILD, MEMBER, OTHER_CHANNEL, OWNER, RESTRICTED_CHANNEL, ROLE, STRANGER
from tests.standins.discord.world import PRIVATE_THREAD, Permission
from tests.standins.model import Calls, Says
from tests.support.asking import ask, card, finished, open_ticket, said
from tests.support.desks import A_MEMBER, THE_OWNER, entry, write_settings
from tests.support.idling import Hour, idle_hour

BRIEFING = entry("jobs", "morning", "briefing", cron="0 8 * * *")


def payroll(channel=RESTRICTED_CHANNEL, kind="reminder", **keys):
    return entry("jobs", "payroll", kind, cron="0 8 * * *", channel=channel, **(keys or {"text": "Raise for Ana"}))


async def after(service, clock, **amount):
    clock.advance(**amount)
    await service.tick()


async def seen(service, discord):
    """Waits until the bot has had every event so far, which come in order, and has acted on them."""
    await discord.slash("usage")
    await service.tick()


async def known_to(desk, actor):
    """The jobs that they can list, and the pack of a question about them."""
    trace = await ask(desk, "What did the scheduled jobs post today?", actor)
    return repr((await jobs.listed(desk, actor.id), trace.turn.pack))


async def test_a_reminder_in_a_restricted_channel_is_its_authors(start_bot, discord, clock):
    service = await start_bot()
    options = {"what": "Raise for Ana", "when": "daily 8:00", "where": "here"}
    preview = await discord.slash("remind", channel=RESTRICTED_CHANNEL, **options)
    assert "only you see this job" in preview.text
    await discord.click(preview, "Save")
    await after(service, clock, minutes=30)

    assert "Raise for Ana" in discord.messages(RESTRICTED_CHANNEL)[0].text
    assert "Raise for Ana" in (await discord.slash("schedule list")).text
    assert "Raise for Ana" not in (await discord.slash("schedule list", user=MEMBER)).text
    assert "Did you mean" not in (await discord.slash("schedule remove", job="reminder#2", user=MEMBER)).text
    assert "Raise for Ana" in await known_to(service.desk, THE_OWNER)
    assert "Raise for Ana" not in await known_to(service.desk, A_MEMBER)
    assert "reminder#1" not in (service.desk.settings.data_dir / "dashboard.json").read_text()


async def test_forget_me_takes_a_restricted_reminder_and_leaves_an_open_one(start_bot, discord, clock):
    desk = (await start_bot()).desk
    for channel in (RESTRICTED_CHANNEL, OTHER_CHANNEL):
        preview = await discord.slash("remind", channel=channel, user=MEMBER, what="Pay", when="8:00", where="here")
        await discord.click(preview, "Save")
    clock.advance(days=1)
    assert await backups.nightly(desk)
    await forgetting.forget_me(desk, A_MEMBER)

    assert [job.channel for job in await jobs.listed(desk, None) if job.author] == [OTHER_CHANNEL]
    kept = []
    for path in copies.listed(desk.settings.data_dir):
        with closing(sqlite3.connect(path)) as backup:
            kept += backup.execute("SELECT id FROM added_jobs").fetchall()
    assert kept == [(2,)]


async def test_a_channel_that_the_bot_has_not_seen_counts_as_restricted(make_desk, start_bot):
    desk = await make_desk(payroll(OTHER_CHANNEL))
    await runner.run_now(desk, THE_OWNER, "payroll")
    assert "payroll" not in await known_to(desk, A_MEMBER)

    await start_bot(payroll(OTHER_CHANNEL))
    assert "payroll" in await known_to(desk, A_MEMBER)


async def test_runs_that_were_stored_as_shared_are_hidden_too(make_desk, start_bot, model):
    desk = await make_desk(payroll() + model.table())
    await runner.run_now(desk, THE_OWNER, "payroll")
    async with desk.db.transaction() as sql:
        await sql.rows("UPDATE runs SET audience = 0")

    model.script(Calls("job_runs", job="payroll"), Says("Nothing."))
    assert "Raise for Ana" not in await known_to(desk, A_MEMBER)
    assert model.requests[-1].results and "Raise for Ana" not in repr(model.requests[-1].results)
    assert "Raise for Ana" not in await known_to((await start_bot()).desk, A_MEMBER)  # The job itself is gone.


async def test_a_channel_that_becomes_restricted_takes_its_past_along(start_bot, discord, clock, model):
    service = await start_bot(model.table() + payroll(OTHER_CHANNEL, "prompt", prompt="Raise for Ana?"))
    desk = service.desk
    await said(discord, "about the layoffs", channel=OTHER_CHANNEL)
    await after(service, clock, minutes=30)
    async with desk.db.transaction() as sql:
        await items.add_waiting_events(sql)
    assert len(await traces.latest(desk.db.read, MEMBER, 9)) == 2

    discord.world.make_private(OTHER_CHANNEL)
    await seen(service, discord)
    await after(service, clock, days=1)

    assert await traces.latest(desk.db.read, MEMBER, 9) == []
    assert len(await traces.latest(desk.db.read, OWNER, 9)) == 3
    shelves = await desk.db.read.rows("SELECT DISTINCT shelf FROM search_items")
    assert [row[0] for row in shelves] == [items.shelf("event", OWNER)]
    assert "Raise for Ana" not in await known_to(desk, A_MEMBER)


@pytest.mark.parametrize("restricted", [False, True])
async def test_an_archived_threads_conversation_follows_its_channel(start_bot, discord, model, restricted):
    thread = discord.world.add_thread(OTHER_CHANNEL, "plans")
    await start_bot(model.table())
    await said(discord, "about the layoffs", channel=thread)
    discord.world.channels[thread]["thread_metadata"]["archived"] = True
    discord.world.add_channel(777, "board")
    discord.world.make_private(OTHER_CHANNEL if restricted else 777)

    sql = (await start_bot(model.table())).desk.db.read

    assert bool(await traces.latest(sql, MEMBER, 9)) != restricted and await traces.latest(sql, OWNER, 9)


async def test_a_thread_of_a_teams_private_channel_is_the_desks(start_bot, discord, model):
    discord.world.make_private(CHANNEL, ROLE, MEMBER)
    thread = discord.world.add_thread(CHANNEL, "chat")
    service = await start_bot(model.table())
    model.script(Calls("ticket_open", title="Fix CI"), Says("Done."))
    await said(discord, "open a ticket: Fix CI", channel=thread)
    await card(discord, "Undo", thread)
    assert [each.title for each in await ticket_rows.in_view(service.desk.db.read, MEMBER, "active")] == ["Fix CI"]


@pytest.mark.parametrize("archived", [False, True])
@pytest.mark.parametrize("private", [False, True])
async def test_a_job_in_a_thread_goes_by_the_threads_readers(start_bot, discord, private, archived):
    thread = discord.world.add_thread(CHANNEL, "pay", **({"type": PRIVATE_THREAD} if private else {}))
    discord.world.channels[thread]["thread_metadata"]["archived"] = archived
    service = await start_bot(payroll(thread))
    assert ("payroll" in await known_to(service.desk, A_MEMBER)) != private


@pytest.mark.parametrize("channel", [CHANNEL, OTHER_CHANNEL])
async def test_channels_that_are_private_to_the_team_are_the_desks(start_bot, discord, clock, channel):
    for each in (CHANNEL, OTHER_CHANNEL):
        discord.world.make_private(each, ROLE, MEMBER)
    service = await start_bot(payroll(channel))
    await after(service, clock, minutes=30)
    trace = await ask(service.desk, "What did the scheduled jobs post today?", A_MEMBER)
    assert "Raise for Ana" in repr(trace.turn.pack)


@pytest.mark.parametrize(("keys", "reader"), [({}, OWNER), ({"assignee": MEMBER}, MEMBER)])
async def test_a_restricted_jobs_ticket_is_private_and_opened_once(start_bot, clock, keys, reader):
    service = await start_bot(payroll(kind="ticket", title="Raise for Ana", **keys))
    await after(service, clock, minutes=30)
    await after(service, clock, days=1)
    assert [each.audience for each in await ticket_rows.in_view(service.desk.db.read, reader, "active")] == [reader]


async def test_a_restricted_job_shows_the_shared_view_and_fails_in_private(start_bot, discord, clock):
    service = await start_bot(
        payroll(kind="briefing", urgent=True) + payroll(kind="prompt", prompt="?").replace("payroll", "bonus")
    )
    await open_ticket(service.desk, "See the dentist", due="today", private=True)
    await after(service, clock, minutes=30)
    for step in ({"minutes": 1}, {"days": 1}, {"minutes": 1}):
        await after(service, clock, **step)

    assert discord.messages(RESTRICTED_CHANNEL) and "dentist" not in repr(
        [m.text for m in discord.messages(RESTRICTED_CHANNEL)]
    )
    assert "keeps failing" in discord.dms()[0].text
    assert all("bonus" not in each.text for each in discord.messages())


async def test_a_failed_delivery_is_known_only_to_the_author(start_bot, clock):
    service = await start_bot(payroll(999))
    await after(service, clock, minutes=30)
    assert (await health.gather(service.desk, OWNER)).incidents
    assert not (await health.gather(service.desk, MEMBER)).incidents


async def test_a_change_asked_for_in_a_restricted_channel_waits_for_a_click(start_bot, discord, model):
    service = await start_bot(model.table())
    model.script(Calls("ticket_open", title="Raise for Ana"), Says("Shall I?"))
    await said(discord, "open a ticket: Raise for Ana", channel=RESTRICTED_CHANNEL)
    await card(discord, "Confirm", RESTRICTED_CHANNEL)
    assert await ticket_rows.in_view(service.desk.db.read, MEMBER, "active") == []


@pytest.fixture
def solo(start_bot):
    async def start(tables="", **keys):
        service = await start_bot(BRIEFING + tables, team=False, **keys)
        draft = tickets.Draft(title="See the dentist", due="today", private=True)
        await tickets.open_ticket(service.desk, THE_OWNER, draft)
        await service.tick()
        return service

    return start


def shows_private(service, discord, channel=CHANNEL):
    shown = "dentist" in discord.pins(channel)[0].text
    assert ("dentist" in (service.desk.settings.data_dir / "dashboard.json").read_text()) == shown
    return shown


@pytest.mark.parametrize(("language", "line"), [("en", "rows are left out"), ("ko", "비공개 항목")])
async def test_a_desk_of_one_keeps_private_rows_out_of_an_open_channel(solo, discord, clock, model, language, line):
    service = await solo(model.table(), language=language)
    await after(service, clock, minutes=30)
    discord.say("what is due today?", mention=True)
    await discord.wait_for(lambda: sum(line in each.text for each in discord.messages()) == 3)

    assert not shows_private(service, discord)
    assert all("dentist" not in each.text for each in discord.messages())
    assert "dentist" not in repr(model.requests[0].prompt)
    assert (await discord.slash("ask", question="what is due today?")).ephemeral
    assert "dentist" in (await discord.slash("dashboard")).text


@pytest.mark.parametrize(
    "change",
    [
        lambda world: world.overwrite(CHANNEL, GUILD),
        lambda world: world.overwrite(CHANNEL, STRANGER, allow=Permission.VIEW),
        lambda world: world.overwrite(CHANNEL, ROLE, allow=Permission.VIEW),
        lambda world: world.add_role(ROLE, "team", Permission.ADMINISTRATOR),
    ],
)
async def test_private_rows_leave_as_soon_as_the_channel_opens(solo, discord, change):
    discord.world.make_private(CHANNEL)
    service = await solo()
    assert shows_private(service, discord) and "left out" not in discord.pins()[0].text

    change(discord.world)
    await discord.wait_for(lambda: "left out" in discord.pins()[0].text)
    assert not shows_private(service, discord)


async def test_a_server_with_no_other_person_is_private_until_someone_joins(solo, discord, clock):
    discord.world.keep_only(OWNER)
    discord.world.add_role(402, "music", bot=901)
    discord.world.add_user(901, "music", roles=[402], bot=True)
    service = await solo()
    assert shows_private(service, discord)
    assert not (await finished(discord, discord.slash("ask", question="hello"))).ephemeral

    discord.world.add_user(STRANGER, "stranger")
    assert (await finished(discord, discord.slash("ask", question="hello"))).ephemeral
    await service.tick()
    assert not shows_private(service, discord)

    discord.world.keep_only(OWNER, 901)
    await after(service, clock, hours=6)
    assert shows_private(service, discord)

    discord.world.add_user(STRANGER, "stranger")
    await after(service, clock, seconds=20)
    assert not shows_private(service, discord)


async def test_a_lone_owners_server_is_not_counted_while_nothing_private_is_pinned(start_bot, discord, clock):
    discord.world.keep_only(OWNER)
    clock.advance(hours=3)
    service = await start_bot(BRIEFING, team=False)
    await discord.slash("ticket open", title="Renew", due="today")
    assert await idle_hour(service, clock, discord) == Hour(requests=[], writing=0)

    discord.world.add_user(STRANGER, "stranger")
    await discord.slash("ticket open", title="See the dentist", due="today", private=True)
    await service.tick()
    assert not shows_private(service, discord)


async def test_the_server_is_counted_just_before_a_private_row_is_pinned(start_bot, discord):
    discord.world.keep_only(OWNER)
    service = await start_bot(team=False)
    discord.world.add_user(STRANGER, "stranger")
    await discord.slash("ticket open", title="See the dentist", due="today", private=True)
    await service.tick()
    assert not shows_private(service, discord)


async def test_a_message_of_someone_else_counts_before_the_next_count(solo, discord):
    discord.world.keep_only(OWNER)
    await solo()
    discord.world.add_user(STRANGER, "stranger")
    discord.say("hi all", user=STRANGER, channel=OTHER_CHANNEL)
    await discord.wait_for(lambda: "dentist" not in discord.pins()[0].text)


async def test_a_reminder_in_ones_own_channel_stays_out_of_an_answer_elsewhere(solo, discord, model):
    discord.world.make_private(CHANNEL)
    await solo(model.table() + payroll(CHANNEL))
    for channel in (OTHER_CHANNEL, CHANNEL):
        await said(discord, "which jobs are scheduled?", channel=channel)
    assert ["Raise for Ana" in repr(each.prompt) for each in model.requests] == [False, True]


async def test_a_dashboard_channel_is_judged_by_itself(solo, discord):
    discord.world.make_private(CHANNEL)
    service = await solo(discord=f"dashboard_channel = {OTHER_CHANNEL}")
    assert not shows_private(service, discord, OTHER_CHANNEL) and "left out" in discord.pins(OTHER_CHANNEL)[0].text


async def test_a_waiting_private_message_goes_by_dm_once_the_channel_has_opened(solo, start_bot, make_desk, discord):
    discord.world.make_private(CHANNEL)
    await solo()
    run = await runner.run_now(await make_desk(BRIEFING, team=False), THE_OWNER, "morning")
    assert "dentist" in run.text and run.delivery == "pending"

    discord.world.channels[CHANNEL]["permission_overwrites"] = []
    await start_bot(BRIEFING, team=False)

    assert "dentist" in discord.dms()[0].text and "others can now read" in discord.dms()[0].text
    assert all("dentist" not in each.text for each in discord.messages())


async def test_an_answer_under_way_goes_by_dm_once_the_channel_has_opened(solo, discord, model):
    discord.world.make_private(CHANNEL)
    service = await solo(model.table())
    model.script(Says("See the dentist", then="hang"))
    discord.say("what is due today?", mention=True)
    await model.asked()
    discord.world.overwrite(CHANNEL, GUILD)
    await seen(service, discord)
    model.release()

    await discord.wait_for(lambda: discord.dms() and "comes by DM" in discord.messages()[-1].text)
    assert "dentist" in discord.dms()[0].text


async def test_a_digest_does_not_name_a_private_source_in_the_open(solo, discord, clock, feed):
    tables = feed.write("Paper").source() + feed.source("therapy", private_to=OWNER)
    service = await solo(tables + entry("jobs", "news", "digest", cron="0 8 * * *", sources=["news", "therapy"]))
    await after(service, clock, minutes=30)
    assert len(discord.messages()) == 3 and all("therapy" not in each.text for each in discord.messages())


def test_the_command_line_prints_the_whole_view_but_writes_the_shared_one(cli, tmp_path):
    write_settings(tmp_path, team=False)
    cli("ticket", "open", "See the dentist", "--due", "today", "--private")
    assert "dentist" in cli("dashboard").stdout
    assert "dentist" not in next(tmp_path.rglob("dashboard.json")).read_text()
