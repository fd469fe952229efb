"""The answer that code gives when no model does."""

import pytest

from dawnpost.agent import facts
from dawnpost.agent.context.assembler import Gathered, gather
from dawnpost.agent.context.items.jobs import of_state
from dawnpost.agent.context.part import Part
from dawnpost.agent.context.question import Attachment, Question
from dawnpost.bot import layout
from dawnpost.core.people import DESK
from dawnpost.demo import sample_alerts, sample_standup
from dawnpost.demo.desk import demo_desk
from dawnpost.demo.scene import Scene
from dawnpost.desk.panels import answer, why
from dawnpost.desk.tickets import tickets
from tests.standins.model import Fails, Says
from tests.support.asking import ask, open_ticket
from tests.support.desks import THE_OWNER

VISITS = {
    "en": {
        "what's on tomorrow?": [
            "Calendar · tomorrow",
            "11:00–12:00 Design review",
            "“lab” could not be read",
            "Read today",
        ],
        "what needs my attention?": ["disk of db1", "Algorithms HW 3", "Renew the TLS", "14:30–15:15 Dentist"],
        "when am I free tomorrow?": ["08:00–11:00, 13:00–22:00"],
        "what is blocked?": ["Move the docs site", "waiting for DNS", "No access to the staging server"],
        "what can you do?": ["What is on tomorrow?"],
        "what happened yesterday?": ["Port 80 was closed"],
        "who is on call?": ["On call: @"],
        "what's on 5 May 2020?": ["has not been read for this day", "in what could be read"],
        "how do I add a calendar?": ["/source add"],
        "close #1": ["Nothing was changed", "/ticket close", "Renew the TLS"],
        "assign the TLS ticket to Teammate": ["Nothing was changed", "/ticket edit"],
        "remind me to call mom at 5pm": ["Nothing was changed", "/remind"],
        "push the TLS thing to Monday": ["Nothing was changed. Use /ticket edit"],
        "shove it to Monday": ["Nothing was changed. Type /"],
        "where is the zeppelin?": ["Nothing found for “zeppelin” in tickets"],
        "#99": ["no ticket #99"],
        "thanks!": ["What is on tomorrow?"],
    },
    "ko": {
        "내일 일정 뭐야?": ["11:00–12:00 설계 리뷰"],
        "실패한 거 있어?": ["db1", "CI example/api"],
        "#1 닫아줘": ["바뀐 것은 없습니다", "/ticket close"],
        "티켓 어떻게 닫아?": ["/ticket close"],
        "그거 월요일로 넘겨줘": ["바뀐 것은 없습니다"],
        "날씨 어때?": ["“날씨”"],
    },
}


async def told(desk, text, *actor, **options):
    return answer.reply(desk.texts, await ask(desk, text, *actor, place=text, **options))


@pytest.mark.parametrize("language", VISITS)
async def test_the_demo_answers_a_visitor_in_one_message(clock, language):
    async with demo_desk(language, clock) as desk:
        await sample_standup.hold(desk)
        await sample_alerts.fire(desk)
        for question, parts in VISITS[language].items():
            shown = await told(desk, question, Scene.OWNER)
            assert [part for part in parts if part not in shown.as_text()] == [], question
            assert len(layout.views(shown)) == 1, question
        assert (await tickets.get(desk, Scene.OWNER, 1)).status == "in_progress"


async def test_only_a_request_is_told_that_nothing_was_changed(desk):
    await open_ticket(desk, "Renew the lease")
    for question in (
        "lease",
        "tomorrow",
        "show me the lease",
        "can you list my tickets",
        "how do I close a ticket",
        "일정 보여줘",
    ):
        assert "Nothing was changed" not in (await told(desk, question)).as_text(), question
    await ask(desk, "how is #1?")
    assert (
        (await ask(desk, "push it to Monday")).turn.facts.as_text().startswith("Nothing was changed. Use /ticket edit")
    )


async def test_a_model_that_is_down_or_out_of_budget_leaves_the_facts_and_one_line(make_desk, model):
    desk = await make_desk(model.table() + "daily_budget_usd = 0.001\n")
    await open_ticket(desk, "Renew the lease")
    usual, model.otherwise = model.otherwise, Fails(503)
    down = (await told(desk, "where is the lease?")).as_text()
    model.otherwise = usual
    spoken = (await told(desk, "where is the lease?")).as_text()
    spent = (await told(desk, "where is the lease?")).as_text()

    assert "#1 Renew the lease" in down and down.endswith("The model is overloaded, so code answered.")
    assert "#1 Renew" not in spoken
    assert "#1 Renew the lease" in spent and "budget is spent" in spent


async def test_what_a_model_had_said_or_done_is_not_replaced(make_desk, model):
    desk = await make_desk(model.table())
    model.script(Says("", [("ticket_open", {"title": "Once"})]), Fails(400), Says("Half a sen", then="drop"))

    acted, spoke = await ask(desk, "open a ticket: Once"), await ask(desk, "and now?")

    assert acted.turn.changes == 1 and acted.turn.problem and not acted.turn.facts
    assert spoke.turn.reply == "Half a sen" and not spoke.turn.facts


async def test_an_answer_that_others_read_has_nothing_private(desk):
    await open_ticket(desk, "Zebra surgery", due="today", private=True)

    for question in ("what is due today?", "when is the surgery?", "#1", "close #1", "list my tickets"):
        trace = await ask(desk, question, viewer=DESK, place=question)
        assert "Zebra" not in answer.reply(desk.texts, trace).as_text() + why.panel(desk.texts, trace, 0).as_text()
        assert "Zebra" in (await told(desk, question)).as_text(), question


async def test_a_decision_is_quoted_and_none_says_what_was_looked_for(desk):
    await open_ticket(desk, "Choose a host")
    await tickets.note(desk, THE_OWNER, 1, "We go with Hetzner", decision=True)

    assert "We go with Hetzner" in (await told(desk, "what did we decide about the host?")).as_text()
    assert "Nothing found. · Looked for: tickets · blocked" in (await told(desk, "what is blocked?")).as_text()


async def test_a_long_list_is_cut_and_does_not_understate_the_rest(desk):
    for number in range(30):
        await open_ticket(desk, f"Chore {number} " + "가" * 150)

    shown = await told(desk, "list the tickets")

    assert "and at least 11 more" in shown.as_text() and len(layout.views(shown)) == 1


async def test_evidence_of_an_unknown_kind_is_shown_by_its_text_and_an_attachment_is_not(desk):
    file = Attachment("notes.txt", "Attached words")
    gathered = await gather(desk, Question(actor=THE_OWNER, viewer=THE_OWNER.id, text="today?", attachments=(file,)))
    novel = Part(items=[of_state(desk, "greenhouse", "The <b>ferns</b> are dry")], records=[object()])

    shown = (await facts.panel(desk, Gathered(gathered.asked, [*gathered.parts, novel], ()))).as_text()

    assert "The <b>ferns</b> are dry · greenhouse" in shown
    assert "attachment was not read" in shown and "Attached words" not in shown


async def test_a_follow_up_inherits_but_a_short_whole_question_does_not(desk, clock):
    await open_ticket(desk, "Paint the fence", due="tomorrow")
    await tickets.note(desk, THE_OWNER, 1, "Bought brushes")
    await ask(desk, "오늘 마감 알려줘")

    assert "Paint the fence" in (await ask(desk, "내일은?")).turn.facts.as_text()
    clock.advance(days=1)
    await ask(desk, "오늘 마감 알려줘")
    assert "Bought brushes" in (await ask(desk, "어제 뭐 했지?")).turn.facts.as_text()
