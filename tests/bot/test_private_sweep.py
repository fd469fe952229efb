"""One person marks every private thing there is. No other reader finds a mark, and `/forget-me` leaves none on disk.

A mark is a word that starts with `zqx`, or with `yqx` where the team may read it until it is forgotten. What the
settings file holds starts with `xqx`, and stays. Readers ask for "quokka", which stands beside the marks.
"""

import asyncio
import re

import pytest
from mcp import Client

from dawnpost import settings
from dawnpost.core.people import Actor
from dawnpost.desk.tickets import runs
from dawnpost.desk.transfer import forgetting
from dawnpost.servers.mcp_server import DeskServer
from tests.standins.calendars import calendar, event
from tests.standins.discord import MEMBER, OWNER, RESTRICTED_CHANNEL, ROLE_MEMBER
from tests.standins.model import Calls, Says
from tests.standins.site import Answer
from tests.support.alerting import Monitor
from tests.support.asking import finished, said
from tests.support.desks import MORNING, entry
from tests.support.talking import behave

TABLES = (
    MORNING
    + entry("jobs", "daily", "standup", cron="30 9 * * *")
    + entry("jobs", "weekly", "report", cron="0 9 * * *")
    + '[[runners]]\nname = "coder"\nattempts = 1\ncommand = ["sh", "-c", "tee task.txt; exit 1"]\n'
)
OF_THE_OWNER = (
    entry("checks", "built", "file", path="{path}")
    + entry("jobs", "xqxwatch", "watch", cron="*/30 * * * *", check="built path=xqxpath", channel=RESTRICTED_CHANNEL)
    + entry("jobs", "xqxstandup", "standup", cron="30 9 * * *", members=[OWNER], channel=RESTRICTED_CHANNEL)
)
CALENDAR = calendar(
    event(
        "DTSTART:20260309T050000Z",
        "LOCATION:zqxplace",
        "DESCRIPTION:zqxagenda https://zoom.us/j/123?pwd=zqxlink",
        "ATTENDEE;CN=zqxguest:mailto:zqxguest@example.org",
        title="Quokka zqxevent",
    ),
    event("DTSTART;VALUE=DATE:20260310", uid="two", title="Sick leave zqxabsence"),
)
FEED = "<rss><channel><item><title>Quokka zqxpost</title><link>https://example.org/zqx</link></item></channel></rss>"
QUESTIONS = (
    "What about the quokka, #1, reminder#1, prompt#4 and alert 1?",
    "Which events, tickets, agent runs, alerts, jobs and sources are there today, and what failed?",
    "What was said in the stand-up, and who is away?",
)
TOOLS = [
    ("recall", {"search": "quokka"}),
    *(("tickets", each) for each in ({}, {"id": 1})),
    ("agenda", {"first": "2026-03-09"}),
    ("candidates", {}),
    *(("job_runs", each) for each in ({}, {"job": "prompt#4"})),
    *(("health", {"of": each}) for each in ("sources", "tiles", "errors")),
]
PANELS = ["brief", "dashboard", "report", "alerts", "away", "standup", "settings", "schedule list", "source list"]
PANELS += ["source export", "ticket list", "ticket export", "candidates list", "memory list", "memory export"]
LOOKS = re.compile(
    r"dp1:(today|health|jobs?|reminders|sources|standup|agenda:.*-09|report\.whole|settings\.(list|history))(:|$)"
)
"""The buttons that only show something."""
LINES = ["brief", "dashboard", "report", "alerts list --all", "jobs list", "search quokka", "standup list", "trace 1"]


def marks(*things, starting="xz"):
    return set(re.findall(f"[{starting}]qx[a-z]*", repr(things).lower()))


def shown(answer):
    return repr([answer.message and (answer.message.data, answer.message.files), answer.modal and answer.modal.data])


async def mark_everything(monitor, discord, site, model, user):
    async def slash(command, **options):
        return await discord.slash(command, user=user, **options)

    await slash("ticket open", title="Quokka zqxticket", labels="zqxlabel", due="today 9:00", private=True)
    await slash("ticket note", ticket=1, text="Quokka zqxnote")
    await slash("ticket decide", ticket=1, text="Quokka zqxdecision")
    await slash("ticket artifact", ticket=1, file=("zqxfile.txt", b"zqxcontent"))
    await slash("ticket open", title="Quokka zqxclosed", private=True)
    await slash("ticket close", ticket=2, report="zqxreport")
    if user == OWNER:
        await runs.start(monitor.desk, Actor(user, is_owner=True), 1, "coder")
    await slash("source add", kind="calendar", address=site.serve("/zqx.ics", Answer(CALENDAR)), name="zqxcalendar")
    await slash("source add", kind="feed", address=site.serve("/zqx.xml", Answer(FEED)), name="zqxfeed", private=True)
    await slash("remember", text="My quokka is called zqxmemory")
    await discord.click(await slash("remind", what="Quokka zqxself", when="daily 8:00"), "Save")
    await discord.click(await slash("remind", what="Quokka zqxother", when="daily 8:00", who=ROLE_MEMBER), "Save")
    for kind, where in (("prompt", "here" if user == OWNER else "dm"), ("ticket", "here")):
        options = {"every": "daily 8:00", "where": where, "channel": RESTRICTED_CHANNEL}
        await discord.click(await slash("schedule add", kind=kind, text=f"Quokka zqx{kind}job", **options), "Save")
    await monitor.send("Quokka zqxalert", text="zqxalerttext", severity="critical")
    behave(model, reply="Quokka zqxanswer.")
    model.script(Calls("ticket_open", title="Quokka zqxproposal"))
    await finished(discord, slash("ask", question="Open a ticket for my quokka zqxquestion"))
    await said(discord, "And the quokka zqxdm?", user=user, dm=True)
    await said(discord, "And the quokka zqxrestricted?", user=user, channel=RESTRICTED_CHANNEL)
    await monitor.wait(124, 31)
    for card in [each for each in discord.dms(user) if "Add my words" in each.labels]:
        words = "Quokka zqxwords" if "xqxstandup" in card.text else "Quokka yqxwords"
        await discord.submit(await discord.click(card, "Add my words"), done=words)
    behave(model)
    await monitor.wait(1)


