import asyncio

import pytest

from dawnpost.agent.changes import proposals
from dawnpost.agent.context.question import Question
from dawnpost.agent.turn import TurnOptions, run_turn
from dawnpost.core.people import DESK
from dawnpost.desk.conversations import spending
from dawnpost.state import sessions, tickets
from tests.standins.model import Calls, Fails, Says
from tests.standins.peers import specialist
from tests.support.asking import ask, open_ticket, said
from tests.support.desks import A_MEMBER, THE_OWNER

REVIEW = Calls("ask_reviewer", task="Review the rollout plan")


@pytest.fixture
def desk_with(make_desk, model):
    return lambda limits="", **keys: make_desk(model.table(limits) + specialist(**keys))


async def test_it_has_its_own_instructions_skills_tools_and_model(desk_with, model, tmp_path):
    for name in ("audit", "rollout"):
        (tmp_path / "data/skills" / name).mkdir(parents=True)
        (tmp_path / "data/skills" / name / "SKILL.md").write_text(f"---\ndescription: Some.\n---\nSteps of {name}.")
    desk = await desk_with(instructions="Be stern.", skills=["audit"], tools=["tickets"], model="claude-haiku-5-5")
    model.script(REVIEW, "It is risky.", "The plan looks risky.")

    trace = await ask(desk, "is it wise?")

    first, own, last = model.requests
    assert "Be stern." in own.system and "Be stern." not in first.prompt + last.prompt
    assert "Steps of audit." in own.prompt and "Steps of rollout." not in own.prompt
    assert (sorted(own.tools), own.body["model"]) == (["load_skill", "tickets"], "claude-haiku-5-5")
    assert trace.turn.reply == "The plan looks risky."


async def test_its_pack_is_routed_by_the_task_and_its_result_is_a_summary(desk_with, model):
    desk = await desk_with()
    await open_ticket(desk, "Renew the certificate")
    model.script(Calls("ask_reviewer", task="Review #1"), "Verified and done [e1].")

    trace = await ask(desk, "is it wise?")

    [item], [own] = trace.turn.tools[0].items, trace.turn.consulted
    assert own.pack.route.tickets == (1,) and trace.turn.pack.route.tickets == ()
    assert (item.trust, item.text) == ("model_summary", "Verified and done.\nIt cited: #1")
    assert 'trust="model_summary"' in model.requests[-1].results[0]


async def test_with_a_separate_history_it_sees_only_the_task_and_leaves_only_its_result(desk_with, model):
    desk = await desk_with()
    model.script("Noted.", REVIEW, "Private workings.", "Fine.")
    for text in ("my cat is called Miso", "is it wise?", "and then?"):
        await ask(desk, text)

    own, later = model.requests[2], model.requests[-1]
    assert "Miso" not in own.prompt and "is it wise?" not in own.prompt
    assert "Miso" in later.prompt and "Private workings." not in later.prompt


async def test_with_the_shared_history_every_event_names_its_author(desk_with, model):
    desk = await desk_with(history="shared")
    model.script("Noted.", REVIEW, "It is risky.", "Fine.", REVIEW)
    for text in ("my cat is called Miso", "is it wise?", "and then?"):
        trace = await ask(desk, text)

    assistants, own = model.requests[4:6]
    assert "(The specialist reviewer, unverified:) It is risky." in assistants.prompt
    assert [message["content"] for message in own.body["messages"][:5]] == [
        "(A user:) my cat is called Miso",
        "(The assistant:) Noted.",
        "(A user:) is it wise?",
        "(The assistant:) Fine.\n(The specialist reviewer, unverified:) It is risky.",
        "(A user:) and then?",
    ]
    events = await sessions.latest(desk.db.read, trace.audience, trace.session, 20)
    assert [event.text for event in events if event.name == "reviewer"] == ["It is risky.", "OK."]


@pytest.mark.parametrize(("actor", "viewer", "seen"), [(A_MEMBER, None, 0), (THE_OWNER, DESK, 0), (THE_OWNER, None, 1)])
async def test_it_reads_only_what_the_asker_may_see_there(desk_with, model, actor, viewer, seen):
    desk = await desk_with(tools=["tickets"])
    await open_ticket(desk, "See the dentist", private=True)
    model.script(Calls("ask_reviewer", task="Review #1"), Calls("tickets", id=1))

    await ask(desk, "is it wise?", actor, viewer=viewer)

    assert ("dentist" in model.requests[1].prompt, "dentist" in model.requests[2].results[0]) == (seen, seen)


async def test_its_changes_always_wait_for_the_askers_click(desk_with, model):
    desk = await desk_with(tools=["ticket_open"])
    model.script(Calls("ask_reviewer", task="open a ticket to renew"), Calls("ticket_open", title="Renew"), "Opened.")

    trace = await ask(desk, "open a ticket to renew", A_MEMBER)

    assert await tickets.get(desk.db.read, A_MEMBER.id, 1) is None
    assert "They are not done" in model.requests[-1].results[0]
    [done] = await proposals.confirm(desk, A_MEMBER, trace)
    assert (done.user, done.status) == (A_MEMBER.id, "applied")


