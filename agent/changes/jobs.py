"""Running, pausing and resuming a job, when the model asks."""

from collections.abc import Mapping
from typing import Any, Literal

from markupsafe import Markup

from dawnpost.agent.changes.kind import Asker, ChangeKind, Done, Plan
from dawnpost.core.errors import Phrase, Refused
from dawnpost.core.settings import Job
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs, schedules
from dawnpost.plugins.tools.protocol import Arguments
from dawnpost.state import runs


class Control(Arguments):
    name: str
    do: Literal["run", "pause", "resume"]


async def manageable(asker: Asker, name: str) -> Job:
    """A job that the asker may manage, and that those who read the proposal may know of."""
    if all(job.name != name for job in await jobs.listed(asker.desk, asker.viewer)):
        raise Refused("schedules.change.not_here", name=name)
    return await jobs.find_own(asker.desk, asker.actor, name)


async def _is_paused(desk: Desk, name: str) -> bool:
    state = await runs.job_state(desk.db.read, name)
    return state is not None and state.paused


def _worded(asker: Asker, key: str, job: Job) -> Markup:
    return asker.desk.texts(key, job=asker.desk.texts("changes.job.name", job=job, subject=schedules.subject_of(job)))


async def _plan(asker: Asker, control: Control) -> Plan[Control]:
    job = await manageable(asker, control.name)
    if control.do != "run" and await _is_paused(asker.desk, job.name) == (control.do == "pause"):
        raise Refused("changes.job.already", paused=control.do == "pause")
    # A run cannot be taken back, and a job that runs once may be overdue when it is resumed.
    reversible = control.do == "pause" or (control.do == "resume" and not job.at)
    description = _worded(asker, f"changes.job.do.{control.do}", job)
    return Plan(control, description, f"{job.kind} {schedules.subject_of(job)}", reversible)


async def _apply(asker: Asker, control: Control) -> Done:
    desk, job = asker.desk, await manageable(asker, control.name)
    receipt = _worded(asker, f"changes.job.did.{control.do}", job)
    if control.do == "run":
        await jobs.request_run(desk, asker.actor, job.name)
        return Done(receipt)
    await jobs.set_paused(desk, asker.actor, job.name, control.do == "pause")
    return Done(receipt, {"name": job.name, "paused": control.do == "pause"})


async def _undo(asker: Asker, undo: Mapping[str, Any]) -> Markup:
    if await _is_paused(asker.desk, undo["name"]) != undo["paused"]:
        raise Refused("changes.moved_on")
    return (await _apply(asker, Control(name=undo["name"], do="resume" if undo["paused"] else "pause"))).receipt


def kinds(desk: Desk) -> list[ChangeKind[Any]]:
    return [ChangeKind("job_control", Phrase("changes.tool.job_control"), Control, _plan, _apply, _undo)]
