"""What the columns and words of a file of tickets mean: in any sheet, and in the export of each known tool."""

from collections.abc import Collection, Mapping
from typing import Literal, TypeVar

from dawnpost.core.imports import Tool
from dawnpost.core.sheets import folded
from dawnpost.core.tickets import Priority, Status
from dawnpost.desk.tickets.drafts import FIELDS

T = TypeVar("T")

Format = Literal["csv", "json", "xlsx"]
FORMATS: tuple[Format, ...] = ("csv", "json", "xlsx")

EXPORTED = {
    "id": "number, no, ticket id, key, issue id, task id, 번호",
    "title": """task name, task, subject, 제목, 작업 이름, 작업명, 할 일, 작업, 업무, name, 이름, summary, 요약,
        project name, 프로젝트 이름, issue name, content, 내용""",
    "status": "state, 상태, 진행 상태, 진행 상황",
    "priority": "우선순위, 중요도",
    "due": """due date, due at, due on, deadline, 기한, 마감, 마감일, 마감 기한, 마감 날짜, end date, 종료일,
        date, dates, 날짜""",
    "assignee": "assignees, assigned to, assign, responsible, owner, person, 담당자, 담당, 배정, 소유자, 사람",
    "labels": "label, tags, tag, 라벨, 레이블, 태그",
    "details": "description, body, 내용, 설명, content, summary, 요약",
    "criteria": "acceptance criteria, 완료 조건",
    "ticked": "",
    "no_touch": "do not touch, 건드리지 말 것",
    "checks": "check, 검증",
    "commit": "commit hash, 커밋",
    "skill": "스킬",
    "surface": "target surface",
    "blocked_reason": "막힌 이유",
    "blocked_by": "선행 티켓, 선행 작업",
    "decisions": "결정 사항",
    "notes": "note, remarks, 메모, 비고",
    "report": "final report, 최종 보고",
    "unverified": "",
    "override_reason": "",
    "private": "confidential, 비공개",
    "opened_by": "author, reporter, creator, created by, 작성자, 생성자, 만든 사람",
    "opened_at": """created, created at, created time, created on, created date, date created,
        생성일, 생성 일시, 작성일""",
    "closed_at": "completed at, completed on, completed date, completion date, closed date, resolved, 완료일",
    "ref": "",
}
"""The fields of an export, in its order, with the other headings of each. Of two headings, the earlier one is read."""
EXPORTED |= {name: "" for name in FIELDS if name not in EXPORTED}

COLUMNS = EXPORTED | {
    "updated_at": "updated, last modified, last edited time, 최종 편집 일시, 업데이트, 변경일",
    "completed": "complete, done, closed, finished, 완료, 완료 여부, 완료됨",
    "cancelled": "canceled",
    "archived": "",
    "resolution": "state reason",
    "stage": "status category, section, list, 섹션",
    "comments": "comment, 댓글",
    "url": "html url, web url, link, 링크",
}
"""`completed`, `cancelled` and `archived` hold a date or a yes. A `stage` counts when the status says nothing."""

TOTALS = ("total", "totals", "grandtotal", "sum", "합계", "총계")
"""The titles of a last row that only sums up the others."""

LISTS = ("labels", "notes", "comments", "decisions", "blocked_by")
"""The fields that take all of their columns."""


def _by_word(words: Mapping[T, str]) -> dict[str, T]:
    return {folded(word): value for value, listed in words.items() for word in listed.split(",")}


STATUSES: dict[str, Status] = _by_word(
    {
        "open": """open, opened, to do, new, backlog, not started, triage, planned, planning, reopened, ready,
            unstarted, selected for development, up next, pending, incomplete, waiting for support,
            열림, 할 일, 해야 할 일, 대기, 시작 전, 예정, 진행 예정, 진행 전, 백로그, 계획 중,
            미완료, 미해결, 다시 열림""",
        "in_progress": """in progress, doing, started, in review, review, code review, under review, in development,
            testing, in testing, qa, in qa, wip, work in progress, 진행, 진행 중, 작업 중, 검토, 검토 중, 리뷰 중""",
        "blocked": "blocked, on hold, paused, waiting, waiting for customer, 막힘, 보류, 일시 중지",
        "done": "done, closed, complete, completed, resolved, fixed, finished, merged, 완료, 완료됨, 해결됨, 종료",
        "cancelled": """cancelled, canceled, duplicate, won't do, won't fix, not planned, rejected, declined, archived,
            cannot reproduce, invalid, dropped, 취소, 취소됨, 중복, 보관, 보관됨, 드롭""",
    }
)
PRIORITIES: dict[str, Priority] = _by_word(
    {
        "normal": "normal, medium, no priority, major, 보통, 중간, 중",
        "low": "low, lowest, minor, trivial, 낮음, 가장 낮음, 하",
        "high": "high, 높음, 상",
        "urgent": "urgent, highest, critical, blocker, 긴급, 가장 높음",
    }
)
FLAGS: dict[str, bool] = _by_word(
    {False: "no, false, n, f, 0, 아니오, 아니요, 미완료", True: "yes, true, y, t, o, 1, done, completed, 예, 네, 완료"}
) | {"○": True, "⭕": True, "✓": True, "✔": True, "✅": True, "☑": True, "☐": False}


