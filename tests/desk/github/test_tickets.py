import pytest

from dawnpost.core.people import DESK
from dawnpost.desk.github import polling
from dawnpost.desk.tickets import closing, tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.desk.today import reports
from dawnpost.state import ledger, outbox, standups
from dawnpost.state import tickets as rows
from tests.standins.discord import MEMBER, OWNER
from tests.support.desks import A_MEMBER, THE_OWNER
from tests.support.github import PEOPLE, poll


@pytest.fixture
def start(make_desk, hub, proof):
    async def start(more='issue_label = "desk"', people=PEOPLE, **keys):
        return await make_desk(hub.settings(more) + people + proof.tables, **keys)

    return start


@pytest.fixture
def follow(clock):
    async def follow(desk, number=1, viewer=OWNER):
        await poll(desk, clock)
        await polling.follow_sources(desk)
        await closing.continue_closings(desk)
        ticket = await rows.get(desk.db.read, viewer, number)
        return ticket and await ledger.of(desk.db.read, ticket)

    return follow


def merge(hub, clock, number, title, author="mina", commit="a" * 40, **more):
    clock.advance(minutes=1)
    hub.pull(number, title, author, clock(), **more)
    hub.merge(number, clock(), commit)


async def posted(desk):
    return [each.document for each in await outbox.pending(desk.db.read)]


async def test_a_merge_closes_once_across_restarts_and_a_reopening(start, follow, hub, clock):
    desk = await start()
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Login"))
    merge(hub, clock, 5, "Fix login (DP-1)")
    kept = await follow(desk)
    assert kept.ticket.status == "done" and [each.name for each in kept.artifacts] == ["api#5 Fix login (DP-1)"]
    assert (kept.history[-1].actor, kept.history[-1].agent) == (MEMBER, "GitHub")
    await tickets.move(desk, THE_OWNER, 1, "reopen")
    hub.pulls[5]["updated_at"] = clock().isoformat()
    kept = await follow(await start())
    assert kept.ticket.status == "open" and len(kept.artifacts) == 1
    assert [each.pings for each in await posted(desk)] == [(OWNER,)]
    merge(hub, clock, 6, "Fix it properly", body="DP-1")
    assert (await follow(desk)).ticket.status == "done"


async def test_a_reopening_between_the_merge_and_the_poll_holds(start, follow, hub, clock):
    desk = await start()
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Login"))
    merge(hub, clock, 5, "DP-1")
    for how in ("close", "reopen"):
        clock.advance(minutes=1)
        await tickets.move(desk, THE_OWNER, 1, how)
    kept = await follow(desk)
    assert kept.ticket.active and len(kept.artifacts) == 1


@pytest.mark.parametrize(("given", "proved"), [("", "a" * 40), ("b" * 40, "b" * 40)])
async def test_the_checks_decide_and_a_given_commit_stays(start, follow, hub, clock, proof, given, proved):
    desk = await start()
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Login", checks=["proof"], commit=given))
    merge(hub, clock, 5, "DP-1", author="dana")
    kept = await follow(desk)
    assert kept.ticket.active and kept.closing and kept.ticket.commit_hash == proved
    assert closing.is_vouched_for(desk, kept.ticket, kept.history) == bool(given)
    proof.give()
    assert (await follow(await start())).ticket.standing == "done"


async def test_checks_that_never_pass_are_told_of(start, follow, hub, clock):
    desk = await start()
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Login", checks=["proof"]))
    merge(hub, clock, 5, "DP-1")
    for _ in range(4):
        kept = await follow(desk)
    assert kept.ticket.active and not kept.closing and [each.pings for each in await posted(desk)] == [(MEMBER,)]


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_an_outsider_s_merge_asks_a_person_and_counts_once(start, follow, hub, clock, language):
    desk = await start(people=PEOPLE + '[[people]]\nid = 999\ngithub = "left"\n', language=language)
    for title in ("Login", "Other"):
        await tickets.open_ticket(desk, A_MEMBER, Draft(title=title))
    merge(hub, clock, 5, "DP-1", author="left")
    kept = await follow(desk)
    assert kept.ticket.active and len(kept.artifacts) == 1
    hub.pulls[5] |= {"body": "DP-2", "updated_at": clock().isoformat()}
    assert (await follow(desk, 2)).artifacts == []
    [question] = await posted(desk)
    assert question.pings == (MEMBER,) and "api#5" in question.as_text({})


@pytest.mark.parametrize(
    ("source", "private", "author", "pull", "outcome"),
    [
        ("", True, "mina", {}, "closed"),
        ("", True, "dana", {}, "untouched"),
        ("", True, "stranger", {}, "untouched"),
        (f"private_to = {MEMBER}", False, "mina", {}, "untouched"),
        (f"private_to = {MEMBER}", True, "mina", {}, "closed"),
        ("", False, "mina", {"base": "staging"}, "attached"),
        ("", False, "mina", {"title": 'Revert "Fix DP-1"'}, "attached"),
        ("", False, "mina", {"title": "Undo it", "head": {"ref": "revert-4-dp-1"}}, "attached"),
        ("", False, "mina", {"title": "Other work", "body": "The rest is in DP-1."}, "attached"),
        ("", False, "mina", {"title": "Part of DP-1"}, "attached"),
        ("", False, "mina", {"title": "Fixes #1"}, "untouched"),
    ],
)
async def test_who_may_close_what(start, follow, hub, clock, source, private, author, pull, outcome):
    desk = await start(source)
    await tickets.open_ticket(desk, A_MEMBER, Draft(title="Login", private=private))
    merge(hub, clock, 5, **({"title": "DP-1"} | pull), author=author)
    kept = await follow(desk, viewer=MEMBER)
    assert ("untouched", "attached", "closed")[len(kept.artifacts) + (not kept.ticket.active)] == outcome
    assert all(each.audience == MEMBER for each in await outbox.pending(desk.db.read))


