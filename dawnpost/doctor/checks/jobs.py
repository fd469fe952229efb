"""When each job runs next."""

from collections.abc import AsyncIterator

from dawnpost.core.errors import Phrase
from dawnpost.desk import people
from dawnpost.desk.jobs import jobs
from dawnpost.doctor.exam import Exam, Result

ORDER = 90


async def check(exam: Exam) -> AsyncIterator[Result]:
    standings = await jobs.standings(exam.desk, people.operator(exam.desk).id)
    for each in standings:
        if each.paused:
            yield Result("warning", Phrase.of("doctor.job_paused", name=each.job.name))
        elif each.next_run:
            yield Result("ok", Phrase.of("doctor.job", name=each.job.name, at=each.next_run))
    if not any(each.job.kind == "briefing" for each in standings):
        yield Result("warning", Phrase.of("doctor.no_briefing"))
