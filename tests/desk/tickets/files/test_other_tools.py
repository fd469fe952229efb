"""The exports of other tools, with the headings and value forms that each writes. The tasks are made up."""

import csv
import io
import json

import pytest

from dawnpost.desk import people
from dawnpost.desk.tickets.files import exporting
from dawnpost.desk.tickets.files.importing import import_tickets
from dawnpost.state.people import Person
from tests.support.desks import MEMBER, THE_OWNER


def sheet(header, *rows):
    """A list in a row fills a repeated column."""
    text, names = io.StringIO(), header.split(",")
    cells = [{name: [each] if isinstance(each, str) else list(each) for name, each in row.items()} for row in rows]
    csv.writer(text).writerows([names, *([(row.get(name) or [""]).pop(0) for name in names] for row in cells)])
    return text.getvalue().encode("utf-8-sig")


JIRA = sheet(
    "Summary,Issue key,Issue id,Issue Type,Status,Project key,Project name,Project type,Project lead,Priority,"
    "Resolution,Assignee,Assignee Id,Reporter,Creator,Created,Updated,Last Viewed,Resolved,Due date,Votes,"
    "Labels,Labels,Description,Watchers,Watchers,Security Level,"
    "Inward issue link (Blocks),Sprint,Comment,Comment,Status Category",
    {"Summary": "Pay", "Issue key": "OPS-1", "Status": "Awaiting sign-off", "Status Category": "In Progress"}
    | {"Project name": "Ops", "Priority": "Highest", "Assignee": "Sora Han", "Due date": "14/Mar/26 12:00 AM"}
    | {"Labels": ["tax", "q1"], "Inward issue link (Blocks)": "OPS-3", "Created": "02/Mar/26 9:15 AM"}
    | {"Comment": ["03/Mar/26 1:00 PM;5b10a;Sent; waiting", "04/Mar/26 1:00 PM;Sora Han;Chased"]},
    {"Summary": "Fax", "Issue key": "OPS-2", "Status": "Done", "Resolution": "Won't Do", "Security Level": "Staff"},
    {"Summary": "Scan", "Issue key": "OPS-3", "Status": "Reopened", "Resolved": "03/Mar/26 9:15 AM"},
)
LINEAR = sheet(
    "ID,Team,Title,Description,Status,Estimate,Priority,Project ID,Project,Creator,Assignee,Labels,Cycle Number,"
    "Created,Updated,Started,Triaged,Completed,Canceled,Archived,Due Date,Parent issue,UUID,Related to,Blocked by,"
    "Duplicate of",
    {"ID": "A-1", "Title": "Pay", "Status": "In Review", "Priority": "No priority", "Labels": "Tax, Q1"}
    | {"Due Date": "Sat Mar 14 2026 00:00:00 GMT+0000 (GMT)", "Assignee": "ana@example.org"},
    {"ID": "A-2", "Title": "Fax", "Status": "Shipped", "Completed": "2026-03-03T01:00:00.000Z"},
    {"ID": "A-3", "Title": "Scan", "Status": "Dropped", "Canceled": "2026-03-03T01:00:00.000Z"},
)
NOTION = sheet(
    "Task name,Assignee,Status,Due,Priority,Tags,Summary,Blocked by",
    {"Task name": "Pay", "Status": "In progress", "Due": "March 14, 2026 9:00 AM (GMT+9) → 11:00 AM"}
    | {"Summary": "By wire", "Blocked by": "Scan (https://www.notion.so/Scan-1a2b?pvs=21)"},
    {"Task name": "Scan", "Status": "Not started"},
)
NOTION_KO = sheet(
    "작업 이름,담당자,상태,마감일,우선순위,태그,생성 일시,완료",
    {
        "작업 이름": "납부",
        "상태": "진행 중",
        "마감일": "2026년 3월 14일 오후 3:00 (GMT+9)",
        "우선순위": "높음",
        "완료": "No",
    },
    {"작업 이름": "팩스", "생성 일시": "2026년 3월 2일 오전 9:46", "완료": "Yes"},
)
TRELLO = sheet(
    "Card ID,Card Name,Card URL,Card Description,Labels,Members,Due Date,Attachment Count,Attachment Links,"
    "Comment Count,Last Activity Date,List ID,List Name,Board ID,Board Name,Archived,Start Date,Due Complete",
    {"Card ID": "a1", "Card Name": "Pay", "Labels": "Tax (green), (sky_dark)", "List Name": "Doing"}
    | {"Due Date": "2026-03-14T03:00:00.000Z", "Archived": "false", "Due Complete": "false"},
    {"Card ID": "a2", "Card Name": "Fax", "List Name": "Ideas", "Due Complete": "true"},
    {"Card ID": "a3", "Card Name": "Scan", "List Name": "To Do", "Archived": "true"},
)
TRELLO_JSON = {
    "name": "Office",
    "lists": [{"id": "l1", "name": "Doing", "closed": False}, {"id": "l2", "name": "Done 🎉", "closed": False}],
    "members": [{"id": "m1", "fullName": "Sora Han", "username": "sora"}],
    "checklists": [{"id": "k", "idCard": "c1", "checkItems": [{"name": "Sign", "state": "complete"}]}],
    "actions": [{"type": "commentCard", "date": "2026-03-03T01:00:00Z", "data": {"text": "Hi", "card": {"id": "c1"}}}],
    "cards": [
        {"id": "c1", "name": "Pay", "desc": "By wire", "idList": "l1", "idMembers": ["m1"], "closed": False}
        | {"labels": [{"name": "Tax", "color": "red"}], "due": None, "dueComplete": False, "badges": {"votes": 0}},
        {"id": "c2", "name": "Fax", "idList": "l2", "closed": True},
    ],
}
TODOIST = sheet(
    "TYPE,CONTENT,DESCRIPTION,IS_COLLAPSED,PRIORITY,INDENT,AUTHOR,RESPONSIBLE,DATE,DATE_LANG,TIMEZONE,DURATION,"
    "DURATION_UNIT,DEADLINE,DEADLINE_LANG",
    {"TYPE": "meta", "CONTENT": "view_style=list"},
    {"TYPE": "task", "CONTENT": "Pay @tax", "PRIORITY": "1", "DATE": "14 Mar 2026 10:00", "TIMEZONE": "Europe/Berlin"}
    | {"RESPONSIBLE": "Sora Han (4417)"},
    {"TYPE": "note", "CONTENT": "By wire"},
    {"TYPE": "section", "CONTENT": "Chores"},
    {"TYPE": "task", "CONTENT": "Mail a@example.org", "PRIORITY": "4", "DATE": "every monday"},
    {"TYPE": "task", "CONTENT": "Scan", "PRIORITY": "2", "DATE": "2026-03-10", "DEADLINE": "2026-03-20"},
)
ASANA = sheet(
    "Task ID,Created At,Completed At,Last Modified,Name,Section/Column,Assignee,Assignee Email,Start Date,Due Date,"
    "Tags,Notes,Projects,Parent task,Blocked By (Dependencies),Blocking (Dependencies)",
    {"Task ID": "1201", "Name": "Pay", "Section/Column": "Doing", "Notes": "By wire\nin euros", "Tags": "tax,q1"},
    {"Task ID": "1202", "Name": "Fax", "Section/Column": "To do", "Completed At": "2026-03-03"},
)
GITHUB = [
    {"id": "I_kw1", "number": 7, "title": "Pay", "state": "OPEN", "stateReason": "", "closed": False, "closedAt": None}
    | {"url": "https://github.com/example/office/issues/7", "labels": [{"id": "L", "name": "tax", "color": "fff"}]}
    | {"assignees": [{"login": "sora", "name": "Sora Han"}], "author": {"login": "ana", "name": ""}}
    | {"comments": [{"author": {"login": "ana"}, "body": "Hi", "createdAt": "2026-03-03T01:00:00Z"}]}
    | {"milestone": {"title": "Q1"}, "reactionGroups": []},
    {"number": 8, "title": "Fax", "state": "CLOSED", "stateReason": "NOT_PLANNED", "closed": True},
]
GITLAB = sheet(
    "Title,Description,Issue ID,URL,State,Author,Author Username,Assignee,Assignee Username,Confidential,Locked,"
    "Due Date,Created At (UTC),Updated At (UTC),Closed At (UTC),Milestone,Weight,Labels,Time Estimate,Time Spent",
    {"Title": "Pay", "Issue ID": "1", "State": "Open", "Confidential": "Yes", "Assignee": "Sora Han"},
    {
        "Title": "Fax",
        "Issue ID": "2",
        "State": "Closed",
        "Confidential": "No",
        "Closed At (UTC)": "2026-03-03 20:00:00",
    },
)
SORA = str(MEMBER)

