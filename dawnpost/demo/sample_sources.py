"""The demo's sources: calendars, coursework, news and systems."""

import json
from datetime import UTC, date, datetime, timedelta
from typing import Any
from xml.sax.saxutils import escape

from dawnpost.demo.scene import Scene
from dawnpost.desk.desk import Desk
from dawnpost.desk.sources import candidates
from dawnpost.state import candidates as candidate_rows

# A crowded day in two calendars: a file, and an address that answered yesterday and is down today.


def calendars_settings(scene: Scene) -> dict[str, Any]:
    return {
        "sources": [
            {"name": scene.say("work", "업무"), "kind": "calendar", "path": "work.ics"},
            {"name": scene.say("lab", "연구실"), "kind": "calendar", "url": scene.url("/lab.ics")},
        ]
    }


def publish_calendars(scene: Scene) -> None:
    say, at, day = scene.say, scene.at, scene.day
    daily, weekly, call = "RRULE:FREQ=DAILY", "RRULE:FREQ=WEEKLY", "LOCATION:https://meet.jit.si/dawnpost-demo"
    work = _calendar(
        _whole_day("home", say("Home", "재택"), day(-7), daily),
        _whole_day("rota", say("On-call: Teammate", "당직: 팀원"), day(-7), daily),
        _whole_day("birthday", say("Mina’s birthday", "미나 생일"), day(0)),
        _whole_day("bins", say("Recycling", "분리수거"), day(-7), weekly),
        _event("run", say("Run", "달리기"), at(-7, "06:00"), 40, weekly),
        _event("vendor", say("Call with Berlin", "베를린 팀 통화"), at(0, "06:45"), 30),
        _event("team", say("Team meeting", "주간 회의"), at(-7, "09:30"), 15, weekly, call),
        _event("lunch", say("Lunch", "점심"), at(-7, "12:00"), 60, daily),
        _event("dentist", say("Dentist", "치과"), at(0, "14:30" if scene.is_today else "17:00"), 45),
        _event("inbox", say("Inbox", "메일 정리"), at(-7, "18:00"), 20, weekly),
        _event("review", say("Design review", "설계 리뷰"), at(1, "11:00"), 60),
        _event("exam", say("Driving exam", "운전면허 시험"), at(2, "14:00"), 120),
        _event("planning", say("Quarter planning", "분기 계획 회의"), at(5, "10:00"), 120),
    )
    scene.write("work.ics", work)
    if scene.is_today:
        scene.serve("/lab.ics", "Down for maintenance", status=503)
    else:
        room = "LOCATION:" + say("Room 302", "302호")
        meeting = _event("thesis", say("Thesis meeting", "논문 미팅"), at(0, "14:00"), 60, room)
        scene.serve("/lab.ics", _calendar(meeting), "text/calendar")


def _event(name: str, title: str, start: datetime, minutes: int, *more: str) -> list[str]:
    end = start + timedelta(minutes=minutes)
    times = [f"{key};TZID={start.tzinfo}:{at:%Y%m%dT%H%M%S}" for key, at in (("DTSTART", start), ("DTEND", end))]
    return _entry(name, title, *times, *more)


def _whole_day(name: str, title: str, day: date, *more: str) -> list[str]:
    return _entry(name, title, f"DTSTART;VALUE=DATE:{day:%Y%m%d}", *more)


def _entry(name: str, title: str, *more: str) -> list[str]:
    return ["BEGIN:VEVENT", f"UID:{name}@example.org", f"SUMMARY:{title}", *more, "END:VEVENT"]


def _calendar(*events: list[str]) -> str:
    lines = (line for event in events for line in event)
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//dawnpost//demo//EN", *lines, "END:VCALENDAR", ""])


# A Canvas site with one assignment due and one handed in, and the school's calendar, which lists both too.


def coursework_settings(scene: Scene) -> dict[str, Any]:
    site = {"url": scene.url("/canvas"), "token": "not-a-real-token", "shared": True}
    return {
        "sources": [
            {"name": scene.say("school", "학교"), "kind": "canvas", **site},
            {"name": scene.say("timetable", "학사 일정"), "kind": "calendar", "path": "school.ics"},
        ]
    }


