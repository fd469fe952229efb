"""A webhook and polling together."""

import copy

from dawnpost.core.people import DESK, Actor
from dawnpost.desk.github import work
from dawnpost.desk.tickets import tickets
from dawnpost.state import tickets as rows
from tests.standins.discord import MEMBER, OWNER
from tests.standins.github import GitHub
from tests.support.github import PEOPLE

HOOK = 'kind = "github"\n'


def sender(port, hub):
    async def send(event, action, item):
        body = {"action": action, event.removesuffix("s"): item, "repository": {"full_name": hub.name}}
        return (await port.post_as_github(event, "", body)).json()["outcome"]

    return send


async def standing(service):
    return sorted(
        (each.id, each.status, each.assignee) for each in await rows.in_view(service.desk.db.read, DESK, "all")
    )


async def test_a_webhook_alone_follows_issues_and_merges_in_any_order(start_bot, port, site, clock):
    hub, service = GitHub(site), await start_bot(PEOPLE + port.table(webhook=HOOK))
    send = sender(port, hub)
    opened = copy.deepcopy(hub.issue(7, "Audit", "dana", clock(), ["mina"]))
    await send("issues", "opened", opened)
    clock.advance(minutes=1)
    await send("issues", "closed", hub.close(7, clock()))
    assert await send("issues", "assigned", opened) == "ignored"
    assert await standing(service) == [(1, "done", MEMBER)]
    await send("issues", "reopened", hub.reopen(7, clock()))
    assert await standing(service) == [(1, "open", MEMBER)]
    hub.pull(8, "DP-1", "mina", clock())
    assert await send("pull_request", "closed", hub.pulls[8]) == "ignored"
    assert await send("pull_request", "closed", hub.merge(8, clock())) == "recorded"
    assert await standing(service) == [(1, "done", MEMBER)]


async def test_it_makes_polling_sooner_and_nothing_is_done_twice(start_bot, port, site, clock):
    hub = GitHub(site)
    service = await start_bot(hub.settings('issue_label = "*"') + PEOPLE + port.table(webhook=HOOK))
    send = sender(port, hub)
    clock.advance(minutes=1)
    earlier = hub.issue(6, "Made by the webhook, with no link", "dana", clock())
    draft = tickets.Draft(title="Earlier", details=f"{earlier['html_url']}\nText")
    await tickets.open_ticket(service.desk, Actor(OWNER, agent="blog"), draft)
    hub.close(6, clock())
    await send("issues", "opened", hub.issue(7, "Audit", "dana", clock()))
    await send("pull_request", "opened", hub.pull(8, "Fix", "mina", clock(), ["dana"]))
    await service.tick()
    await service.tick()
    assert [each.asked for each in await work.open_pulls(service.desk, DESK)] == [(OWNER,)]
    assert await standing(service) == [(1, "done", None), (2, "open", None)]
