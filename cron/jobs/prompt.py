"""The `prompt` job: asks the assistant, which gets a ContextPack as for any reply and can change nothing."""

from typing import Annotated

from msgspec import Meta

from dawnpost.agent import turn
from dawnpost.agent.context.question import Question
from dawnpost.core.documents import Document
from dawnpost.core.errors import Refused
from dawnpost.core.tables import Options
from dawnpost.cron import refreshing
from dawnpost.desk.jobs.kind import JobKind, JobRequest, Outcome
from dawnpost.desk.panels import answer
from dawnpost.desk.sources import news


class PromptOptions(Options):
    prompt: Annotated[str, Meta(min_length=1, max_length=10_000)]
    model: str | None = None


async def run(options: PromptOptions, request: JobRequest) -> Outcome:
    desk, viewer, before = request.desk, request.viewer, await refreshing.own_cursor(request)
    await refreshing.refresh(request)
    await refreshing.stop_if_desk_unchanged(request, before, options.prompt)
    cursor = await news.reach(desk, before)
    question = Question(actor=await request.actor(), viewer=viewer, text=options.prompt, place="background")
    how = turn.TurnOptions(attended=False, model=options.model, audience=request.run.audience)
    trace = await turn.run_turn(desk, question, how)
    if trace.turn.problem:
        raise Refused(trace.turn.problem)
    reply = answer.reply(desk.texts, trace)
    return Outcome(Document(desk.texts("report.prompt", prompt=options.prompt), reply.sections), cursor)


plugin = JobKind("prompt", PromptOptions, run, attempts=2)
