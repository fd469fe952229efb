"""Stores a small database of today's format, with every table in use, for the tests of later migrations.

python -m scripts.format_fixture    writes tests/state/formats/NNNN.db.gz. It needs the test extra.
"""

import asyncio
import gzip
import sqlite3
import struct
from contextlib import closing
from datetime import timedelta

from dawnpost.core.alerts import Origin, Signal
from dawnpost.core.assistant.sessions import Image
from dawnpost.core.errors import Phrase
from dawnpost.core.facts import Tile
from dawnpost.core.imports import Seen
from dawnpost.core.memory.dreams import DreamQuestion, Workflow
from dawnpost.core.people import DESK
from dawnpost.core.standups import Said
from dawnpost.core.ticket_runs import TicketRun
from dawnpost.demo.desk import demo_desk, run_briefing
from dawnpost.demo.sample_work import CERTIFICATE, DOCS_SITE
from dawnpost.demo.scene import Scene
from dawnpost.desk import absences
from dawnpost.desk.alerts import alerts, announcing
from dawnpost.desk.jobs import jobs, reminders, schedules
from dawnpost.desk.memory import memories, retrieval
from dawnpost.desk.search import finding
from dawnpost.desk.settings import job_times
from dawnpost.desk.standups import answers, asking
from dawnpost.desk.tickets import artifacts, entries, threads, tickets
from dawnpost.desk.tickets.closing import close
from dawnpost.desk.today import duties, health
from dawnpost.desk.transfer import forgetting, imports
from dawnpost.state import added_sources, compactions, dreams, outbox, preferences, retention, ticket_runs, webhooks
from dawnpost.state.imports import Accepted, Undo, keep_undo
from dawnpost.state.search import vectors
from tests.standins.model import KEY, Calls, ModelStandIn
from tests.state.formats import FOLDER
from tests.support.desks import FakeClock
from tests.support.talking import behave, say

OWNER = Scene.OWNER
PUBLISH_THE_POST = 6
PIXEL = Image("image/gif", "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")


async def work_on_tickets(desk):
    await artifacts.add_attachment(desk, OWNER, CERTIFICATE, "renewal.txt", b"Port 80 is open again.\n", final=True)
    await threads.want(desk, OWNER, CERTIFICATE)
    await entries.start_work(desk, OWNER, CERTIFICATE)
    await duties.snooze(desk, OWNER, f"t{CERTIFICATE}", 1)
    # The page is 404 at first, so this close is left waiting.
    await close(desk, OWNER, PUBLISH_THE_POST, wait_minutes=60)
    draft = tickets.Draft(title="Build the Day 3 post", checks=["built path=posts/day-3.html"])
    built = (await close(desk, OWNER, (await tickets.open_ticket(desk, OWNER, draft)).id)).ticket
    steps = {"steps": ("Build the site",), "checks": ("built",), "verified_at": built.closed_at}
    ended = {"ending": "closed", "started_at": desk.now(), "step_at": desk.now(), "ended_at": desk.now()}
    async with desk.db.transaction() as sql:
        await ticket_runs.save(sql, TicketRun(ticket=built.id, runner="coder", actor=OWNER.id, **ended))
        await dreams.keep_workflow(sql, Workflow(ticket=built.id, title=built.title, audience=DESK, **steps))


async def converse(desk, model):
    model.script(Calls("ticket_open", title="Order toner"), "It is ready for you to confirm.")
    trace = await say(desk, "Open a ticket to order toner for the printer", OWNER, images=[PIXEL])
    await retrieval.index_events(desk)
    await finding.catch_up(desk)
    mistaken = await memories.remember(desk, OWNER, "My bicycle is green")
    week = {"asked_at": desk.now(), "expires_at": desk.now() + timedelta(days=7)}
    async with desk.db.transaction() as sql:
        await compactions.save(sql, trace.session, state={"goal": "Order toner"})
        await dreams.ask(sql, DreamQuestion(kind="skill", subject="Publish", draft="# Publish", audience=DESK, **week))
        await vectors.start_over(sql, "fixture")
        await vectors.add(sql, [(each, struct.pack("<2f", 0.6, 0.8)) for each in await vectors.unembedded(sql, 99)])
    await forgetting.forget(desk, OWNER, mistaken.memory.id)


