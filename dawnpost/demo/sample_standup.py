"""A daily stand-up that the teammate has answered, and that waits for the visitor."""

from typing import Any

from dawnpost.core.standups import KIND, Said
from dawnpost.cron import runner
from dawnpost.demo.scene import Scene
from dawnpost.desk.desk import Desk
from dawnpost.desk.standups import answers


def standup_settings(scene: Scene) -> dict[str, Any]:
    return {"jobs": [{"name": scene.say("daily", "데일리"), "kind": KIND, "cron": "30 9 * * *", "nudge_minutes": 0}]}


async def hold(desk: Desk) -> None:
    await runner.run_now(desk, Scene.OWNER, next(job.name for job in desk.settings.jobs if job.kind == KIND))
    sheet = await answers.join(desk, Scene.TEAMMATE, (await answers.current(desk, Scene.TEAMMATE)).id)
    said = Said(next=desk.texts.plain("standups.sample.next"), blockers=(desk.texts.plain("standups.sample.blocker"),))
    await answers.send(desk, Scene.TEAMMATE, sheet.turn.id, said)
