import pytest

from dawnpost.agent.context.assembler import build_pack
from dawnpost.desk.alerts import on_call
from dawnpost.desk.sources import sources
from tests.standins.calendars import calendar, event
from tests.standins.discord import MEMBER, OWNER, ROLE
from tests.support.desks import entry
from tests.support.packs import question

WEEK = ("DTSTART;VALUE=DATE:20260309", "DTEND;VALUE=DATE:20260316")
MORNING = ("DTSTART:20260308T220000Z", "DTEND:20260309T030000Z")
LAST_WEEK = ("DTSTART;VALUE=DATE:20260302", "DTEND;VALUE=DATE:20260309")
PEOPLE = f'[[people]]\nid = {MEMBER}\nnames = ["Priya Nair", "민아"]\n[[people]]\nid = 302\nnames = ["Sam"]\n'


def rota(tmp_path, *turns, **keys):
    events = (event(*times, uid=str(at), title=title) for at, (title, times) in enumerate(turns))
    (tmp_path / "rota.ics").write_text(calendar(*events), encoding="utf-8")
    return PEOPLE + entry("sources", "rota", "calendar", path="rota.ics", **keys)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([("On-call: Priya", WEEK), ("On-call: Sam", LAST_WEEK)], [(MEMBER,)]),
        ([("Priya (oncall)", WEEK), ("On-call handover with Sam", MORNING)], [(MEMBER,)]),
        ([("[당직] 민아님", WEEK), ("부당직: Sam", MORNING)], [(MEMBER,), (302,)]),
        ([("On call - Priya", WEEK), ("Sam on call", MORNING)], [(302,), (MEMBER,)]),
        ([("On-call: Priya & Sam", WEEK)], [(MEMBER, 302)]),
        ([("On-call: Priya (backup: Sam)", WEEK)], [(MEMBER,), (302,)]),
        ([("On-call: Sam (secondary), Priya (primary)", WEEK)], [(MEMBER,), (302,)]),
        ([("On call primary: Priya secondary: Sam", WEEK)], [(MEMBER,), (302,)]),
        ([("On Call - Sam - Backup", MORNING), ("PagerDuty: Priya Nair", WEEK)], [(MEMBER,), (302,)]),
        ([("On-call (backup): Sam", MORNING), ("oncall_priya", WEEK)], [(MEMBER,), (302,)]),
        ([("당직: 민아(정) / Sam(부)", WEEK)], [(MEMBER,), (302,)]),
        ([("On-call: Sam (covering for Priya Nair)", WEEK)], [(302,)]),
        ([("당직 Sam (민아 대신)", WEEK)], [(302,)]),
        ([("On-call for Priya", WEEK), ("Sam not on call", MORNING)], [(MEMBER,)]),
        ([("On-call: Zed", WEEK)], "unknown_name"),
        ([("Lunch with Sam", MORNING), ("On-call: Sam", (*WEEK, "CLASS:PRIVATE"))], "nobody"),
    ],
)
async def test_who_is_on_call(make_desk, tmp_path, turns, expected):
    desk = await make_desk(rota(tmp_path, *turns))
    await sources.refresh(desk, desk.settings.sources)
    found = await on_call.read(desk)
    assert (found.doubt.key.rpartition(".")[2] if found.doubt else found.turns) == expected


async def test_a_private_calendar_is_not_read(make_desk, tmp_path):
    desk = await make_desk(rota(tmp_path, ("On-call: Sam", WEEK), private_to=MEMBER))
    await sources.refresh(desk, desk.settings.sources)
    assert (await on_call.read(desk)).doubt.key == "alerts.on_call.no_calendar"


async def test_the_turn_is_pinged_then_the_backup_and_in_doubt_the_owners(monitor, discord, tmp_path):
    tables = rota(tmp_path, ("On-call: Priya", WEEK), ("On-call backup: Sam", WEEK))
    await monitor.start(tables=tables + "[alerts]\non_call = true\n")
    await monitor.send()
    await monitor.wait(15)
    assert monitor.messages[0].notified == {MEMBER} and len(discord.dms(302)) == 1 and not discord.dms(OWNER)

    (tmp_path / "rota.ics").unlink()
    await monitor.wait(60)
    await monitor.send("Another")
    assert monitor.messages[1].notified == {MEMBER, OWNER} and "rota could not be read" in monitor.messages[1].text


async def test_the_pack_has_the_open_alerts_the_cleared_ones_and_who_is_on_call(monitor, tmp_path):
    async def evidence(text):
        return "\n".join(each.text for each in (await build_pack(monitor.desk, question(text))).evidence_items)

    await monitor.start(tables=rota(tmp_path, ("On-call: Priya", WEEK)))
    for title, status in [("Replica lag", "firing"), ("Replica lag", "resolved"), ("Disk full", "firing")]:
        await monitor.send(title, status=status)

    for text in ("Any alerts overnight?", "밤사이 경보 있었어?", "Is anything broken?"):
        assert "Disk full · Firing" in (found := await evidence(text)) and "Replica lag · Resolved" in found
    assert "Replica lag" in await evidence("What happened with the replica?")
    assert "On call: @Priya" in await evidence("Who is on call?") and "@Priya" in await evidence("오늘 당직 누구야?")
    assert "Disk full" not in await evidence("Thanks!")


async def test_an_owner_sets_whom_alerts_reach_in_the_settings(monitor, discord, tmp_path):
    await monitor.start(tables=rota(tmp_path, ("On-call: Priya", WEEK)))
    form = await discord.click(await discord.slash("settings"), "dp1:settings.edit:desk:alerts", forged=True)
    preview = await discord.submit(form, {"alerts.on_call": "true", "alerts.notify": [ROLE]})
    await discord.click(preview, "Save")
    await monitor.send()
    assert monitor.messages[-1].notified == {MEMBER, ROLE}


async def test_the_turn_of_someone_who_is_away_passes_on(monitor, discord, tmp_path):
    await monitor.start(tables=rota(tmp_path, ("On-call: Sam", WEEK), ("On-call backup: Priya", WEEK)), on_call=True)
    await discord.slash("away", until="today", user=MEMBER)
    assert (await on_call.read(monitor.desk)).turns == [(302,)]
    rota(tmp_path, ("On-call: Sam", WEEK), ("On-call backup: Priya", WEEK), ("Sam OOO", WEEK))
    await monitor.wait(60)
    await monitor.send()
    await monitor.wait(24 * 60)
    await monitor.send("Another")
    assert [each.notified for each in monitor.messages] == [{OWNER}, {MEMBER}]
