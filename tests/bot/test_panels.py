import pytest

from tests.support.desks import MORNING


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_every_dashboard_button_opens_a_private_panel(start_bot, discord, feed, language):
    await start_bot(MORNING + feed.write("One").source(), language=language)
    await discord.slash("ticket open", title="Renew", due="today")
    [dashboard] = discord.pins()

    for label in dashboard.labels:
        panel = await discord.click(dashboard, label)
        assert panel.ephemeral and not panel.updated
        assert "⚠" not in panel.text and len(panel.labels) > 1


async def test_a_panel_updates_in_place(start_bot, discord):
    await start_bot()
    await discord.slash("ticket open", title="Renew")
    listing = await discord.click(discord.pins()[0], "Tickets")

    ticket = await discord.select(listing, "#1 Renew")
    closed = await discord.submit(await discord.click(ticket, "Close"), report="Renewed for a year")

    assert ticket.updated and closed.updated
    assert "Closed #1" in closed.text and "Renewed for a year" in closed.text
