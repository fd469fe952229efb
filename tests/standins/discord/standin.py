"""The stand-in as a test holds it: starting it, acting as its users, looking and waiting."""

import asyncio

from dawnpost.core.time import system_clock
from tests.standins.discord.answers import AUTOCOMPLETE, COMMAND, COMPONENT, SUBMIT, Answer
from tests.standins.discord.callbacks import Callbacks
from tests.standins.discord.gateway import Gateway
from tests.standins.discord.interactions import Builder
from tests.standins.discord.rest import Rest
from tests.standins.discord.server import PREFIX, Server
from tests.standins.discord.world import (
    BOT,
    CHANNEL,
    GUILD,
    OWNER,
    PIN_NOTICE,
    PRIVATE_THREAD,
    PUBLIC_THREAD,
    World,
)


class DiscordStandIn:
    """`timeout` bounds each wait, and `deadline` is the real seconds that the bot has for its first response."""

    def __init__(self, *, clock=system_clock, token="stand-in-token", validate=True, timeout=10, deadline=3):
        self.token = token
        self.timeout = timeout
        self.locale = "en-US"
        self.world = World(clock)
        self.gateway = Gateway(self.world, token)
        self._callbacks = Callbacks(self.world, deadline)
        routes = Rest(self.world).routes() + self._callbacks.routes()
        self._server = Server(self.world, self.gateway, routes, token, validate)
        self.faults = self._server.faults
        self.invalid = self._server.invalid

    async def __aenter__(self):
        await self._server.start()
        self.api_url = self.world.url + PREFIX
        self.gateway_url = self.gateway.url
        return self

    async def __aexit__(self, kind, error, traceback):
        await self._server.stop()
        assert error or not self.invalid, "Discord would have refused:\n" + "\n".join(self.invalid)

    async def wait_for(self, predicate, timeout=None, what="the condition"):
        """The predicate's first true value. It is tried whenever something happens here, and only then."""
        try:
            async with asyncio.timeout(timeout or self.timeout):
                while not (value := predicate()):
                    await self.world.next_change()
        except TimeoutError:
            recent = [(request.route, request.status) for request in self._server.log[-8:]]
            raise AssertionError(
                f"waited in vain for {what}; last requests: {recent}; invalid: {self.invalid}"
            ) from None
        return value

    async def ready(self, identifies=1, timeout=None):
        """Waits until a bot is connected and has been sent READY."""
        await self.wait_for(lambda: self.gateway.connected and self.gateway.identifies >= identifies, timeout, "a bot")

    async def wait_for_message(self, containing="", *, channel=CHANNEL, timeout=None):
        def first():
            return next((m for m in self.messages(channel) if containing in m.text and not m.loading), None)

        return await self.wait_for(first, timeout, f"a message with {containing!r} in {channel}")

    def messages(self, channel=CHANNEL, *, author=BOT):
        """Oldest first, without ephemeral messages and pin notices. `author=None` gives everyone's."""
        return [
            m for m in self.world.history(channel) if m.data["type"] != PIN_NOTICE and author in (None, m.author_id)
        ]

    def dms(self, user=OWNER):
        return self.messages(self.world.dm(user))

    def pins(self, channel=CHANNEL):
        return [message for message in self.world.history(channel) if message.pinned]

    def threads(self):
        """Their names by id."""
        return {int(each["id"]): each["name"] for each in self.world.channels_of_type(PUBLIC_THREAD, PRIVATE_THREAD)}

    def commands(self, guild=GUILD):
        """What is registered, by name; `guild=None` gives the global ones."""
        return {command["name"]: command for command in self.world.commands.get(guild, ())}

    def requests(self, route=None):
        assert route is None or route in self._server.routes, f"no route {route!r} among {sorted(self._server.routes)}"
        return [request for request in self._server.log if route in (None, request.route)]

    def forget_requests(self):
        self._server.log.clear()

    def take_old_messages(self, keeping, channel=CHANNEL):
        """Gives the unpinned messages before the latest so many, and keeps no trace of them, as a long run needs."""
        old = [message for message in self.messages(channel) if not message.pinned][:-keeping]
        for message in old:
            del self.world.messages[message.id]
        self.world.forget_nonces(old)
        self.gateway.forget_events(keeping)
        return old

    def say(self, text, *, user=OWNER, channel=None, dm=False, mention=False, reply_to=None, files=None):
        payload = {"content": f"<@{BOT}> {text}" if mention else text}
        if reply_to:
            payload["message_reference"] = {"message_id": reply_to.id}
        channel = self.world.dm(user) if dm else channel or (reply_to.channel_id if reply_to else CHANNEL)
        return self.world.post(channel, user, payload, files)

    def delete(self, message):
        self.world.delete(_shown(message))

    def slash(self, command, /, *, user=OWNER, channel=CHANNEL, dm=False, options=None, **values):
        """Users, roles and channels are given by id, and an attachment as (name, bytes)."""
        build = self._builder(user, channel, dm)
        return self._interact(build, COMMAND, build.slash(command, (options or {}) | values))

    def autocomplete(self, command, /, *, user=OWNER, channel=CHANNEL, dm=False, options=None, **values):
        """The last option given is the one being typed."""
        build, values = self._builder(user, channel, dm), (options or {}) | values
        return self._interact(build, AUTOCOMPLETE, build.slash(command, values, focused=list(values)[-1]))

    def context_menu(self, command, message, *, user=OWNER):
        build = self._builder(user, message.channel_id)
        return self._interact(build, COMMAND, build.context_menu(command, _shown(message)))

    def click(self, message, button, *, user=None, nth=None, forged=False):
        """`nth` picks among equal labels, from 0. `forged` sends a custom_id that the message does not have (now)."""
        message = _shown(message)
        build = self._viewer(message, user)
        return self._interact(build, COMPONENT, build.click(message, button, nth, forged), message)

    def select(self, message, *values, user=None, menu=None):
        message = _shown(message)
        build = self._viewer(message, user)
        return self._interact(build, COMPONENT, build.select(message, values, menu), message)

    def submit(self, form, fields=None, /, *, user=None, **values):
        """`form` is the answer that opened the modal, or that modal."""
        if not isinstance(form, Answer):
            form = next(answer for answer in self._callbacks.answers.values() if answer.modal is form)
        assert form.modal, f"{form!r} opened no modal"
        build = self._builder(user or form.user, form.channel)
        return self._interact(build, SUBMIT, build.submit(form.modal, (fields or {}) | values), form.source)

    def _builder(self, user, channel, dm=False):
        return Builder(self.world, user, self.world.dm(user) if dm else channel, self.locale)

    def _viewer(self, message, user):
        """Unless a user is named, a private message is clicked by the one who can see it."""
        assert not message.deleted, f"{message!r} was deleted"
        recipients = self.world.channels[message.channel_id].get("recipients")
        return self._builder(
            user or message.viewer or (int(recipients[0]["id"]) if recipients else OWNER), message.channel_id
        )

    def _interact(self, build, kind, data, source=None):
        assert self.gateway.session, "no bot has connected; await ready() first"
        interaction = build.interaction(kind, data, source)
        answer = Answer(interaction, build.user, source, self.world.clock(), self.wait_for)
        self._callbacks.answers[interaction["token"]] = answer
        self.gateway.dispatch("INTERACTION_CREATE", interaction)
        return answer


def _shown(target):
    if not isinstance(target, Answer):
        return target
    assert target.message, f"{target!r} has no message"
    return target.message
