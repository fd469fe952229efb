"""The report on a period: as it is posted, on one screen, and with its details."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import chain, zip_longest

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.alerts import Alert
from dawnpost.core.documents import MOST_CHOICES, Button, Choice, Document, Menu, Row, Section, controls
from dawnpost.core.tickets import Ticket
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import briefing, day, navigation, tickets
from dawnpost.desk.today.reports import Bar, Report
from dawnpost.templates.texts import Texts

BAR_WIDTH = 5
"""With the date and both counts, a line stays within the 25 characters of a phone's code block."""
DETAILED = 15
WRAPPING = 40
"""Points kept free, since lines break at words and the estimate does not."""


class _Room(Struct, frozen=True):
    people: int
    tickets: int
    """Rows of each list. With none, it is one line of their numbers."""
    named: int
    """Things in a line."""
    paired: bool = False
    """Whether each line of the chart stands for two."""


_ROOMS = (
    *(_Room(8, rows, 3) for rows in (3, 2, 1, 0)),
    *(_Room(people, 0, named, paired=True) for people, named in ((8, 3), (8, 1), (5, 1), (3, 0))),
)


def draw(desk: Desk, report: Report) -> Document:
    """The report, cut to what fits a phone's screen. The menu and Details reach the rest."""
    for room in _ROOMS:
        document = _summary(desk, report, room)
        if briefing.height(document) <= briefing.HEIGHT - WRAPPING:
            break
    return document


def _summary(desk: Desk, report: Report, room: _Room) -> Document:
    t = desk.texts

    def line(title: Markup, things: Sequence[Markup]) -> Row:
        shown = things[: room.named]
        rest = Markup(" +{}").format(len(things) - len(shown)) if 0 < len(shown) < len(things) else ""
        return Row(t("report.heading", title=title, things=Markup(", ").join(shown) + rest))

    rows = []
    if report.merged:
        pulls = [t("report.pull", text=each.fact.name, url=each.fact.url, room=20) for each in report.merged[::-1]]
        rows.append(line(t("report.merged", count=len(pulls)), pulls))
    if report.alerts:
        rows.append(replace(line(_alerts_title(t, report), []), note=_times(t, report)))
    if failed := [t("report.job", job=job, runs=runs, room=20) for job, runs in report.failed_jobs]:
        rows.append(line(t("report.failed_jobs", count=len(failed)), failed))
    waiting = []
    for name, group in _waiting(report).items():
        title = t(f"report.{name}", count=len(group))
        if room.tickets:
            waiting.append(Section(title, _tickets(desk, report, group, room.tickets)))
        elif group:
            rows.append(line(title, [Markup("#{}").format(ticket.id) for ticket in group]))
    days = round((report.end.timestamp() - report.start.timestamp()) / timedelta(days=1).total_seconds())
    whole = Button(t.plain("report.whole"), "report.whole", (days, int(report.end.timestamp()), report.viewer))
    if room.paired:
        pairs = [report.bars[place : place + 2] for place in range(0, len(report.bars), 2)]
        bars = [
            Bar(two[0].first_day, sum(each.opened for each in two), sum(each.closed for each in two)) for two in pairs
        ]
        report = replace(report, bars=bars)
    return _document(desk, report, room.people, [Section(None, rows), *waiting], whole)


def details(desk: Desk, report: Report) -> Document:
    t = desk.texts
    pulls = [Row(t("report.pull", text=each.fact.label, url=each.fact.url, room=80)) for each in report.merged[::-1]]
    fired = [Row(t("alerts.row", alert=each), note=_times(t, each)) for each in _worst_first(report)[: DETAILED + 1]]
    failed = [
        Row(t("report.job", job=job, runs=runs, room=60), note=t("report.job_error", runs=runs))
        for job, runs in report.failed_jobs
    ]
    medians = [Row(_times(t, report), quiet=True)] if len(fired) > 1 else []
    groups = _waiting(report) | {"closed": report.closed, "opened": report.opened}
    sections = [
        Section(t("report.merged", count=len(pulls)), day.capped(t, pulls, DETAILED)),
        Section(_alerts_title(t, report), medians + day.capped(t, fired, DETAILED, len(report.alerts))),
        Section(t("report.failed_jobs", count=len(failed)), day.capped(t, failed, DETAILED)),
        *(
            Section(t(f"report.{name}", count=len(group)), _tickets(desk, report, group, DETAILED))
            for name, group in groups.items()
        ),
    ]
    return _document(desk, report, len(report.people), sections)


