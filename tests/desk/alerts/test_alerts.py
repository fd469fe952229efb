from datetime import timedelta

import pytest

from dawnpost.core.errors import BadInput, Refused
from dawnpost.cron.jobs.watch import Watched
from dawnpost.desk.alerts import alerts
from dawnpost.desk.jobs import retention
from dawnpost.desk.tickets import tickets
from dawnpost.state import alerts as alert_rows
from dawnpost.state import erasure, key_values, people
from dawnpost.state import tickets as ticket_rows
from tests.standins.discord import MEMBER, OWNER, RESTRICTED_CHANNEL, ROLE
from tests.support.alerting import TOKEN
from tests.support.desks import A_MEMBER, THE_OWNER, entry, load_settings

QUIET = '[schedule]\nquiet_hours = "22:00-08:00"\n'


@pytest.mark.parametrize(
    ("language", "labels", "twice"),
    [
        ("en", ["Acknowledge", "Resolve", "Silence", "Make a ticket"], "2 times"),
        ("ko", ["확인", "해결", "알림 끄기", "티켓 만들기"], "2회"),
    ],
)
async def test_an_alert_lives_on_one_message(monitor, discord, clock, language, labels, twice):
    await monitor.start(language=language, notify=[MEMBER, str(ROLE)])
    await monitor.send(text=f"@everyone <@{OWNER}> <role>{ROLE + 1}</role> {TOKEN}")
    [message] = monitor.messages
    assert message.notified == {MEMBER, ROLE} and "Disk full" in message.notification
    assert message.labels == labels and TOKEN not in message.text

    await monitor.send()
    assert twice in message.text
    await monitor.wait(3)
    await discord.click(message, labels[0], user=MEMBER)
    await monitor.send()
    assert labels[0] not in message.labels and f"<@{MEMBER}>" in message.text

    await discord.click(message, labels[3], user=MEMBER)
    assert (await alerts.make_ticket(monitor.desk, THE_OWNER, 1)).id == 1 and "#1" in message.labels[-1]
    await monitor.wait(60)
    await monitor.send(status="resolved")
    assert monitor.messages == [message] and "🟢" in message.text and not discord.dms(OWNER)
    [alert] = await alert_rows.fired_between(monitor.desk.db.read, 0, clock() - timedelta(days=1), clock())
    assert (alert.time_to_acknowledge, alert.time_to_resolve) == (timedelta(minutes=3), timedelta(minutes=63))

    await monitor.wait(60)
    await monitor.send()
    assert monitor.messages[1].notified == {MEMBER, ROLE} and "#1" in monitor.messages[1].labels[-1]
    panel = await discord.slash("alerts")
    assert panel.text.index("🔴") < panel.text.index("🟢")


async def test_it_goes_down_the_line_across_restarts_until_acknowledged(monitor, discord):
    await monitor.start(notify=[MEMBER, 302], escalate_minutes=10)
    await monitor.send()
    await monitor.wait(9)
    assert not discord.dms(302)

    await monitor.restart()
    await monitor.wait(1)
    [dm] = discord.dms(302)
    assert "Not acknowledged" in dm.notification and not discord.dms(OWNER) and not discord.dms(MEMBER)
    await monitor.wait(30, step=10)
    [last] = discord.dms(OWNER)

    await discord.click(last, "Acknowledge", user=OWNER)
    await monitor.service.tick()
    assert all("Acknowledged by" in each.text for each in (dm, last, *monitor.messages))


async def test_only_a_critical_alert_ignores_quiet_hours(monitor, discord):
    await monitor.start(tables=QUIET)
    await monitor.send("Slow")
    await monitor.send("Blip")
    await monitor.send("Blip", status="resolved")
    await monitor.send("Down", severity="critical")
    await monitor.wait(15)
    assert ["Down" in each.text for each in (*monitor.messages, *discord.dms(OWNER))] == [True, True]

    await monitor.wait(15)
    _, slow, blip = monitor.messages
    assert (slow.notified, blip.notified) == ({OWNER}, set()) and "Resolved: Blip" in blip.notification


async def test_a_warning_that_turns_critical_pings_again(monitor):
    await monitor.start()
    await monitor.send()
    await alerts.acknowledge(monitor.desk, A_MEMBER, 1)
    await monitor.send(severity="critical")
    assert [each.notified for each in monitor.messages] == [{OWNER}, {OWNER}]


