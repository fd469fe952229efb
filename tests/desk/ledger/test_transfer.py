"""Import and export."""

import csv
import io
import json
from contextlib import suppress
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.errors import BadInput
from dawnpost.core.files import sheet_dates, sheets, ticket_file
from dawnpost.desk import tickets
from dawnpost.desk.ledger import entries, exporting
from dawnpost.desk.ledger.importing import import_tickets
from dawnpost.desk.tickets import Draft
from tests.support.desks import MEMBER, THE_OWNER

SEOUL = ZoneInfo("Asia/Seoul")
CLEAN = 'title,status,due\n"Renew, today",open,2026-03-14\n회의록 정리,done,2026-04-02\n'


async def export(desk, form):
    return exporting.as_file(desk, await exporting.records(desk, THE_OWNER), form).content


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("cp949"),
        "Title\tStatus\tDue Date\nRenew, today\tTo Do\t3/14/2026\n회의록 정리\tDone\t4/2/2026".encode("utf-16"),
        "sep=;\n우리 할 일;;\n\n제목;상태;기한;\nRenew, today;열림;14.03.2026;\n;;;\n".encode()
        + "회의록 정리;완료;02.04.2026;".encode(),
        f"```csv\n{CLEAN}```\n".encode(),
        '{"title": "Renew, today", "due": 46095}\n'
        '{"Title": "회의록 정리", "status": "done", "due": "2 Apr 2026"}'.encode(),
    ],
)
async def test_a_file_reads_the_same_however_it_was_saved(desk, data):
    read = [(each.title, each.status, each.due.iso()) for each in (await import_tickets(desk, THE_OWNER, data)).tickets]
    assert read == [("Renew, today", "open", "2026-03-14"), ("회의록 정리", "done", "2026-04-02")]


@pytest.mark.parametrize(
    ("text", "understood"),
    [
        ("2026-03-09 00:00:00", "2026-03-09"),
        ("2026년 3월 9일 월요일", "2026-03-09"),
        ("2026. 3. 9. 오후 3:00:00", "2026-03-09T15:00:00+09:00"),
        ("Monday, March 9th, 2026 12:30 AM", "2026-03-09T00:30:00+09:00"),
        ("09-Mar-26", "2026-03-09"),
        ("2026-03-09T15:00:00.000Z", "2026-03-10T00:00:00+09:00"),
        ("2026-03-09T00:00:00-05:00", "2026-03-09T14:00:00+09:00"),
        ("46090.625", "2026-03-09T15:00:00+09:00"),
        ("20260309", "2026-03-09"),
    ],
)
def test_dates_as_spreadsheets_write_them(text, understood):
    assert sheet_dates.read(text, SEOUL, None).iso(SEOUL) == understood


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",open,", "“Title” is empty"),
        ("A,maybe,", "Use one of: open"),
        ("A,open,3/4/2026", "day or the month first"),
        ("A,open,26-03-09", "four digits"),
        ("A,open,26/03/09", "four digits"),
        ("A,open,2026-02-30", "not a date"),
        ("A,open,,extra", "more cells"),
        ('"A,open,\nB,open,', "never closed"),
    ],
)
async def test_a_bad_row_is_named_and_nothing_is_imported(desk, row, cause):
    with pytest.raises(BadInput) as refusal:
        await import_tickets(desk, THE_OWNER, (CLEAN + row).encode())
    message = desk.texts.plain_phrase(refusal.value.phrase)
    assert "row 4" in message.lower() and cause in message and not await exporting.records(desk, THE_OWNER)


async def test_the_order_of_a_date_can_be_given(desk):
    [ticket] = (await import_tickets(desk, THE_OWNER, b"title,due\nA,3/4/2026", "day-first")).tickets
    assert ticket.due.iso() == "2026-04-03"


async def test_a_column_that_is_not_read_is_admitted(desk):
    assert (await import_tickets(desk, THE_OWNER, b"title,Sprint,Blank\nA,7,")).ignored_columns == ["Sprint"]


async def test_links_follow_the_new_numbers_and_make_no_cycle(desk):
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Here first"))
    with pytest.raises(BadInput, match="cycle"):
        await import_tickets(desk, THE_OWNER, b"id,title,blocked_by\n1,A,2\n2,B,1")
    done = await import_tickets(desk, THE_OWNER, b"id,title,blocked_by\n1,A,2\n2,B,")
    assert [(each.id, each.blocked_by) for each in done.tickets] == [(2, (3,)), (3, ())]


async def test_a_file_cannot_vouch_for_a_check(make_desk, proof):
    done = await import_tickets(await make_desk(proof.tables), THE_OWNER, b"title,status,checks\nA,done,proof")
    assert done.tickets[0].unverified


async def test_too_many_rows_are_refused(desk):
    with pytest.raises(BadInput, match="too_many_rows"):
        await import_tickets(desk, THE_OWNER, b"title\n" + b"A\n" * 100_000)


@pytest.mark.parametrize("form", exporting.FORMATS)
async def test_an_export_comes_back_whole_and_only_once(make_desk, proof, form):
    desk, other = await make_desk(proof.tables), await make_desk(proof.tables, top='data_dir = "other"')
    fields = {"criteria": ["-1 is refused", "B"], "labels": ["a", "b"], "checks": ["proof"], "commit": "0012345"}
    draft = Draft(title="=1+1", details="'=kept\n\n- one;@two", due="tomorrow 9am", assignee=MEMBER, **fields)
    await tickets.open_ticket(desk, THE_OWNER, draft)
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="비공개", private=True))
    await entries.tick(desk, THE_OWNER, 1, "2")
    await entries.link(desk, THE_OWNER, 2, 1)
    await tickets.note(desk, THE_OWNER, 1, "Use PNG", decision=True)
    data = await export(desk, form)
    await import_tickets(other, THE_OWNER, data)
    assert json.loads(await export(other, "json")) == json.loads(await export(desk, "json"))
    assert (await import_tickets(other, THE_OWNER, data)).skipped == 2


@given(st.text("=+-@＝'\";,\t\n a1", max_size=12))
def test_no_cell_runs_as_a_formula_whatever_delimiter_opens_it(cell):
    text = sheets.write([["title", "details"], ["A", cell]]).decode("utf-8-sig")
    for delimiter in ",;\t":
        cells = [each for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) for each in row]
        assert not any(each.lstrip(" ").startswith(tuple("=+-@＝")) for each in cells)
    assert next(sheets.read(text, {"title": "title", "details": "details"}, "title"))[1]["details"] == cell.strip()


@given(
    st.sampled_from([b"", b"title,due\n", b'[{"title":']),
    st.binary(max_size=40),
    st.text("0123456789/-.: aprmt년+z", max_size=24),
)
def test_any_file_or_date_is_read_or_refused(head, rest, date):
    with suppress(BadInput):
        assert all(row.number > 0 for row in ticket_file.read(head + rest).rows)
    with suppress(BadInput):
        assert sheet_dates.read(date, SEOUL, None).day(SEOUL).year >= 1899
