import pytest

from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from tests.standins.model import KEY, Fails
from tests.support.desks import MORNING, THE_OWNER, entry

PROMPT = entry("jobs", "plan", "prompt", cron="0 8 * * *", prompt="Which tickets matter? Remind us of each.")


def posts(discord):
    return [message.text for message in discord.messages() if not message.pinned]


async def pass_days(service, clock, days):
    for _ in range(days):
        clock.advance(days=1)
        await service.tick()


async def test_a_prompt_gets_a_pack_of_what_its_channel_may_see_and_no_tool_that_writes(
    start_bot, discord, clock, model
):
    service = await start_bot(PROMPT + model.table(), environ=KEY)
    await tickets.open_ticket(service.desk, THE_OWNER, Draft(title="Renew the certificate"))
    await tickets.open_ticket(service.desk, THE_OWNER, Draft(title="See the dentist", private=True))
    model.script("Start with the certificate.")
    await pass_days(service, clock, 1)

    [request] = model.requests
    assert "Renew the certificate" in request.prompt and "dentist" not in request.prompt
    assert "ticket_move" not in str(request.tools)
    assert "Start with the certificate." in posts(discord)[0]


async def test_a_prompt_calls_no_model_while_nothing_changes(start_bot, discord, clock, model, feed):
    service = await start_bot(
        PROMPT + "only_changes = true\n" + feed.write("One").source() + model.table(), environ=KEY
    )
    await pass_days(service, clock, 3)
    assert len(model.requests) == len(posts(discord)) == 1

    feed.write("One", "Two")
    await pass_days(service, clock, 2)
    assert len(model.requests) == len(posts(discord)) == 2


@pytest.mark.parametrize(("step", "suggested"), [("Begin with coffee.", True), (Fails(400), False)])
async def test_the_briefing_is_whole_with_or_without_its_starting_point(
    start_bot, discord, clock, model, step, suggested
):
    service = await start_bot(MORNING + "where_to_start = true\n" + model.table(), environ=KEY)
    model.script(step)
    await pass_days(service, clock, 1)

    [briefing] = posts(discord)
    assert "Tuesday 10 March" in briefing and ("coffee" in briefing) == suggested
