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


@pytest.mark.parametrize(
    "panel",
    ["today", "tickets:mine", "candidates:candidate", "jobs", "job:morning", "memory:mine", "health", "sources"],
)
async def test_a_page_that_its_list_no_longer_reaches_gives_the_first(start_bot, discord, feed, panel):
    await start_bot(MORNING + feed.write("One").source())
    await discord.slash("ticket open", title="Renew", due="today")
    await discord.slash("remember", text="I live in Busan")
    await discord.slash("brief")
    [dashboard] = discord.pins()

    first, gone = [await discord.click(dashboard, f"dp1:{panel}:{page}", forged=True) for page in (0, 3)]

    assert "Dashboard" in first.labels or "Jobs" in first.labels
    assert (gone.text, gone.labels) == (first.text, first.labels)
