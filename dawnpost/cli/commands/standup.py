"""`dawnpost standup` and `dawnpost away`."""

from datetime import date, datetime, timedelta

import click
from msgspec.structs import replace

from dawnpost.cli.running import NUMBER, Output, on_desk
from dawnpost.core import tickets
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.errors import Refused
from dawnpost.core.people import Actor, id_text
from dawnpost.core.standups import BLOCKERS_LIMIT, Answer, mark_of, read_said, shape
from dawnpost.desk import absences, roster
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import away
from dawnpost.desk.standups import answers, cards, summary
from dawnpost.state import standups

_JOB = click.option("--job", metavar="NAME", default="", help="Which stand-up, if there are several.")


@click.group("standup")
def command() -> None:
    """Read and answer stand-ups."""


@command.command()
@_JOB
@click.option("--day", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="The latest unless given.")
@on_desk
async def show(desk: Desk, actor: Actor, job: str, day: datetime | None) -> Output:
    """Show a day's summary."""
    days = (day.date(), day.date()) if day else (date.min, desk.today() + timedelta(days=1))
    held = [each for each in await standups.between(desk.db.read, actor.id, *days) if job in ("", each.job)]
    if not held:
        raise Refused("standups.none_held")
    stands = await summary.read(desk, desk.db.read, await answers.job_of(desk, held[0]), held[0])
    names = await answers.names(desk)
    data = {
        "job": held[0].job,
        "day": held[0].day,
        "answers": [shape(Answer(held[0], turn, names.get(turn.user, str(turn.user)))) for turn in stands.answers],
        **{name: [id_text(user) for user in getattr(stands, name)] for name in ("missing", "later", "away")},
    }
    return Output(data, lambda: summary.draw(desk.texts, stands))


@command.command()
@_JOB
@click.option("--done", metavar="TEXT", help="What you did, besides what the desk knows.")
@click.option("--next", "coming", metavar="TEXT", help="What you will do.")
@click.option("--blocker", "blockers", metavar="TEXT", multiple=True, help="What holds you up. Empty for nothing.")
@click.option("--dry-run", is_flag=True, help="Show it filled in, and send nothing.")
@on_desk
async def answer(
    desk: Desk, actor: Actor, job: str, done: str | None, coming: str | None, blockers: tuple[str, ...], dry_run: bool
) -> Output:
    """Send your stand-up, or change its words."""
    turn = (await answers.join(desk, actor, (await answers.current(desk, actor, job)).id)).turn
    old = turn.said
    said = read_said(
        old.done if done is None else done, old.next if coming is None else coming, "\n".join(blockers or old.blockers)
    )
    if dry_run:
        sheet = await answers.own_sheet(desk, desk.db.read, actor, turn.id)
        sheet = replace(sheet, turn=replace(sheet.turn, said=said))
    else:
        sheet = await answers.send(desk, actor, turn.id, said)
    card = await cards.draw(desk, desk.db.read, sheet.job, sheet.standup, sheet.turn)
    name = (await answers.names(desk)).get(actor.id, str(actor.id))
    return Output(shape(Answer(sheet.standup, sheet.turn, name)), lambda: card)


@command.command("list")
@click.option("--member", metavar="NAME", help="Only this member's.")
@click.option("--limit", type=click.IntRange(1, 10_000), default=20, show_default=True)
@on_desk
async def show_list(desk: Desk, actor: Actor, member: str | None, limit: int) -> Output:
    """List past answers, the latest day first."""
    users = [(await roster.find(desk, actor, member)).id] if member else []
    t, found = desk.texts, await answers.past(desk, actor.id, users, limit=limit)

    def section(each: Answer) -> Section:
        lines = [*summary.fact_lines(t, each.turn.facts), *summary.said_lines(t, each.turn.said)]
        return Section(t("standups.listed", answer=each), [Row(line) for line in lines or [t("standups.card.nothing")]])

    def document() -> Document:
        return Document(None, [section(each) for each in found]) if found else Document.saying(t("standups.no_answers"))

    return Output([shape(each) for each in found], document)


@command.command()
@click.argument("answer_id", metavar="ANSWER", type=NUMBER)
@click.option(
    "--blocker", type=click.IntRange(1, BLOCKERS_LIMIT), default=1, help="Which of them; the first if not given."
)
@on_desk
async def ticket(desk: Desk, actor: Actor, answer_id: int, blocker: int) -> Output:
    """Make a ticket of an answer's blocker, or show the one that it has."""
    turn = await standups.turn(desk.db.read, answer_id)
    text = "".join(turn.said.blockers[blocker - 1 : blocker]) if turn else ""
    made = await answers.make_ticket(desk, actor, answer_id, mark_of(text))
    return Output(tickets.shape(made), lambda: Document.saying(desk.texts("standups.its_ticket", ticket=made)))


@click.command("away")
@click.argument("until", required=False)
@click.option("--from", "start", metavar="DAY", default="", help="The first day away; today unless given.")
@click.option("--back", is_flag=True, help="End the present absence, or else take back the next.")
@on_desk
async def away_command(desk: Desk, actor: Actor, until: str | None, start: str, back: bool) -> Output:
    """Say that you are away through the day UNTIL, and list who is away."""
    if back:
        await absences.withdraw(desk, actor, actor.id)
    if until or start:
        await absences.announce(desk, actor, actor.id, until or start, start)
    data = [
        {"user": id_text(each.user), "first": each.first, "last": each.last, "from_calendar": not each.id}
        for each in await absences.coming(desk, actor.id)
    ]
    panel = await away.panel(desk, actor)
    return Output(data, lambda: panel)
