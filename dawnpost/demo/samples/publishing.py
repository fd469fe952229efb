"""A post whose close is refused while its page is still 404, and accepted once the pretend deploy has landed."""

from typing import Any

from dawnpost.demo.scene import Scene
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft

_PATH = "posts/day-3.html"


def _names(scene: Scene) -> tuple[str, str]:
    return scene.say("built", "빌드"), scene.say("live", "공개 페이지")


def settings(scene: Scene) -> dict[str, Any]:
    (built, live), title = _names(scene), scene.say("Day 3", "3일 차")
    return {
        "checks": [
            {"name": built, "kind": "file", "path": "public/{path}", "contains": title},
            {"name": live, "kind": "http", "url": scene.url("/blog/") + "{path}", "contains": title},
        ]
    }


def publish(scene: Scene) -> None:
    page = f"<h1>{scene.say('Day 3', '3일 차')}</h1>"
    scene.write(f"public/{_PATH}", page)
    scene.serve(f"/blog/{_PATH}", page)
    scene.site.late.add(f"/blog/{_PATH}")


async def seed(desk: Desk, scene: Scene) -> None:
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
