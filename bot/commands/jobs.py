"""The Jobs panel's controls."""

from dawnpost.bot.routes import Call, Routes
from dawnpost.core.documents import Document
from dawnpost.core.settings import Job
from dawnpost.desk.jobs import jobs
from dawnpost.desk.panels import jobs as panels

routes = Routes("jobs")


@routes.action("jobs")
async def show(call: Call) -> Document:
    return await panels.panel(call.desk, call.actor, call.number(0, 0))


@routes.action("job")
async def show_one(call: Call) -> Document:
    return await panels.detail(call.desk, call.actor, call.text(0), call.number(1, 0))


@routes.action("job.output")
async def show_output(call: Call) -> Document:
    return await panels.output(call.desk, call.actor, call.number(0))


async def receipt(call: Call, what: str, job: Job) -> Document:
    shown = await panels.panel(call.desk, call.actor, call.number(1, 0))
    return shown.with_notice(call.t(f"jobs.did.{what}", name=call.t.plain("jobs.label", job=job)))


@routes.action("job.run")
async def run(call: Call) -> Document:
    await jobs.request_run(call.desk, call.actor, call.text(0))
    return await receipt(call, "run", await jobs.find(call.desk, call.actor, call.text(0)))


@routes.action("job.pause")
async def pause(call: Call) -> Document:
    await jobs.set_paused(call.desk, call.actor, call.text(0), paused=True)
    return await receipt(call, "pause", await jobs.find(call.desk, call.actor, call.text(0)))


@routes.action("job.resume")
async def resume(call: Call) -> Document:
    await jobs.set_paused(call.desk, call.actor, call.text(0), paused=False)
    return await receipt(call, "resume", await jobs.find(call.desk, call.actor, call.text(0)))
