import io
import json
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from dawnpost.cron import chores
from dawnpost.desk.tickets import tickets
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.desk.today import health
from dawnpost.desk.transfer import backups
from dawnpost.desk.transfer.backups import restore
from dawnpost.state import added_sources, database
from tests.standins.discord import STRANGER
from tests.support.desks import MEMBER, MORNING, THE_OWNER
from tests.support.failures import from_the_future


def titles(cli):
    return [ticket["title"] for ticket in cli("ticket", "list", "--json").json]


@pytest.fixture
def backup(cli, tmp_path):
    cli("ticket", "open", "Before")
    assert cli("backup", tmp_path / "copy.db").exit_code == 0
    cli("ticket", "open", "After")
    return tmp_path / "copy.db"


def test_a_restore_goes_back_and_can_itself_be_undone(cli, backup):
    replaced = cli("restore", backup, "--json").json["replaced"]
    assert titles(cli) == ["Before"] and stat.S_IMODE(backup.stat().st_mode) == 0o600
    cli("restore", replaced)
    assert titles(cli) == ["Before", "After"]


@pytest.mark.parametrize("loss", [shutil.rmtree, lambda data: (data / "dawnpost.db").write_bytes(b"junk" * 999)])
def test_a_lost_or_damaged_database_is_restored(cli, backup, tmp_path, loss):
    loss(tmp_path / "data")
    assert cli("restore", backup).exit_code == 0 and titles(cli) == ["Before"]


@pytest.mark.parametrize(
    "spoil",
    [from_the_future, lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:50_000])],
)
def test_a_bad_backup_changes_nothing(cli, backup, spoil):
    spoil(backup)
    assert cli("restore", backup).exit_code == 1 and titles(cli) == ["Before", "After"]


def test_a_backup_replaces_an_earlier_one_and_no_other_file(cli, backup, tmp_path):
    assert cli("backup", backup).exit_code == 0
    for precious in (tmp_path / "dawnpost.toml", tmp_path / "data/dawnpost.db"):
        assert "left alone" in cli("backup", precious).stderr


def test_only_an_owner_takes_or_replaces_everything(cli, backup):
    calls = (("backup", backup), ("restore", backup), ("export",))
    assert [cli(*call, "--as", MEMBER).exit_code for call in calls] == [1, 1, 1]


def test_export_gives_every_table_as_json(cli):
    cli("ticket", "open", "한글 <title>", "--criterion", "Tested")
    exported = cli("export", "--json").json
    [ticket] = exported["tables"]["tickets"]
    assert (ticket["title"], ticket["criteria"]) == ("한글 <title>", ["Tested"]) and "memories" in exported["tables"]
    assert json.loads(cli("export").stdout) == exported


async def test_one_copy_is_made_each_night_and_the_latest_are_kept(make_desk, clock):
    desk = await make_desk(top="backups_kept = 2")
    for _ in range(8):
        await chores.back_up(desk)
        clock.advance(hours=12)
    kept = sorted(path.name for path in (desk.settings.data_dir / "backups").iterdir())
    assert kept == ["nightly-2026-03-11.db", "nightly-2026-03-12.db"]


async def test_a_nightly_copy_that_fails_is_in_health(desk):
    (desk.settings.data_dir / "backups").write_text("a file in the way")
    await chores.back_up(desk)
    assert [warning.key for warning in await health.warnings(desk)] == ["backups.not_written"]


async def test_a_copy_is_made_before_a_migration(tmp_path, monkeypatch):
    async with database.open_database(tmp_path / "data") as db:
        version = await db.read.value("PRAGMA user_version")
    scripts = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    (scripts / "9999_next.sql").write_text("CREATE TABLE later (id INTEGER);\n")
    monkeypatch.setattr(database, "MIGRATIONS", scripts)

    async with database.open_database(tmp_path / "data") as db:
        assert await db.read.value("SELECT count(*) FROM later") == 0
    with closing(sqlite3.connect(tmp_path / f"data/backups/before-format-{version + 1}.db")) as copy:
        assert copy.execute("PRAGMA user_version").fetchone() == (version,)


async def test_a_restore_beside_the_running_bot_posts_nothing_again(start_bot, discord, clock, tmp_path):
    service = await start_bot(MORNING)
    await backups.back_up(service.desk, THE_OWNER, tmp_path / "copy.db")
    clock.advance(days=1)
    await service.tick()
    await discord.slash("ticket open", title="After")

    await restore(tmp_path / "copy.db", service.desk.settings.data_dir, clock())
    await service.tick()

    assert len(discord.messages()) == 2 and "After" not in (await discord.slash("ticket list")).text


async def test_a_backup_in_the_middle_of_a_write_has_what_was_committed_and_no_more(desk, tmp_path):
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Committed"))

    async with desk.db.transaction() as sql:
        await tickets.open_within(desk, sql, THE_OWNER, Draft(title="Half written"))
        await backups.back_up(desk, THE_OWNER, tmp_path / "copy.db")

    with closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
        assert copy.execute("SELECT title FROM tickets").fetchall() == [("Committed",)]
        assert copy.execute("PRAGMA integrity_check").fetchone() == ("ok",)


@pytest.mark.parametrize("user", [MEMBER, STRANGER], ids=["a member", "one who left"])
async def test_export_holds_no_address_of_a_private_source(make_desk, user):
    keys = {"kind": "calendar", "url": "https://example.org/0123456789abcdef.ics", "added_by": user, "private_to": user}
    async with (await make_desk()).db.transaction() as sql:
        await added_sources.add(sql, added_sources.Added("mine", keys, user, user))

    await backups.export(await make_desk(), THE_OWNER, (output := io.StringIO()).write)
    exported = output.getvalue()

    assert "mine" in exported and "0123456789abcdef" not in exported
