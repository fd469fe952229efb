"""`/remember`, `/memory`, `/privacy`, `/forget-me`, and the Memory panel's controls."""

from typing import Literal

from msgspec.structs import replace

from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.credentials import MASK
from dawnpost.core.documents import MOST_CHOICES, Button, Document, Form, Row, Section, controls
from dawnpost.core.errors import Refused
from dawnpost.core.memory import statements
from dawnpost.core.memory.records import Provenance, Status
from dawnpost.core.people import DESK
from dawnpost.desk.conversations.sessions import Turns
from dawnpost.desk.memory import memories, policy, questions, retrieval
from dawnpost.desk.panels import dreaming
from dawnpost.desk.panels import memory as panels
from dawnpost.desk.transfer import forgetting
from dawnpost.state import memories as memory_rows
from dawnpost.state import sessions

routes = Routes("memory")


def _picker(status: Status) -> Option:
    async def suggest(call: Call, typed: str) -> list[tuple[str, str | int]]:
        found = await memory_rows.matching(call.desk.db.read, call.actor.id, status, typed, MOST_CHOICES)
        return [(each.text, each.id) for each in found]

    return Option("memory", "integer", True, suggest=suggest)


def _id(call: Call) -> int:
    return int(call.values["memory"]) if "memory" in call.values else call.number(0)


@routes.command("remember", Option("text", required=True), Option("scope", choices=("me", "desk")))
@routes.action("memory.add.submit")
async def remember(call: Call) -> Document:
    text, scope = call.values.get("text", ""), call.text(0, call.values.get("scope", "me"))
    try:
        change = await memories.remember(call.desk, call.actor, text, for_desk=scope == "desk", anyway=_insists(call))
    except memories.NotAMemory as refused:
        move = None
        if form := await panels.better_place(call.desk, call.actor.id, refused.refusal, text, private=scope != "desk"):
            move = Button(form.title, "draft", (call.drafts.keep(call.actor.id, form),), "primary")
        return panels.refusal(call.t, refused, text, move, _anyway(call, refused, "add", scope, text))
    return panels.receipt(call.t, change)


def _anyway(
    call: Call, refused: memories.NotAMemory, what: Literal["add", "edit"], target: str | int, text: str
) -> Button | None:
    """A button that opens the form again, so that sending it overrules the refusal. None if the refusal is final."""
    if refused.refusal.certainty == "final":
        return None
    label = call.t.plain("memory.do.anyway")
    form = replace(panels.text_form(call.t, what, target, "anyway", value=text), title=label)
    return Button(label, "draft", (call.drafts.keep(call.actor.id, form),))


def _insists(call: Call) -> bool:
    return call.text(1, "") == "anyway"


async def _request(call: Call) -> tuple[SessionEvent, statements.Request]:
    """The user's own "remember that…" which was refused, from the stored message."""
    for said in await sessions.past_events(call.desk.db.read, call.actor.id, [call.number(0)]):
        if said.author == call.actor.id and (request := statements.request_in(said.text)):
            return said, request
    raise Refused("memory.not_said")


@routes.action("memory.anyway")
async def remember_anyway(call: Call) -> Document:
    said, request = await _request(call)
    source, session = Provenance("said", said.at, said.id, said.text), said.session if request.for_session else None
    if MASK in (text := dict(call.desk.kept(Turns).unmasked).get(said.id, request.text)):
        raise Refused("memory.not_said")
    memory = memories.draft(call.desk, call.actor, text, source, session=session, anyway=True)
    return panels.receipt(call.t, await memories.add(call.desk, memory))


@routes.action("memory.move")
async def move(call: Call) -> Form:
    said, request = await _request(call)
    refusal, private = policy.judge(request.text), said.audience != DESK
    if refusal and (
        form := await panels.better_place(call.desk, call.actor.id, refusal, request.text, private=private)
    ):
        return form
    raise Refused("memory.not_said")


@routes.command("memory list", Option("view", choices=panels.TABS))
@routes.action("memory")
async def show_panel(call: Call) -> Document:
    tab = call.word(0, panels.TABS, call.values.get("view", "mine"))
    return await panels.panel(call.desk, call.actor, tab, call.number(1, 0))


@routes.command("memory show", _picker("active"))
@routes.action("memory.show")
async def show(call: Call) -> Document:
    return await panels.detail(call.desk, call.actor, await memories.get(call.desk, call.actor, _id(call)))


@routes.action("memory.add")
async def ask_for_one(call: Call) -> Form:
    return panels.text_form(call.t, "add", call.word(0, panels.TABS))


