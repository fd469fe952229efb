"""The running bot: the Discord client, the listener and the background work around one desk."""

import asyncio
import signal
from contextlib import suppress
from functools import partial

from dawnpost.bot.client import Bot
from dawnpost.core.errors import BadInput
from dawnpost.cron.alarm import alarms
from dawnpost.cron.chores import CHORES
from dawnpost.cron.scheduler import Scheduler
from dawnpost.cron.ticket_runs import Runs
from dawnpost.cron.worker import Worker
from dawnpost.desk.alerts import announcing
from dawnpost.desk.desk import Desk
from dawnpost.reloading import Reloader, require_discord
from dawnpost.servers import run_tools
from dawnpost.servers.listener import Listener
from dawnpost.servers.progress import Progress
from dawnpost.state.disk import run_lock

POLL_SECONDS = 2
"""How soon another process's change is noticed. It also keeps the edits of a message within Discord's limit."""


class Service:
    """The bot and its background workers.

    `run` drives it by the wall clock. Tests and the demo connect `bot` themselves and call `tick`.
    """

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.bot = Bot(desk, self.wake)
        self._jobs = Scheduler(desk)
        self._delivery = Worker("delivery", self.bot.deliver)
        self._upkeep = Worker("dashboard", self.bot.keep_up)
        chores = [Worker(chore.__name__, partial(chore, desk)) for chore in CHORES]
        chores.append(Runs(desk, run_tools.serving))
        self._reloader = Reloader(desk)
        self._listener = Listener(desk, Progress(desk, lambda: self.bot.connected, self._jobs))
        self._listening = Worker("listener", self._listener.sync)
        settings = Worker("settings", self._reload)
        self._alerts = Worker("alerts", partial(announcing.announce, desk))
        edits = Worker("edits", self._redraw)
        readers = Worker("readers", self.bot.check_readers)
        posting = [self._alerts, self._delivery, edits, self._upkeep]
        self._workers = [settings, readers, self._listening, *chores, self._jobs, *posting]
        desk.db.on_commit.append(self._on_commit)

    def _on_commit(self) -> None:
        self._alerts.wake()
        self._delivery.wake()

    def wake(self) -> None:
        for worker in self._workers:
            worker.wake()

    async def tick(self) -> None:
        """Does all the background work that is due, and returns when it is done."""
        for worker in self._workers:
            worker.wake()
            await worker.wait()
        while busy := [worker for worker in self._workers if worker.busy]:
            await busy[0].wait()

    async def stop(self) -> None:
        """Stop the workers, the listener and the bot.

        A job that is cut short keeps its lease, and the next start takes it up.
        """
        self.desk.db.on_commit.remove(self._on_commit)
        for worker in self._workers:
            await worker.stop()
        await asyncio.gather(self._listener.stop(), self.bot.close())

    async def run(self) -> None:
        """Run the bot and its background work until SIGTERM or Ctrl-C."""
        settings = self.desk.settings
        require_discord(settings)
        if not settings.discord_token:
            raise BadInput("discord.no_token")
        with run_lock(settings.data_dir), alarms(self.desk, self._on_alarm):
            serving = asyncio.create_task(self.bot.serve(settings.discord_token.reveal()))
            watching = asyncio.create_task(self._watch_database())
            with suppress(NotImplementedError):  # Windows has Ctrl-C alone.
                asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, serving.cancel)
            self._jobs.wake()
            self._listening.wake()
            try:
                done, _ = await asyncio.wait([serving, watching], return_when=asyncio.FIRST_COMPLETED)
            finally:
                serving.cancel()
                watching.cancel()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.stop(), timeout=5)
            for task in done:
                if not task.cancelled():
                    task.result()

    async def _on_alarm(self) -> None:
        self.wake()

    async def _redraw(self) -> None:
        await announcing.redraw(self.desk)
        await self.bot.redraw()

    async def _reload(self) -> None:
        if await self._reloader.check():
            self.wake()

    async def _watch_database(self) -> None:
        seen = await self.desk.db.version()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            before, seen = seen, await self.desk.db.version()
            if before != seen or self.bot.retrying or self._reloader.edited:
                self.wake()