def word(words: Mapping[str, T], typed: str) -> T | None:
    return words.get(folded(typed) or typed[:1])


DAWNPOST = Tool("dawnpost", "opened_by, opened_at, override_reason", status_decides=True)
_JIRA = Tool(
    "Jira",
    "summary, issue key",
    {
        "id": "issue key, 이슈 키",
        "title": "summary, 요약",
        "opened_by": "reporter, 보고자",
        "opened_at": "created, 만듦, 생성일",
        "closed_at": "resolved, 해결됨, 해결일",
        "resolution": "resolution, 해결, 해결책",
        "stage": "status category, 상태 범주",
        "private": "security level, 보안 수준",
        "blocked_by": "inward issue link (blocks)",
    },
    status_decides=True,
    comment=r"(?s)(?P<at>\d[^;\n]{5,30});(?P<author>[^;\n]{0,100});(?P<text>.*)",
)
TOOLS = (
    DAWNPOST,
    _JIRA,
    Tool("Jira", "요약, 이슈 키", _JIRA.columns, status_decides=True, comment=_JIRA.comment),
    Tool(
        "Linear",
        "id, team, title, estimate",
        priorities={"0": "normal", "1": "urgent", "2": "high", "3": "normal", "4": "low"},
        due_is_day=True,
    ),
    Tool(
        "Trello",
        "card name",
        {
            "id": "card id",
            "title": "card name",
            "details": "card description",
            "url": "card url",
            "assignee": "members",
            "stage": "list name",
            "completed": "due complete",
            "updated_at": "last activity date",
            "attachments": "attachment links",
        },
        label_suffix=r"\((?:green|yellow|orange|red|purple|blue|sky|lime|pink|black|null)(?:_dark|_light)?\)",
    ),
    Tool(
        "Todoist",
        "type, content",
        {"row_kind": "type", "title": "content", "due": "deadline, date, due date", "zone": "timezone"},
        never="title, name, summary, subject, task, 제목",
        priorities={"1": "urgent", "2": "high", "3": "normal", "4": "normal"},
        label_in_title=r"(?<!\S)@([\w-]+)",
    ),
    Tool(
        "Asana",
        "task id, name, completed at",
        {
            "title": "name",
            "details": "notes",
            "assignee": "assignee, assignee email",
            "stage": "section/column",
            "blocked_by": "blocked by (dependencies)",
        },
    ),
    Tool(
        "GitLab",
        "title, state, confidential",
        {
            "id": "issue id, iid, id",
            "opened_at": "created at (utc), created at",
            "updated_at": "updated at (utc), updated at",
            "closed_at": "closed at (utc), closed at",
        },
        status_decides=True,
    ),
    Tool("GitHub", "number, title, state, url", {"id": "number", "url": "html url, url"}, status_decides=True),
)


def _names(listed: str) -> list[str]:
    return [name for name in map(folded, listed.split(",")) if name]


HEADINGS = {
    name: field
    for columns in (*(tool.columns for tool in TOOLS), dict(reversed(COLUMNS.items())))
    for field, listed in columns.items()
    for name in _names(f"{field},{listed}")
}
"""Every known heading with a field that it can mean, by which the row of headings is found."""


def tool_of(headings: Collection[str]) -> Tool:
    names = set(map(folded, headings))
    marked = (tool for tool in TOOLS if names.issuperset(_names(tool.marks)) and names.isdisjoint(_names(tool.never)))
    return next(marked, Tool())


def fields_of(tool: Tool, headings: Collection[str]) -> dict[str, list[str]]:
    """The headings that are read for each field, best first."""
    free: dict[str, list[str]] = {}
    for heading in headings:
        free.setdefault(folded(heading), []).append(heading)
    fields = {}
    for field in dict.fromkeys([*tool.columns, *COLUMNS]):
        names = [name for name in _names(tool.columns.get(field) or f"{field},{COLUMNS[field]}") if name in free]
        taken = names if field in LISTS or field in tool.columns else names[:1]
        if found := [heading for name in taken for heading in free.pop(name, ())]:
            fields[field] = found
    return fields
