"""A desk's own export, edited and imported again."""

import csv
import io

import pytest

from dawnpost.core import sheets
from dawnpost.desk.panels.imports import draw_tickets
from dawnpost.desk.tickets import entries, tickets
from dawnpost.desk.tickets.files import exporting
from dawnpost.desk.tickets.files.importing import import_tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.desk.transfer import import_undo
from tests.support.desks import A_MEMBER, THE_OWNER


@pytest.fixture
async def desk(make_desk, proof):
    desk = await make_desk(proof.tables)
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Order toner", criteria=["Black"]))
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Publish", checks=["proof"]))
    return desk


async def exported(desk):
    data = exporting.as_file(desk, await exporting.records(desk, THE_OWNER), "csv").content
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


async def bring(desk, *rows, for_real=True):
    data = sheets.write([list(rows[0]), *(list(row.values()) for row in rows)])
    return await import_tickets(desk, THE_OWNER, data, for_real=for_real)


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_edits_are_previewed_and_applied_once(make_desk, language):
    desk = await make_desk(language=language)
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Order toner", criteria=["Black"]))
    [row] = await exported(desk)
    edits = {"title": "Order ink", "due": "2026-03-20", "status": "blocked", "blocked_reason": "No card"}
    edits |= {"notes": "Asked", "decisions": "Refills", "ticked": "Black", "labels": "office", "priority": "high"}

    preview = draw_tickets(desk.texts, await bring(desk, row | edits, for_real=False), done=False, limit=None).as_text()
    assert "#1 Order ink" in preview and await exported(desk) == [row]
    await bring(desk, row | edits)
    assert [each.items() >= edits.items() for each in await exported(desk)] == [True]
    assert not (await bring(desk, row | edits)).updated
    await bring(desk, row | edits | {"title": "Order paper", "status": "done"})
    assert [(each["title"], each["status"]) for each in await exported(desk)] == [("Order paper", "done")]


async def test_what_changed_on_the_desk_since_stays(desk):
    row, _ = await exported(desk)
    await tickets.edit(desk, A_MEMBER, 1, Draft(title="Order two toners", priority="high"))
    await tickets.move(desk, A_MEMBER, 1, "start")
    done = await bring(desk, row | {"priority": "low", "details": "From the shop"})

    now = await tickets.get(desk, THE_OWNER, 1)
    assert (now.title, now.status, now.priority) == ("Order two toners", "in_progress", "high")
    assert now.details == "From the shop" and [each.why.key for each in done.remarks] == ["transfer.clash"]


@pytest.mark.parametrize("edits", [{}, {"checks": ""}, {"unverified": "yes", "override_reason": "Trust me"}])
async def test_a_file_closes_no_ticket_that_has_checks(desk, edits):
    _, row = await exported(desk)
    done = await bring(desk, row | {"status": "done"} | edits)

    ticket = await tickets.get(desk, THE_OWNER, 2)
    assert ticket.status == "open" and ticket.checks and done.remarks[0].why.key == "transfer.needs_proof"


async def test_another_desks_numbers_update_nothing(desk, make_desk):
    other = await make_desk(top='data_dir = "other"')
    await tickets.open_ticket(other, THE_OWNER, Draft(title="Feed the cat"))
    done = await bring(desk, *await exported(other))
    assert [each["title"] for each in await exported(desk)] == ["Order toner", "Publish", "Feed the cat"]
    assert not done.updated


async def test_a_copied_row_is_a_new_ticket(desk):
    row, _ = await exported(desk)
    for _ in range(2):
        await bring(desk, row | {"title": "Order paper"}, row)
    assert [each["title"] for each in await exported(desk)] == ["Order toner", "Publish", "Order paper"]


async def test_an_export_without_refs_is_known_and_still_imports(desk, make_desk, proof):
    rows = [{name: cell for name, cell in row.items() if name != "ref"} for row in await exported(desk)]
    await tickets.edit(desk, THE_OWNER, 1, Draft(details="Changed since"))
    other = await make_desk(proof.tables, top='data_dir = "other"')
    assert [len((await bring(each, *rows)).tickets) for each in (desk, other, other)] == [0, 2, 0]


async def test_undo_restores_all_but_what_was_worked_on(desk):
    await entries.link(desk, THE_OWNER, 2, 1)
    before = await exported(desk)
    blank = dict.fromkeys(before[0], "")
    done = await bring(
        desk, before[0] | {"status": "done", "notes": "Came"}, blank | {"title": "A"}, blank | {"title": "B"}
    )
    await tickets.note(desk, A_MEMBER, 4, "On it")

    assert (await import_undo.undo(desk, THE_OWNER, done.undo)).tickets == [4]
    *restored, kept = await exported(desk)
    assert restored == before and kept["title"] == "B"
    assert len((await bring(desk, blank | {"title": "A"})).tickets) == 1
