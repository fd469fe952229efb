"""Import and export."""

import csv
import io
import json
from contextlib import suppress
from datetime import date
from zoneinfo import ZoneInfo

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core import sheets
from dawnpost.core.errors import BadInput
from dawnpost.desk.tickets import artifacts, entries, tickets
from dawnpost.desk.tickets.files import exporting, sheet_dates, ticket_file, workbooks
from dawnpost.desk.tickets.files.importing import import_tickets
from dawnpost.desk.tickets.files.ticket_formats import FORMATS
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.state import ledger
from tests.support.desks import A_MEMBER, MEMBER, THE_OWNER

SEOUL = ZoneInfo("Asia/Seoul")
CLEAN = 'title,status,due\n"Renew, today",open,2026-03-14\n회의록 정리,done,2026-04-02\n'


async def export(desk, form):
    return exporting.as_file(desk, await exporting.records(desk, THE_OWNER, whole=form == "json"), form).content


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("cp949"),
        "Title\tStatus\tDue Date\nRenew, today\tTo Do\t3/14/2026\n회의록 정리\tDone\t4/2/2026".encode("utf-16"),
        "sep=;\n우리 할 일;;\n\n제목;상태;기한;\nRenew, today;열림;14.03.2026;\n;;;\n".encode()
        + "회의록 정리;완료;02.04.2026;".encode(),
        (CLEAN + "Total,,\n").encode(),
        f"```csv\n{CLEAN}```\n".encode(),
        '// From the old bot\n{"title": "Renew, today", "due": 46095}\n'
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
        ("09/Mar/26 3:05 PM", "2026-03-09T15:05:00+09:00"),
        ("09/3월/26 3:05 오후", "2026-03-09T15:05:00+09:00"),
        ("Mar 9 2026 at 3pm", "2026-03-09T15:00:00+09:00"),
        ("Mon Mar 09 2026 08:53:33 GMT+0000 (GMT)", "2026-03-09T17:53:33+09:00"),
        ("March 9, 2026 3:00 PM (GMT+5:30)", "2026-03-09T18:30:00+09:00"),
        ("March 9, 2026 9:00 AM (PDT)", "2026-03-10T01:00:00+09:00"),
        ("@March 9, 2026 → March 14, 2026", "2026-03-14"),
        ("2026년 3월 9일 오전 9:05 (GMT-4) → 오후 1:00", "2026-03-10T02:00:00+09:00"),
    ],
)
def test_dates_as_spreadsheets_write_them(text, understood):
    assert sheet_dates.read(text, SEOUL, None).iso(SEOUL) == understood


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("A,open,3/4/2026", "day or the month first"),
        ("A,open,26-03-09", "four digits"),
        ("A,open,26/03/09", "four digits"),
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
    done = await import_tickets(desk, THE_OWNER, b"id,title,blocked_by\n1,A,2E+00\n002,B,1")
    assert [(each.id, each.blocked_by) for each in done.tickets] == [(2, (3,)), (3, ())]
    assert done.tickets[1].details == "blocked_by: 1"


async def test_a_file_cannot_vouch_for_a_check(make_desk, proof):
    done = await import_tickets(await make_desk(proof.tables), THE_OWNER, b"title,status,checks\nA,done,proof")
    assert done.tickets[0].unverified


async def test_too_many_rows_are_refused(desk):
    with pytest.raises(BadInput, match="too_many_rows"):
        await import_tickets(desk, THE_OWNER, b"title\n" + b"A\n" * 100_000)


@pytest.mark.parametrize("form", FORMATS)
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
    there, here = [[each | {"ref": ""} for each in json.loads(await export(one, "json"))] for one in (other, desk)]
    assert there == here
    for one in (other, desk):
        again = await import_tickets(one, THE_OWNER, data)
        assert (again.tickets, again.updated, again.remarks, len(again.skipped)) == ([], [], [], 2)


