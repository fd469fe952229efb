"""The `command` job: posts what the operator's command printed. Like cron, it is silent when that is nothing."""

from typing import Annotated

from msgspec import Meta

from dawnpost.core import markup
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.secrets import redact
from dawnpost.desk.jobs.kind import JobKind, JobRequest, Outcome
from dawnpost.plugins.checks import command
from dawnpost.plugins.protocols import CheckRequest
from dawnpost.plugins.web import Web

SHOWN = 3500


class CommandOptions(command.CommandOptions, kw_only=True):
    timeout_seconds: Annotated[float, Meta(gt=0, le=590)] = 60


async def run(options: CommandOptions, request: JobRequest) -> Outcome | None:
    desk, t = request.desk, request.desk.texts
    async with Web() as web:
        folder, timeout = desk.settings.path.parent, options.timeout_seconds
        verdict = await command.run(
            options, CheckRequest(now=desk.now(), folder=folder, timeout=timeout, commit="", values={}, web=web)
        )
    output = redact(markup.printable(verdict.output), desk.settings.secrets).strip("\n").rstrip()
    error = None if verdict.outcome == "passed" else verdict.why
    if not error:
        if not output:
            return None
        await request.stop_if_unchanged(output)
    cut = [Row(t("report.output.cut", count=SHOWN), quiet=True)] if len(output) > SHOWN else []
    rows = [*cut, Row(t("jobs.output", text=output[-SHOWN:]))] if output else []
    return Outcome(Document(t("report.output.title", name=request.job.name), [Section(None, rows)]), error=error)


plugin = JobKind("command", CommandOptions, run, attempts=1)
