"""`/standup`, `/away`, and the buttons of a stand-up."""

from msgspec.structs import replace

from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.core.documents import Button, Document, Form, controls
from dawnpost.core.people import DESK
from dawnpost.core.standups import read_said
from dawnpost.desk import absences
from dawnpost.desk.panels import away
from dawnpost.desk.standups import answers, cards, summary
from dawnpost.desk.standups.answers import Sheet

routes = Routes("standups")


async def _suggest_jobs(call: Call, typed: str) -> list[tuple[str, str | int]]:
    listed = await answers.jobs_for(call.desk, call.actor)
    return [(job.name, job.name) for job in listed if typed.casefold() in job.name.casefold()]


async def _card(call: Call, sheet: Sheet, *, public: bool = False) -> Document:
    return await cards.draw(call.desk, call.desk.db.read, sheet.job, sheet.standup, sheet.turn, public=public)


@routes.command("standup", Option("name", suggest=_suggest_jobs))
@routes.action("standup.now")
async def show_current(call: Call) -> Document:
    standup = await answers.current(call.desk, call.actor, call.values.get("name", call.text(0, "")).strip())
    card = await _card(call, await answers.join(call.desk, call.actor, standup.id))
    if not standup.posted or standup.audience not in (DESK, call.actor.id):
        return card
    button = Button(call.t.plain("standups.do.summary"), "standup", (standup.id,))
    return replace(card, sections=[*card.sections, controls([button])])


@routes.action("standup")
async def show_summary(call: Call) -> Document:
    standup = await answers.get(call.desk, call.actor, call.number(0))
    job = await answers.job_of(call.desk, standup)
    return summary.draw(call.t, await summary.read(call.desk, call.desk.db.read, job, standup))


@routes.action("standup.mine")
async def show_own(call: Call) -> Document:
    return await _card(call, await answers.join(call.desk, call.actor, call.number(0), call.interaction.channel_id))


@routes.action("standup.write")
async def write(call: Call) -> Form:
    sheet = await answers.own_sheet(call.desk, call.desk.db.read, call.actor, call.number(0))
    return cards.form(call.t, sheet.standup, sheet.turn)


@routes.action("standup.send")
async def send(call: Call) -> Document:
    return await _sent(call, await answers.send(call.desk, call.actor, call.number(0)))


@routes.action("standup.save")
async def save(call: Call) -> Document:
    said = read_said(*(call.values.get(name, "") for name in ("done", "next", "blockers")))
    return await _sent(call, await answers.send(call.desk, call.actor, call.number(0), said))


async def _sent(call: Call, sheet: Sheet) -> Document:
    """The card that was clicked, as it stands now."""
    message = call.interaction.message
    call.reply.take_over()
    return await _card(call, sheet, public=bool(message and message.guild and not message.flags.ephemeral))


@routes.action("standup.ticket")
async def make_ticket(call: Call) -> Document:
    ticket = await answers.make_ticket(call.desk, call.actor, call.number(0), call.text(1))
    button = Button(call.t.plain("common.open"), "ticket", (ticket.id,))
    return Document.saying(call.t("standups.its_ticket", ticket=ticket), button)


@routes.command("away", Option("until"), Option("from"), Option("member", "user"))
async def announce(call: Call) -> Document:
    until, start = call.values.get("until", ""), call.values.get("from", "")
    if not (until or start):
        return await away.panel(call.desk, call.actor)
    user = int(call.values.get("member", call.actor.id))
    absence = await absences.announce(call.desk, call.actor, user, until or start, start)
    return (await away.panel(call.desk, call.actor)).with_notice(call.t("standups.away.set", absence=absence))


@routes.action("away.back")
async def come_back(call: Call) -> Document:
    await absences.withdraw(call.desk, call.actor, call.number(0), call.number(1))
    return await away.panel(call.desk, call.actor)