async def test_json_keeps_authors_dates_and_artifacts(make_desk, clock):
    desk, other = await make_desk(), await make_desk(top='data_dir = "other"')
    await tickets.open_ticket(desk, A_MEMBER, Draft(title="Poster"))
    clock.advance(days=1)
    await tickets.note(desk, A_MEMBER, 1, "First line\nsecond line")
    await artifacts.add_attachment(desk, A_MEMBER, 1, "회의록.txt", b"\x00\xff minutes", final=True)
    await artifacts.add_url(desk, THE_OWNER, 1, "https://example.org/poster", final=False)
    data = await export(desk, "json")
    clock.advance(days=1)
    await import_tickets(other, THE_OWNER, data)

    [there], [here] = json.loads(await export(other, "json")), json.loads(data)
    assert there | {"ref": ""} == here | {"ref": ""}
    assert there["writings"][0]["author"] == there["artifacts"][0]["added_by"] == str(MEMBER)
    assert await ledger.copy_of(other.db.read, await artifacts.get(other, THE_OWNER, 1)) == b"\x00\xff minutes"


async def test_what_is_not_understood_is_kept_and_named(desk):
    long = "word " * 1000
    data = f"title,status,due,assignee,priority,private,details\nA,maybe,2026-02-30,Ana,P9,HR,{long}\n,open,,Ben,,,\n"
    done = await import_tickets(desk, THE_OWNER, data.encode())

    [ticket], [record] = done.tickets, await exporting.records(desk, THE_OWNER)
    assert (ticket.status, ticket.due, ticket.assignee, ticket.audience) == ("open", None, None, THE_OWNER.id)
    text, receipt = " ".join([ticket.details, *record["notes"]]), desk.texts.plain_phrase(done.remarks[0].why)
    assert text.count("word") == 1000
    for kept in ("status: maybe", "due: 2026-02-30", "assignee: Ana", "priority: P9"):
        assert kept in text and kept in receipt
    assert [(each.row, each.why.key) for each in done.skipped] == [(3, "transfer.no_title")]


async def test_a_sheet_arrives_once_and_rows_with_one_title_all_do(desk):
    first = "title,created,details,status\nCall,2026-03-02,Ana,\nCall,2026-03-02,Ben,\nWater,,,\nWater,,,\n"
    second = first.replace("Ana,", "Ana,done") + "Call,2026-03-02,Cy,\n"
    added = [(await import_tickets(desk, THE_OWNER, each.encode())).tickets for each in (first, first, second)]
    assert [[each.details for each in listed] for listed in added] == [["Ana", "Ben", "", ""], [], ["Cy"]]


async def test_a_sheets_own_references_and_types_are_not_taken_for_a_tools(desk):
    for title in ("Pay", "Fax"):
        done = await import_tickets(desk, THE_OWNER, f"Ref,Title,Type,Content\n1,{title},note,Today".encode())
        assert [(each.title, each.details) for each in done.tickets] == [(title, "Today")]
        assert done.ignored_columns == ["Ref", "Type"]


async def test_a_row_with_a_time_of_creation_is_known_after_it_changed(desk):
    for due, added in (("2026-03-14", 1), ("2026-03-20", 0)):
        data = f"Name,Created time,Due\nPay,2026-03-02 09:46,{due}"
        assert len((await import_tickets(desk, THE_OWNER, data.encode())).tickets) == added


def workbook(*sheets_of_cells):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        for cells in sheets_of_cells:
            sheet = book.add_worksheet()
            for place, row in cells.items():
                sheet.write_row(place, row)
    return file.getvalue()


async def test_a_workbook_is_read_with_its_dates_and_numbers(desk):
    rows = {
        "B1": ["Plans"],
        "B3": ["제목", "기한", "완료"],
        "B4": [2026, date(2026, 3, 4), True],
        "B5": ["B", None, False],
    }
    done = await import_tickets(desk, THE_OWNER, workbook({"A1": ["Read me"]}, rows))
    assert [(each.title, each.status) for each in done.tickets] == [("2026", "done"), ("B", "open")]
    assert (done.tickets[0].due.iso(), done.ignored_sheets) == ("2026-03-04", ["Sheet1"])


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"PK\x03\x04 cut", "workbook"), (workbook({"A1": ["title"], "XFD1048576": ["stray"]}), "big_workbook")],
    ids=["damaged", "vast"],
)
def test_a_workbook_that_cannot_be_read_is_refused(data, cause):
    with pytest.raises(BadInput, match=f"transfer.{cause}"):
        ticket_file.read(data)