async def test_a_silence_holds_through_a_relapse_and_then_ends(monitor, discord):
    await monitor.start()
    await monitor.send()
    await discord.click(await discord.click(monitor.messages[0], "Silence", user=MEMBER), "4 hours")
    await monitor.send(status="resolved")
    await monitor.wait(120)
    await monitor.send()
    await monitor.wait(119)
    [message] = monitor.messages
    assert "Silenced until" in message.text and not discord.dms(OWNER)

    await monitor.wait(1)
    assert monitor.messages[1].notified == {OWNER} and "Silenced" not in message.text


async def test_flapping_stays_on_one_message_until_it_settles_on_firing(monitor, discord):
    await monitor.start(escalate_minutes=0)
    for status in ["firing", "resolved"] * 10:
        await monitor.send(status=status)
        await monitor.wait(2)
    [message] = monitor.messages
    assert "came back 9 times" in message.text

    await monitor.send()
    await monitor.wait(15)
    assert monitor.messages[1].notified == {OWNER} and len(await monitor.alerts()) == 1


async def test_a_storm_shares_a_message_and_loses_nothing(monitor, discord, clock):
    await monitor.start(notify=[MEMBER])
    async with monitor.port.http(TOKEN) as http:
        for number in range(120):
            body = {"alert": {"title": f"Host {number}", "severity": "critical" if number == 99 else "warning"}}
            assert (await http.post("/webhooks/prom", json=body)).status_code == 200
            clock.advance(seconds=0.4)
            if number < 10:
                await monitor.service.tick()
    await monitor.service.tick()
    *_, storm, critical = monitor.messages
    assert len(monitor.messages) == 7 and len(await monitor.alerts()) == 120
    assert "Host 99" in critical.notification and critical.notified == {MEMBER}

    await monitor.wait(16)
    assert len(discord.dms(OWNER)) == 2
    await discord.click(storm, "Acknowledge all", user=MEMBER)
    await discord.click(discord.dms(OWNER)[1], "Resolve all", user=OWNER)
    assert sum(each.status == "resolved" for each in await monitor.alerts()) >= 119


async def test_an_alert_whose_message_was_deleted_comes_again_at_its_next_repeats(monitor, discord):
    await monitor.start()
    await monitor.send()
    discord.delete(monitor.messages[0])
    for _ in range(3):
        await monitor.send()
    assert len(monitor.messages) == 1


async def test_an_urgent_ticket_pings_and_its_repeats_open_no_other(monitor):
    await monitor.start(tables=QUIET)
    for number, details in enumerate(["91%", "95%", "95%"]):
        ticket = {"title": "Disk full", "priority": "urgent", "details": details}
        assert (await monitor.post({"id": number, "ticket": ticket})).json()["ticket"] == 1
    [message] = monitor.messages
    assert message.notified == {OWNER} and "3 times" in message.text and "Ticket #1" in message.labels
    history = await ticket_rows.history(monitor.desk.db.read, await tickets.get(monitor.desk, THE_OWNER, 1))
    assert [each.kind for each in history] == ["open", "note"]

    await tickets.move(monitor.desk, THE_OWNER, 1, "close")
    await monitor.service.tick()
    assert "🟢" in message.text

    bodies = [{"id": f"form {at}", "ticket": {"title": "Contact", "details": who}} for at, who in enumerate("aab")]
    assert [(await monitor.post(body)).json()["ticket"] for body in bodies] == [2, 2, 3]


async def test_a_private_alert_reaches_its_user_alone_and_is_erased_with_them(monitor, discord):
    await monitor.start(private=True, user=MEMBER, notify=[OWNER])
    await monitor.send()
    await monitor.wait(60, step=20)
    assert (len(discord.dms(MEMBER)), monitor.messages, discord.dms(OWNER), await monitor.alerts()) == (1, [], [], [])
    with pytest.raises(Refused):
        await alerts.acknowledge(monitor.desk, THE_OWNER, 1)

    async with monitor.desk.db.transaction() as sql:
        await erasure.erase_user(sql, MEMBER)
    assert await monitor.alerts(MEMBER) == []


async def test_only_resolved_alerts_expire(monitor, clock):
    await monitor.start()
    for title, status in [("Old", "firing"), ("Old", "resolved"), ("Open", "firing")]:
        await monitor.send(title, status=status)
    clock.advance(days=91)
    await retention.prune(monitor.desk)
    assert [each.title for each in await monitor.alerts()] == ["Open"]


