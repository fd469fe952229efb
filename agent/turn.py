"""One turn of the assistant, on any interface: store the question, build its pack, run the model, store the answer."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from dawnpost.agent import facts, model
from dawnpost.agent.context import history
from dawnpost.agent.context.assembler import Gathered, build_pack, gather, pack_of
from dawnpost.agent.context.question import Question
from dawnpost.agent.rounds import Progress, Rounds
from dawnpost.agent.shortcuts import SHORTCUTS
from dawnpost.agent.tools import specialists
from dawnpost.agent.tools.call import Call, DeskTool, Shared
from dawnpost.agent.tools.toolbox import Toolbox
from dawnpost.agent.tools.write_tools import WriteTools
from dawnpost.core.assistant import citations
from dawnpost.core.assistant.pack import ContextPack
from dawnpost.core.assistant.sessions import NOBODY, Image, Role, SessionEvent
from dawnpost.core.assistant.traces import Outcome, Trace, Turn, Understood
from dawnpost.core.credentials import MASK
from dawnpost.core.documents import Document
from dawnpost.core.errors import BadInput, Phrase, Problem, Refused
from dawnpost.core.people import DESK
from dawnpost.desk.conversations import sessions, spending
from dawnpost.desk.conversations.sessions import Turns
from dawnpost.desk.desk import Desk
from dawnpost.state import sessions as session_rows
from dawnpost.state import traces

QUESTION_LIMIT = 20_000
_OVERTAKEN = Phrase("privacy.overtaken")
_NOTHING_READ = {
    "pack": None,
    "shortcut": None,
    "reply": "",
    "links": (),
    "tools": (),
    "consulted": (),
    "facts": None,
    "understood": Understood(),
}


@dataclass(frozen=True)
class Conversation:
    """Names a session. A ticket's is shared by all who speak in the open in its thread."""

    place: str
    audience: int
    ticket: int | None = None
    channel: int | None = None
    """Where the reply appears, if in the open."""

    def key(self, user: int) -> tuple[str, int, int]:
        return self.place, NOBODY if self.ticket and self.audience == DESK else user, self.audience


@dataclass(frozen=True, kw_only=True)
class TurnOptions:
    conversation: Conversation | None = None
    """Without one there is no history and no shortcut, and only the trace is stored."""
    audience: int | None = None
    """Of the trace, where there is no conversation. The viewer unless given."""
    images: Sequence[Image] = ()
    offer: Callable[[DeskTool], bool] = lambda tool: True
    """Narrows the tools. A question whose place is `background` has none that write in any case."""
    attended: bool = True
    """When the asker is not watching, nothing happens without a click, and a proposal lasts a day."""
    model: str | None = None
    max_rounds: int | None = None
    stop: asyncio.Event | None = None
    progress: Progress | None = None
    """Kept up to date, for the caller to look at as often as it likes."""
    on_round: Callable[[Progress], Awaitable[None]] | None = None
    """After each round's tools have run."""


async def preview(desk: Desk, question: Question, conversation: Conversation | None = None) -> ContextPack:
    """The pack that a turn would have now. No model is called and no turn is stored."""
    question = _checked(desk, question)
    session = conversation and await session_rows.current(desk.db.read, *conversation.key(question.actor.id))
    return await build_pack(desk, await history.continuing(desk, question, session) if session else question)


async def run_turn(desk: Desk, question: Question, options: TurnOptions) -> Trace:
    """Answer one question and return its trace.

    Raises only for a question that is empty or too long: `turn.outcome` and `turn.problem` tell the rest.
    """
    conversation = options.conversation
    async with desk.kept(Turns).lock(conversation.key(question.actor.id) if conversation else object()):
        run = _Run(desk, _checked(desk, question), options)
        await run.begin()
        try:
            if await _unless_stopped(run.answer(), options.stop):
                return await run.finish("answered")
            return await run.finish("stopped", Phrase("assistant.stopped"))
        except Problem as problem:
            return await run.finish("no_model" if problem.phrase.key == "model.no_key" else "failed", problem.phrase)


def _checked(desk: Desk, question: Question) -> Question:
    """The question with any secret masked. Raises `BadInput` if it is empty or too long."""
    if len(question.text) > QUESTION_LIMIT:
        raise BadInput("assistant.too_long", limit=QUESTION_LIMIT)
    if not (text := sessions.clean(desk, question.text).strip()):
        raise BadInput("assistant.empty")
    return replace(question, text=text, typed=question.text if MASK in text else "")


