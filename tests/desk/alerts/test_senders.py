import asyncio
import json
import shutil
from contextlib import suppress
from datetime import UTC, datetime

import httpx
import pytest

from dawnpost.desk.alerts import alerts
from tests.standins.discord import MEMBER, OWNER
from tests.support.alerting import TOKEN
from tests.support.callers import Port
from tests.support.desks import THE_OWNER

ALERTMANAGER = shutil.which("prometheus-alertmanager")


@pytest.mark.skipif(not ALERTMANAGER, reason="prometheus-alertmanager is not installed")
async def test_a_real_alertmanager_fires_and_resolves(monitor, discord, tmp_path):
    await monitor.start("alertmanager", notify=[MEMBER])
    hook = {"url": f"{monitor.port.url}/webhooks/prom", "http_config": {"authorization": {"credentials": TOKEN}}}
    route = {"receiver": "desk", "group_wait": "0s", "group_interval": "200ms"}
    config, port = tmp_path / "alertmanager.yml", Port()
    config.write_text(json.dumps({"route": route, "receivers": [{"name": "desk", "webhook_configs": [hook]}]}))
    options = [f"--config.file={config}", f"--storage.path={tmp_path}", "--cluster.listen-address="]
    process = await asyncio.create_subprocess_exec(
        ALERTMANAGER, *options, f"--web.listen-address=127.0.0.1:{port.number}", env={}
    )
    alert = {
        "labels": {"alertname": "DiskFull", "instance": "db1", "severity": "critical"},
        "annotations": {"summary": "5% left", "description": "Clear the logs"},
    }

    async def tell(alert, status):
        async with asyncio.timeout(30), port.http() as http:
            while [each.status for each in await monitor.alerts()] != [status]:
                with suppress(httpx.ConnectError):
                    (await http.post("/api/v2/alerts", json=[alert])).raise_for_status()
                await asyncio.sleep(0.1)
        await monitor.service.tick()

    try:
        await tell(alert, "firing")
        [message] = monitor.messages
        assert "🚨 DiskFull: 5% left (db1)" in message.text and message.notified == {MEMBER}
        await tell(alert | {"endsAt": datetime.now(UTC).isoformat()}, "resolved")
        assert monitor.messages == [message] and "🟢" in message.text
    finally:
        process.kill()
        await process.wait()


async def test_a_thousand_of_grafanas_in_one_body_are_one_message(monitor):
    await monitor.start("alertmanager")
    sent = [
        {
            "status": "firing",
            "labels": {"alertname": "Load", "zone": str(n)},
            "annotations": None,
            "valueString": "x" * 1200,
        }
        for n in range(1000)
    ]
    assert (await monitor.post({"alerts": sent, "truncatedAlerts": 7, "orgId": 1})).status_code == 200
    [message] = monitor.messages
    assert "1001 alerts" in message.text and "left out 7 more" in message.text and "Load (999)" in message.text

    await monitor.post({"alerts": [each | {"status": "resolved"} for each in sent]})
    assert "1001 resolved" in message.text
    assert (await monitor.post({"alert": {}})).status_code == 400


async def test_uptime_kuma(monitor):
    def beat(status, msg):
        site = {"id": 4, "name": "Blog", "url": "https://me:hunter2@example.org", "basic_auth_pass": "hunter2"}
        return {"heartbeat": {"monitorID": 4, "status": status, "msg": msg}, "monitor": site, "msg": f"[Blog] {msg}"}

    await monitor.start("uptime_kuma", urgent=True)
    for body in (beat(0, "timeout of 48000ms exceeded"), beat(2, "retrying")):
        await monitor.post(body)
    [message] = monitor.messages
    assert "🚨 Blog is down" in message.text and "48000ms" in message.text and "hunter2" not in message.text

    await monitor.post(beat(1, "200 - OK"))
    await monitor.post({"heartbeat": None, "monitor": None, "msg": "Desk Testing"})
    assert "🟢" in message.text and "Desk Testing" in monitor.messages[1].text


async def test_a_token_is_needed_and_only_a_heartbeat_takes_it_in_the_address(monitor):
    await monitor.start()
    body = {"alert": {"title": "Down"}}
    for token, path in [(None, "prom"), ("wrong", "prom"), (TOKEN, "other"), (None, f"prom?token={TOKEN}")]:
        assert (await monitor.port.request("POST", f"/webhooks/{path}", token, json=body)).status_code == 401
    assert (await monitor.post({"alert": {"key": "k"}})).status_code == 400
    assert await monitor.alerts() == []


async def test_a_heartbeat_counts_only_the_silence_that_the_desk_could_hear(monitor, clock):
    async def call():
        assert (await monitor.port.request("GET", f"/webhooks/prom?token={TOKEN}")).status_code == 200
        await monitor.service.tick()

    await monitor.start("heartbeat", silent_minutes=10, escalate_minutes=0)
    await monitor.wait(8, step=2)
    await call()
    await monitor.wait(6, step=2)
    clock.advance(days=1)
    await monitor.restart()
    await monitor.wait(600)  # Asleep.
    await monitor.wait(4, step=2)
    assert monitor.messages == []

    await monitor.wait(6, step=2)
    [message] = monitor.messages
    assert "prom has gone silent" in message.text and "07:38" in message.text and message.notified == {OWNER}
    await alerts.resolve(monitor.desk, THE_OWNER, 1)
    await monitor.wait(12, step=2)
    assert monitor.messages[1].notified == {OWNER}
    await call()
    assert "🟢" in message.text
