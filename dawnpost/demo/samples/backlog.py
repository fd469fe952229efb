"""Tickets in every state, and the two people who work on them."""

from dawnpost.demo.scene import Scene
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.state.people import Person

CERTIFICATE, RELEASE_NOTES, DOCS_SITE, BACKUPS = 1, 2, 3, 4


async def seed(desk: Desk, scene: Scene) -> None:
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


async def overnight(desk: Desk, scene: Scene) -> None:
    say = scene.say
    await tickets.note(desk, scene.OWNER, CERTIFICATE, say("Port 80 was closed.", "80번 포트가 닫혀 있었습니다."))
    report = say("Restored on a spare machine; every table matches.", "예비 서버에 복원했고 모든 테이블이 일치합니다.")
    await tickets.move(desk, scene.TEAMMATE, BACKUPS, "close", report)