async def panels(discord, user):
    """What the commands, the buttons that they lead to, and autocomplete show to the user."""
    texts, clicked = [], set()

    async def follow(answer):
        texts.append(shown(answer))
        for button in answer.custom_ids if answer.message else ():
            if LOOKS.match(button) and button not in clicked:
                clicked.add(button)
                await follow(await discord.click(answer, button, user=user, forged=True))

    for command in PANELS:
        await follow(await discord.slash(command, user=user))
    await follow(await discord.slash("search", query="quokka", user=user))
    await follow(await discord.slash("ticket show", ticket=1, user=user))
    typed = {"ticket show": "ticket", "schedule remove": "job", "source remove": "source", "memory show": "memory"}
    for command, option in (typed | {"candidates mark": "candidate", "standup": "name"}).items():
        texts.append((await discord.autocomplete(command, user=user, options={option: ""})).choices)
    return texts


async def answers(discord, model, holder, reader):
    """What the model and Why? are shown when the reader asks, and when the holder asks in the open."""
    texts, before = [], len(model.requests)
    for question in QUESTIONS:
        model.script(Says(calls=TOOLS), "OK.", Says(calls=TOOLS), "OK.")
        own = await finished(discord, discord.slash("ask", question=question, user=reader))
        for answer in (own, await said(discord, question, user=holder)):
            texts.append(shown(await discord.click(answer, "Why?", user=reader)))
    return texts, [each.body for each in model.requests[before:]]


async def through_mcp(desk, clock, user):
    served = DeskServer(lambda: settings.load(desk.settings.path, {}), user, "coder", clock)
    calls = {
        "brief": {},
        "agenda": {},
        "ticket_list": {},
        "ticket_pack": {"id": 1},
        "memory_search": {"query": "quokka"},
    }
    async with Client(served.server()) as client:
        return [await client.call_tool(*each) for each in calls.items()]


@pytest.mark.parametrize(("holder", "reader"), [(MEMBER, OWNER), (OWNER, MEMBER)])
async def test_no_mark_is_found(holder, reader, start_bot, discord, clock, site, public, model, cli):
    paid = model.table("daily_budget_usd = 100")
    tables = paid + TABLES + OF_THE_OWNER * (holder == OWNER)
    monitor = await Monitor(start_bot, discord, clock).start(tables=tables, private=True, user=holder)
    desk, folder = monitor.desk, monitor.desk.settings.data_dir

    def on_disk():
        files = {each.name: marks(each.read_bytes(), starting="yz") for each in folder.rglob("*") if each.is_file()}
        return {name: found for name, found in files.items() if found}

    await mark_everything(monitor, discord, site, model, holder)
    own = marks(await panels(discord, holder))
    assert {"zqxticket", "zqxevent", "zqxpost", "zqxmemory", "zqxself", "zqxalert", "zqxpromptjob"} <= own
    assert "zqxother" in own & marks(discord.dms(ROLE_MEMBER))
    assert ("task.txt" in on_disk()) == (holder == OWNER)

    assert not marks(await panels(discord, reader))
    asked = await answers(discord, model, holder, reader)
    assert marks(asked, starting="xyz") == {"yqxwords"}
    assert not marks(await through_mcp(desk, clock, reader))
    await monitor.wait(24 * 60)
    assert not marks([(each.data, each.notification, each.files) for each in discord.messages() + discord.dms(reader)])
    assert not marks((folder / "dashboard.json").read_text(), discord.threads())
    desk.settings.path.write_text(desk.settings.path.read_text().replace(paid, ""))
    for line in (*LINES, *(f"ask {each}" for each in QUESTIONS)):
        result = await asyncio.to_thread(cli, *line.split(), "--as", reader, "--at", "2026-03-09T09:40", "--json")
        assert result.json is not None and not marks(result.output), line

    assert "nightly-2026-03-10.db" in on_disk()
    await forgetting.forget_me(desk, Actor(holder))
    assert on_disk() == {}
