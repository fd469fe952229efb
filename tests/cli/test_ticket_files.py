import asyncio
import json
import zipfile
from functools import partial

import pytest

from dawnpost.desk.tickets import artifacts, tickets
from dawnpost.desk.tickets.files import exporting, workbooks
from tests.support.desks import THE_OWNER


def test_a_dry_run_stores_nothing(cli, tmp_path):
    (path := tmp_path / "plans.csv").write_text("title,Sprint\nOrder toner,7\n")
    preview = cli("ticket", "import", path, "--dry-run").stdout
    assert "Order toner" in preview and "Sprint" in preview and cli("ticket", "list", "--json").json == []
    assert "Imported 1 ticket (#1)" in cli("ticket", "import", path).stdout


@pytest.mark.parametrize("ending", ["csv", "json", "xlsx"])
def test_an_export_is_private_and_replaces_only_an_export(cli, tmp_path, ending):
    (path := tmp_path / f"tickets.{ending}").write_text("title\nMy own sheet\n")
    assert cli("ticket", "export", path).exit_code == 1 and "My own" in path.read_text()
    assert cli("ticket", "export", path, "--force").exit_code == 0
    for title in ("One", "Two"):
        cli("ticket", "open", title)
        assert cli("ticket", "export", path).exit_code == 0
    assert path.stat().st_mode & 0o777 == 0o600 and zipfile.is_zipfile(path) == (ending == "xlsx")
    assert cli("ticket", "import", path, "--json").json["skipped"] == 2


@pytest.mark.parametrize("call", [("tickets.xlsx", "--format", "csv"), ("tickets.xls",)])
def test_a_workbooks_name_gets_nothing_else(cli, tmp_path, call):
    assert cli("ticket", "export", tmp_path / call[0], *call[1:]).exit_code == 2
    assert not (tmp_path / call[0]).exists()


async def test_a_saved_artifact_is_private_and_overwrites_nothing(desk, cli, tmp_path):
    await tickets.open_ticket(desk, THE_OWNER, tickets.Draft(title="Minutes"))
    await artifacts.add_attachment(desk, THE_OWNER, 1, "minutes.txt", b"Agreed", final=True)
    (path := tmp_path / "notes.txt").write_text("Mine")
    save = partial(asyncio.to_thread, cli, "ticket", "artifact", "save", 1, path)
    assert ((await save()).exit_code, path.read_text()) == (1, "Mine")
    assert ((await save("--force")).exit_code, path.read_text(), path.stat().st_mode & 0o777) == (0, "Agreed", 0o600)


def test_a_backup_overwrites_another_file_only_by_force(cli, tmp_path):
    (path := tmp_path / "notes.txt").write_text("Mine")
    assert [cli("backup", path, *flags).exit_code for flags in ([], ["--force"])] == [1, 0]
    assert cli("backup", tmp_path / "data" / "dawnpost.db", "--force").exit_code == 1


@pytest.mark.parametrize("ending", ["csv", "json"])
@pytest.mark.parametrize("columns", [26, 27])
def test_an_export_from_before_a_field_was_added_is_replaced(cli, tmp_path, monkeypatch, ending, columns):
    names = list(exporting.EXPORTED)[:columns]
    text = ",".join(names) + "\r\n" if ending == "csv" else json.dumps([dict.fromkeys(names, "")], indent=2)
    (path := tmp_path / f"tickets.{ending}").write_text(text)
    monkeypatch.setitem(exporting.EXPORTED, "estimate", "")
    assert exporting.is_export(path.read_bytes()) and exporting.is_export(workbooks.write([names]))
    assert not exporting.is_export(workbooks.write([[*names, "My remarks"]]))
    monkeypatch.delitem(exporting.EXPORTED, "estimate")
    assert cli("ticket", "export", path).exit_code == 0
