"""What goes wrong on Discord's side during `benchmarks.year`. These run beside its mishaps, so that they meet."""

import json
from collections import Counter
from datetime import timedelta

from msgspec.structs import replace

from tests.standins.discord import BOT, CHANNEL, Permission

KINDS = ("global limit", "channel limit", "layout fails", "history fails", "hidden", "deleted")
MOMENTS = 3
"""How many of the run's moments each lasts."""


class Accidents:
    def __init__(self, discord, moments, rounds, rng):
        kinds = rng.sample([*KINDS] * rounds, len(KINDS) * rounds)
        step = (len(moments) - 12) // len(kinds)  # The last days are calm.
        starts = [1 + index * step + rng.randrange(step - MOMENTS) for index in range(len(kinds))]
        self._plan = {moments[at]: (kind, moments[at + MOMENTS]) for at, kind in zip(starts, kinds, strict=True)}
        self._discord, self._kind, self._until, self._fault = discord, None, None, None
        self.channel, self.happened = CHANNEL, Counter()

    def mended(self, settings):
        """The settings with the desk's channel of the day."""
        return replace(settings, discord=replace(settings.discord, channel=self.channel))

    def step(self, moment):
        if self._kind and moment >= self._until:
            self._end()
        if moment in self._plan:
            self._kind, self._until = self._plan[moment]
            self.happened[self._kind] += 1
            self._begin((self._until - self._discord.world.clock()) - timedelta(minutes=1))

    def _begin(self, span):
        faults, world = self._discord.faults, self._discord.world
        match self._kind:
            case "global limit":
                faults.rate_limit(span.total_seconds())
            case "channel limit":
                faults.rate_limit(span.total_seconds(), self.channel)
            case "layout fails":
                self._fault = faults.status("edit", 500, times=None, when=_is_briefing_layout)
            case "history fails":
                faults.store_then_drop("send")
                self._fault = faults.status("history", 500, times=None)
            case "hidden":
                world.overwrite(self.channel, BOT, deny=Permission.VIEW)
            case "deleted":
                world.delete_channel(self.channel)

    def _end(self):
        world = self._discord.world
        if self._kind == "hidden":
            world.overwrite(self.channel, BOT)
        elif self._kind == "deleted":
            self.channel += 1000
            world.add_channel(self.channel, "desk")
        elif self._fault:
            self._fault.times = self._fault.hits
        self._kind = self._fault = None

    def messages(self):
        """What is left of the bot's, in each channel that has been the desk's."""
        return [each for channel in range(CHANNEL, self.channel + 1, 1000) for each in self._discord.messages(channel)]


def _is_briefing_layout(request):
    return "ask.about" in json.dumps(request.payload) and not request.files
