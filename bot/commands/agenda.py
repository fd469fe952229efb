"""Paging from Today to any day or week."""

from contextlib import suppress
from datetime import date

from dawnpost.bot.routes import Call, Routes
from dawnpost.core.documents import Document, Form
from dawnpost.core.errors import Refused
from dawnpost.desk.panels import calendar as panels
from dawnpost.desk.today import calendar

routes = Routes("agenda")


@routes.action("agenda")
async def show(call: Call) -> Document:
    return await panels.panel(call.desk, call.actor.id, call.word(0, calendar.SPANS), _day(call), call.number(2, 0))


def _day(call: Call) -> date:
    with suppress(ValueError):
        if abs((day := date.fromisoformat(call.text(1))) - call.desk.today()) <= calendar.REACH:
            return day
    raise Refused("discord.unknown_control")


@routes.action("agenda.ask")
async def ask(call: Call) -> Form:
    return panels.form(call.t)


@routes.action("agenda.go")
async def go(call: Call) -> Document:
    return await panels.panel(call.desk, call.actor.id, *calendar.find(call.desk, call.values.get("day", "")))