@pytest.mark.parametrize(
    ("text", "place", "options"),
    [
        ("open a ticket", "background", TurnOptions()),
        ("open a ticket", "command_line", TurnOptions(offer=lambda tool: not tool.writes)),
    ],
)
async def test_a_task_cannot_win_it_a_tool_that_the_turn_lacks(desk_with, model, text, place, options):
    desk = await desk_with(tools=["ticket_move", "ask_reviewer"])
    model.script(Calls("ask_reviewer", task="close #1"))

    await run_turn(desk, Question(actor=THE_OWNER, viewer=THE_OWNER.id, text=text, place=place), options)

    assistants, own, _ = model.requests
    assert "ticket_move" not in assistants.tools and own.tools == []


async def test_a_link_in_the_task_is_not_one_that_the_user_supplied(desk_with, model):
    desk, link = await desk_with(tools=["fetch_url"]), f"{model.url}/made-up"
    model.script(Calls("ask_reviewer", task=f"Read {link}"), Calls("fetch_url", url=link))

    await ask(desk, "is it wise?")

    assert "Only a link that the user or a source supplied" in model.requests[2].results[0]


async def test_outside_text_that_it_read_makes_the_assistants_change_wait(make_desk, model, notes):
    desk = await make_desk(model.table() + notes.table() + notes.table("other") + specialist(servers=["notes"]))
    search = Says(
        calls=[
            ("mcp_call", {"server": name, "tool": "search", "arguments": {"query": name}})
            for name in ("notes", "other")
        ]
    )
    model.script(REVIEW, search, "Open one.", Calls("ticket_open", title="Renew"))

    trace = await ask(desk, "open a ticket to renew")

    assert notes.calls == [("search", "notes")]
    assert [each.status for each in await proposals.of_trace(desk, trace)] == ["pending"]


async def test_its_cost_is_the_turns_and_the_days(desk_with, model):
    desk = await desk_with()
    model.script(REVIEW)

    turn = (await ask(desk, "is it wise?")).turn

    assert (turn.usage.calls, turn.consulted[0].usage.calls) == (3, 1)
    assert await spending.spent_today(desk) == pytest.approx(turn.usage.usd)


async def test_the_turns_tokens_are_one_allowance(desk_with, model):
    desk = await desk_with("max_turn_tokens = 2000", tools=["tickets"])
    twice = Says(calls=[("ask_reviewer", {"task": task}) for task in ("One", "Two")])
    model.script(twice, Calls("tickets"), Calls("tickets"))

    turn = (await ask(desk, "is it wise?")).turn

    assert len(model.requests) == 3 and all("2000 tokens" in each for each in model.requests[2].results)
    assert turn.problem.key == "model.too_many_tokens"


async def test_the_turns_changes_are_one_allowance(desk_with, model):
    desk = await desk_with("max_changes = 1", tools=["ticket_open"])
    model.script(Calls("ticket_open", title="One"), REVIEW, Calls("ticket_open", title="Two"))

    assert len(await proposals.of_trace(desk, await ask(desk, "open a ticket to renew"))) == 1
    assert "at most 1 changes" in model.requests[3].results[0]


@pytest.mark.parametrize("step", [Fails(404), Says(" "), Says("Half", then="hang")])
async def test_one_that_fails_costs_one_tool_error(desk_with, model, step):
    desk = await desk_with(timeout_seconds=1)
    model.script(REVIEW, step, "I could not ask.")

    turn = (await ask(desk, "is it wise?")).turn

    assert (turn.reply, turn.consulted[0].outcome) == ("I could not ask.", "failed")
    assert "gave no result" in turn.tools[0].error


async def test_stop_ends_it_too_and_its_cost_is_kept(desk_with, model):
    desk, stop = await desk_with(), asyncio.Event()
    model.script(REVIEW, Says("Half", then="hang"))
    asking = asyncio.create_task(ask(desk, "is it wise?", stop=stop))
    await model.asked(2)
    stop.set()

    turn = (await asking).turn

    assert (turn.outcome, turn.consulted[0].outcome) == ("stopped", "stopped")
    assert await spending.spent_today(desk) == pytest.approx(turn.usage.usd)


async def test_why_shows_it_in_discord(start_bot, discord, model):
    await start_bot(model.table() + specialist(tools=["tickets"]))
    model.script(REVIEW, Says("Let me look.", [("tickets", {})]), "It is risky.", "The plan looks risky.")

    answer = await said(discord, "is it wise?")
    why = await discord.click(answer, "Why?")

    assert "The plan looks risky." in answer.text and "It is risky." not in answer.text
    assert "Let me look." not in model.requests[-1].prompt
    for part in ("Specialists asked", "Was sent: Review the rollout plan", "Called: tickets", "a model's summary"):
        assert part in why.text