def test_a_workbook_keeps_text_as_text():
    cells = ["=1+1", "007", "https://example.org", "<r>a & b</r>", "a\nb"]
    assert list(workbooks.read(workbooks.write([cells]))) == [("Sheet1", [cells])]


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
def test_any_file_or_date_is_read_or_refused(head, rest, typed):
    with suppress(BadInput):
        assert all(row.number > 0 for row in ticket_file.read(head + rest).rows)
    with suppress(BadInput):
        when = sheet_dates.read(typed, SEOUL, None)
        assert when is None or when.day(SEOUL).year >= 1899


async def test_an_unknown_check_is_kept_as_text(make_desk, proof):
    data = b'title,checks\nA,ask the landlord\nB,"proof\nby eye"'
    done = await import_tickets(await make_desk(proof.tables), THE_OWNER, data)

    assert [([check.name for check in each.checks], each.details) for each in done.tickets] == [
        ([], "checks: ask the landlord"),
        (["proof"], "checks: by eye"),
    ]
    assert [each.row for each in done.remarks] == [2, 3]


async def test_another_desks_ticket_is_unverified_where_its_check_is_unknown(desk):
    data = b"title,status,checks,opened_by,opened_at,override_reason\nA,done,deploy,,,"
    assert (await import_tickets(desk, THE_OWNER, data)).tickets[0].unverified


@pytest.mark.parametrize(
    ("heading", "cell", "status"),
    [
        ("완료일", "미정", "open"),
        ("Completed on", "TBD", "open"),
        ("closedAt", "0001-01-01T00:00:00Z", "open"),
        ("완료일", "3월 5일", "done"),
        ("Completed on", "yes", "done"),
        ("완료 여부", "O", "done"),
        ("완료 여부", "X", "open"),
    ],
)
async def test_only_a_date_or_a_yes_closes_a_row(desk, heading, cell, status):
    done = await import_tickets(desk, THE_OWNER, f"title,{heading}\nRent,{cell}".encode())
    assert done.tickets[0].status == status


@pytest.mark.parametrize(
    ("typed", "shown"), [("(토) 오후 3시 5분", "15:05"), ("오전 9시", "09:00"), ("15시30분", "15:30")]
)
def test_a_time_in_korean_words_is_read(typed, shown):
    when = sheet_dates.read(f"2026년 3월 14일 {typed}", SEOUL, None)
    assert f"{when.start(SEOUL).astimezone(SEOUL):%m-%d %H:%M}" == f"03-14 {shown}"


async def test_a_korean_jira_export_gives_its_resolutions_and_dates(desk):
    data = "요약,이슈 키,상태,해결,생성일,해결일\n배너,W-2,완료,중복,02/3월/26 9:15 오전,03/3월/26 9:15 오후"
    done = await import_tickets(desk, THE_OWNER, data.encode())

    [ticket] = done.tickets
    assert (ticket.status, ticket.opened_at.day, ticket.closed_at.day, done.ignored_columns) == ("cancelled", 2, 3, [])


async def test_a_sheet_that_was_imported_before_origins_were_kept_is_known_again(desk):
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Sweep"))
    await import_tickets(desk, THE_OWNER, b"title,details,due\nCall,Ana,2026-04-01\nRent,,")
    async with desk.db.transaction() as sql:
        await sql.rows("UPDATE ticket_events SET detail = ? WHERE kind = 'import'", b'{"checks":[]}')

    data = b"title,details,due\nCall,Ben,2026-04-01\nCall,Ana,2026-04-01\nRent,,\nSweep,,"
    done = await import_tickets(desk, THE_OWNER, data)
    assert [(each.title, each.details) for each in done.tickets] == [("Call", "Ben"), ("Sweep", "")]
