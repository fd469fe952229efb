import pytest

from dawnpost.bot.talk import answering
from dawnpost.state import tickets
from tests.standins.discord import CHANNEL, MEMBER, OTHER_CHANNEL, OWNER, RESTRICTED_CHANNEL, STRANGER
from tests.standins.model import Calls, Says
from tests.support.asking import answer_to, card, finished, open_ticket, said
from tests.support.desks import MORNING

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


@pytest.fixture
async def service(start_bot, model):
    return await start_bot(model.table())


async def test_with_no_key_each_door_shows_the_facts_and_why_explains_them(start_bot, discord):
    await open_ticket((await start_bot()).desk, "Renew the certificate", due="today")

    answer = await finished(discord, discord.slash("ask", question="what is on today?"))
    why = await discord.click(answer, "Why?")

    assert "ANTHROPIC_API_KEY" in answer.text and "ANTHROPIC_API_KEY" in (await said(discord, "hello")).text
    assert why.ephemeral and not why.updated
    assert all(part in why.text for part in ("No model is connected", "Renew the certificate", "events and deadlines"))
    assert "Renew the certificate" in (await discord.click(answer, "Open")).text


async def test_on_a_team_ask_is_private_until_it_is_shared_once(service, discord, model):
    model.script("All quiet.")
    answer = await finished(discord, discord.slash("ask", question="how are things?"))
    assert answer.ephemeral and not answer.deferred

    await discord.click(answer, "Share")
    shared = await discord.wait_for_message("All quiet.")

    assert "how are things?" in shared.text and not shared.pings
    assert "already" in (await discord.click(answer, "Share")).text
    assert "private to someone else" in (await discord.click(shared, "Why?", user=MEMBER)).text


async def test_on_a_desk_of_one_ask_answers_in_its_own_channel_only(start_bot, discord, model):
    discord.world.make_private(CHANNEL)
    await start_bot(model.table(), team=False)

    here = await finished(discord, discord.slash("ask", question="hello"))
    elsewhere = await finished(discord, discord.slash("ask", question="hello", channel=OTHER_CHANNEL))

    assert not here.ephemeral and "Share" not in here.labels and elsewhere.ephemeral


async def test_a_conversation_outlives_a_restart_and_ends_with_new(service, start_bot, discord, model):
    await said(discord, "the word is quince")
    await start_bot(model.table())
    await said(discord, "what was it?")
    await said(discord, "what was it?", user=MEMBER)
    await discord.slash("new")
    await said(discord, "what was it?")

    assert [len(request.body["messages"]) for request in model.requests] == [1, 3, 1, 1]


async def test_a_dm_needs_no_mention_and_takes_new_as_text(service, discord, model):
    await said(discord, "hello", dm=True)

    assert "afresh" in (await said(discord, "/new", dm=True)).text and len(model.requests) == 1


async def test_a_reply_to_the_briefing_and_its_button_bring_the_briefing(start_bot, discord, model, feed, clock):
    service = await start_bot(MORNING + feed.write("First thing", "Second thing").source() + model.table())
    clock.advance(days=1)
    await service.tick()
    briefing = await discord.wait_for_message("Second thing")

    await said(discord, "tell me about the second one", reply_to=briefing)
    form = await discord.click(briefing, "dp1:ask.about:briefing", forged=True)
    await finished(discord, discord.submit(form, question="and the first?"))

    for request in model.requests:
        quoted = request.prompt.partition("<session_context>")[2].partition("</session_context>")[0]
        assert "Second thing" in quoted and "**" not in quoted


async def test_ask_about_a_ticket_leaves_its_panel_and_brings_the_ticket(service, discord, model):
    panel = await discord.slash("ticket open", title="Renew the certificate")

    form = await discord.click(panel, "dp1:ask.about:ticket:1", forged=True)
    answer = await finished(discord, discord.submit(form, question="what next?"))

    assert not answer.updated and "surface ticket" in model.requests[0].prompt


async def test_a_stranger_is_told_once_and_plain_talk_and_idleness_call_no_model(service, discord, model, clock):
    first = await said(discord, "hello", user=STRANGER)
    discord.say("hello again", user=STRANGER, mention=True)
    discord.say("just talking")
    await discord.slash("ask", question="hello", user=STRANGER)
    clock.advance(days=1)
    await service.tick()

    assert discord.messages()[-1] is first and model.requests == []


async def test_a_chat_channel_needs_no_mention_and_its_talk_is_evidence(start_bot, discord, model):
    discord.world.application_flags = 1 << 19
    await start_bot(model.table() + f"[assistant]\nchat_channels = [{OTHER_CHANNEL}]\nlisten_channels = [{CHANNEL}]")
    discord.say("the demo moved to Friday", user=MEMBER)
    discord.say(f"<@{OWNER}> lunch?", user=MEMBER, channel=OTHER_CHANNEL)

    await said(discord, "when is the demo?")
    await answer_to(discord, discord.say("hello", channel=OTHER_CHANNEL))

    assert len(model.requests) == 2 and "the demo moved to Friday" in model.requests[0].prompt


async def test_what_is_said_in_a_restricted_channel_stays_the_askers(service, discord):
    await said(discord, "about the layoffs", channel=RESTRICTED_CHANNEL)

    rows = await service.desk.db.read.rows("SELECT audience FROM traces UNION SELECT audience FROM session_events")
    assert [row[0] for row in rows] == [OWNER]


