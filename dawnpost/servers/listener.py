"""Keeps the HTTP port as the settings want it. A port that cannot be had is a warning in Health, and is tried again."""

import logging
import os

from aiohttp import web

from dawnpost.core.errors import Phrase, Problem
from dawnpost.desk.alerts import heartbeats
from dawnpost.desk.desk import Desk
from dawnpost.desk.today import health
from dawnpost.plugins import extras
from dawnpost.servers.progress import Progress
from dawnpost.servers.routes import Routes

log = logging.getLogger(__name__)


class Listener:
    """The HTTP server for webhooks and agents.

    Tokens and limits are read at each request, so only a new address needs a new socket.
    """

    def __init__(self, desk: Desk, progress: Progress) -> None:
        self._desk = desk
        self._progress = progress
        self._runner: web.AppRunner | None = None
        self._address: tuple[str, int] | None = None
        self._warned: list[Phrase | None] = []

    async def sync(self) -> None:
        settings, warning = self._desk.settings.listener, None
        wanted = (settings.host, settings.port) if settings else None
        if wanted != self._address:
            await self.stop()
        try:
            if wanted and not self._runner:
                await self._start(*wanted)
            if settings and settings.a2a:
                extras.require("a2a")
        except Problem as problem:
            warning = problem.phrase
        if self._runner:
            await heartbeats.listen(self._desk)
        if [warning] != self._warned:
            await health.set_warning(self._desk, "listener", warning)
            self._warned = [warning]
            if warning:
                log.warning("%s", self._desk.texts.plain_phrase(warning))

    async def stop(self) -> None:
        runner, self._runner, self._address = self._runner, None, None
        if runner:
            await runner.cleanup()

    async def _start(self, host: str, port: int) -> None:
        app = Routes(self._desk, self._progress).app()
        # A compressed body could unpack to any size.
        self._runner = web.AppRunner(app, access_log=None, auto_decompress=False, shutdown_timeout=1.5)
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, host, port).start()
        except (OSError, UnicodeError) as error:
            await self.stop()
            number = getattr(error, "errno", None) or 0
            reason = os.strerror(number) if number > 0 else str(error)
            raise Problem("listener.cannot_listen", host=host, port=port, reason=reason) from None
        self._address = host, port
        log.info("listening on %s port %d", host, port)