@pytest.mark.parametrize(
    ("kind", "keys", "why"),
    [
        ("alertmanager", {}, "listener.no_secret"),
        ("github", {"token": TOKEN}, "listener.no_secret"),
        ("heartbeat", {"token": TOKEN}, "listener.silent_minutes"),
        ("dawnpost", {"token": "short"}, "listener.weak_secret"),
    ],
)
def test_a_slip_in_a_webhook_is_named(tmp_path, kind, keys, why):
    with pytest.raises(BadInput) as error:
        load_settings(tmp_path, "[listener]\nport = 8787\n" + entry("listener.webhooks", "prom", kind, **keys))
    assert error.value.phrase.values["problem"].key == why


async def test_a_watch_fires_counts_and_resolves_on_one_message(monitor, discord, tmp_path):
    check = entry("checks", "up", "file", path="up")
    watch = entry("jobs", "site", "watch", cron="*/10 * * * *", check="up", notify=[MEMBER], escalate_minutes=10)
    await monitor.start(tables=check + watch)
    await monitor.wait(20, step=10)
    [message] = monitor.messages
    assert message.notified == {MEMBER} and "2 times" in message.text and len(discord.dms(OWNER)) == 1

    await discord.click(message, "Make a ticket", user=MEMBER)
    (tmp_path / "up").write_text("up")
    await monitor.wait(10)
    [_, recovery] = monitor.messages
    assert "🟢" in message.text and "Resolved: The check" in recovery.notification and not recovery.notified
    ticket = await tickets.get(monitor.desk, THE_OWNER, 1)
    assert [each.name for each in ticket.checks] == ["up"]
    assert "passes again" in (await ticket_rows.history(monitor.desk.db.read, ticket))[-1].detail["text"]


async def test_a_watch_tells_the_end_of_an_outage_that_has_no_alert(monitor, discord, tmp_path):
    (tmp_path / "up").write_text("up")
    watch = entry("jobs", "site", "watch", cron="*/10 * * * *", check="up")
    await monitor.start(tables=entry("checks", "up", "file", path="up") + watch)
    async with monitor.desk.db.transaction() as sql:  # As an upgraded desk may have it.
        await key_values.put(sql, "watch:site", Watched(1, monitor.desk.now(), announced=True))
    await monitor.wait(20, step=10)
    assert sum("passes again" in each.text for each in discord.messages()) == 1


async def test_open_alerts_head_the_dashboard_and_the_briefing(monitor, discord):
    await monitor.start(tables=entry("jobs", "morning", "briefing", cron="0 8 * * *"), escalate_minutes=0)
    for title, status in [("Blip", "firing"), ("Blip", "resolved"), ("Disk full", "firing")]:
        await monitor.send(title, status=status)
    await monitor.wait(30)

    [dashboard], briefing = discord.pins(), monitor.messages[-1]
    assert all("Disk full" in each.text.splitlines()[1] for each in (dashboard, briefing))
    assert "Fired and cleared: Blip" in briefing.text and "Blip" not in dashboard.text
    assert briefing.notification.startswith("🔴 1 open alert")
    assert "Acknowledged by" in (await discord.click(await discord.click(dashboard, "Open"), "Acknowledge")).text


async def test_a_watch_of_a_restricted_channel_is_answered_there_and_known_nowhere_else(monitor, discord):
    watch = entry("jobs", "payroll", "watch", cron="0 * * * *", check="up", channel=RESTRICTED_CHANNEL, author=MEMBER)
    await monitor.start(tables=entry("checks", "up", "file", path="up") + watch)
    await monitor.wait(60, step=30)
    [message] = discord.messages(RESTRICTED_CHANNEL)
    assert (monitor.messages, discord.dms(OWNER), await monitor.alerts(OWNER)) == ([], [], [])
    assert "failing" not in discord.pins()[0].text and len(discord.dms(MEMBER)) == 1

    await discord.click(message, "Acknowledge", user=OWNER)
    assert [each.status for each in await monitor.alerts(MEMBER)] == ["acknowledged"]


