"""The demo's own work: tickets, jobs, memories and a workspace."""

from typing import Any

from msgspec.structs import replace

from dawnpost.core.memory.records import Provenance
from dawnpost.cron import runner
from dawnpost.demo.scene import Scene
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import reminders, schedules
from dawnpost.desk.jobs.schedules import Wish
from dawnpost.desk.memory import memories
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.state.people import Person

# Tickets in every state, and the two people who work on them.


CERTIFICATE, RELEASE_NOTES, DOCS_SITE, BACKUPS = 1, 2, 3, 4


async def seed_backlog(desk: Desk, scene: Scene) -> None:
    say, owner, teammate = scene.say, scene.OWNER, scene.TEAMMATE
    await people.remember(desk, Person(owner.id, say("Owner", "소유자")))
    await people.remember(desk, Person(teammate.id, say("Teammate", "팀원")))
    drafts = [
        Draft(
            title=say("Renew the TLS certificate", "TLS 인증서 갱신"),
            details=say(
                "The automatic renewal stopped after the server move.", "서버를 옮긴 뒤 자동 갱신이 멈췄습니다."
            ),
            criteria=[
                say("The site serves the new certificate", "사이트가 새 인증서를 사용한다"),
                say("Automatic renewal runs again", "자동 갱신이 다시 동작한다"),
            ],
            due=scene.day(-1).isoformat(),
            priority="high",
            assignee=owner.id,
        ),
        Draft(
            title=say("Write the release notes", "릴리스 노트 작성"), due=scene.day(4).isoformat(), assignee=teammate.id
        ),
        Draft(title=say("Move the docs site", "문서 사이트 이전"), assignee=owner.id),
        Draft(title=say("Try restoring a backup", "백업 복원 점검"), assignee=teammate.id),
        Draft(title=say("Update the onboarding guide", "온보딩 안내서 고치기"), priority="low"),
    ]
    for draft in drafts:
        await tickets.open_ticket(desk, owner, draft)
    await tickets.move(desk, owner, CERTIFICATE, "start")
    await tickets.move(desk, teammate, RELEASE_NOTES, "start")
    await tickets.move(desk, owner, DOCS_SITE, "block", say("waiting for DNS", "DNS 변경 대기"))


async def backlog_overnight(desk: Desk, scene: Scene) -> None:
    say = scene.say
    await tickets.note(desk, scene.OWNER, CERTIFICATE, say("Port 80 was closed.", "80번 포트가 닫혀 있었습니다."))
    report = say("Restored on a spare machine; every table matches.", "예비 서버에 복원했고 모든 테이블이 일치합니다.")
    await tickets.move(desk, scene.TEAMMATE, BACKUPS, "close", report)


def briefings_settings(scene: Scene) -> dict[str, Any]:
    """The morning briefing and a weekly report."""
    return {
        "jobs": [
            {"name": scene.say("morning", "아침 브리핑"), "kind": "briefing", "cron": "30 7 * * *"},
            {"name": scene.say("weekly", "주간 보고"), "kind": "report", "cron": "0 17 * * 5"},
        ]
    }


# A few memories, one in the queue, and a duplicate for Dreaming to merge.


async def seed_memories(desk: Desk, scene: Scene) -> None:
    say = scene.say
    for text in (
        say("I live in Seoul", "서울에 살아요"),
        say("I moved to Busan", "부산으로 이사했어요"),
        say("I prefer short answers", "짧은 답변을 선호해요"),
    ):
        await memories.remember(desk, scene.OWNER, text)
    for text in (
        say("We never release on Fridays", "금요일에는 절대 배포하지 않아요"),
        say("We never release on a Friday", "금요일에는 절대 배포하지 않습니다"),
    ):
        await memories.remember(desk, scene.OWNER, text, for_desk=True)


async def memories_overnight(desk: Desk, scene: Scene) -> None:
    text = scene.say("I write best in the morning", "글은 아침에 가장 잘 써져요")
    noticed = memories.draft(desk, scene.OWNER, text, Provenance("extracted", desk.now(), quote=text))
    await memories.add(desk, replace(noticed, status="proposed"))
    await runner.run_now(desk, scene.OWNER, "dreaming")


# A post whose close is refused while its page is still 404, and accepted once the pretend deploy has landed.


_PATH = "posts/day-3.html"


def _names(scene: Scene) -> tuple[str, str]:
    return scene.say("built", "빌드"), scene.say("live", "공개 페이지")


