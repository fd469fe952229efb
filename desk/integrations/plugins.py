"""Plugins' jobs and panels on the desk, and stand-ins for the kinds of a plugin that could not be imported."""

import asyncio
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, NoReturn

from dawnpost.core import markup
from dawnpost.core.documents import Document, Row, Section, controls
from dawnpost.core.errors import Phrase, Problem, Refused
from dawnpost.core.people import Actor
from dawnpost.core.tables import Options
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs.kind import JobKind, JobRequest, Outcome
from dawnpost.desk.panels import navigation
from dawnpost.desk.today import health, overview
from dawnpost.plugins import protocols
from dawnpost.plugins.protocols import CheckKind, Line, Note, NoteRequest, OpenTicket, Panel, SourceKind
from dawnpost.plugins.third_party.catalog import ThirdParty
from dawnpost.plugins.web import Web
from dawnpost.state import tickets

log = logging.getLogger(__name__)

ANSWER_SECONDS = 20.0
"""For a panel or a tool. A source, a check and a job have their own limits."""
MOST_LINES = 30


def kinds(third_party: ThirdParty, family: str) -> Mapping[str, Any]:
    if family == "jobs":
        return {name: _job_kind(plugin) for name, plugin in third_party.of(protocols.JobKind).items()}
    return third_party.of(SourceKind) if family == "sources" else third_party.of(CheckKind)


def unavailable(family: str, name: str) -> Any:
    """A kind that always fails, so that one broken plugin does not make the whole settings file wrong."""

    async def fail(*_: object) -> NoReturn:
        raise Refused("plugins.unavailable", name=name)

    if family == "checks":
        return CheckKind(name, Options, fail, "local")
    return SourceKind(name, Options, fail) if family == "sources" else JobKind(name, Options, fail)


@asynccontextmanager
async def watched(desk: Desk, name: str, viewer: int) -> AsyncIterator[None]:
    """Gives a plugin's answer a deadline, and turns a crash or a hang into a refusal and an entry in Health."""
    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            yield
        return
    except Problem as problem:
        if not problem.phrase.key.startswith("plugins."):
            raise
        why = problem.phrase
    except TimeoutError:
        why = Phrase.of("plugins.too_slow", name=name, seconds=round(ANSWER_SECONDS))
    except Exception as error:
        log.exception("the plugin %s raised", name)
        why = Phrase.of("plugins.crashed", name=name, error=type(error).__name__)
    await health.record_incident(desk, "plugin", why, viewer)
    raise Refused(why)


async def panel(desk: Desk, actor: Actor, name: str) -> Document:
    if (plugin := desk.plugins.third_party.of(Panel).get(name)) is None:
        raise Refused("plugins.no_panel", name=name)
    request = await _request(desk, actor.id)
    async with watched(desk, name, actor.id):
        note = await plugin.draw(request)
    return _document(desk, note, controls([navigation.home(desk.texts)]))


def _job_kind(plugin: protocols.JobKind[Any]) -> JobKind[Any]:
    async def run(options: Options, request: JobRequest) -> Outcome | None:
        note = await plugin.run(options, await _request(request.desk, request.viewer, request.job.public_only))
        return Outcome(_document(request.desk, note)) if note else None

    return JobKind(plugin.name, plugin.options, run)


async def _request(desk: Desk, viewer: int, public_only: bool = False) -> NoteRequest:
    active = await tickets.in_view(desk.db.read, viewer, "active")
    return NoteRequest(
        now=desk.now(),
        zone=desk.zone,
        language=desk.texts.language,
        tickets=[OpenTicket(each.id, each.title, each.status, each.due) for each in active],
        events=[each.fact for each in (await overview.gather(desk, viewer, desk.today())).events],
        web=Web(public_only=public_only),
    )


def _document(desk: Desk, note: Note, *footer: Section) -> Document:
    t = desk.texts
    lines = (Line(each) if isinstance(each, str) else each for each in note.lines[:MOST_LINES])
    rows = [Row(markup.link(markup.shorten(line.text, 500), line.url)) for line in lines]
    if len(note.lines) > MOST_LINES:
        rows.append(Row(t("common.more", count=len(note.lines) - MOST_LINES), quiet=True))
    return Document(t("common.cut", text=note.title, room=200), [Section(None, rows), *footer])
