"""A scripted agent that publishes a post: its first build fails, its second is shown, and the push deploys it."""

import os
import shutil
import subprocess
from typing import Any

from dawnpost.demo.scene import Scene
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import tickets

_PATH = "posts/day-4.html"
_FAULT = "the heading is not closed"
_BUILD = f"grep -q '</h1>' {_PATH} || {{ echo '{_PATH}:1: {_FAULT}'; exit 1; }}"


def _names(scene: Scene) -> tuple[str, str, str]:
    return scene.say("blog build", "블로그 빌드"), scene.say("pushed", "푸시"), scene.say("blog page", "블로그 페이지")


def runner_settings(scene: Scene) -> dict[str, Any]:
    if not shutil.which("git"):
        return {}
    build, pushed, live = _names(scene)
    return {
        "runners": [{"name": "coder", "command": ["sh", "coder.sh"], "repository": "blog"}],
        "checks": [
            {"name": build, "kind": "command", "command": ["sh", "-c", _BUILD], "cwd": "blog"},
            {"name": pushed, "kind": "git", "path": "blog"},
            {"name": live, "kind": "http", "url": scene.url(f"/{_PATH}"), "contains": scene.say("Day 4", "4일 차")},
        ],
    }


def publish_blog(scene: Scene) -> None:
    if not (scene.is_today and shutil.which("git")):
        return
    title, body = scene.say("Day 4", "4일 차"), scene.say("Code decides what is done.", "완료는 코드가 판단합니다.")
    scene.write(
        "coder.sh",
        f"""if grep -q '{_FAULT}'; then end='</h1>'; echo 'Closing the heading.'; else echo 'Writing the post.'; fi
mkdir -p posts && printf '<h1>{title}%s\\n<p>{body}</p>\\n' "$end" > {_PATH}
echo 'Done. It builds.'
""",
    )
    scene.write("blog/theme/site.css", "body { margin: auto }\n")
    scene.site.deployed = scene.folder / "deployed"
    deploy = "#!/bin/sh\nmkdir -p ../deployed && git archive main | tar -x -C ../deployed\n"
    setup = """git init -q --bare --template= -b main ../blog.git && git init -q --template= -b main && git add . &&
        git -c user.name=Demo -c user.email=demo@example.org commit -qm Theme &&
        git remote add origin ../blog.git && git push -q origin main"""
    env = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
    if not subprocess.run(["/bin/sh", "-c", setup], cwd=scene.folder / "blog", env=env, check=False).returncode:
        scene.write("blog.git/hooks/post-receive", deploy)
        (scene.folder / "blog.git/hooks/post-receive").chmod(0o700)


async def seed_runner(desk: Desk, scene: Scene) -> None:
    if not desk.settings.runners:
        return
    draft = tickets.Draft(
        title=scene.say("Have an agent write the Day 4 post", "에이전트에게 4일 차 글 맡기기"),
        details=scene.say(
            "Press Run with…: a scripted agent writes the post, fails the build, and mends it. Then read the diff, and "
            "press Publish.",
            "“러너에 맡기기…”를 눌러 보세요. 스크립트 에이전트가 글을 쓰고, 빌드에 실패한 뒤 고칩니다. "
            "변경 내용을 확인하고 “발행”을 누르세요.",
        ),
        no_touch=["theme/"],
        labels=[scene.say("blog", "블로그")],
        checks=list(_names(scene)),
    )
    await tickets.open_ticket(desk, scene.OWNER, draft)
