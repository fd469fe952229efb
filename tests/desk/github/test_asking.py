"""GitHub in the ContextPack and on the command line."""

import asyncio
from datetime import timedelta

import pytest

from dawnpost.agent.context.assembler import build_pack
from dawnpost.agent.context.question import Question
from dawnpost.core.people import DESK
from tests.support.desks import A_MEMBER, write_settings
from tests.support.github import PEOPLE, poll

QUESTIONS = [
    ("which PRs are waiting for my review?", {1, 2}),
    ("리뷰 기다리는 내 PR 있어?", {1, 2}),
    ("which github issues are open?", {7}),
    ("열린 PR이랑 이슈 보여줘", {1, 2, 7}),
    ("what was merged this week?", {3, 4}),
    ("what did I merge today?", {3}),
    ("미나가 머지한 거 뭐야?", {3}),
    ("what did we ship today?", {3, 4}),
    ("is anything ready to be merged?", {1, 2, 3, 4, 7}),
    ("what should I do now?", {2}),
    ("how is the invoice totals PR doing?", {2}),
    ("thanks!", set()),
]


@pytest.fixture(autouse=True)
def work(hub, clock):
    hub.pull(1, "Retry uploads", "mina", clock(), ["dana"])
    hub.pull(2, "Invoice totals", "dana", clock() - timedelta(days=5), ["mina"])
    hub.run(2, "failure")
    for number, author in ((3, "mina"), (4, "dana")):
        hub.pull(number, "Faster search", author, clock(), body="DP-1")
        hub.merge(number, clock())
    hub.issue(7, "Audit log", "dana", clock(), ["mina"], ["desk"])
    hub.elsewhere = [{"id": 9, "number": 9, "title": "Secret", "html_url": "https://github.com/other/api/pull/9"}]


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "open for 5 days; waits for the review of Mina (@mina); not approved; CI failing (tests)"),
        ("ko", "열린 지 5일; 기다리는 리뷰어 Mina (@mina); 승인 전; CI 실패 (tests)"),
    ],
)
async def test_a_question_gets_the_work_that_it_is_about(make_desk, hub, clock, language, line):
    desk = await make_desk(hub.settings("reviews = true") + PEOPLE, language=language)
    await poll(desk, clock)
    for text, numbers in QUESTIONS:
        pack = await build_pack(desk, Question(text=text, actor=A_MEMBER, viewer=DESK))
        said = "\n".join(item.text for item in pack.evidence_items)
        assert {number for number in range(10) if f"api#{number} " in said} == numbers, text
        assert (line in said) == (2 in numbers)


async def test_the_commands(cli, hub, clock, tmp_path):
    async def run(*words):
        return await asyncio.to_thread(cli, "github", *words, "--at", (clock() + timedelta(hours=1)).isoformat())

    assert (await run("pulls")).exit_code == 1
    write_settings(tmp_path, hub.settings('issue_label = "desk"') + PEOPLE)
    listed = (await run("pulls", "--json")).json
    assert [(each["name"], each["need"]) for each in listed["pulls"]] == [("api#2", "failing"), ("api#1", None)]
    assert listed["sources"][0]["status"] == "ok" and "CI fails · review: mina" in (await run("pulls")).stdout
    assert [each["name"] for each in (await run("merged", "--mine", "--json")).json["pulls"]] == ["api#4"]
    assert "api#7" in (await run("issues")).stdout and "Nothing" in (await run("issues", "--mine")).stdout
    reply = (await asyncio.to_thread(cli, "ask", "any open PRs?", "--json", "--at", clock().isoformat())).json["reply"]
    assert "api#2 Invoice totals" in reply and "CI fails" in reply and "api#7" not in reply
    assert "#1 Audit log" in (await run("sync")).stdout
    assert (await run("sync", "--json")).json["tickets"] == []