def publish_coursework(scene: Scene) -> None:
    say = scene.say
    work = {
        31: (say("Algorithms HW 3", "알고리즘 과제 3"), scene.at(0, "23:59"), False),
        32: (say("Lab report", "실험 보고서"), scene.at(0, "18:00"), scene.is_today),
    }
    items = [
        {
            "plannable_type": "assignment",
            "plannable_id": number,
            "plannable_date": due.isoformat(),
            "plannable": {"title": title},
            "submissions": {"submitted": submitted},
            "html_url": f"https://example.org/courses/1/assignments/{number}",
        }
        for number, (title, due, submitted) in work.items()
    ]
    scene.serve("/canvas/api/v1/planner/items", items)
    entries = "".join(
        f"BEGIN:VEVENT\r\nUID:event-assignment-{number}\r\nSUMMARY:{title} [CS 201]\r\n"
        f"DTSTART:{due.astimezone(UTC):%Y%m%dT%H%M%SZ}\r\nEND:VEVENT\r\n"
        for number, (title, due, _) in work.items()
    )
    scene.write("school.ics", f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{entries}END:VCALENDAR\r\n")


# A feed with one new entry today, and releases of made-up repositories, one of which has a new version.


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


def news_settings(scene: Scene) -> dict[str, Any]:
    releases = {"releases": list(_RELEASES), "api_url": scene.url("/github")}
    return {
        "sources": [
            {"name": scene.say("reading", "읽을거리"), "kind": "feed", "url": scene.url("/feed.xml")},
            {"name": scene.say("releases", "릴리스"), "kind": "github", **releases},
        ]
    }


def publish_news(scene: Scene) -> None:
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


async def seed_news(desk: Desk, scene: Scene) -> None:
    for each in await candidate_rows.with_status(desk.db.read, scene.OWNER.id, "candidate", 100, 0):
        if each.title == WATCHED:
            await candidates.mark(desk, scene.OWNER, each.id, "watch")
        elif each.url.endswith((APPLIED, DISMISSED)):
            await candidates.mark(desk, scene.OWNER, each.id, "applied" if each.url.endswith(APPLIED) else "dismissed")


# The team's pull requests on GitHub, CI that broke overnight, a log with new errors, and a publish step's result.


REPOSITORY, COMMIT = "example/api", "c0ffee" * 6 + "c0de"


def systems_settings(scene: Scene) -> dict[str, Any]:
    github = {
        "api_url": scene.url("/work"),
        "token": "not-a-real-token",
        "repositories": [REPOSITORY],
        "ci": [REPOSITORY],
    }
    return {
        "people": [{"id": scene.OWNER.id, "github": "you"}, {"id": scene.TEAMMATE.id, "github": "teammate"}],
        "sources": [
            {"name": "github", "kind": "github", **github},
            {"name": scene.say("server", "서버"), "kind": "logs", "path": "server.log"},
            {"name": scene.say("publish", "발행"), "kind": "json", "path": "publish.json"},
        ],
    }


def publish_systems(scene: Scene) -> None:
    say, page = scene.say, f"https://example.org/{REPOSITORY}"

    def item(kind: str, number: int, title: str, author: str, days: int, **more: object) -> dict[str, object]:
        times = dict.fromkeys(("created_at", "updated_at"), scene.at(days, "06:00").isoformat())
        link = f"{page}/{kind}/{number}"
        return (
            {"id": number, "number": number, "title": title, "html_url": link, "user": {"login": author}} | times | more
        )

    you, merged_at = [{"login": "you"}], scene.at(-1, "07:00").isoformat()
    pulls = [
        item("pull", 42, say("Retry uploads", "업로드 재시도"), "teammate", -1, requested_reviewers=you),
        item("pull", 41, say("Faster search", "검색 속도 개선"), "you", -2, merged_at=merged_at),
    ]
    scene.serve(f"/work/repos/{REPOSITORY}/pulls", pulls)
    scene.serve(f"/work/repos/{REPOSITORY}/pulls/42/reviews", [])
    issue = item("issues", 37, say("Keep audit logs for a year", "감사 로그 1년 보관"), "teammate", -3, assignees=you)
    scene.serve(f"/work/repos/{REPOSITORY}/issues", [issue])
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
