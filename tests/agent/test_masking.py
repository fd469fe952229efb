"""Whoever has had a secret masked is told so."""

import pytest

from dawnpost.agent.context.question import Attachment, Question
from dawnpost.agent.turn import TurnOptions, run_turn
from dawnpost.desk.panels import answer
from tests.standins.model import KEY
from tests.support.desks import THE_OWNER
from tests.support.talking import behave

[SETTINGS_SECRET] = KEY.values()


async def reply_to(desk, text, file):
    question = Question(actor=THE_OWNER, viewer=THE_OWNER.id, text=text, attachments=(Attachment("notes.txt", file),))
    return answer.reply(desk.texts, await run_turn(desk, question, TurnOptions())).as_text()


@pytest.mark.parametrize("secret", ["my password is hunter2", f"it takes {SETTINGS_SECRET}"])
@pytest.mark.parametrize(
    ("language", "in_message", "in_file"),
    [
        ("en", "A secret in your message was replaced", "A secret in notes.txt was replaced"),
        ("ko", "보낸 메시지에 있는 비밀 정보를", "notes.txt에 있는 비밀 정보를"),
    ],
)
async def test_the_answer_says_where_a_secret_was_masked(make_desk, model, secret, language, in_message, in_file):
    behave(model)
    desk = (await make_desk(model.table(), environ=KEY)).reading_as(language, None)

    assert in_message in await reply_to(desk, secret, "Nothing much")
    assert in_file in await reply_to(desk, "What is this?", secret)
    assert "🔒" not in await reply_to(desk, "Which pin is GPIO17?", "token: undefined")
    assert all(secret not in request.prompt for request in model.requests)