def _document(desk: Desk, report: Report, people: int, sections: list[Section], *buttons: Button) -> Document:
    t = desk.texts
    ends = {end: sum(ticket.standing == end for ticket in report.closed) for end in ("cancelled", "unverified")}
    legend = t("report.legend", opened=len(report.opened), closed=len(report.closed), **ends)
    chart = [Row(t("report.chart", lines=_chart(report.bars)), note=legend)] if report.opened or report.closed else []
    shares = [Row(t("report.share", share=share), quiet=True) for share in report.people] if desk.is_team else []
    notes = day.gap_rows(t, report.gaps, 1)
    if report.merged_since:
        notes.append(Row(t("report.merged_since", day=report.merged_since), quiet=True))
    if not (report.is_eventful or report.stuck or report.untouched):
        chart = [Row(t("report.nothing"))]
    to_tickets = navigation.to(t, "tickets", "active")
    return Document(
        t("report.title", start=report.start, end=report.end),
        [
            Section(None, chart + day.capped(t, shares, people)),
            *sections,
            Section(None, notes),
            controls(_menu(t, report), [*buttons, to_tickets]),
        ],
        "warning" if report.gaps else "plain",
        line=t("report.line", report=report),
    )


def _waiting(report: Report) -> dict[str, list[Ticket]]:
    """The stuck and the untouched tickets. One that is both comes last among the untouched."""
    stuck = {ticket.id for ticket in report.stuck}
    return {"stuck": report.stuck, "untouched": sorted(report.untouched, key=lambda ticket: ticket.id in stuck)}


def _tickets(desk: Desk, report: Report, group: Sequence[Ticket], limit: int) -> list[Row]:
    t, first, untouched = desk.texts, group[: limit + 1], {ticket.id for ticket in report.untouched}
    rows = tickets.rows(desk, first)
    for place, ticket in enumerate(first):
        if ticket.id in untouched:
            idle = t("report.idle", days=(report.end - ticket.updated_at).days)
            rows[place] = replace(rows[place], note=t.series(filter(None, [idle, rows[place].note])))
    return day.capped(t, rows, limit, len(group))


def _worst_first(report: Report) -> list[Alert]:
    return sorted(report.alerts, key=lambda alert: (not alert.is_open, -(alert.time_to_resolve or timedelta())))


def _alerts_title(t: Texts, report: Report) -> Markup:
    return t("report.alerts", count=len(report.alerts), open=sum(alert.is_open for alert in report.alerts))


def _times(t: Texts, of: Report | Alert) -> Markup:
    acknowledge, resolve = (
        None if each is None else t("report.length", minutes=each // timedelta(minutes=1))
        for each in (of.time_to_acknowledge, of.time_to_resolve)
    )
    is_median = isinstance(of, Report) and len(of.alerts) > 1 and (acknowledge or resolve)
    return t("report.medians" if is_median else "report.times", acknowledge=acknowledge, resolve=resolve)


def _menu(t: Texts, report: Report) -> list[Menu]:
    """What there is to act on. Each kind gets its turn at the menu's places, so that none crowds out another."""
    groups = [
        *([tickets.choice(each, "ticket:") for each in group] for group in _waiting(report).values()),
        [Choice(t.plain("alerts.row", alert=each), f"alert:{each.id}") for each in _worst_first(report)[:MOST_CHOICES]],
        [Choice(t.plain("jobs.heading", job=job), f"job:{job.name}") for job, _ in report.failed_jobs],
    ]
    offered = list(dict.fromkeys(filter(None, chain(*zip_longest(*groups)))))[:MOST_CHOICES]
    choices = tuple(each for each in dict.fromkeys(chain(*groups)) if each in offered)
    return [Menu(t.plain("report.pick"), "report.open", (), choices)] if choices else []


def _chart(bars: Sequence[Bar]) -> str:
    """A text bar chart of tickets opened (left of the axis) and closed (right).

    It has no words, so it lines up in any language.
    """
    most = max(BAR_WIDTH, *(count for bar in bars for count in (bar.opened, bar.closed)))

    def line(bar: Bar) -> str:
        opened, closed = (-(-count * BAR_WIDTH // most) for count in (bar.opened, bar.closed))
        left = f"{bar.opened or ''} {'░' * opened}".rjust(BAR_WIDTH + len(str(most)) + 1)
        return f"{bar.first_day:%m-%d} {left}│{'█' * closed} {bar.closed or ''}".rstrip()

    return "\n".join(map(line, bars))
