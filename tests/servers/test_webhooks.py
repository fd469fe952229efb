"""Signed deliveries, ours and GitHub's."""

import asyncio
import gzip
import json
from contextlib import suppress
from datetime import UTC
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.agent.context.question import Question
from dawnpost.agent.turn import preview
from dawnpost.core.errors import BadInput
from dawnpost.core.people import DESK
from dawnpost.desk.today import overview
from dawnpost.servers import deliveries
from dawnpost.state import tickets
from tests.standins.discord import MEMBER, OWNER
from tests.support.callers import SECRET
from tests.support.desks import THE_OWNER

TICKET = {"id": "d1", "ticket": {"title": "Publish failed", "details": "Exit 1", "priority": "high"}}
REPOSITORY = {"full_name": "lab/site", "default_branch": "main"}
GITHUB = 'kind = "github"\n'


def status(number, state, **keys):
    return {"id": number, "tile": {"title": "Blog", "state": state, **keys}}


def issue(action="opened", **keys):
    fields = {"id": 9, "title": "Long " * 51, "body": "x" * 9000, "html_url": "https://example.org/9"}
    return {"action": action, "issue": fields, "repository": REPOSITORY, **keys}


def run(**keys):
    fields = {"name": "Deploy", "status": "completed", "conclusion": "failure", "head_branch": "main", **keys}
    return {"workflow_run": fields, "repository": REPOSITORY}


async def titles(service, viewer=OWNER):
    return [each.title for each in await tickets.in_view(service.desk.db.read, viewer, "all")]


async def tiles(service, viewer=OWNER):
    return [(each.title, each.state) for each in (await overview.gather(service.desk, viewer)).tiles]


async def test_a_delivery_opens_one_ticket_however_often_it_comes(start_bot, port, discord):
    await start_bot(port.table())
    answers = [each.json() for each in await asyncio.gather(*(port.post(TICKET) for _ in range(8)))]
    assert answers.count({"outcome": "recorded", "ticket": 1}) == 1
    service = await start_bot(port.table())
    assert (await port.post(TICKET)).json() == {"outcome": "duplicate"}
    assert await titles(service) == ["Publish failed"]
    assert "🤖 blog" in (await discord.slash("ticket show", ticket=1)).text


async def test_without_the_right_signature_nothing_happens(start_bot, port):
    service = await start_bot(port.table())
    answers = [
        await port.request("POST", "/webhooks/blog", json=TICKET),
        await port.post(TICKET, secret="another-secret-altogether"),
        await port.post(TICKET, name="other"),
        await port.post(TICKET, headers={"X-Dawnpost-Signature": "sha256=한".encode()}),
    ]
    assert {(each.status_code, each.text) for each in answers} == {(401, answers[0].text)}
    assert await titles(service) == []


async def test_a_publish_result_is_a_tile_on_the_dashboard_and_outside_text_in_a_pack(start_bot, port, discord):
    service = await start_bot(port.table())
    await port.post(status(1, "failing", text=f"Day 3 with {SECRET}", url="javascript:x"))
    await service.tick()
    assert "❌ Blog · Day 3" in discord.pins()[0].text and SECRET not in discord.pins()[0].text
    pack = await preview(service.desk, Question(actor=THE_OWNER, viewer=OWNER, text="What is on today?"))
    assert [item.trust for item in pack.evidence_items if "Day 3" in item.text] == ["external_claim"]


async def test_the_latest_result_stands_and_shows_its_age(start_bot, port, clock):
    service = await start_bot(port.table())
    await port.post(status(1, "pending", at="2026-03-09T07:00:00"))
    await port.post(status(2, "ok"))
    await port.post(status(3, "failing", at="2026-03-09T07:10:00+09:00"))
    assert await tiles(service) == [("Blog", "ok")]
    sent = clock.now
    clock.advance(days=2)
    assert (await overview.gather(service.desk, OWNER)).tiles[0].as_of == sent


async def test_a_webhook_keeps_its_ten_latest_tiles(start_bot, port):
    service = await start_bot(port.table())
    for number in range(12):
        await port.post(status(number, "ok", title=f"Post {number:02}"))
    assert await tiles(service) == [(f"Post {number:02}", "ok") for number in range(2, 12)]


async def test_a_private_webhook_shows_to_its_user_alone(start_bot, port):
    service = await start_bot(port.table(webhook=f"user = {MEMBER}\nprivate = true"))
    await port.post(TICKET | status(1, "ok"))
    assert await titles(service, MEMBER) and await tiles(service, MEMBER)
    for viewer in (OWNER, DESK):
        assert not await titles(service, viewer) and not await tiles(service, viewer)


async def test_a_refused_delivery_says_why_and_can_be_sent_again(start_bot, port):
    await start_bot(port.table())
    wrong = {
        "JSON": b"{",
        "`id`": {"ticket": {"title": "x"}},
        "neither": {"id": "d1"},
        "checks": {"id": "d1", "ticket": {"title": "x", "checks": []}},
        "200": {"id": "d1", "ticket": {"title": "x" * 300}},
        "0001": status("d1", "ok", at="0001-01-01T00:00:00+09:00"),
    }
    for word, body in wrong.items():
        answer = await port.post(body)
        assert answer.status_code == 400 and word in answer.json()["error"]
    assert (await port.post(TICKET)).json()["outcome"] == "recorded"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_a_body_is_read_as_a_script_really_writes_it(encoding):
    text = json.dumps(status(1, "ok", text="오늘의 글을 발행했습니다"), ensure_ascii=False, indent=1)
    assert deliveries.parse_own(text.replace("\n", "\r\n").encode(encoding), UTC) == deliveries.parse_own(
        text.encode(), UTC
    )


