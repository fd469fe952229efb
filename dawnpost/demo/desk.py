"""The demo's desk without Discord: the samples, played through yesterday morning and read again today."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from datetime import datetime
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dawnpost import settings as settings_loader
from dawnpost import settings_file
from dawnpost.core.settings import Language
from dawnpost.core.time import Clock, system_clock
from dawnpost.core.zones import read_zone
from dawnpost.cron import runner
from dawnpost.demo import sample_alerts, sample_runner, sample_sources, sample_standup, sample_work
from dawnpost.demo.scene import CHANNEL, GUILD, Scene, serving
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import sources
from dawnpost.state import outbox
from dawnpost.wiring import open_desk

# Samples act as `scene.OWNER` or `scene.TEAMMATE`, are worded with `scene.say` and dated with `scene.day` or
# `scene.at`.
# Today's briefing has to fit a phone's screen, so a new one adds at most one line to it.
_SETTINGS: tuple[Callable[[Scene], dict[str, Any]], ...] = (
    sample_work.briefings_settings,
    sample_sources.calendars_settings,
    sample_sources.coursework_settings,
    sample_sources.news_settings,
    sample_work.post_settings,
    sample_work.routines_settings,
    sample_sources.systems_settings,
    sample_work.workspace_settings,
    sample_runner.runner_settings,
    sample_standup.standup_settings,
)
"""Keys of the settings file. Lists are joined and tables merged."""
_PUBLISH: tuple[Callable[[Scene], None], ...] = (
    sample_sources.publish_calendars,
    sample_sources.publish_coursework,
    sample_sources.publish_news,
    sample_work.publish_post,
    sample_sources.publish_systems,
    sample_work.publish_workspace,
    sample_runner.publish_blog,
)
"""These put the outside world in place: for yesterday, and again with `scene.is_today` set."""
_SEED: tuple[Callable[[Desk, Scene], Awaitable[None]], ...] = (
    sample_work.seed_backlog,
    sample_work.seed_memories,
    sample_sources.seed_news,
    sample_work.seed_post,
    sample_runner.seed_runner,
)
"""What was done yesterday, after the sources were read and before the briefing."""
_OVERNIGHT: tuple[Callable[[Desk, Scene], Awaitable[None]], ...] = (
    sample_alerts.alerts_overnight,
    sample_work.backlog_overnight,
    sample_work.memories_overnight,
    sample_work.routines_overnight,
)
"""What was done after yesterday's briefing."""


@asynccontextmanager
async def demo_desk(
    language: Language = "en",
    clock: Clock = system_clock,
    settings: Mapping[str, Any] | None = None,
    *,
    zone: str = "Asia/Seoul",
    environ: Mapping[str, str] | None = None,
) -> AsyncIterator[Desk]:
    """Open a temporary desk filled with sample data.

    Yesterday's briefing was delivered, the sources were read just now, and today's briefing is still to come.

    `settings` adds keys to the settings file, such as `{"model": {"base_url": …}}`. The process's environment is never
    read: a model key has to come in `environ`. The people are `Scene.OWNER` and `Scene.TEAMMATE`.
    """
    with TemporaryDirectory(prefix="dawnpost-demo-") as folder, serving() as web:
        local = read_zone(zone)
        scene = Scene(language, local, clock().astimezone(local).date(), Path(folder), web)
        own = {
            "timezone": local.key,
            "language": language,
            "discord": {"guild": GUILD, "channel": CHANNEL, "owners": [scene.OWNER.id], "members": [scene.TEAMMATE.id]},
        }
        tables = reduce(_merged, [*(each(scene) for each in _SETTINGS), settings or {}], own)
        scene.write(settings_file.FILE_NAME, "".join(f"{key} = {_toml(value)}\n" for key, value in tables.items()))
        _publish(scene)
        past: datetime | None = scene.at(-1, "07:30")
        loaded = settings_loader.load(scene.folder / settings_file.FILE_NAME, environ or {})
        async with open_desk(loaded, lambda: past or clock()) as desk:
            await sources.refresh(desk, desk.settings.sources)
            for seed in _SEED:
                await seed(desk, scene)
            await run_briefing(desk)
            past = scene.at(-1, "17:40")
            for overnight in _OVERNIGHT:
                await overnight(desk, scene)
            await _count_as_delivered(desk)
            past, scene.is_today = None, True
            _publish(scene)
            await sources.refresh(desk, desk.settings.sources)
            yield desk


async def run_briefing(desk: Desk) -> None:
    """Runs the morning's job now. Its message waits in the outbox."""
    await runner.run_now(desk, Scene.OWNER, next(job.name for job in desk.settings.jobs if job.kind == "briefing"))


async def _count_as_delivered(desk: Desk) -> None:
    async with desk.db.transaction() as sql:
        for message in await outbox.pending(sql):
            await outbox.finish(sql, message, "sent")


def _publish(scene: Scene) -> None:
    for publish in _PUBLISH:
        publish(scene)


def _merged(first: Any, second: Any) -> Any:
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return {**first, **{key: _merged(first.get(key), value) for key, value in second.items()}}
    return first + second if isinstance(first, list) and isinstance(second, list) else second


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
