"""`/candidate`, and the controls on candidates."""

from dawnpost.bot.commands.tickets import receipt
from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.core.candidates import STATUSES, Status
from dawnpost.core.documents import MOST_CHOICES, Button, Document, Form
from dawnpost.desk.panels import candidates as panels
from dawnpost.desk.panels.news import sorting
from dawnpost.desk.sources import candidates, news
from dawnpost.desk.today import briefing
from dawnpost.state import candidates as candidate_rows

routes = Routes("candidates")


async def _suggest(call: Call, typed: str) -> list[tuple[str, str | int]]:
    return [
        (each.title, each.id)
        for each in await candidate_rows.matching(call.desk.db.read, call.actor.id, typed, MOST_CHOICES)
    ]


@routes.command("candidates list", Option("status", choices=STATUSES))
@routes.action("candidates")
async def show_list(call: Call) -> Document:
    status = call.word(0, STATUSES, call.values.get("status", "candidate"))
    return await panels.panel(call.desk, call.actor, status, call.number(1, 0))


@routes.action("candidate")
async def show(call: Call) -> Document:
    return panels.detail(call.t, await candidates.get(call.desk, call.actor, call.number(0)))


async def _mark(call: Call, candidate_id: int, status: Status) -> Document:
    candidate = await candidates.mark(call.desk, call.actor, candidate_id, status)
    return panels.detail(call.t, candidate).with_notice(call.t(f"candidates.did.{status}"))


@routes.command(
    "candidates mark", Option("candidate", "integer", True, suggest=_suggest), Option("status", "text", True, STATUSES)
)
async def mark(call: Call) -> Document:
    return await _mark(call, call.values["candidate"], call.values["status"])


@routes.action("candidate.mark")
async def click_mark(call: Call) -> Document:
    return await _mark(call, call.number(0), call.word(1, STATUSES))


async def _sorting(call: Call) -> Document:
    cursor = await briefing.cursor_of(call.desk, call.text(0))
    return sorting(call.t, await news.gather(call.desk, call.actor.id, cursor), call.number(1, 0))


@routes.action("sort")
async def sort(call: Call) -> Document:
    return await _sorting(call)


@routes.action("sort.mark")
async def sort_one(call: Call) -> Document:
    marked = await candidates.mark(call.desk, call.actor, call.number(2), call.word(3, STATUSES))
    if marked.status == "candidate":
        return await _sorting(call)
    undo = Button(call.t.plain("candidates.do.candidate"), "sort.mark", (*call.args[:3], "candidate"))
    return (await _sorting(call)).with_notice(call.t("candidates.sort.did", candidate=marked), undo)


@routes.action("candidate.add")
async def ask_for_one(call: Call) -> Form:
    return panels.add_form(call.t)


@routes.command("candidates add", Option("title", required=True), Option("url"))
@routes.action("candidate.add.submit")
async def add(call: Call) -> Document:
    title, url, private = call.values.get("title", ""), call.values.get("url", ""), call.values.get("audience") == "me"
    candidate = await candidates.add(call.desk, call.actor, title, url, private=private)
    return panels.detail(call.t, candidate).with_notice(call.t("candidates.did.add"))


@routes.action("candidate.ticket")
async def make_ticket(call: Call) -> Document:
    return await receipt(call, await candidates.make_ticket(call.desk, call.actor, call.number(0)), "from_candidate")