async def test_a_large_body_is_refused_and_a_compressed_one_is_not_unpacked(start_bot, port):
    async def chunks():
        for _ in range(17):
            yield b" " * 65536

    service = await start_bot(port.table())
    assert (await port.post(b" " * (2**20 + 1))).status_code == 413
    assert (await port.request("POST", "/webhooks/blog", content=chunks())).status_code == 413
    packed = gzip.compress(json.dumps(TICKET).encode())
    assert (await port.post(packed, headers={"Content-Encoding": "gzip"})).status_code == 400
    assert await titles(service) == []


async def test_strangers_do_not_use_up_a_senders_allowance(start_bot, port, clock):
    await start_bot(port.table("requests_per_minute = 2"))
    assert [(await port.post(TICKET, secret="wrong")).status_code for _ in range(3)] == [401, 401, 429]
    answers = [await port.post(status(number, "ok")) for number in range(3)]
    assert [each.status_code for each in answers] == [200, 200, 429] and answers[2].headers["Retry-After"] == "60"
    clock.advance(minutes=1)
    assert (await port.post(status(2, "ok"))).json() == {"outcome": "recorded"}


async def test_a_github_issue_becomes_one_ticket_from_the_template(start_bot, port):
    template = '[[ticket_templates]]\nname = "bug"\nlabels = ["bug"]\n'
    service = await start_bot(template + port.table(webhook=GITHUB + 'template = "bug"'))
    assert (await port.post_as_github("ping", "0", {"zen": "Hello"})).json() == {"outcome": "ignored"}
    form = urlencode({"payload": json.dumps(issue())}).encode()
    sent = [("1", form), ("1", issue()), ("2", form), ("3", issue("closed"))]
    outcomes = [(await port.post_as_github("issues", *each)).json()["outcome"] for each in sent]
    assert outcomes == ["recorded", "duplicate", "duplicate", "recorded"]
    [ticket] = await tickets.in_view(service.desk.db.read, DESK, "all")
    assert ticket.labels == ("bug",) and ticket.details.startswith("https://example.org/9\nxx")


async def test_with_a_label_only_an_issue_that_gets_it_is_taken(start_bot, port):
    await start_bot(port.table(webhook=GITHUB + 'issue_label = "desk"'))
    bodies = [issue(), *(issue("labeled", label={"name": name}) for name in ("bug", "Desk", "desk"))]
    outcomes = [(await port.post_as_github("issues", str(n), body)).json()["outcome"] for n, body in enumerate(bodies)]
    assert outcomes == ["ignored", "ignored", "recorded", "duplicate"]


@pytest.mark.parametrize(
    ("event", "body", "state"),
    [
        ("workflow_run", run(), "failing"),
        ("workflow_run", run(conclusion="success"), "ok"),
        ("workflow_run", run(conclusion="cancelled"), "unknown"),
        ("workflow_run", run(status="in_progress", conclusion=None), "pending"),
        ("workflow_run", run(head_branch="topic"), None),
        ("workflow_run", run(head_repository={"full_name": "fork/site"}), None),
        ("deployment_status", {"deployment_status": {"state": "success", "environment": "production"}}, "ok"),
        ("deployment_status", {"deployment_status": {"state": "inactive"}}, None),
        ("page_build", {"build": {"status": "errored", "error": {"message": "Bad config"}}}, "failing"),
    ],
)
def test_githubs_results_become_tiles(event, body, state):
    tile = deliveries.parse_github(json.dumps(body).encode(), event, "1", "", UTC).tile
    assert (tile and tile.state) == state


@pytest.mark.parametrize("name", ["", None, "Deploy 41"])
def test_a_run_s_tile_is_named_for_its_workflow(name):
    body = json.dumps(run(name=name) | {"workflow": {"name": "Deploy"}}).encode()
    assert deliveries.parse_github(body, "workflow_run", "1", "", UTC).tile.title == "Deploy lab/site"


def test_a_deployment_with_no_address_links_to_its_log():
    sent = {"state": "failure", "environment_url": "", "target_url": "", "log_url": "https://example.org/log"}
    body = json.dumps({"deployment_status": sent}).encode()
    assert deliveries.parse_github(body, "deployment_status", "1", "", UTC).tile.url == "https://example.org/log"


KEYS = st.sampled_from(["id", "tile", "status", "ticket", "title", "state", "at", "issue", "workflow_run", "build"])
VALUES = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.dictionaries(KEYS, inner))


@given(st.binary() | VALUES.map(lambda value: json.dumps(value).encode()))
def test_any_body_is_read_or_refused(body):
    with suppress(BadInput):
        assert deliveries.parse_own(body, UTC).keys
    with suppress(BadInput):
        assert deliveries.parse_github(body, "workflow_run", "", "", UTC).keys


async def test_the_sender_is_told_that_a_secret_was_masked(start_bot, port):
    service = await start_bot(port.table())
    ticket = await port.post({"id": "a", "ticket": {"title": "Login failed with password: hunter22"}})
    tile = await port.post(status("b", "ok", title="Blog, password: hunter22"))
    plain = await port.post({"id": "c", "ticket": {"title": "token: undefined"}})

    assert [each.json().get("masked", False) for each in (ticket, tile, plain)] == [True, True, False]
    assert sorted(await titles(service)) == ["Login failed with password: [redacted]", "token: undefined"]
