"""Plugins written by others: the manual's examples work, and a bad plugin harms nothing else."""

import logging
import re
import threading
from pathlib import Path

import pytest

from dawnpost.agent.context.assembler import build_pack
from dawnpost.agent.context.question import Question
from dawnpost.agent.tools.call import Call
from dawnpost.agent.tools.toolbox import Toolbox
from dawnpost.core.errors import Refused
from dawnpost.cron import runner
from dawnpost.desk.integrations import plugins
from dawnpost.desk.tickets import tickets
from dawnpost.desk.today import briefing, health
from dawnpost.plugins.third_party import catalog
from tests.standins.site import Answer
from tests.support.desks import OWNER, THE_OWNER, entry, write_settings

SOURCE, OTHERS = re.findall(
    r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/reference/plugins.md").read_text(), re.S
)
BAD = """
import sys, threading
from dawnpost import api
async def work(*_):
    {}
plugin = [api.SourceKind("bad", api.Options, work), api.Panel("Bad", work)]
"""


@pytest.fixture
def install(tmp_path):
    (tmp_path / "plugins.d").mkdir()
    return lambda code, name="example.py": (tmp_path / "plugins.d" / name).write_text(code)


async def statuses(desk):
    return {each.name: each.status for each in (await briefing.on_request(desk, THE_OWNER)).overview.sources}


async def test_the_manual_s_source_reaches_the_briefing(make_desk, install, site):
    install(SOURCE)
    url = site.serve("/loans", Answer([{"id": 7, "title": "Dune", "due": "2026-03-09"}]))
    desk = await make_desk(entry("sources", "books", "library", url=url))
    assert [duty.title for duty in (await briefing.on_request(desk, THE_OWNER)).overview.duties.now] == ["Return Dune"]


async def test_the_manual_s_panel_is_offered_on_the_dashboard(start_bot, discord, install):
    install(OTHERS)
    await start_bot()
    await discord.slash("ticket open", title="One")
    assert "1 open tickets" in (await discord.select(discord.pins()[0], "Load")).text


async def test_the_manual_s_job_check_and_tool_work(make_desk, install, clock):
    install(OTHERS)
    clock.set("2026-03-14T12:00:00+09:00")
    desk = await make_desk(entry("jobs", "load", "load", cron="@daily") + entry("checks", "weekday", "weekday"))
    assert (await runner.run_now(desk, THE_OWNER, "load")).status == "silent"

    ticket = await tickets.open_ticket(desk, THE_OWNER, tickets.Draft(title="Release", checks=["weekday"]))
    with pytest.raises(Refused):
        await tickets.move(desk, THE_OWNER, ticket.id, "close")
    assert "1 open tickets" in (await runner.run_now(desk, THE_OWNER, "load")).text

    question = Question(actor=THE_OWNER, viewer=OWNER, text="Where is room 302?")
    toolbox = Toolbox(Call.of(desk, question, await build_pack(desk, question)))
    assert "floor 3" in (await toolbox.run("plugin_room", {"number": 302})).text


async def test_an_entry_point_is_found(make_desk, tmp_path, monkeypatch):
    (tmp_path / "site" / "extra-1.dist-info").mkdir(parents=True)
    (tmp_path / "site/extra-1.dist-info/METADATA").write_text("Name: extra\nVersion: 1\n")
    (tmp_path / "site/extra-1.dist-info/entry_points.txt").write_text("[dawnpost.plugins]\nextra = extra_kinds\n")
    (tmp_path / "site/extra_kinds.py").write_text(BAD.format("return api.Harvest()"))
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert await statuses(await make_desk(entry("sources", "extra", "bad"))) == {"extra": "ok"}


@pytest.mark.parametrize("body", ["1 / 0", "sys.exit(1)", "return 'text'", "threading.Event().wait()"])
async def test_a_plugin_that_raises_or_hangs_fails_alone(make_desk, install, feed, monkeypatch, body):
    monkeypatch.setattr(plugins, "ANSWER_SECONDS", 0.3)
    install(BAD.format(body))
    desk = await make_desk(entry("sources", "bad", "bad", timeout_seconds=0.3) + feed.source())

    assert await statuses(desk) == {"bad": "failed", "news": "ok"}
    with pytest.raises(Refused):
        await plugins.panel(desk, THE_OWNER, "Bad")
    assert [each.kind for each in (await health.gather(desk, OWNER)).incidents] == ["plugin"]


async def test_a_plugin_that_is_stuck_for_good_stops_being_called(make_desk, install):
    install(BAD.format("threading.Event().wait()"))
    desk = await make_desk(entry("sources", "bad", "bad", timeout_seconds=0.05))
    before = threading.enumerate()
    for _ in range(6):
        await statuses(desk)
    assert sum(thread.name == "plugin" and thread not in before for thread in threading.enumerate()) <= 3


@pytest.mark.parametrize("code", ["import missing_library", "def broken(:", "import time; time.sleep(60)", "x = 1"])
async def test_a_plugin_that_cannot_be_imported_is_in_health(start_bot, discord, install, feed, monkeypatch, code):
    monkeypatch.setattr(catalog, "IMPORT_SECONDS", 0.3)
    install(code, "library.py")
    service = await start_bot(entry("sources", "books", "library", url="https://example.org") + feed.source())

    assert await statuses(service.desk) == {"books": "failed", "news": "ok"}
    assert "library.py" in (await discord.click(discord.pins()[0], "Health")).text


def test_what_a_plugin_prints_stays_out_of_the_json(cli, install, tmp_path):
    install('print("importing")' + BAD.format('print("reading"); return api.Harvest()'))
    write_settings(tmp_path, entry("sources", "mine", "bad"))
    result = cli("brief", "--json")
    assert result.json["sources"][0]["status"] == "ok" and result.stderr == "importing\nreading\n"


def test_a_plugin_s_import_error_is_logged_without_the_secrets(cli, install, tmp_path, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "a-token-of-the-desk")
    monkeypatch.setattr(logging.root, "handlers", [])
    install('import os\nraise ValueError("refused: " + os.environ["DISCORD_TOKEN"])')
    write_settings(tmp_path, entry("sources", "books", "library"))
    logged = cli("ticket", "list").stderr
    assert "refused: ***" in logged and "a-token-of-the-desk" not in logged