async def test_the_end_of_an_outage_is_said_once_and_its_return_pings_at_once(monitor, discord):
    await monitor.start(notify=[MEMBER])
    await monitor.send(status="resolved")
    await monitor.send(severity="critical")
    await monitor.wait(6)
    await monitor.send(status="resolved")
    await monitor.send(status="resolved")
    await monitor.wait(20)
    await monitor.send(severity="critical")
    assert [each.notified for each in monitor.messages] == [{MEMBER}, set(), {MEMBER}] and not discord.dms(OWNER)
    await monitor.wait(9)
    assert len(discord.dms(OWNER)) == 1


async def test_a_value_that_hovers_at_the_critical_mark_pings_once_for_it(monitor):
    await monitor.start()
    for severity in ["warning", "critical"] * 4:
        await monitor.send(severity=severity)
        await monitor.wait(1)
    assert len(monitor.messages) == 2


async def test_a_warning_that_turns_critical_at_night_does_not_wait_for_the_next_in_line_to_wake(
    monitor, discord, clock
):
    clock.set("2026-03-09T21:50+09:00")
    await monitor.start(tables=QUIET, notify=[MEMBER])
    await monitor.send()
    await monitor.wait(20)
    await monitor.send(severity="critical")
    await monitor.wait(15)
    assert len(discord.dms(OWNER)) == 1


async def test_the_next_in_line_whose_dms_are_closed_is_called_in_the_channel_each_time(monitor, discord):
    discord.world.closed_dms.add(OWNER)
    await monitor.start(notify=[MEMBER])
    for title in ("Disk full", "Replica lag"):
        await monitor.send(title)
        await monitor.wait(15)
        assert monitor.messages[-1].notified == {OWNER} and "Allow DMs" in monitor.messages[-1].text
        assert f"Not acknowledged: 🔴 {title}" in monitor.messages[-1].notification
    assert len(monitor.messages) == 4


async def test_a_private_alert_for_closed_dms_is_told_of_without_its_words(monitor, discord):
    discord.world.closed_dms.add(MEMBER)
    await monitor.start(private=True, user=MEMBER)
    for title, minutes in [("Secret 1", 1), ("Secret 2", 60), ("Secret 3", 1)]:
        await monitor.send(title)
        await monitor.wait(minutes)
    assert [(each.notified, "Secret" in each.text) for each in monitor.messages] == [({MEMBER}, False)] * 2
    answer = await discord.click(monitor.messages[0], "All alerts", user=MEMBER)
    assert answer.ephemeral and "Secret 3" in answer.text


async def test_someone_whose_only_second_is_away_gets_the_dm(monitor, discord):
    await monitor.start(notify=[MEMBER])
    await discord.slash("away", until="friday")
    await monitor.send()
    await monitor.wait(15)
    assert len(discord.dms(MEMBER)) == 1 and not discord.dms(OWNER)


async def test_a_storm_for_many_different_people_pings_them_all_in_ten_messages(monitor, clock):
    called = [*range(10**17, 10**17 + 14), ROLE]
    hooks = [
        entry("listener.webhooks", f"h{each}", "dawnpost", token=f"{TOKEN}{each}", notify=[each]) for each in called
    ]
    await monitor.start(hooks="".join(hooks))
    for number, each in enumerate(called * 2):
        body = {"alert": {"title": f"Host {number}", "severity": "critical" if number % 2 else "warning"}}
        await monitor.port.request("POST", f"/webhooks/h{each}", f"{TOKEN}{each}", json=body)
        clock.advance(seconds=2)
        await monitor.service.tick()
    await monitor.restart()
    await monitor.wait(2)
    assert len(monitor.messages) <= 10 and len(await monitor.alerts()) == 30
    pinged = "".join(each.notification for each in monitor.messages)
    assert all(f"{each}>" in pinged for each in called) and ROLE in monitor.messages[-1].notified


async def test_a_slow_storm_shares_a_message_too(monitor, clock):
    await monitor.start(escalate_minutes=0)
    for number in range(20):
        await monitor.send(f"Host {number}")
        clock.advance(seconds=20)
    assert len(monitor.messages) == 16 and "5 alerts" in monitor.messages[-1].text


async def test_a_roles_holders_are_pinged_by_name_as_the_role_may_not_be_mentionable(monitor):
    await monitor.start(notify=[ROLE])
    async with monitor.desk.db.transaction() as sql:
        await people.save(sql, people.Person(MEMBER, "Mina", (ROLE,)))
    await monitor.send()
    assert monitor.messages[0].notified == {MEMBER, ROLE}
