import pytest

from dawnpost.agent.changes import proposals
from dawnpost.agent.context.question import Question
from dawnpost.agent.turn import Conversation, TurnOptions, run_turn
from dawnpost.core import markup
from dawnpost.desk.jobs import jobs
from dawnpost.desk.jobs.reminders import set_muted
from dawnpost.desk.preferences import Typed, change
from dawnpost.state import preferences
from tests.standins.model import KEY, Calls
from tests.support.desks import A_MEMBER, THE_OWNER


@pytest.fixture
async def desk(make_desk, model):
    return await make_desk(model.table(), environ=KEY)


async def ask(desk, model, text, call, viewer=A_MEMBER.id):
    model.script(call, "Here you are.")
    question = Question(actor=A_MEMBER, viewer=viewer, text=text, place="dm" if viewer else "channel")
    trace = await run_turn(desk, question, TurnOptions(conversation=Conversation("here", viewer)))
    return trace, await proposals.of_trace(desk, trace)


async def reminders(desk):
    return [job for job in await jobs.listed(desk, A_MEMBER.id) if job.kind == "reminder"]


async def test_a_proposed_reminder_keeps_the_time_that_was_shown(desk, model, clock):
    call = Calls("job_add", kind="reminder", when="in 1 hour", text="Call Mum")
    trace, [proposal] = await ask(desk, model, "Remind me in an hour to call Mum", call)
    assert "Monday 9 March 08:30" in markup.plain(proposal.description) and await reminders(desk) == []

    clock.advance(minutes=5)
    await proposals.confirm(desk, A_MEMBER, trace)
    assert [f"{job.at.astimezone(desk.zone):%H:%M}" for job in await reminders(desk)] == ["08:30"]

    await proposals.undo(desk, A_MEMBER, trace)
    assert await reminders(desk) == []


@pytest.mark.parametrize("when", ["tomorrow 9am", "weekdays 9am"])
async def test_another_member_is_reminded_by_their_clock_at_a_click_unless_they_refuse(desk, model, when):
    await change(desk, THE_OWNER, Typed(timezone="Europe/Berlin"))
    call = Calls("job_add", kind="reminder", when=when, text="Renew the cert", who=str(THE_OWNER.id))
    trace, [proposal] = await ask(desk, model, "Remind them", call, viewer=0)

    async def theirs():
        return [job for job in await jobs.listed(desk, THE_OWNER.id) if job.kind == "reminder"]

    assert "March 09:00" in markup.plain(proposal.description) and await theirs() == []
    await proposals.confirm(desk, A_MEMBER, trace)
    [job] = await theirs()
    assert (job.sender, f"{jobs.next_runs(desk, job, 1)[0].astimezone(desk.zone):%H:%M}") == (A_MEMBER.id, "17:00")
    await proposals.undo(desk, A_MEMBER, trace)
    assert await theirs() == []

    await set_muted(desk, THE_OWNER, A_MEMBER.id, True)
    for viewer, told in ((0, "/remind tells you why"), (A_MEMBER.id, "takes no reminders")):
        assert (await ask(desk, model, "Remind them", call, viewer=viewer))[1] == []
        assert told in str(model.requests[-1].body["messages"][-1])


async def test_a_private_job_is_not_shown_for_deletion_in_the_open(desk, model):
    trace, _ = await ask(desk, model, "Remind me", Calls("job_add", kind="reminder", when="daily 9am", text="Pills"))
    await proposals.confirm(desk, A_MEMBER, trace)
    delete = Calls("job_delete", name="reminder#1")

    assert (await ask(desk, model, "Delete my reminder", delete, viewer=0))[1] == []

    trace, _ = await ask(desk, model, "Delete my reminder", delete)
    await proposals.confirm(desk, A_MEMBER, trace)
    assert await reminders(desk) == []


async def test_quiet_hours_and_notices_can_be_proposed(desk, model):
    call = Calls("preferences_set", quiet_hours="11pm-7am", notices="1h")
    trace, [proposal] = await ask(desk, model, "Set my quiet hours", call)
    await proposals.confirm(desk, A_MEMBER, trace)

    own = await preferences.get(desk.db.read, A_MEMBER.id)
    assert "23:00–07:00" in proposal.description and (own.quiet_hours, own.notice_minutes) == ("23:00-07:00", (60,))


@pytest.mark.parametrize(
    ("said", "tool"),
    [
        (["Ping me at 5pm about the oven"], "job_add"),
        (["Could you nudge me on Friday?"], "job_add"),
        (["Remind me to call Mum", "tomorrow 9am"], "job_add"),
        (["tell me an hour before things are due"], "preferences_set"),
        (["subscribe to https://example.org/feed.xml"], "source_add"),
        (["https://example.org/feed.xml 구독해줘"], "source_add"),
        (["follow encode/httpx"], "source_add"),
    ],
)
async def test_the_tool_is_offered_however_the_wish_is_worded(desk, model, said, tool):
    for text in said:
        await ask(desk, model, text, "When?")
    assert tool in [each["name"] for each in model.requests[-1].body["tools"]]


async def test_a_proposed_interval_keeps_the_days_that_were_shown(desk, model, clock):
    call = Calls("job_add", kind="reminder", when="every 3 days until Apr 1", text="Water")
    trace, [proposal] = await ask(desk, model, "Remind me to water the plants", call)
    assert "every 3 days at 07:30" in markup.plain(proposal.description)

    clock.advance(minutes=5)
    await proposals.confirm(desk, A_MEMBER, trace)
    [job] = await reminders(desk)
    assert list(job.repeat.table().values()) == ["30 7 * * *", "3 days", "2026-03-09", "2026-04-01"]