async def personalise(desk):
    now = desk.now()
    table = await schedules.understand(desk, OWNER, schedules.Wish(kind="reminder", when="tomorrow 9am", text="Call"))
    await schedules.save(desk, OWNER, (await schedules.draft(desk, OWNER, table)).id)
    await job_times.move(desk, OWNER, desk.settings.jobs[0].name, words="7:45")
    await imports.keep(desk, OWNER, Accepted([Seen("A tracing tool", "https://example.org/tracing", "watch")]))
    await memories.remember(desk, OWNER, "My time zone is Asia/Seoul")
    feed = {"kind": "feed", "url": "https://example.org/feed.xml", "added_by": OWNER.id, "owner": OWNER.id}
    async with desk.db.transaction() as sql:
        await added_sources.add(sql, added_sources.Added("example", feed, OWNER.id, DESK))
        await keep_undo(sql, OWNER.id, now, Undo(memories=[1]))
        await preferences.save_hours(sql, preferences.Preferences(OWNER.id, notice_minutes=(60,)))
        await preferences.record_notice(sql, OWNER.id, f"t{DOCS_SITE}", now + timedelta(hours=1), 60, now)


async def deliver_half(desk):
    now = desk.now()
    await run_briefing(desk)
    await health.record_incident(desk, "delivery", Phrase.of("discord.no_channel", channel=200))
    async with desk.db.transaction() as sql:
        briefing = (await outbox.pending(sql))[-1]
        await outbox.set_first_try(sql, briefing, now)
        await outbox.record_part(sql, briefing.id, 0, 400)
        await sql.rows("INSERT OR IGNORE INTO waiting SELECT 'desk', max(id), ?, NULL FROM candidates", now)
        await sql.rows("INSERT OR IGNORE INTO live_messages (outbox, topic) VALUES (?, 'fixture')", briefing.id)
        await webhooks.claim(sql, "blog", ["delivery-1"], now)
        await webhooks.publish(sql, webhooks.Published("blog", Tile(title="Day 2", state="ok"), now, DESK), 10)


async def raise_an_alert(desk):
    async with desk.db.transaction() as sql:
        signal = Signal(key="disk", title="The disk is full", severity="critical")
        await alerts.receive(desk, sql, Origin(kind="webhook", name="blog"), [signal])
    await announcing.announce(desk)


async def hold_a_standup(desk):
    job = jobs.read(desk, "daily", {"kind": "standup", "cron": "30 9 * * *"})
    sheet = await answers.join(desk, OWNER, (await asking.open_day(desk, job, desk.today())).id)
    await answers.send(desk, OWNER, sheet.turn.id, Said(next="Write", blockers=("No review",)))
    await absences.announce(desk, OWNER, OWNER.id, "friday")


async def remind_a_teammate(desk):
    batch = await reminders.draft(desk, OWNER, "Send the invoice", "friday 9:00", Scene.TEAMMATE.id, is_role=False)
    await reminders.send(desk, OWNER, batch.id)
    await reminders.set_muted(desk, OWNER, Scene.TEAMMATE.id, muted=True)


async def prune_a_candidate(desk):
    async with desk.db.transaction() as sql:
        oldest = "SELECT min(id) FROM candidates WHERE status = 'candidate' AND ticket IS NULL"
        long_ago = desk.now() - timedelta(days=400)
        await sql.rows(f"UPDATE sightings SET listed = 0, gone_at = ? WHERE candidate = ({oldest})", long_ago)
        names = [source.name for source in desk.settings.sources]
        await retention.prune_candidates(sql, desk.now() - timedelta(days=365), names, desk.now())


def packed(desk):
    path = desk.db.path.with_name("fixture.db")
    with closing(sqlite3.connect(desk.db.path)) as connection:
        connection.execute("VACUUM INTO ?", [str(path)])
    return gzip.compress(path.read_bytes(), mtime=0)


async def main():
    with ModelStandIn() as model:
        behave(model)
        async with demo_desk("en", FakeClock(), {"model": {"base_url": model.url}}, environ=KEY) as desk:
            await converse(desk, model)
            for step in (
                work_on_tickets,
                personalise,
                deliver_half,
                raise_an_alert,
                hold_a_standup,
                remind_a_teammate,
                prune_a_candidate,
            ):
                await step(desk)
            path = FOLDER / f"{len(desk.db.migrations):04}.db.gz"
            path.write_bytes(packed(desk))
    print(f"{path}: {path.stat().st_size // 1024} KiB")


if __name__ == "__main__":
    asyncio.run(main())
