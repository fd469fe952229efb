"""An evening wrap-up, a digest, a recurring ticket, and a reminder of the owner's own."""

from typing import Any

from dawnpost.demo.scene import Scene
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import schedules
from dawnpost.desk.jobs.schedules import Wish


def settings(scene: Scene) -> dict[str, Any]:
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


async def overnight(desk: Desk, scene: Scene) -> None:
    when, text = scene.say("mon and thu 6pm", "매주 월, 목 저녁 6시"), scene.say("Water the plants", "화분에 물 주기")
    table = await schedules.understand(desk, scene.OWNER, Wish(kind="reminder", when=when, text=text))
    await schedules.save(desk, scene.OWNER, (await schedules.draft(desk, scene.OWNER, table)).id)
