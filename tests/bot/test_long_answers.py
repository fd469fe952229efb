import pytest

from tests.standins.model import Says
from tests.support.desks import entry

ENDLESS = {
    "en": "And so on, and so forth. " * 2000 + "The end.",
    "ko": "이야기는 끝없이 이어집니다.\n\n" * 2000 + "끝.",
}


def attached(messages):
    return b"".join(content for each in messages for content in each.files.values()).decode()


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_a_model_that_never_stops_takes_four_messages_and_a_file(start_bot, discord, model, language):
    await start_bot(model.table(), language=language)
    model.script(Says(ENDLESS[language], streams=False))

    answer = await discord.slash("ask", question="tell me a story")
    await discord.wait_for(lambda: any(each.buttons for each in answer.followups), timeout=60)

    assert len(answer.followups) == 3 and ENDLESS[language][:6] in answer.text + answer.followups[0].text
    assert attached(answer.followups) == ENDLESS[language]
    assert {"en": "The file has all", "ko": "첨부 파일"}[language] in answer.followups[-1].text


@pytest.mark.parametrize(("paragraphs", "cut"), [(300, False), (3000, True)])
async def test_a_scheduled_answer_is_cut_only_when_it_is_too_long(start_bot, discord, model, clock, paragraphs, cut):
    service = await start_bot(model.table() + entry("jobs", "story", "prompt", cron="0 8 * * *", prompt="a story"))
    text, before = "And so on, and so forth.\n\n" * paragraphs + "The end.", len(discord.messages())
    model.script(Says(text, streams=False))

    clock.advance(minutes=30)
    await service.tick()

    sent = discord.messages()[before:]
    assert 1 < len(sent) <= 4 and attached(sent) == (text if cut else "")
    assert ("The end." in sent[-1].text) != cut