async def test_one_person_needs_no_people_and_a_later_ticket_is_not_meant(start, follow, hub, clock):
    desk = await start(people="", team=False)
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Login"))
    merge(hub, clock, 5, "DP-1 and DP-2", author="dana")
    assert not (await follow(desk)).ticket.active
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Later"))
    assert (await follow(desk, 2)).ticket.active


async def test_an_issue_s_ticket_follows_it_and_keeps_what_people_did(start, follow, hub, clock):
    desk = await start()
    hub.issue(7, "Audit", "stranger", clock(), ["stranger", "mina"], ["desk", "Type: Bug", "x" * 50], body="Why")
    hub.issue(8, "Not for the desk", "stranger", clock())
    ticket = (await follow(desk)).ticket
    assert (ticket.assignee, ticket.labels) == (MEMBER, ("desk", "type bug", "x" * 30))
    assert ticket.details == "https://github.com/acme/api/issues/7\nWhy"
    await tickets.edit(desk, THE_OWNER, 1, Draft(labels=["type bug", "ours", "x" * 30]))
    hub.edit(7, clock(), ["dana"], ["desk", "Type: Bug", "api"])
    ticket = (await follow(desk)).ticket
    assert (ticket.assignee, ticket.labels) == (OWNER, ("type bug", "ours", "api"))
    hub.close(7, clock())
    assert (await follow(desk)).ticket.status == "done"
    await tickets.move(desk, THE_OWNER, 1, "reopen")
    desk = await start()
    assert (await follow(desk)).ticket.status == "open"
    hub.close(7, clock(), "not_planned")
    assert (await follow(desk)).ticket.status == "cancelled"
    hub.reopen(7, clock())
    assert (await follow(desk)).ticket.status == "open"
    assert len(await rows.in_view(desk.db.read, DESK, "all")) == 1


async def test_a_closed_issue_skips_no_check_and_its_reopening_ends_the_wait(start, follow, hub, clock):
    template = '[[ticket_templates]]\nname = "bug"\nchecks = ["proof"]\nlabels = ["bug"]\n'
    desk = await start('issue_label = "desk"\ntemplate = "bug"', PEOPLE + template)
    hub.issue(7, "Audit", "dana", clock(), labels=["desk"])
    assert (await follow(desk)).ticket.labels == ("bug", "desk")
    hub.close(7, clock())
    kept = await follow(desk)
    assert kept.ticket.active and kept.closing
    hub.reopen(7, clock())
    assert (await follow(desk)).closing is None


async def test_every_new_issue_is_taken_but_not_the_backlog_and_privately_for_a_private_source(
    start, follow, hub, clock
):
    desk = await start(f'issue_label = "*"\nprivate_to = {MEMBER}')
    hub.issue(7, "Old", "dana", clock())
    assert await follow(desk, viewer=MEMBER) is None
    hub.issue(8, "New", "dana", clock(), ["dana"])
    ticket = (await follow(desk, viewer=MEMBER)).ticket
    assert (ticket.title, ticket.audience, ticket.assignee) == ("New", MEMBER, None)


async def test_what_happened_during_a_long_stop_is_not_missed(start, follow, hub, clock):
    desk = await start()
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Login"))
    hub.issue(7, "Audit", "dana", clock(), labels=["desk"])
    await follow(desk)
    merge(hub, clock, 5, "DP-1")
    hub.close(7, clock())
    clock.advance(days=30)
    await follow(desk)
    assert [each.status for each in await rows.in_view(desk.db.read, DESK, "all")] == ["done", "done"]


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_an_issue_s_end_is_told_to_one_person_and_put_down_to_nobody(start, follow, hub, clock, language):
    desk, began = await start(language=language), clock()
    for number, assignees in ((7, ["mina"]), (8, ["mina"]), (9, [])):
        hub.issue(number, "Audit", "stranger", clock(), assignees, ["desk"])
    await follow(desk)
    for number, reason in ((7, "completed"), (8, "not_planned"), (9, "completed")):
        hub.close(number, clock(), reason)
    kept = await follow(desk)
    assert all(
        desk.texts("tickets.what_happened", event=each, room=80).startswith("🤖 GitHub") for each in kept.history
    )
    report = await reports.gather(desk, DESK, 7, clock())
    assert [(each.user, each.done) for each in report.people] == [(MEMBER, 1), (None, 1)]
    assert [len(await standups.work_of(desk.db.read, user, began, clock())) for user in (MEMBER, OWNER)] == [1, 0]
    hub.reopen(8, clock())
    await follow(desk)
    notices = await posted(desk)
    assert sorted(each.pings for each in notices) == sorted([(OWNER,), *[(MEMBER,)] * 3])
    assert all(each.as_text({}).count("@") == 1 and "GitHub" in each.as_text({}) for each in notices)