def post_settings(scene: Scene) -> dict[str, Any]:
    (built, live), title = _names(scene), scene.say("Day 3", "3일 차")
    return {
        "checks": [
            {"name": built, "kind": "file", "path": "public/{path}", "contains": title},
            {"name": live, "kind": "http", "url": scene.url("/blog/") + "{path}", "contains": title},
        ]
    }


def publish_post(scene: Scene) -> None:
    page = f"<h1>{scene.say('Day 3', '3일 차')}</h1>"
    scene.write(f"public/{_PATH}", page)
    scene.serve(f"/blog/{_PATH}", page)
    scene.site.late.add(f"/blog/{_PATH}")


async def seed_post(desk: Desk, scene: Scene) -> None:
    say = scene.say
    draft = Draft(
        title=say("Publish the Day 3 post", "3일 차 글 발행"),
        details=say(
            "Press Close: the page is not live yet, so the ticket stays open. The demo's site deploys right after "
            "that, so Try again closes it.",
            "“완료”를 눌러 보세요. 페이지가 아직 없어 티켓이 닫히지 않습니다. 데모 사이트는 그 직후에 배포되므로 "
            "“다시 시도”를 누르면 닫힙니다.",
        ),
        criteria=[say("Proofread", "맞춤법 검토")],
        no_touch=[say("The site's theme", "사이트 테마")],
        labels=[say("blog", "블로그")],
        checks=[f"{name} path={_PATH}" for name in _names(scene)],
    )
    await tickets.open_ticket(desk, scene.OWNER, draft)


# An evening wrap-up, a digest, a recurring ticket, and a reminder for each of the two people.


def routines_settings(scene: Scene) -> dict[str, Any]:
    return {
        "jobs": [
            {"name": scene.say("evening", "하루 마무리"), "kind": "wrapup", "cron": "0 21 * * *"},
            {"name": scene.say("reading", "읽을거리"), "kind": "digest", "cron": "0 12 * * 6"},
            {
                "name": scene.say("backup drill", "백업 점검"),
                "kind": "ticket",
                "cron": "0 9 1 * *",
                "title": scene.say("Restore last night's backup", "어젯밤 백업 복원해 보기"),
                "due_days": 3,
            },
        ]
    }


async def routines_overnight(desk: Desk, scene: Scene) -> None:
    when, text = scene.say("mon and thu 6pm", "매주 월, 목 저녁 6시"), scene.say("Water the plants", "화분에 물 주기")
    table = await schedules.understand(desk, scene.OWNER, Wish(kind="reminder", when=when, text=text))
    await schedules.save(desk, scene.OWNER, (await schedules.draft(desk, scene.OWNER, table)).id)
    when, text = scene.say("fridays 4pm", "매주 금요일 오후 4시"), scene.say("Fill in your hours", "근무 시간 입력하기")
    batch = await reminders.draft(desk, scene.OWNER, text, when, scene.TEAMMATE.id, is_role=False)
    await reminders.send(desk, scene.OWNER, batch.id)


# For the assistant: a rules file, a skill, and a workspace of runbooks.


SKILL = "renew-certificate"
RUNBOOK = "runbooks/backups.md"
"""Its third line says how long backups are kept."""


def workspace_settings(scene: Scene) -> dict[str, Any]:
    return {
        "assistant": {
            "rules": "RULES.md",
            "skills": "skills",
            "workspaces": [{"name": "runbooks", "path": "runbooks"}],
            "terms": [{"words": ["TLS", "certificate", "인증서"], "domain": "tickets", "skill": SKILL}],
        }
    }


def publish_workspace(scene: Scene) -> None:
    say = scene.say
    scene.write(
        "RULES.md",
        say(
            "Name tickets by number. We do not deploy on Fridays.\n",
            "티켓은 번호로 부릅니다. 금요일에는 배포하지 않습니다.\n",
        ),
    )
    description = say("How we renew the site's TLS certificate.", "사이트의 TLS 인증서를 갱신하는 절차.")
    steps = say(
        "1. Open port 80.\n2. Run `certbot renew`.\n3. Reload the web server, and check the new date from outside.",
        "1. 80번 포트를 엽니다.\n2. `certbot renew`를 실행합니다.\n3. 웹 서버를 재시작하고 만료일을 확인합니다.",
    )
    scene.write(f"skills/{SKILL}/SKILL.md", f"---\nname: {SKILL}\ndescription: {description}\n---\n\n{steps}\n")
    scene.write(
        RUNBOOK,
        say(
            "# Backups\n\nBackups are kept for 45 days.\nRestore one on a spare machine each quarter.\n",
            "# 백업\n\n백업은 45일 동안 보관합니다.\n분기마다 예비 서버에 복원해 봅니다.\n",
        ),
    )