async def _unless_stopped(work: Coroutine[Any, Any, None], stop: asyncio.Event | None) -> bool:
    """Run the work until it ends or `stop` is set, and return whether it ended."""
    working, stopping = asyncio.create_task(work), asyncio.create_task((stop or asyncio.Event()).wait())
    try:
        await asyncio.wait([working, stopping], return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        stopping.cancel()
        await asyncio.wait([working, stopping])
    if not working.cancelled():
        working.result()
    return not working.cancelled()


class _Run:
    def __init__(self, desk: Desk, question: Question, options: TurnOptions) -> None:
        self._desk = desk
        self._question = question
        self._options = options
        self._progress = options.progress or Progress()
        self._said: SessionEvent | None = None
        self._call: Call | None = None
        conversation = options.conversation
        channel = conversation.channel if conversation else None
        turn = Turn(question=question.text, viewer=question.viewer, channel=channel)
        audience = conversation.audience if conversation else options.audience or question.viewer
        self._trace = Trace(at=desk.now(), user=question.actor.id, session=None, turn=turn, audience=audience)

    async def begin(self) -> None:
        desk, user, agent = self._desk, self._question.actor.id, self._question.actor.agent
        async with desk.db.transaction() as sql:
            if conversation := self._options.conversation:
                key = conversation.key(user)
                session = await session_rows.current_or_new(sql, *key, desk.now(), conversation.ticket)
                self._trace = replace(self._trace, session=session.id)
                # Within the transaction, so that whatever is forgotten after this reading finds the trace.
                self._question = await history.continuing(desk, self._question, session)
                # Another agent's words are not its user's: nothing is learned from them, or done at once.
                asked = self._event("user", self._question.text, author=user, outside=bool(agent))
                [self._said] = await sessions.store(desk, sql, [replace(asked, name=agent)])
                if spending.has_model(desk):
                    await session_rows.attach(sql, self._said.id, self._options.images)
            self._trace = await traces.add(sql, self._trace)

    async def answer(self) -> None:
        desk, options = self._desk, self._options
        if shortcut := await self._shortcut():
            self._note(shortcut=shortcut)
            return
        gathered = await gather(desk, self._question)
        try:
            await self._ask_the_model(gathered)
        except Problem:
            waiting = options.conversation and options.attended
            if waiting and not (self._progress.text.strip() or self._trace.turn.changes):
                self._note(facts=await facts.panel(desk, gathered, with_images=bool(options.images)))
            raise

    async def _ask_the_model(self, gathered: Gathered) -> None:
        desk, question, options = self._desk, self._question, self._options
        pack = pack_of(desk, gathered)
        self._note(pack=pack, understood=facts.understood(gathered.asked))
        await self._require_running()
        # A change may carry words from a restricted channel to the whole team, so there it waits for a click.
        restricted = desk.is_team and self._trace.audience != question.viewer
        may_act = not (options.images or question.actor.agent or restricted)
        writes = WriteTools(self._trace, options.attended, may_act=may_act)
        shared = Shared(writes, options.offer)
        self._call = Call.of(desk, question, pack, shared)
        box, name = self._toolbox(self._call, writes), options.model or desk.settings.model.name
        rounds = Rounds(box, self._progress, self._after_round)
        user, tools = question.actor.id, box.definitions()
        async with model.dialogue(desk, pack, model=name, user=user, tools=tools, images=options.images) as talk:
            try:
                await rounds.run(talk, options.max_rounds or desk.settings.model.max_rounds)
            finally:
                self._note(model=talk.model, fell_back=talk.fell_back)
                self._note(usage=shared.usage, consulted=tuple(shared.consulted), changes=writes.made)
        if not (self._progress.text.strip() or writes.made):
            raise Refused("model.silent")

    async def _require_running(self) -> None:
        if not await traces.is_running(self._desk.db.read, self._trace):
            raise Refused(_OVERTAKEN)

    async def _after_round(self, progress: Progress) -> None:
        await self._require_running()
        if self._options.on_round:
            await self._options.on_round(progress)

    async def finish(self, outcome: Outcome, problem: Phrase | None = None) -> Trace:
        desk, call, shortcut = self._desk, self._call, self._trace.turn.shortcut
        reply = "" if problem == Phrase("model.refused") else sessions.clean(desk, self._progress.text).strip()
        links = tuple(sorted(link for link in call.links if link in reply)) if call else ()
        self._note(outcome=outcome, problem=problem, reply=reply, links=links, tools=tuple(self._progress.tools))
        async with desk.db.transaction() as sql:
            if not await traces.is_running(sql, self._trace):
                self._note(outcome="stopped", problem=_OVERTAKEN, **_NOTHING_READ)
                await traces.save(sql, self._trace)
                return self._trace
            await traces.save(sql, self._trace)
            if self._said and shortcut:
                await sessions.store(desk, sql, [self._event("receipt", shortcut.as_text())])
            elif self._said and call:
                outside = call.foreign or bool(self._options.images) or self._said.outside
                await sessions.store(desk, sql, [self._event("assistant", citations.without(reply), outside=outside)])
                await sessions.store(desk, sql, self._specialists_events(outside))
        return self._trace

    def _specialists_events(self, outside: bool) -> list[SessionEvent]:
        sharing = {each.name for each in self._desk.settings.specialists if each.history == "shared"}
        return [
            replace(self._event("assistant", citations.without(each.reply), outside=outside), name=each.specialist)
            for each in self._trace.turn.consulted
            if each.specialist in sharing and each.outcome == "answered"
        ]

    async def _shortcut(self) -> Document | None:
        if self._said is None or self._said.outside:
            return None
        for shortcut in SHORTCUTS:
            if document := await shortcut(self._desk, self._question, self._said):
                return document
        return None

    def _toolbox(self, call: Call, writes: WriteTools) -> Toolbox:
        box = Toolbox(call, specialists.tools(call))
        every = box.offered | writes.offered(call)
        box.offered = {name: tool for name, tool in every.items() if self._options.offer(tool)}
        return box

    def _note(self, **changes: object) -> None:
        self._trace = replace(self._trace, turn=replace(self._trace.turn, **changes))

    def _event(self, role: Role, text: str, *, author: int = NOBODY, outside: bool = False) -> SessionEvent:
        session, audience, now = self._trace.session or 0, self._trace.audience, self._desk.now()
        return SessionEvent(
            session=session, author=author, role=role, at=now, text=text, outside=outside, audience=audience
        )