CASES = {
    "jira": (
        JIRA,
        {"title": "Pay", "status": "in_progress", "priority": "urgent", "assignee": SORA, "due": "2026-03-14"}
        | {"labels": ["tax", "q1"], "blocked_by": [3], "details": "Status: Awaiting sign-off"}
        | {"notes": ["5b10a: Sent; waiting", "Chased", "Issue key: OPS-1"], "opened_at": "2026-03-02T09:15:00+09:00"},
        {"status": "cancelled", "private": True},
        {"status": "open"},
    ),
    "linear": (
        LINEAR,
        {"status": "in_progress", "due": "2026-03-14", "labels": ["tax", "q1"], "details": "Assignee: ana@example.org"},
        {"status": "done", "closed_at": "2026-03-03T10:00:00+09:00"},
        {"status": "cancelled"},
    ),
    "notion": (
        NOTION,
        {"title": "Pay", "due": "2026-03-14T11:00:00+09:00", "details": "By wire", "blocked_by": [2]},
        {"status": "open"},
    ),
    "notion in Korean": (
        NOTION_KO,
        {"title": "납부", "status": "in_progress", "due": "2026-03-14T15:00:00+09:00", "priority": "high"},
        {"status": "done", "opened_at": "2026-03-02T09:46:00+09:00"},
    ),
    "trello": (
        TRELLO,
        {"status": "in_progress", "labels": ["tax", "sky_dark"], "due": "2026-03-14T12:00:00+09:00"},
        {"status": "done", "details": "List Name: Ideas"},
        {"status": "cancelled"},
    ),
    "trello as JSON": (
        json.dumps(TRELLO_JSON).encode(),
        {
            "status": "in_progress",
            "assignee": SORA,
            "ticked": ["Sign"],
            "notes": ["Hi", "Card ID: c1"],
            "labels": ["tax"],
        },
        {"title": "Fax", "status": "done"},
    ),
    "todoist": (
        TODOIST,
        {"title": "Pay", "labels": ["tax"], "priority": "urgent", "due": "2026-03-14T18:00:00+09:00"}
        | {"notes": ["By wire"], "assignee": SORA},
        {"title": "Mail a@example.org", "priority": "normal", "details": "section: Chores\nDATE: every monday"},
        {"due": "2026-03-20", "details": "DATE: 2026-03-10\nsection: Chores"},
    ),
    "asana": (
        ASANA,
        {"status": "in_progress", "details": "By wire\nin euros", "labels": ["tax", "q1"]},
        {"status": "done", "closed_at": "2026-03-03T00:00:00+09:00"},
    ),
    "github": (
        json.dumps(GITHUB).encode(),
        {"status": "open", "labels": ["tax"], "assignee": SORA, "details": "author: ana"}
        | {"notes": ["ana: Hi", "number: 7\nurl: https://github.com/example/office/issues/7"]},
        {"status": "cancelled"},
    ),
    "gitlab": (
        GITLAB,
        {"private": True, "assignee": None, "details": "Assignee: Sora Han"},
        {"private": False, "status": "done", "closed_at": "2026-03-04T05:00:00+09:00"},
    ),
}


@pytest.mark.parametrize("tool", CASES)
async def test_an_export_arrives_whole_and_once(desk, tool):
    data, *expected = CASES[tool]
    await people.remember(desk, Person(MEMBER, "Sora Han"))
    await import_tickets(desk, THE_OWNER, data)

    arrived = json.loads(exporting.as_file(desk, await exporting.records(desk, THE_OWNER), "json").content)
    assert [{name: ticket[name] for name in each} for ticket, each in zip(arrived, expected, strict=True)] == expected
    assert not (await import_tickets(desk, THE_OWNER, data)).tickets


async def test_a_later_export_adds_only_what_is_new(desk):
    await import_tickets(desk, THE_OWNER, JIRA)
    later = JIRA.replace(b"Pay,", b"Pay the tax,").replace(b"Fax,OPS-2", b"Fax,OPS-9")
    assert [each.title for each in (await import_tickets(desk, THE_OWNER, later)).tickets] == ["Fax"]
