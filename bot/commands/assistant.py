"""`/ask`, `/new` and `/usage`, "Ask about this", and the controls on an answer."""

from collections.abc import Awaitable, Callable

import discord

from dawnpost.agent.changes import proposals
from dawnpost.agent.context.question import Question, Said
from dawnpost.bot.routes import Call, Option, Routes
from dawnpost.bot.talk import places, surroundings
from dawnpost.bot.talk.answering import Answering
from dawnpost.core.assistant.traces import Trace
from dawnpost.core.documents import Document, Field, Form
from dawnpost.core.errors import Refused
from dawnpost.core.people import Actor
from dawnpost.desk.conversations import sessions
from dawnpost.desk.conversations.sessions import Turns
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import answer, health, why
from dawnpost.desk.tickets import tickets
from dawnpost.state import outbox, traces

routes = Routes("assistant", personal=False)

_ABOUT = ("briefing", "ticket")


async def _spot(call: Call, *, private: bool) -> places.Spot:
    interaction, dm = call.interaction, call.interaction.guild_id is None
    return await places.spot_of(
        call.desk, call.actor, interaction.channel_id or 0, interaction.channel, dm=dm, private=private
    )


def _bot(call: Call) -> int:
    user = call.interaction.client.user
    return user.id if user else 0


def _attached(call: Call) -> list[discord.Attachment]:
    resolved = dict(call.interaction.data or {}).get("resolved")
    found = resolved.get("attachments", {}) if isinstance(resolved, dict) else {}
    return [discord.Attachment(data=each, state=call.interaction._state) for each in found.values()]


async def _answer(call: Call, *, ticket: int | None = None, about: Said | None = None) -> None:
    """Answers a question: privately, unless the place is the asker's own (a DM, or the channel of a desk of one)."""
    desk, actor, spot = call.desk, call.actor, await _spot(call, private=False)
    if private := spot.viewer != actor.id:
        spot = await _spot(call, private=True)
    call.reply.start_anew(private=private)
    question = Question(
        actor=actor,
        viewer=spot.viewer,
        text=call.values.get("question", ""),
        place=spot.place,
        ticket=ticket or spot.conversation.ticket,
        about=about,
    )
    key, channel, files = call.interaction.id, call.interaction.channel, _attached(call)
    await Answering(
        desk,
        call.reply,
        key,
        question,
        spot.conversation,
        channel,
        _bot(call),
        files,
        by_command=True,
        shareable=private,
    ).run()


@routes.command("ask", Option("question", required=True), Option("file", "attachment"))
async def ask(call: Call) -> None:
    await _answer(call)


@routes.action("ask.about")
async def ask_about(call: Call) -> Form:
    kind = call.word(0, _ABOUT)
    ticket = (await tickets.get(call.desk, call.actor, call.number(1))).id if kind == "ticket" else None
    field = Field("question", call.t.plain("assistant.form.question"), limit=4000, long=True, required=True)
    return Form(call.t.plain(f"assistant.form.{kind}", id=ticket), "ask.about.submit", call.args, (field,))


@routes.action("ask.about.submit")
async def answer_about(call: Call) -> None:
    if call.word(0, _ABOUT) == "ticket":
        await _answer(call, ticket=call.number(1))
    else:
        message = call.interaction.message
        await _answer(call, about=surroundings.said(call.t, message, _bot(call)) if message else None)


@routes.command("new")
async def start_afresh(call: Call) -> Document:
    for private in (True, False):
        await sessions.start_afresh(call.desk, call.actor, (await _spot(call, private=private)).conversation.place)
    return Document.saying(call.t("assistant.fresh"))


@routes.command("usage")
async def show_usage(call: Call) -> Document:
    return await health.usage_panel(call.desk, call.actor)


@routes.action("ask.stop")
async def stop(call: Call) -> Document | None:
    """Stops an answer. The answer's own task redraws the message. If there is no such task, a restart has ended it."""
    turns, key = call.desk.kept(Turns), call.number(0)
    if turns.stop(call.actor.id, key):
        call.reply.take_over()
        await call.reply.defer()
        return None
    if turns.is_known(key):
        raise Refused("assistant.not_running")
    call.reply.take_over()
    return Document.saying(call.t("assistant.interrupted"), tone="warning")


@routes.action("ask.why")
async def show_why(call: Call) -> None:
    await call.reply.aside(why.panel(call.t, await why.visible_trace(call.desk, call.actor, call.number(0)), 0))


@routes.action("ask.why.page")
async def turn_page(call: Call) -> Document:
    return why.panel(call.t, await why.visible_trace(call.desk, call.actor, call.number(0)), call.number(1))


@routes.action("ask.share")
async def share(call: Call) -> None:
    """Posts a private question and its answer in the channel. The evidence behind "Why?" stays private."""
    desk, t, channel = call.desk, call.t, call.interaction.channel_id
    trace = await proposals.own_trace(desk, call.actor, call.number(0))
    shown = answer.reply(t, trace).with_notice(t("assistant.shared", user=trace.user, question=trace.turn.question))
    async with desk.db.transaction() as sql:
        if not await traces.claim_sharing(sql, trace):
            raise Refused("assistant.shared_already")
        await outbox.add(sql, shown, desk.now(), channel=channel)
    await call.reply.aside(Document.saying(t("assistant.shared_done", channel=channel)))


async def _settle(call: Call, how: Callable[[Desk, Actor, Trace, int | None], Awaitable[object]]) -> Document:
    trace = await proposals.own_trace(call.desk, call.actor, call.number(0))
    call.reply.take_over()
    await how(call.desk, call.actor, trace, call.number(1, 0) or None)
    return answer.changes(call.t, await proposals.of_trace(call.desk, trace))


@routes.action("ask.confirm")
async def confirm(call: Call) -> Document:
    return await _settle(call, proposals.confirm)


@routes.action("ask.cancel")
async def cancel(call: Call) -> Document:
    return await _settle(call, proposals.cancel)


@routes.action("ask.undo")
async def undo(call: Call) -> Document:
    return await _settle(call, proposals.undo)
