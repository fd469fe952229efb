"""A started bot with one webhook that takes a token, and what its alerts look like in Discord."""

from dawnpost.state import alerts
from tests.standins.discord import CHANNEL, OWNER
from tests.support.callers import Port
from tests.support.desks import entry

TOKEN = "the-token-of-the-monitor"


class Monitor:
    def __init__(self, start_bot, discord, clock):
        self.port, self._start_bot, self._discord, self._clock = Port(), start_bot, discord, clock

    async def start(self, kind="dawnpost", tables="", language="en", hooks="", **keys):
        hook = entry("listener.webhooks", "prom", kind, token=TOKEN, **keys)
        self._settings = f"{tables}\n[listener]\nport = {self.port.number}\n{hook}{hooks}", language
        return await self.restart()

    async def restart(self):
        self.service = await self._start_bot(self._settings[0], language=self._settings[1])
        self.desk = self.service.desk
        return self

    async def post(self, body):
        answer = await self.port.request("POST", "/webhooks/prom", TOKEN, json=body)
        await self.service.tick()
        return answer

    async def send(self, title="Disk full", **keys):
        answer = await self.post({"alert": {"title": title, **keys}})
        assert answer.status_code == 200, answer.text
        return answer.json()

    async def wait(self, minutes, step=None):
        for _ in range(minutes // (step or minutes)):
            self._clock.advance(minutes=step or minutes)
            await self.service.tick()

    @property
    def messages(self):
        return [each for each in self._discord.messages(CHANNEL) if not each.pinned]

    async def alerts(self, viewer=OWNER):
        return (await alerts.listed(self.desk.db.read, viewer, resolved=True)).first
