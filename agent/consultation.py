"""A specialist's turn within the assistant's: its own pack, and the same asker, budget and trace."""

import asyncio

from msgspec.structs import replace

from dawnpost.agent import model
from dawnpost.agent.context import wording
from dawnpost.agent.context.assembler import build_pack
from dawnpost.agent.rounds import Progress, Rounds
from dawnpost.agent.tools.call import Call
from dawnpost.agent.tools.toolbox import Toolbox
from dawnpost.core.assistant import citations
from dawnpost.core.assistant.pack import ContextPack, Exchange
from dawnpost.core.assistant.traces import Turn
from dawnpost.core.errors import Problem, Refused
from dawnpost.core.settings.agents import Specialist
from dawnpost.desk.conversations import sessions
from dawnpost.plugins import extras

REPLY_CHARACTERS = 12_000


async def _drop_remarks(progress: Progress) -> None:
    """Clear the text so far: what a specialist says before calling a tool is not part of its result."""
    progress.earlier = progress.coming = ""


class Consultation:
    def __init__(self, caller: Call, specialist: Specialist, task: str) -> None:
        self._caller = caller
        self._desk = caller.desk
        self._specialist = specialist
        self.turn = Turn(question=task, viewer=caller.viewer, specialist=specialist.name, outcome="stopped")
        self.foreign = specialist.is_outside
        """Whether the reply was written after reading text from outside or from another user."""
        self.cut = False

    async def run(self) -> None:
        """Run the specialist. `turn` holds the outcome, and joins the trace however it ends."""
        try:
            reply = await (self._remotely() if self._specialist.is_outside else self._locally())
            self.cut = len(reply) > REPLY_CHARACTERS
            if not (reply := sessions.clean(self._desk, reply[: 2 * REPLY_CHARACTERS]).strip()):
                raise Refused("model.silent")
            self._note(outcome="answered", reply=reply[:REPLY_CHARACTERS])
        except Problem as problem:
            self._note(outcome="failed", problem=problem.phrase)
        finally:
            self._caller.shared.consulted.append(self.turn)

    async def _locally(self) -> str:
        desk, specialist, caller = self._desk, self._specialist, self._caller
        pack = await self._pack()
        call = replace(caller, pack=pack, evidence=list(pack.evidence_items), specialist=specialist, caller=caller)
        box, progress, name = self._toolbox(call), Progress(), specialist.model or desk.settings.model.name
        async with model.dialogue(desk, pack, model=name, user=caller.actor.id, tools=box.definitions()) as talk:
            try:
                async with asyncio.timeout(specialist.timeout_seconds):
                    await Rounds(box, progress, _drop_remarks).run(talk, desk.settings.model.max_rounds)
            except TimeoutError:
                raise Refused(
                    "peers.timeout", name=specialist.name, seconds=f"{specialist.timeout_seconds:g}"
                ) from None
            finally:
                self._note(model=talk.model, fell_back=talk.fell_back, usage=talk.usage, tools=tuple(progress.tools))
                self.foreign = call.foreign
        return progress.text

    async def _remotely(self) -> str:
        desk, specialist = self._desk, self._specialist
        await extras.load("dawnpost.plugins.peers.a2a_client", "a2a")
        from dawnpost.plugins.peers import a2a_client

        earlier = [text for each in self._history() for text in (each.question, each.answer)]
        last = wording.turn_text(desk, await self._pack()) if specialist.sends == "pack" else self.turn.question
        text = "\n\n".join(filter(None, [specialist.instructions, *earlier, last]))
        answer = await a2a_client.send(specialist, sessions.clean(desk, text))
        if answer.state == "completed":
            return answer.text
        return desk.texts.plain("specialists.not_completed", state=answer.state, text=answer.text)

    async def _pack(self) -> ContextPack:
        """Build the specialist's pack.

        A model wrote the task, so its words can choose what is shown but never what is permitted.
        """
        specialist, caller = self._specialist, self._caller
        question = replace(caller.question, text=self.turn.question, skills=specialist.skills, history=())
        if specialist.history == "separate":
            question = replace(question, talk=(), session=None)
        pack = await build_pack(self._desk, question)
        role = self._desk.texts.plain("specialists.role", name=specialist.name)
        may_propose = caller.pack.route.side_effect_permission != "none" and not specialist.is_outside
        pack = replace(
            pack,
            route=replace(pack.route, side_effect_permission="propose" if may_propose else "none"),
            rules="\n\n".join(filter(None, [pack.rules, role, sessions.clean(self._desk, specialist.instructions)])),
            skills=tuple(each for each in pack.skills if each.name in specialist.skills),
            no_touch_areas=tuple(dict.fromkeys([*caller.pack.no_touch_areas, *pack.no_touch_areas])),
            history=self._history(),
        )
        self._note(pack=pack)
        return pack

    def _history(self) -> tuple[Exchange, ...]:
        """The conversation up to this moment, with who said what."""
        if self._specialist.history == "separate":
            return ()
        caller, say = self._caller, self._desk.texts.plain
        sharing = {each.name for each in self._desk.settings.specialists if each.history == "shared"}
        others = [
            say("specialists.history.specialist", name=each.specialist, text=citations.without(each.reply))
            for each in caller.shared.consulted
            if each.specialist in sharing and each.reply
        ]
        now = Exchange(question=caller.pack.intent, answer="\n".join([say("specialists.history.waiting"), *others]))
        return tuple(
            replace(
                each,
                question=say("specialists.history.user", text=each.question),
                answer=say("specialists.history.assistant", text=each.answer),
            )
            for each in (*caller.pack.history, now)
        )

    def _toolbox(self, call: Call) -> Toolbox:
        """The tools that the specialist names, limited to those that the assistant could use in this turn."""
        box, shared, specialist = Toolbox(call), call.shared, self._specialist
        every = box.offered | (shared.writes.offered(self._caller) if shared.writes else {})
        named = {*specialist.tools, "load_skill", "mcp_tools", "mcp_call"}
        box.offered = {name: tool for name, tool in every.items() if name in named and shared.offer(tool)}
        return box

    def _note(self, **changes: object) -> None:
        self.turn = replace(self.turn, **changes)
