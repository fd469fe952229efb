"""Giving a candidate a status, when the model asks."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from dawnpost.agent.changes.kind import Asker, ChangeKind, Done, Plan
from dawnpost.core.candidates import Status
from dawnpost.core.errors import Phrase, Refused
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import candidates
from dawnpost.plugins.tools.protocol import Arguments


class Mark(Arguments):
    id: int
    status: Status


async def _plan(asker: Asker, mark: Mark) -> Plan[Mark]:
    candidate = await candidates.get(asker.desk, asker.reader, mark.id)
    description = asker.desk.texts("changes.candidate.mark", candidate=candidate, status=mark.status)
    return Plan(mark, description, f"{candidate.status} {candidate.title}", reversible=True)


async def _apply(asker: Asker, mark: Mark) -> Done:
    before = await candidates.get(asker.desk, asker.reader, mark.id)
    after = await candidates.mark(asker.desk, asker.actor, mark.id, mark.status)
    undo = {"id": mark.id, "before": before.status, "after": after.status}
    return Done(asker.desk.texts("changes.candidate.marked", candidate=after), undo)


async def _undo(asker: Asker, undo: Mapping[str, Any]) -> Markup:
    if (await candidates.get(asker.desk, asker.reader, undo["id"])).status != undo["after"]:
        raise Refused("changes.moved_on")
    return (await _apply(asker, Mark(id=undo["id"], status=undo["before"]))).receipt


def kinds(desk: Desk) -> list[ChangeKind[Any]]:
    about = Phrase("changes.tool.candidate_mark")
    return [ChangeKind("candidate_mark", about, Mark, _plan, _apply, _undo)]
