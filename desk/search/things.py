"""The kinds of thing that a search finds, and those of them that are few enough to be listed for each search."""

from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import cache
from typing import Any, Literal, NamedTuple, get_args

from msgspec import Struct

from dawnpost.core import markup
from dawnpost.core.facts import LoggedError
from dawnpost.core.people import DESK
from dawnpost.core.search.matching import Match
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs, schedules
from dawnpost.desk.standups import answers
from dawnpost.desk.today import systems
from dawnpost.state import alerts, incidents
from dawnpost.state.snapshots import Sourced
from dawnpost.templates.texts import FOLDER, LANGUAGES, catalog

Kind = Literal[
    "ticket",
    "alert",
    "event",
    "deadline",
    "task",
    "pull",
    "issue",
    "job",
    "tile",
    "error",
    "memory",
    "standup",
    "candidate",
    "command",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
FACTS: tuple[Kind, ...] = ("event", "deadline", "task", "pull", "issue", "tile", "error")

RETELLING = ("briefing", "digest", "report", "wrapup")
"""The kinds of job whose output only repeats what is found by itself."""
_OUTPUT, _ALERTS, _ANSWERS = 4000, 200, 400
_INCIDENTS, _INCIDENTS_FOR = 30, timedelta(days=7)
_NOT_SLASH = "from_message"
"""It is in a message's menu."""


class Thing(NamedTuple):
    kind: Kind
    title: str
    body: str
    record: Any
    source: str = ""


class Hit(Struct, frozen=True):
    kind: Kind
    title: str
    source: str
    record: Any
    """A `Ticket`, `Candidate`, `Memory`, `Standing`, `Alert` or `DeskCommand`; or `Sourced` facts of one title."""
    match: Match
    id: int = 0
    """Its record's; for facts, one that `finding.fact` takes. What is listed for each search has none."""


class DeskCommand(Struct, frozen=True):
    path: str
    """As it is typed after the slash."""
    description: str


async def _jobs(desk: Desk, viewer: int) -> list[Thing]:
    def thing(standing: jobs.Standing) -> Thing:
        job, run = standing.job, standing.last_run
        output = run.text[:_OUTPUT] if run and job.kind not in RETELLING else ""
        error = desk.texts.plain_phrase(run.error) if run and run.error else ""
        subject = schedules.subject_of(job)
        title = subject if subject and "#" in job.name else desk.texts.plain("jobs.called", name=job.name)
        return Thing("job", title, "\n".join([job.name, job.kind, subject, output, error]), standing)

    return [thing(each) for each in await jobs.standings(desk, viewer)]


async def _published(desk: Desk, viewer: int) -> list[Thing]:
    return [
        Thing("tile", tile.title, f"{tile.text} {tile.source}", (Sourced(tile.source, tile, DESK),), tile.source)
        for tile in await systems.published(desk, viewer)
    ]


async def _incidents(desk: Desk, viewer: int) -> list[Thing]:
    latest: dict[str, Thing] = {}
    for each in await incidents.since(desk.db.read, viewer, desk.now() - _INCIDENTS_FOR, _INCIDENTS):
        text = desk.texts.plain_phrase(each.detail)
        record = (Sourced(systems.OWN_NAME, LoggedError(text=text, at=each.at), each.audience),)
        latest.setdefault(text, Thing("error", text, each.kind, record, systems.OWN_NAME))
    return list(latest.values())


async def _alerts(desk: Desk, viewer: int) -> list[Thing]:
    """The viewer's alerts: of those with one title, the worst or else the latest."""
    worst: dict[str, Thing] = {}
    for each in (await alerts.listed(desk.db.read, viewer, resolved=True, limit=_ALERTS)).first:
        worst.setdefault(each.title, Thing("alert", each.title, f"{each.text} {each.source}", each, each.source))
    return list(worst.values())


async def _standups(desk: Desk, viewer: int) -> list[Thing]:
    """People's own words, since their facts are found as tickets. Of the same words on many days, the latest."""
    latest: dict[tuple[int, str], Thing] = {}
    for each in await answers.past(desk, viewer, limit=_ANSWERS):
        said = each.turn.said
        if text := " · ".join(filter(None, (*said.blockers, said.done, said.next))):
            latest.setdefault((each.turn.user, text), Thing("standup", markup.shorten(text, 80), text, each))
    return list(latest.values())


async def _commands(desk: Desk, viewer: int) -> list[Thing]:
    return commands_in(desk.texts.language)


@cache
def commands_in(language: str) -> list[Thing]:
    """The slash commands, from their descriptions. Each is found by its words in either language."""
    files = sorted((FOLDER / language).glob("*.toml"))
    found = []
    for topic in (path.stem for path in files if b"\n[command]\n" in path.read_bytes()):
        described = {key: text for key, text in catalog(language, topic).items() if key.startswith(f"{topic}.command.")}
        if any("{{" in text for text in described.values()):
            continue  # These are about a program that a job or a check runs.
        for key, text in described.items():
            if (name := key.rpartition(".")[2]) != _NOT_SLASH:
                path, body = name.replace("_", " "), " ".join(catalog(each, topic)[key] for each in LANGUAGES)
                found.append(Thing("command", f"/{path}", body, DeskCommand(path, text)))
    return found


LISTED: tuple[tuple[Kind, Callable[[Desk, int], Awaitable[list[Thing]]]], ...] = (
    ("alert", _alerts),
    ("job", _jobs),
    ("tile", _published),
    ("error", _incidents),
    ("standup", _standups),
    ("command", _commands),
)
"""Each gives what the viewer may see of a kind. None of it is stored, so none can be out of date."""
