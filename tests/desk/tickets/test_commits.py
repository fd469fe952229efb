"""Whose a ticket's commit and closing report are, and which commit is proof."""

import pytest

from dawnpost.core.errors import Refused
from dawnpost.core.people import Actor
from dawnpost.desk.integrations import agents
from dawnpost.desk.tickets import closing, tickets
from dawnpost.desk.tickets.files import importing
from dawnpost.desk.tickets.tickets import Draft
from tests.standins.blog import API
from tests.standins.site import Answer
from tests.support.desks import A_MEMBER, MEMBER, OWNER, THE_OWNER, entry

OWNERS_AGENT, MEMBERS_AGENT = Actor(OWNER, agent="coder"), Actor(MEMBER, agent="coder")


@pytest.fixture
async def desk(make_desk, blog):
    return await make_desk(blog.tables())


def publish(blog, at):
    commit = blog.commit(at=at)
    blog.push()
    blog.ci(commit, "success")
    return commit


async def why_open(desk):
    checked = await closing.close(desk, A_MEMBER, 1)
    return [result.why.key for result in checked.results if not result.passed]


@pytest.mark.parametrize("at_opening", [True, False])
@pytest.mark.parametrize("other", ["b" * 7, "none"])
@pytest.mark.parametrize(
    ("giver", "changer", "allowed"),
    [
        (THE_OWNER, A_MEMBER, False),
        (THE_OWNER, OWNERS_AGENT, False),
        (A_MEMBER, OWNERS_AGENT, False),
        (A_MEMBER, A_MEMBER, True),
        (A_MEMBER, THE_OWNER, True),
        (MEMBERS_AGENT, MEMBERS_AGENT, True),
        (MEMBERS_AGENT, A_MEMBER, True),
    ],
)
async def test_only_its_giver_or_an_owner_changes_a_commit(make_desk, giver, changer, allowed, other, at_opening):
    desk = await make_desk()
    if at_opening:
        await tickets.open_ticket(desk, giver, Draft(title="Post", commit="a" * 7))
    else:
        await tickets.open_ticket(desk, changer, Draft(title="Post"))
        await tickets.edit(desk, giver, 1, Draft(commit="a" * 7))
    await tickets.edit(desk, changer, 1, Draft(title="The post", commit="a" * 7) if not changer.is_owner else Draft())
    if allowed:
        assert (await agents.complete_checks(desk, changer, 1, other, [])).commit_hash != "a" * 7
    else:
        with pytest.raises(Refused, match="owners_commit"):
            await agents.complete_checks(desk, changer, 1, other, [])


@pytest.mark.parametrize("giver", [A_MEMBER, OWNERS_AGENT])
async def test_an_old_commit_is_no_proof_until_an_owner_gives_it(desk, blog, giver):
    old = publish(blog, "2020-05-01T00:00:00Z")
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Post", checks=["pushed", "ci"]))
    await tickets.edit(desk, giver, 1, Draft(commit=old))
    await tickets.edit(desk, THE_OWNER, 1, Draft(title="The post"))
    assert await why_open(desk) == ["proof.old_commit"] * 2
    await tickets.edit(desk, THE_OWNER, 1, Draft(commit=old))
    assert await why_open(desk) == []


async def test_a_commit_of_the_tickets_own_second_is_proof(desk, blog):
    commit = publish(blog, desk.now().isoformat())
    desk.now.advance(milliseconds=500)
    await tickets.open_ticket(desk, A_MEMBER, Draft(title="Post", checks=["pushed", "ci"], commit=commit))
    assert await why_open(desk) == []


async def test_ci_asks_for_the_date_that_a_run_leaves_out(desk, blog, site):
    commit = publish(blog, "2020-05-01T00:00:00Z")
    blog.runs[0]["head_commit"] = None
    dated = [{"sha": commit, "commit": {"committer": {"date": f"{year}-05-01T00:00:00Z"}}} for year in (2020, 2026)]
    site.serve(f"{API}/commits/{commit}", *map(Answer, dated))
    await tickets.open_ticket(desk, A_MEMBER, Draft(title="Post", checks=["ci"], commit=commit))
    assert [await why_open(desk), await why_open(desk)] == [["proof.old_commit"], []]


@pytest.mark.parametrize(("opened", "unmet"), [("", []), ("2026-03-01", ["proof.old_commit"])])
async def test_an_export_does_not_make_an_old_commit_an_owners(desk, blog, opened, unmet):
    old = publish(blog, "2020-05-01T00:00:00Z")
    await importing.import_tickets(
        desk, THE_OWNER, f"title,checks,commit,opened_at\nPost,pushed,{old},{opened}\n".encode()
    )
    with pytest.raises(Refused, match="owners_commit"):
        await tickets.edit(desk, A_MEMBER, 1, Draft(commit=blog.first))
    assert await why_open(desk) == unmet


@pytest.mark.parametrize("as_form", [False, True])
async def test_a_report_stays_its_authors_whoever_closes(start_bot, discord, proof, as_form):
    service = await start_bot(proof.tables)
    await tickets.open_ticket(service.desk, THE_OWNER, Draft(title="Post", checks=["proof"]))
    await closing.close(service.desk, A_MEMBER, 1, "I wrote it")
    proof.give()
    if as_form:
        closed = await discord.submit(await discord.click(await discord.slash("ticket show", ticket=1), "Close"))
    else:
        closed = await discord.slash("ticket close", ticket=1)
    await discord.wait_for(lambda: "Closed #1" in closed.text)
    assert f"“I wrote it” (written by <@{MEMBER}>)" in closed.text and "closed it:" not in closed.text


@pytest.mark.parametrize(
    ("refused", "credit"), [([A_MEMBER], f"written by <@{MEMBER}>"), ([A_MEMBER, THE_OWNER], "was not recorded")]
)
async def test_a_report_with_no_event_is_credited_only_when_certain(start_bot, discord, proof, refused, credit):
    desk = (await start_bot(proof.tables)).desk
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Post", checks=["proof"]))
    for actor in refused:
        await closing.close(desk, actor, 1, "I wrote it")
    async with desk.db.transaction() as sql:
        await sql.rows("DELETE FROM ticket_events WHERE kind = 'report'")
    proof.give()
    await closing.close(desk, THE_OWNER, 1)
    assert credit in (await discord.slash("ticket show", ticket=1)).text


async def test_a_second_report_leaves_the_first_in_the_history(start_bot, discord, proof):
    desk = (await start_bot(proof.tables)).desk
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Post", checks=["proof"]))
    await closing.close(desk, A_MEMBER, 1, "I wrote it")
    proof.give()
    await closing.close(desk, THE_OWNER, 1, "I published it")
    whole = (await discord.select(await discord.slash("ticket show", ticket=1), "Show all")).text
    assert f"<@{MEMBER}> wrote a closing report: I wrote it" in whole and "“I published it”\n" in whole


@pytest.mark.parametrize("check", ["live", "ci"])
async def test_a_check_that_times_out_promises_nothing(make_desk, site, check):
    url = site.serve("/page", Answer(drip=True))
    site.serve(f"{API}/actions/runs", Answer(drip=True))
    desk = await make_desk(
        entry("checks", "live", "http", url=url, timeout_seconds=0.2)
        + entry("checks", "ci", "github_ci", repo="me/blog", api_url=f"{site.url}/api", timeout_seconds=0.2)
    )
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Post", checks=[check], commit="a" * 40))
    [result] = (await closing.close(desk, THE_OWNER, 1)).results
    assert desk.texts.plain_phrase(result.why) == "No answer in 0.2 s. Try again, or raise timeout_seconds."
