"""`dawnpost report`."""

from datetime import timedelta

import click

from dawnpost.cli import shapes
from dawnpost.cli.running import Output, on_desk
from dawnpost.core import alerts, tickets
from dawnpost.core.alerts import Alert
from dawnpost.core.people import Actor, id_text
from dawnpost.desk.desk import Desk
from dawnpost.desk.github import work
from dawnpost.desk.panels import report as panels
from dawnpost.desk.sources import sources
from dawnpost.desk.today import reports
from dawnpost.desk.today.reports import Report


def _seconds(length: timedelta | None) -> int | None:
    return None if length is None else round(length.total_seconds())


def _times(of: Report | Alert) -> shapes.Shape:
    return {
        "seconds_to_acknowledge": _seconds(of.time_to_acknowledge),
        "seconds_to_resolve": _seconds(of.time_to_resolve),
    }


@click.command("report")
@click.option("--days", type=int, default=reports.WEEK, show_default=True)
@on_desk
async def command(desk: Desk, actor: Actor, days: int) -> Output:
    """Look back on the week: tickets, merges, alerts and jobs."""
    t, report = desk.texts, await reports.refresh_and_gather(desk, actor.id, days, desk.now())
    groups = {"opened": report.opened, "closed": report.closed, "stuck": report.stuck, "untouched": report.untouched}
    data = {
        "start": report.start,
        "end": report.end,
        **{name: list(map(tickets.shape, group)) for name, group in groups.items()},
        "people": [
            {"user": id_text(each.user), "done": each.done, "open": each.open, "merged": each.merged}
            for each in report.people
        ],
        "merged": [
            {"title": each.fact.label, "url": each.fact.url, "at": each.fact.merged_at, "by": id_text(each.author)}
            for each in report.merged
        ],
        "merged_since": report.merged_since,
        "alerts": [alerts.shape(each) | _times(each) for each in report.alerts],
        "median": _times(report),
        "failed_jobs": [
            {
                "name": each.job,
                "count": each.count,
                "at": each.at,
                "error": each.error and t.plain_phrase(each.error),
                "recovered": each.recovered,
            }
            for _, each in report.failed_jobs
        ],
        "sources": [shapes.source(t, each) for each in await sources.states(desk, work.followed(desk, actor.id))],
    }
    return Output(data, lambda: panels.details(desk, report))
