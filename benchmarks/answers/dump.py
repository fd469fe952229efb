"""What a simple bot would send: all that the asker may see, as plain lists, cut to a fixed size."""

from datetime import timedelta

from dawnpost.agent.apis.exchange import Prompt
from dawnpost.core.assistant.pack import cut_to
from dawnpost.desk.jobs import jobs
from dawnpost.desk.sources import sources
from dawnpost.desk.today import agenda, duties, systems
from dawnpost.state import lookups, memories, people, tickets

TOKENS = 3000
INSTRUCTION = (
    "You are the assistant of a team's operations desk. Answer the question from the data below, in one or two short "
    "sentences. If the data does not say, say that you do not know."
)


async def dump_of(desk, plan, viewer):
    """The calendar comes last, so that a cut takes only its farthest days."""
    sql, today = desk.db.read, desk.today()
    names, zones = await people.names(sql), {step[1]: step[3] for step in plan["steps"] if step[2] == "zone"}
    states = await sources.states(desk, sources.visible(desk, viewer))
    last = today + timedelta(30)
    stored = await agenda.stored_events(desk, viewer, today - timedelta(7), last)
    events, _ = await agenda.as_seen(desk, viewer, stored, sources.stored_days(desk), None)
    every = [each for view in ("active", "closed") for each in await tickets.in_view(sql, viewer, view, 100)]
    deadlines = await duties.all_deadlines(desk, viewer, sources.stored_days(desk)[1])
    errors = await systems.errors(desk, viewer, desk.now() - timedelta(1))
    sections = {
        "People": [f"{name}, time zone {zones.get(user, desk.zone.key)}" for user, name in names.items()],
        "Notes": [each.text for each in await memories.visible(sql, viewer)],
        "Tickets": [await _ticket(desk, each, names) for each in sorted(every, key=lambda each: each.id)],
        "Deadlines": [f"{d.fact.title}: due {_when(desk, d.fact.due)}, {d.fact.submission}" for d in deadlines],
        "Status": [f"{each.title}: {each.state}, {each.text}" for each in await systems.tiles(desk, viewer, states)],
        "Errors": [f"{each.source}: {each.text}" for each in errors],
        "Sources": [f"{each.name}: {each.status}" for each in states],
        "Jobs": [_job(desk, each) for each in await jobs.standings(desk, viewer) if each.last_run],
        "News": [each.title for each in await lookups.latest_new(sql, viewer, 0, 20)],
        "Calendar": [_event(desk, each) for each in events],
    }
    head = (
        f"It is {desk.now().astimezone(desk.zone):%A %d %B %Y, %H:%M} in {desk.zone.key}. The user is {names[viewer]}."
    )
    lists = ("\n- ".join([f"{title}:", *lines]) for title, lines in sections.items())
    return cut_to("\n\n".join([head, *lists]), TOKENS)


def prompt_of(dump, question):
    return Prompt(INSTRUCTION, (), f"{dump}\n\nQuestion: {question}", (), (), None)


def _when(desk, moment):
    return f"{moment.start(desk.zone).astimezone(desk.zone):%a %-d %b{'' if moment.all_day else ' %H:%M'}}"


def _event(desk, each):
    event = each.fact
    days = (event.end.day(desk.zone) - event.start.day(desk.zone)).days
    length = (
        f" for {days} days" if event.start.all_day else f"-{event.end.start(desk.zone).astimezone(desk.zone):%H:%M}"
    )
    return (
        f"{_when(desk, event.start)}{length}: {', '.join(filter(None, [event.title, event.location]))} ({each.source})"
    )


async def _ticket(desk, ticket, names):
    history = await tickets.history(desk.db.read, ticket)
    fields = [
        f"#{ticket.id} {ticket.title}: {ticket.status}",
        ticket.blocked_reason,
        f"assigned to {names[ticket.assignee]}" if ticket.assignee else "unassigned",
        ticket.priority != "normal" and f"{ticket.priority} priority",
        ticket.due and f"due {_when(desk, ticket.due)}",
        ticket.closed_at and f"closed {ticket.closed_at.astimezone(desk.zone):%a %-d %b}",
        *(f"{each.kind}: {each.detail['text']}" for each in history if each.kind in ("note", "decision")),
    ]
    return ", ".join(filter(None, fields))


def _job(desk, standing):
    run, job = standing.last_run, standing.job
    error = desk.texts.plain_phrase(run.error) if run.error else ""
    output = " ".join(f"{error} {run.text if job.kind == 'command' else ''}".split())
    day = f"{run.finished_at.astimezone(desk.zone):%a %-d %b}"
    return f"{job.name} (cron {job.cron}): last run {day}, {run.status}. {output}"
