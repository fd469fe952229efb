"""Asking the assistant in tests, directly and through Discord."""

from dawnpost.agent.context.question import Question
from dawnpost.agent.turn import Conversation, TurnOptions, run_turn
from dawnpost.desk.tickets import tickets
from tests.standins.discord import CHANNEL
from tests.support.desks import THE_OWNER


async def ask(desk, text, actor=THE_OWNER, *, viewer=None, place="cli", **options):
    viewer = actor.id if viewer is None else viewer
    question = Question(actor=actor, viewer=viewer, text=text)
    return await run_turn(desk, question, TurnOptions(conversation=Conversation(place, viewer), **options))


async def open_ticket(desk, title, actor=THE_OWNER, **fields):
    return await tickets.open_ticket(desk, actor, tickets.Draft(title=title, **fields))


async def answer_to(discord, message):
    """The bot's finished answer to a message."""

    def finished():
        later = (each for each in discord.messages(message.channel_id) if each.id > message.id)
        return next((each for each in later if "Stop" not in each.labels), None)

    return await discord.wait_for(finished, what="an answer")


async def said(discord, text, **keys):
    return await answer_to(discord, discord.say(text, **{"mention": not keys.get("dm"), **keys}))


async def finished(discord, pending):
    """The answer to /ask or to a form, once it has its Why? button."""
    answer = await pending
    await discord.wait_for(lambda: "Why?" in answer.labels, what="an answer")
    return answer


async def card(discord, label, channel=CHANNEL):
    return await discord.wait_for(lambda: next((m for m in discord.messages(channel) if label in m.labels), None))
