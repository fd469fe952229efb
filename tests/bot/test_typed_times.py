async def test_a_schedule_is_shown_in_words_and_runs_as_shown(start_bot, discord, clock):
    service = await start_bot()
    preview = await discord.slash("remind", what="Bins", when="every other tue 9a UTC until Mar 31")
    assert "every other Tuesday at 09:00, from 10 March 2026 until 31 March 2026 (UTC)" in preview.text
    await discord.click(preview, "Save")

    sent = []
    for day in ("03-10", "03-17", "03-24", "03-31", "04-07"):
        clock.set(f"2026-{day}T09:00:00+00:00")
        await service.tick()
        sent.append(len(discord.dms()))
    assert sent == [1, 1, 2, 2, 2]


async def test_a_refused_reminder_gives_both_texts_back(start_bot, discord):
    await start_bot()
    refusal = await discord.slash("remind", what="Renew the passport", when="whenever")
    assert "whenever" in refusal.text and "Renew the passport" in refusal.text and "in 20 minutes" in refusal.text