@routes.action("memory.search")
async def ask_for_words(call: Call) -> Form:
    return panels.text_form(call.t, "search")


@routes.command("memory search", Option("query", required=True))
@routes.action("memory.search.submit")
async def search(call: Call) -> Document:
    query = call.values.get("query") or call.values.get("text", "")
    return panels.found(call.t, query, await retrieval.search_memories(call.desk, call.actor.id, query))


@routes.command("memory edit", _picker("active"))
@routes.action("memory.edit")
async def ask_for_new_words(call: Call) -> Form:
    memory = await memories.get_own(call.desk, call.actor, _id(call))
    return panels.text_form(call.t, "edit", memory.id, value=memory.text)


@routes.action("memory.edit.submit")
async def edit(call: Call) -> Document:
    memory_id, text = call.number(0), call.values.get("text", "")
    try:
        change = await memories.edit(call.desk, call.actor, memory_id, text, anyway=_insists(call))
    except memories.NotAMemory as refused:
        if anyway := _anyway(call, refused, "edit", memory_id, text):
            return panels.refusal(call.t, refused, text, anyway)
        raise
    return panels.receipt(call.t, change)


@routes.command("memory accept", _picker("proposed"))
@routes.action("memory.accept")
async def accept(call: Call) -> Document:
    change = await memories.accept(call.desk, call.actor, _id(call))
    if call.text(1, "") != "queue" or change.replaced or change.rivals:
        return panels.receipt(call.t, change)
    queue = await panels.panel(call.desk, call.actor, "queue")
    return queue.with_notice(call.t("memory.did.created", memory=change.memory))


@routes.action("memory.replace")
async def replace_with(call: Call) -> Document:
    return panels.receipt(call.t, await memories.replace_with(call.desk, call.actor, call.number(0), call.number(1)))


@routes.action("memory.dismiss")
async def dismiss(call: Call) -> Document:
    await memories.dismiss(call.desk, call.actor, call.number(0))
    return (await panels.panel(call.desk, call.actor, "queue")).with_notice(call.t("memory.did.dismiss"))


@routes.command("memory forget", _picker("active"))
@routes.action("memory.forget")
async def ask_to_forget(call: Call) -> Document:
    t, memory = call.t, await memories.get_own(call.desk, call.actor, _id(call))
    sure = Button(t.plain("memory.do.forget"), "memory.forget.sure", (memory.id,), "danger")
    rows = [Row(t("memory.sure", memory=memory)), *await panels.forgetting(call.desk, memory, done=False)]
    return Document(None, [Section(None, rows), controls([sure, panels.back(t)])], "warning")


@routes.action("memory.forget.sure")
async def forget(call: Call) -> Document:
    await forgetting.forget(call.desk, call.actor, call.number(0))
    return (await panels.panel(call.desk, call.actor)).with_notice(call.t("memory.did.forget"))


@routes.command("memory export")
@routes.action("memory.export")
async def export(call: Call) -> Document:
    said = Document.saying(call.t("memory.did.export"), panels.back(call.t))
    return replace(said, files=(await panels.export(call.desk, call.actor),))


@routes.command("memory dreams")
async def show_report(call: Call) -> Document:
    return await dreaming.report(call.desk, call.actor)


@routes.action("memory.skill")
async def show_skill(call: Call) -> Document:
    return dreaming.skill(call.t, await questions.get(call.desk, call.actor, call.number(0)))


@routes.action("memory.answer")
async def answer(call: Call) -> Document:
    word = call.word(1, ("yes", "no"))
    question = await questions.answer(call.desk, call.actor, call.number(0), yes=word == "yes")
    return (await panels.panel(call.desk, call.actor)).with_notice(call.t(f"dreaming.did.{question.kind}_{word}"))


@routes.command("privacy")
async def privacy(call: Call) -> Document:
    return panels.privacy(call.desk)


@routes.action("memory.more")
async def more(call: Call) -> Document | Form | None:
    return await {"dream": show_report, "export": export, "privacy": privacy}[call.word(0, panels.MORE)](call)


@routes.command("forget-me")
@routes.action("memory.erase")
async def ask_to_erase(call: Call) -> Document:
    t = call.t
    sure = Button(t.plain("privacy.do.sure"), "memory.erase.sure", style="danger")
    return Document.saying(t("privacy.sure"), panels.button(t, "export"), sure, panels.back(t), tone="bad")


@routes.action("memory.erase.sure")
async def erase(call: Call) -> Document:
    await forgetting.forget_me(call.desk, call.actor)
    return Document.saying(call.t("privacy.erased", left=forgetting.left_in_settings(call.desk, call.actor.id)))
