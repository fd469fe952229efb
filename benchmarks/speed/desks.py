"""The desks that are measured: their settings, their sources' documents, and their rows."""

import random
from datetime import UTC, datetime, timedelta

from benchmarks.made_up import writer
from dawnpost.core.assistant.transcripts import PastMessage
from dawnpost.core.candidates import Candidate, DeliveryCursor
from dawnpost.core.memory.records import Memory, Provenance
from dawnpost.core.tickets import Ticket
from dawnpost.core.time import When
from dawnpost.desk.memory import history
from dawnpost.desk.search import finding
from dawnpost.desk.today import briefing
from dawnpost.state import candidates, memories, tickets
from tests.standins.calendars import calendar, event
from tests.standins.discord import MEMBER, OWNER
from tests.standins.site import Answer
from tests.support.desks import MORNING, THE_OWNER, entry

SIZES = {"usual": 1_000, "large": 10_000}
"""Tickets and memories. There are ten times as many candidates and messages."""


def morning_zone():
    """One in which it is past ten now, so that neither midnight nor a job's slot comes during a run."""
    return f"Etc/GMT{(datetime.now(UTC).hour + 2) % 24 - 12:+d}"


def tables(site):
    """Serves two calendars and two feeds, and gives the settings that read them."""
    sources = [("work", "calendar", agenda(600, 200)), ("home", "calendar", agenda(100, 200))]
    sources += [(name, "feed", feed(name)) for name in ("news", "releases")]
    return "".join(
        [
            *(entry("sources", name, kind, url=site.serve(f"/{name}", Answer(body))) for name, kind, body in sources),
            MORNING,
            entry("jobs", "weekly", "report", cron="0 17 * * fri"),
        ]
    )


def agenda(count, days):
    """Events of about 400 bytes, three quarters of them past, and a stand-up on each weekday."""
    dice, write = random.Random(count), writer("en")
    today = datetime.now().replace(hour=0, minute=0, second=0)

    def meeting(number):
        start = today + timedelta(days=dice.randrange(days) - days * 3 // 4, hours=dice.randrange(9, 19))
        lines = f"DTSTART:{start:%Y%m%dT%H%M%S}", "DURATION:PT45M", f"LOCATION:Room {number % 9}"
        return event(*lines, f"DESCRIPTION:{write(43)}", uid=f"event-{number}", title=write(4))

    first = f"DTSTART:{today - timedelta(days=days):%Y%m%d}T083000"
    standup = event(first, "DURATION:PT15M", "RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", title="Stand-up")
    return calendar(standup, *map(meeting, range(count)))


def feed(name):
    write = writer("en")
    items = (f"<item><title>{write(7)}</title><link>https://example.org/{name}/{n}</link></item>" for n in range(30))
    return f"<rss><channel>{''.join(items)}</channel></rss>"


async def fill(desk, size):
    dice, now, english, korean = random.Random(size), desk.now(), writer("en"), writer("ko")

    def write(words):
        return korean(words * 2 // 3) if dice.random() < 0.2 else english(words)

    def ago(number, count):
        return now - timedelta(days=365) * (1 - number / count)

    def pick(**weights):
        return dice.choices(list(weights), weights.values())[0]

    def ticket(number):
        status, at = pick(open=12, in_progress=5, blocked=3, done=75, cancelled=5), ago(number, size)
        return Ticket(
            id=0,
            title=write(6),
            details=write(40),
            criteria=(write(6), write(6)),
            labels=(pick(home=1, work=3, school=1),),
            status=status,
            priority=pick(low=20, normal=60, high=18, urgent=2),
            due=dice.choice([None, When(desk.today() + timedelta(days=dice.randrange(-30, 60)))]),
            assignee=dice.choice([None, None, MEMBER]),
            blocked_reason=write(5) if status == "blocked" else "",
            opened_by=OWNER,
            opened_at=at,
            updated_at=at,
            closed_at=at if status in ("done", "cancelled") else None,
        )

    def candidate(number):
        status, url = pick(candidate=70, watch=2, applied=3, dismissed=25), f"https://example.org/{number}"
        at = ago(number, 10 * size)
        return Candidate(id=0, title=write(7), url=url, summary=write(20), status=status, source="news", found_at=at)

    def memory(number):
        at = ago(number, size)
        return Memory(
            text=write(10), author=OWNER, provenance=(Provenance("said", at),), confirmed_at=at, audience=OWNER
        )

    def message(number):
        author = ("user", "assistant")[number % 2]
        return PastMessage(str(number), str(number // 20), author, ago(number, 10 * size), write(22))

    async with desk.db.transaction() as sql:
        for number in range(size):
            await tickets.add(sql, ticket(number), desk.zone)
            await memories.save(sql, memory(number))
        await candidates.add(sql, list(map(candidate, range(10 * size))))
        await candidates.advance_cursor(
            sql, DeliveryCursor(briefing.MAIN_RECIPIENT, 10 * size, at=now - timedelta(hours=3))
        )
    await finding.catch_up(desk)
    async for _ in history.import_messages(desk, THE_OWNER, list(map(message, range(10 * size)))):
        pass
