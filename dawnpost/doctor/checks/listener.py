"""The listener's agents and webhooks can do their work, and who can reach it."""

from collections.abc import AsyncIterator

from dawnpost.core.errors import Phrase
from dawnpost.desk import people
from dawnpost.desk.tickets.drafts import template_named
from dawnpost.doctor.exam import Exam, Result
from dawnpost.plugins import extras

ORDER = 90


async def check(exam: Exam) -> AsyncIterator[Result]:
    listener = exam.desk.settings.listener
    if listener is None:
        return
    if listener.a2a:
        extras.require("a2a")
    for user in filter(None, [*(each.user for each in listener.a2a), *(each.user for each in listener.webhooks)]):
        await people.admit_by_id(exam.desk, user)
    for template in filter(None, (each.template for each in listener.webhooks)):
        template_named(exam.desk, template)
    if listener.host in ("localhost", "::1") or listener.host.startswith("127."):
        yield Result("ok", Phrase.of("listener.local", host=listener.host, port=listener.port))
    else:
        yield Result("warning", Phrase.of("listener.exposed", host=listener.host, port=listener.port))
