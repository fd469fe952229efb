from tests.support.desks import MORNING, entry


async def test_a_briefing_s_button_marks_privately_and_leads_to_a_ticket(start_bot, discord, clock, feed):
    service = await start_bot(MORNING + feed.write("OpenLIT").source())
    clock.advance(days=1)
    await service.tick()
    briefing = await discord.wait_for_message("☀️")

    marked = await discord.click(briefing, "Watch")
    assert marked.ephemeral and "Watching" in marked.text
    assert "#1 OpenLIT" in (await discord.click(marked, "Make a ticket")).text


async def test_the_panel_pages_and_filters(start_bot, discord, feed):
    await start_bot(feed.write(*(f"Entry {number}" for number in range(12))).source())
    first = await discord.slash("candidates list")
    assert "Entry 0" in first.text and "Entry 11" not in first.text
    assert "Entry 11" in (await discord.click(first, "Next ›")).text

    [entry] = (await discord.autocomplete("candidates mark", candidate="entry 7")).choices.values()
    await discord.slash("candidates mark", candidate=entry, status="applied")
    applied = await discord.select(first, "Show: Applied")
    assert applied.text.count("Entry ") == 1 and "Entry 7" in applied.text


async def test_a_refused_form_comes_back_with_what_was_typed(start_bot, discord):
    await start_bot()
    form = await discord.click(await discord.slash("candidates list"), "Add")
    refused = await discord.submit(form, title="A long title", url="example org")

    added = await discord.submit(await discord.click(refused, "Back to the form"), url="https://example.org")

    assert "[A long title](<https://example.org>)" in added.text


async def test_what_a_briefing_had_no_room_for_is_sorted_click_by_click(start_bot, discord, clock, feed):
    service = await start_bot(MORNING + feed.write("Alder", "Birch", "Cedar", "Elm", "Fir").source())
    clock.advance(days=1)
    await service.tick()

    panel = await discord.click(await discord.wait_for_message("☀️"), "Sort the rest")
    assert panel.ephemeral and "Elm" in panel.text and "Alder" not in panel.text
    panel = await discord.click(panel, "Dismiss", nth=0)
    assert "Dismissed: Elm" in panel.text and "To sort · 1" in panel.text
    panel = await discord.click(panel, "Unmark")
    assert "To sort · 2" in panel.text
    assert "Nothing is waiting" in (await discord.click(await discord.click(panel, "Watch", nth=0), "Watch")).text


async def test_a_digest_tells_what_it_had_no_room_for_on_the_next_day(start_bot, discord, clock, feed):
    digest = entry("jobs", "reading", "digest", cron="0 * * * *", limit=2)
    service = await start_bot(digest + feed.write("Alder", "Birch", "Cedar", "Elm").source())
    posted = []
    for hours in (1, 1, 24, 24):
        clock.advance(hours=hours)
        await service.tick()
        posted.append([each.text for each in discord.messages() if "example.org" in each.text])

    assert list(map(len, posted)) == [1, 1, 2, 2]
    first, second = posted[-1]
    assert "2 more new" in first and "Cedar" not in first
    assert "Cedar" in second and "Elm" in second and "Alder" not in second
