"""A model is connected, and Discord lets the bot read the channels in which it is to listen."""

from collections.abc import AsyncIterator

from dawnpost.core.errors import Phrase
from dawnpost.desk.conversations import spending
from dawnpost.doctor.exam import Exam, Result

ORDER = 65

_MESSAGE_CONTENT = ("gateway_message_content", "gateway_message_content_limited")


async def check(exam: Exam) -> AsyncIterator[Result]:
    model, named = exam.desk.settings.model, exam.desk.settings.assistant
    if spending.has_model(exam.desk):
        yield Result("ok", Phrase.of("assistant.doctor.model", name=model.name, budget=model.daily_budget_usd))
        if not model.knows_price_of(model.name):
            yield Result("warning", Phrase.of("assistant.doctor.no_price", name=model.name))
    else:
        yield Result("ok", Phrase.of("usage.no_model"))
    channels = (*named.chat_channels, *named.listen_channels)
    if exam.survey and channels:
        is_on = not exam.survey.application.flags.isdisjoint(_MESSAGE_CONTENT)
        yield Result("ok" if is_on else "failed", Phrase.of(f"assistant.doctor.intent_{'on' if is_on else 'off'}"))
    for channel in channels if exam.server else ():
        if exam.server and channel not in exam.server.channels:
            yield Result("warning", Phrase.of("discord.no_channel", channel=channel))
