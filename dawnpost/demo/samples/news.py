"""A feed with one new entry today, and releases of made-up repositories, one of which has a new version."""

from typing import Any
from xml.sax.saxutils import escape

from dawnpost.demo.scene import Scene
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import candidates
from dawnpost.state import candidates as candidate_rows

WATCHED, APPLIED, DISMISSED = "demo/tracekit", "sqlite-backups", "tabs"

_RELEASES = {WATCHED: ("2.7", "2.8"), "example/inkwell": ("1.4.2", "1.4.2")}
"""Yesterday's version, and today's."""
_ENTRIES = {
    "tracing": (
        ("Tracing for LLM apps, in one file", "파일 하나로 끝내는 LLM 앱 트레이싱"),
        (
            "Spans, token counts and costs, with no collector to run.",
            "수집 서버 없이 스팬과 토큰 수, 비용을 기록합니다.",
        ),
    ),
    "postmortems": (
        ("Postmortems that people read", "끝까지 읽게 되는 장애 회고"),
        ("One page: what happened, why, and what changes.", "무슨 일이 왜 있었고 무엇을 바꾸는지 한 쪽에 담습니다."),
    ),
    "cron": (
        ("What cron does when the clocks change", "서머타임이 바뀔 때 cron이 하는 일"),
        ("Why a nightly job can run twice, or not at all.", "야간 작업이 두 번 돌거나 건너뛰는 이유를 살펴봅니다."),
    ),
    APPLIED: (
        ("Backing up SQLite while it runs", "실행 중인 SQLite 백업하기"),
        ("Copying the file is not enough in WAL mode.", "WAL 모드에서는 파일 복사만으로 부족합니다."),
    ),
    DISMISSED: (
        ("Tabs or spaces, once more", "다시 돌아온 탭과 공백 논쟁"),
        ("The old argument, with new charts.", "오래된 논쟁에 새 도표를 더했습니다."),
    ),
}
"""Newest first: the title and the summary, each in both languages."""


def settings(scene: Scene) -> dict[str, Any]:
    releases = {"releases": list(_RELEASES), "api_url": scene.url("/github")}
    return {
        "sources": [
            {"name": scene.say("reading", "읽을거리"), "kind": "feed", "url": scene.url("/feed.xml")},
            {"name": scene.say("releases", "릴리스"), "kind": "github", **releases},
        ]
    }


def publish(scene: Scene) -> None:
    items = [
        f"<item><title>{escape(scene.say(*title))}</title><link>https://example.org/{slug}</link>"
        f"<description>{escape(scene.say(*summary))}</description></item>"
        for slug, (title, summary) in _ENTRIES.items()
    ]
    listed = "".join(items if scene.is_today else items[1:])
    scene.serve("/feed.xml", f'<rss version="2.0"><channel><title>Reading</title>{listed}</channel></rss>', "text/xml")
    for number, (name, versions) in enumerate(_RELEASES.items(), 1):
        repository = {"id": number, "full_name": name, "html_url": f"https://example.org/{name}"}
        scene.serve(
            f"/github/repos/{name}", repository | {"description": scene.say("A sample library", "예시 라이브러리")}
        )
        scene.serve(f"/github/repos/{name}/releases/latest", {"tag_name": versions[scene.is_today]})


async def seed(desk: Desk, scene: Scene) -> None:
    for each in await candidate_rows.with_status(desk.db.read, scene.OWNER.id, "candidate", 100, 0):
        if each.title == WATCHED:
            await candidates.mark(desk, scene.OWNER, each.id, "watch")
        elif each.url.endswith((APPLIED, DISMISSED)):
            await candidates.mark(desk, scene.OWNER, each.id, "applied" if each.url.endswith(APPLIED) else "dismissed")
