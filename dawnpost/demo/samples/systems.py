"""A review on GitHub, CI that broke overnight, a log with new errors, and a publish step's result."""

import json
from typing import Any

from dawnpost.demo.scene import Scene

REPOSITORY, COMMIT = "example/api", "c0ffee" * 6 + "c0de"


def settings(scene: Scene) -> dict[str, Any]:
    github = {"api_url": scene.url("/work"), "token": "not-a-real-token", "reviews": True, "ci": [REPOSITORY]}
    return {
        "sources": [
            {"name": "github", "kind": "github", **github},
            {"name": scene.say("server", "서버"), "kind": "logs", "path": "server.log"},
            {"name": scene.say("publish", "발행"), "kind": "json", "path": "publish.json"},
        ]
    }


def publish(scene: Scene) -> None:
    say, page = scene.say, f"https://example.org/{REPOSITORY}"
    pull = {"id": 1, "number": 42, "title": say("Retry uploads", "업로드 재시도"), "html_url": f"{page}/pull/42"}
    scene.serve("/work/search/issues", {"items": [pull]})
    scene.serve(f"/work/repos/{REPOSITORY}", {"default_branch": "main"})
    scene.serve(f"/work/repos/{REPOSITORY}/branches/main", {"commit": {"sha": COMMIT}})
    run = {"id": 7, "name": "tests", "head_sha": COMMIT, "status": "completed", "html_url": f"{page}/actions/runs/7"}
    runs = [run | {"conclusion": "failure" if scene.is_today else "success"}]
    scene.serve(f"/work/repos/{REPOSITORY}/actions/runs", {"workflow_runs": runs})

    lines = [f"{scene.day(-1)} 06:00:00 INFO started"]
    if scene.is_today:
        lines += [f"{scene.day(0)} 00:0{minute}:00 ERROR upload {90 + minute} timed out" for minute in range(3)]
    scene.write("server.log", "\n".join(lines) + "\n")

    day = 2 if scene.is_today else 1
    text = say(f"“Day {day}” is live", f"“{day}일 차” 발행됨")
    status = {"title": say("Blog", "블로그"), "state": "ok", "text": text, "url": f"https://example.org/day-{day}"}
    written = scene.at(0 if scene.is_today else -1, "00:00")
    scene.write("publish.json", json.dumps({"captured_at": written.isoformat(), "tiles": [status]}))
