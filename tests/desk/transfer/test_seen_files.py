"""However a seen file says what became of a link, it is read, or the receipt says that it was not."""

import json

import pytest

from dawnpost.core.documents import File
from dawnpost.desk.panels.imports import draw
from dawnpost.desk.transfer import imports, seen
from dawnpost.state import candidates
from tests.support.desks import THE_OWNER

A, B, C = (f"https://example.org/{name}" for name in "abc")


@pytest.mark.parametrize(
    "text",
    [
        f"url,Verdict\n{A},Rejected\n{B},adopt\n{C},\n",
        f"링크;판정\n{A};기각\n{B};적용\n{C};-\n",
        f"url,status,verdict\n{A},seen,dismissed\n{B},applied,\n{C},new,\n",
        f"url,dismissed,applied\n{A},TRUE,FALSE\n{B},0,1\n{C},no,\n",
        f"url,dismissed,applied\n{A},x,\n{B},,✔️\n{C},,\n",
        f"url,dismissed,applied\n{A},O,X\n{B},X,O\n{C},X,X\n",
        f"링크,제외 여부,적용 여부\n{A},예,X\n{B},X,예\n{C},X,X\n",
        json.dumps([{"url": A, "dismissed": True}, {"url": B, "isApplied": True}, {"url": C, "dismissed": False}]),
        json.dumps({A: {"dismissed_at": "2026-03-01"}, B: {"applied": 1, "seen": True}, C: {"dismissed_at": None}}),
        json.dumps({"dismissed": [{"url": A, "watch": False}], "applied": [{"url": B}], "seen": [C]}),
    ],
)
def test_verdicts_and_flags_are_statuses(text):
    entries, skipped = seen.read(text)

    assert [(each.url, each.status) for each in entries] == [(A, "dismissed"), (B, "applied"), (C, "candidate")]
    assert skipped == [] and not any(each.unread_status for each in entries)


@pytest.mark.parametrize(
    ("record", "status", "unread"),
    [
        ({"status": "ask Mina"}, "candidate", "ask Mina"),
        ({"status": "👍"}, "candidate", "👍"),
        ({"dismissed": "perhaps"}, "candidate", "dismissed: perhaps"),
        ({"state": "open", "dismissed": True}, "dismissed", "open"),
        ({"watch": True, "dismissed": True}, "dismissed", "watch"),
    ],
)
def test_what_is_no_status_is_kept(record, status, unread):
    [entry], _ = seen.read(json.dumps([{"url": A, **record}]))

    assert (entry.status, entry.unread_status) == (status, unread)


def test_every_item_of_a_list_is_an_entry_or_is_named():
    entries, skipped = seen.read(json.dumps([{"url": A, "title": "A", "name": "a"}, {"guid": "x-1"}, 4711]))

    assert len(entries) == 1
    assert [(each.text, each.column) for each in skipped] == [
        ("x-1", False),
        ("4711", False),
        ("name", True),
        ("guid", True),
    ]


async def test_the_receipt_names_what_was_not_read(desk):
    text = f"title,url,verdict,score,notes\nA,{A},ask Mina,3,\nLinkless,,watch,1,\n"
    accepted, skipped = await imports.read(desk, THE_OWNER, "candidates", File("seen.csv", text.encode()))
    taken, _ = await imports.bring(desk, THE_OWNER, accepted, for_real=True)

    receipt = draw(desk.texts, taken, skipped, done=True, limit=None).as_text()

    assert "“ask Mina” was not taken as its status" in receipt and "Columns not read: score, notes" in receipt
    assert "Skipped: 1\n  Linkless" in receipt
    assert "ask Mina" in (await candidates.by_id(desk.db.read, 0, [1]))[1].summary
