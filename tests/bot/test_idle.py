from tests.support.desks import MORNING, entry
from tests.support.idling import Hour, idle_hour

JOBS = MORNING + entry("jobs", "weekly", "report", cron="0 17 * * fri")


async def test_an_idle_hour_writes_nothing_edits_nothing_and_calls_no_model(start_bot, clock, discord, model):
    clock.advance(hours=3)
    service = await start_bot(JOBS + model.table())
    await discord.slash("ticket open", title="Renew the certificate", due="today")

    assert await idle_hour(service, clock, discord) == Hour(requests=[], writing=0)
    assert model.requests == [] and "Renew" in discord.pins()[0].text


async def test_a_source_that_does_not_change_is_noted_twice_an_hour_and_edits_nothing(start_bot, clock, discord, feed):
    clock.advance(hours=3)
    service = await start_bot(JOBS + feed.write("OpenLIT").source())

    assert await idle_hour(service, clock, discord) == Hour(requests=[], writing=2)
