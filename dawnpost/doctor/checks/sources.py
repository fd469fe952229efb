"""Each source can be read now. Nothing of it is stored, so no news is used up."""

from collections.abc import AsyncIterator

from dawnpost.core.errors import Phrase
from dawnpost.desk.sources import sources
from dawnpost.doctor.exam import Exam, Result

ORDER = 80


async def check(exam: Exam) -> AsyncIterator[Result]:
    desk = exam.desk
    for state, harvest in await sources.read_once(desk, desk.settings.sources, sources.stored_days(desk)):
        count = len(harvest.events) + len(harvest.deadlines) + len(harvest.findings)
        says = Phrase.of(f"doctor.source.{state.status}", name=state.name, count=count, problems=state.problems[:3])
        yield Result("warning" if state.status == "partial" else state.status, says)
