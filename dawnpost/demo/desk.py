"""The demo's desk without Discord: the samples, played through yesterday morning and read again today."""

import json
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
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
from dawnpost.demo import site
from dawnpost.demo.scene import CHANNEL, GUILD, Scene
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import sources
from dawnpost.plugins.kinds import modules_of
from dawnpost.state import outbox
from dawnpost.wiring import open_desk


@asynccontextmanager
async def demo_desk(
    language: Language = "en",
    clock: Clock = system_clock,
    settings: Mapping[str, Any] | None = None,
    *,
    zone: str = "Asia/Seoul",
    environ: Mapping[str, str] | None = None,
) -> AsyncIterator[Desk]:
    """Yesterday's briefing was delivered, the sources were read just now, and today's briefing is still to come.

    `settings` adds keys to the settings file, such as `{"model": {"base_url": …}}`. The process's environment is
    never read: a model key has to come in `environ`. The people are `Scene.OWNER` and `Scene.TEAMMATE`.
    """
    with TemporaryDirectory(prefix="dawnpost-demo-") as folder, site.serving() as web:
        local = read_zone(zone)
        scene = Scene(language, local, clock().astimezone(local).date(), Path(folder), web)
        own = {
            "timezone": local.key,
            "language": language,
            "discord": {"guild": GUILD, "channel": CHANNEL, "owners": [scene.OWNER.id], "members": [scene.TEAMMATE.id]},
        }
        tables = reduce(_merged, [*(each(scene) for each in _hooks("settings")), settings or {}], own)
        scene.write(settings_file.FILE_NAME, "".join(f"{key} = {_toml(value)}\n" for key, value in tables.items()))
        _publish(scene)
        past: datetime | None = scene.at(-1, "07:30")
        loaded = settings_loader.load(scene.folder / settings_file.FILE_NAME, environ or {})
        async with open_desk(loaded, lambda: past or clock()) as desk:
            await sources.refresh(desk, desk.settings.sources)
            for seed in _hooks("seed"):
                await seed(desk, scene)
            await run_briefing(desk)
            past = scene.at(-1, "17:40")
            for overnight in _hooks("overnight"):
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


def _hooks(name: str) -> Iterator[Callable[..., Any]]:
    return (getattr(each, name) for each in modules_of("dawnpost.demo.samples").values() if hasattr(each, name))


def _publish(scene: Scene) -> None:
    for publish in _hooks("publish"):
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