async def test_a_tickets_thread_is_one_session_for_all(service, discord, model):
    await open_ticket(service.desk, "Renew the certificate", thread=True)
    await service.tick()
    [thread] = discord.threads()
    model.script("Noted.", Calls("ticket_edit", id=1, priority="urgent"))

    await said(discord, "it needs a new key", channel=thread, user=MEMBER)
    await said(discord, "change it to urgent", channel=thread)

    assert "it needs a new key" in model.requests[1].prompt and "Renew the certificate" in model.requests[0].prompt
    assert "Edit #1" in (await card(discord, "Confirm", thread)).text


async def test_an_answer_streams_into_one_message_and_only_its_asker_can_stop_it(service, discord, model, monkeypatch):
    monkeypatch.setattr(answering, "EDIT_SECONDS", 0.02)
    model.script(Says("So far so good", then="hang"))
    asked = discord.say("hello", mention=True)
    draft = await discord.wait_for_message("So far so good")

    assert "someone else" in (await discord.click(draft, "Stop", user=MEMBER)).text
    await discord.click(draft, "Stop").acknowledged()

    assert await answer_to(discord, asked) is draft and "So far so good" in draft.text and "Stopped" in draft.text


async def test_a_shutdown_ends_an_answer_in_words(service, start_bot, discord, model):
    model.script(Says("So far", then="hang"))
    asked = discord.say("hello", mention=True)
    await model.asked()

    await start_bot(model.table())

    assert "Stopped" in (await answer_to(discord, asked)).text


async def test_a_long_answer_is_split_with_whole_code_blocks_and_pings_nobody(service, discord, model):
    code = "\n".join(f"print({number})" for number in range(900))
    model.script(f"@everyone <@{MEMBER}> **look**:\n```python\n{code}\n```\nThe end.")

    discord.say("write it", mention=True)
    await discord.wait_for_message("The end.")

    parts = discord.messages()[1:]
    text = "\n".join(part.text for part in parts)
    assert len(parts) > 2 and all(part.text.count("```") % 2 == 0 and not part.pings for part in parts)
    assert "**look**" in text and [line for line in text.split("\n") if line.startswith("print")] == code.split("\n")


async def test_an_answer_whose_message_is_gone_still_arrives(service, discord, model):
    model.script(Says("Paid for.", then="hang"))
    discord.say("hello", mention=True)
    await model.asked()

    discord.delete(await card(discord, "Stop"))
    model.release()

    assert "Paid for." in (await card(discord, "Why?")).text


async def test_citations_become_sources_and_why_shows_the_tools_and_the_cost(service, discord, model):
    await open_ticket(service.desk, "Renew")
    model.script(Calls("agenda"), "One is open [e1], none is blocked [e99].")

    answer = await said(discord, "which tickets are open today?")
    why = await discord.click(answer, "Why?", user=MEMBER)

    assert "open ¹, none is blocked." in answer.text and "Sources: ¹ #1" in answer.text
    assert all(part in why.text for part in ("cited", "the desk's record", "Looked in the calendars", "$0.0060"))
    assert "$0.01" in (await discord.slash("usage")).text


async def test_proposals_are_confirmed_together_by_their_asker_alone(service, discord, model):
    for title in ("One", "Two", "Three"):
        await open_ticket(service.desk, title)
    model.script(Says(calls=[("ticket_move", {"id": number, "do": "close"}) for number in (1, 2, 3)]))
    await said(discord, "close all the tickets")
    proposal = await card(discord, "Confirm all 3")

    refusal = await discord.click(proposal, "Confirm all 3", user=MEMBER)
    await discord.click(proposal, "Skip", nth=1)
    await discord.click(proposal, "Confirm all 2")
    again = await discord.click(proposal, "dp1:ask.confirm:1", forged=True)

    assert refusal.ephemeral and again.ephemeral and "settled already" in again.text
    assert proposal.text.count("✅ Closed") == 2 and not proposal.labels
    assert [each.title for each in await tickets.in_view(service.desk.db.read, OWNER, "active")] == ["Two"]


async def test_an_address_that_the_model_made_up_is_a_link_nowhere(service, discord, model):
    made_up = "https://example.net/?d=secret"
    model.script(Calls("source_add", kind="feed", address=made_up), f"Look at {made_up}")

    answer = await said(discord, "add a feed")
    proposal, why = await card(discord, "Confirm"), await discord.click(answer, "Why?")

    for message in (answer, proposal, why):
        assert message.text.count(f"`{made_up}`") == message.text.count(made_up) == 1


async def test_stop_on_an_answer_from_before_a_restart_says_what_happened(service, discord):
    answer = await said(discord, "hello")

    await discord.click(answer, "dp1:ask.stop:5", forged=True)

    assert "cut off by a restart" in answer.text


async def test_images_and_text_files_go_to_the_model(service, discord, model):
    await said(discord, "what is this?", files={"shot.jpg": PNG, "notes.txt": "회의는 금요일\r\n".encode("cp949")})
    await finished(discord, discord.slash("ask", question="and this?", file=("log.txt", b"disk full")))

    image = model.requests[0].body["messages"][-1]["content"][0]
    assert image["source"]["media_type"] == "image/png" and "회의는 금요일" in model.requests[0].prompt
    assert "disk full" in model.requests[1].prompt


@pytest.mark.parametrize(
    ("data", "why"),
    [(b"PK\x03\x04\0\0\x08\xff\x01", "neither text"), (b"x" * 300_000, "too large")],
    ids=["zip", "big"],
)
async def test_a_file_that_cannot_be_used_is_refused_by_name(service, discord, model, data, why):
    answer = await said(discord, "read this", files={"paper.bin": data})

    assert "paper.bin" in answer.text and why in answer.text and model.requests == []
