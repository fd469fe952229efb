"""A loopback stand-in for Discord's REST API and gateway, with the means to act as its users.

It follows Discord's documentation and discord.py's source; it has not been compared with live Discord.

    async with DiscordStandIn(clock=clock) as discord:   # leaving it fails the test if a payload was invalid
        ...  # start a bot with discord.api_url, discord.gateway_url and discord.token
        await discord.ready()                            # after a restart: ready(identifies=2)

It serves on the test's event loop, so start a real process with `asyncio.create_subprocess_exec`.

The server: GUILD 100; CHANNEL 200, OTHER_CHANNEL 201, RESTRICTED_CHANNEL 202 (OWNER and BOT alone see it);
OWNER 300, MEMBER 301, STRANGER 302, and ROLE_MEMBER 303, who has ROLE 400.

Acting as a user (`user=OWNER` and `channel=CHANNEL` unless given; `dm=True` for the user's DM):

    answer = await discord.slash("ticket open", title="Renew", assignee=MEMBER)   # or options={"user": …}
    answer.text, answer.labels, answer.ephemeral, answer.pings, answer.message, answer.updated, answer.deferred
    answer = await discord.click(answer, "Close")        # a message or an answer; a label or a custom_id
    answer = await discord.select(answer, "Mine")        # options by label or value; menu=custom_id or placeholder
    form = await discord.click(answer, "Edit")           # form.modal.title, .fields
    answer = await discord.submit(form, title="New")     # fields by custom_id or label; the rest keep their defaults
    (await discord.autocomplete("ticket close", ticket="ren")).choices            # {name: value}
    await discord.context_menu("Make a ticket", discord.say("Fix the build", user=MEMBER))
    discord.say("hello", mention=True, reply_to=message, files={"a.txt": b"…"})   # channel= may be a thread
    discord.delete(message)
    discord.world.forward(message, discord.world.dm(OWNER), OWNER)

An interaction is sent at once, and awaiting it waits for the outcome, past any deferral. Without the await:

    pending = discord.click(message, "Slow")
    await pending.acknowledged()                         # the first response, whatever it is; pending.seconds
    await pending.followup()                             # the first follow-up; followup(2) for the second
    pending.expire()                                     # the bot's response now gets 10062

Looking (a `Message` is live: it shows later edits):

    discord.messages(CHANNEL), discord.dms(OWNER), discord.pins(CHANNEL), discord.threads(), discord.commands()
    message.notification, message.notified, message.rich   # what a phone showed, to whom, and whether it is V2 now
    discord.requests("send"), discord.invalid, discord.gateway.identifies, discord.gateway.resumes
    await discord.wait_for(lambda: discord.pins())       # gives the first true value
    await discord.wait_for_message("Monday", channel=CHANNEL)

Faults take a route (the names in `rest.py` and `callbacks.py`: send, edit, fetch, history, pin, callback,
followup, edit_response, put_commands…), and `times=1` (None: until `clear()`), `after=0`, `when=lambda request: …`:

    discord.faults.status("edit", 503)                   # discord.py sleeps and retries on 500, 502, 504 and 524
    discord.faults.status("send", 429, retry_after=0.01)
    discord.faults.status("edit", 429, code=30046)
    discord.faults.store_then_drop("send", after=1)      # the second message is stored, and its answer lost
    discord.faults.drop("send")                          # aiohttp itself may repeat a dropped GET, PUT or DELETE
    fault = discord.faults.hang("send", stored=True)     # fault.hits; fault.release() lets it go on
    discord.gateway.close(4004)                          # now, and at each later IDENTIFY
    discord.gateway.drop()                               # the bot resumes, and is sent what it missed
    discord.gateway.send_ready()
    discord.world.overwrite(CHANNEL, BOT, deny=Permission.PIN)    # 50013; 50001 without VIEW
    discord.world.closed_dms.add(MEMBER)                 # 50007
    discord.world.server_dms_off.add(MEMBER)             # 50278
    discord.world.blocked_words.add("Darn")              # 200001 for a thread of that name
    discord.world.kick_and_invite()                      # the server's commands are gone
    limit = discord.faults.rate_limit(600, CHANNEL)      # by the clock; global with no channel; limit.hits
    discord.world.delete_channel(OTHER_CHANNEL)          # 10003

`payload_problems(payload)` runs our own checks on a bare message, modal, callback or list of commands.
`DiscordStandIn(validate=False)` skips the OpenAPI schema, which is the slow part, for benchmarks.
"""

from tests.standins.discord.answers import Answer
from tests.standins.discord.limits import payload_problems
from tests.standins.discord.messages import Message, Modal
from tests.standins.discord.standin import DiscordStandIn
from tests.standins.discord.world import (
    BOT,
    CHANNEL,
    GUILD,
    MEMBER,
    OTHER_CHANNEL,
    OWNER,
    RESTRICTED_CHANNEL,
    ROLE,
    ROLE_MEMBER,
    STRANGER,
    Permission,
)

__all__ = [
    "BOT",
    "CHANNEL",
    "GUILD",
    "MEMBER",
    "OTHER_CHANNEL",
    "OWNER",
    "RESTRICTED_CHANNEL",
    "ROLE",
    "ROLE_MEMBER",
    "STRANGER",
    "Answer",
    "DiscordStandIn",
    "Message",
    "Modal",
    "Permission",
    "payload_problems",
]
