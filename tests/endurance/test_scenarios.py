"""Faults that other bots are known for, where no one part's tests hold the whole scenario."""

from tests.standins.calendars import calendar, event
from tests.standins.model import Says
from tests.support.desks import entry


async def test_a_click_is_answered_while_a_10_mb_calendar_is_parsed_and_the_model_hangs(
    start_bot, discord, model, tmp_path
):
    path = tmp_path / "big.ics"
    path.write_text(calendar())
    await start_bot(model.table() + entry("sources", "big", "calendar", path=path))
    model.script(Says("So far", then="hang"))
    discord.say("hello", mention=True)
    await model.asked()
    notes = f"DESCRIPTION:{'x' * 100}"
    path.write_text(calendar(*(event("DTSTART:20260309T010000Z", notes, uid=f"u{n}") for n in range(56_000))))
    assert path.stat().st_size > 10_000_000

    briefing = discord.slash("brief")
    await briefing.acknowledged()
    click = await discord.click(discord.pins()[0], "Tickets")

    assert click.text and briefing.deferred and briefing.message is None
    model.release()


def test_the_service_file_does_not_restart_after_a_refused_token(pytestconfig):
    unit = (pytestconfig.rootpath / "deploy" / "dawnpost.service").read_text(encoding="utf-8")
    assert "RestartPreventExitStatus=2" in unit.splitlines()
