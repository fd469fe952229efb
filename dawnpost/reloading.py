"""Takes up an edit of the settings while the bot runs. A bad edit changes nothing, and Health says why."""

import asyncio
import logging
from pathlib import Path

from dawnpost import settings as loader
from dawnpost.core.errors import BadInput, Phrase
from dawnpost.core.settings import Settings
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import renames
from dawnpost.desk.settings.changes import keeping_what_is_fixed
from dawnpost.desk.sources import added_sources
from dawnpost.desk.today import health
from dawnpost.logs import logs_held

log = logging.getLogger(__name__)


def require_discord(settings: Settings) -> None:
    if missing := [key for key in ("guild", "channel", "owners") if not getattr(settings.discord, key)]:
        raise BadInput("discord.missing_settings", names=", ".join(missing))


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class Reloader:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._seen = self._stamps()
        self._cleared = False

    @property
    def edited(self) -> bool:
        return self._stamps() != self._seen

    def _stamps(self) -> list[object]:
        path = self._desk.settings.path
        return [_stamp(path), _stamp(path.with_name(".env"))]

    async def check(self) -> bool:
        """Reload the settings if they were edited, and return whether the desk has new ones."""
        desk = self._desk
        if not self._cleared:  # Whatever was wrong before this start, these settings loaded.
            await health.set_warning(desk, "settings", None)
            self._cleared = True
        if not self.edited:
            return False
        self._seen = self._stamps()
        try:
            with logs_held():
                new = await asyncio.to_thread(loader.load, desk.settings.path, desk.settings.environ)
                require_discord(new)
                settings, waiting = keeping_what_is_fixed(desk.settings, new)
                desk.reconfigure(settings)
        except BadInput as bad:
            log.warning("the settings were not reloaded: %s", desk.texts.plain_phrase(bad.phrase))
            await health.set_warning(desk, "settings", Phrase.of("settings.not_reloaded", problem=bad.phrase))
            return False
        desk.plugins = loader.plugins_in(settings.plugin_dir)
        await renames.follow(desk)
        await added_sources.load(desk)
        log.info("the settings were reloaded")
        warning = Phrase.of("settings.needs_restart", names=", ".join(waiting)) if waiting else None
        await health.set_warning(desk, "settings", warning)
        return True
