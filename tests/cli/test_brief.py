import asyncio

from dawnpost.desk.today import duties
from dawnpost.wiring import open_desk
from tests.support.desks import MONDAY, THE_OWNER, FakeClock, load_settings, write_settings
from tests.support.mornings import Report, meeting


def has(actual, expected):
    return [{key: each[key] for key in expected} for each in actual] == [expected]


def test_the_json_has_the_contract_s_keys(cli, tmp_path, feed):
    work = Report(tmp_path / "work.json")
    deadline = {"title": "HW 3", "due": "2026-03-09T23:59:00+09:00", "submission": "not_submitted"}
    work.write(events=[meeting("Stand-up", "09:30")], deadlines=[deadline])
    write_settings(tmp_path, work.source() + feed.write({"title": "Old", "id": "1"}, "Same").source())
    cli("ticket", "open", "Renew", "--due", "2026-03-09", "--at", MONDAY)
    cli("brief", "--mark-reported", "--at", "2026-03-08T07:30")
    feed.write({"title": "Renamed", "id": "1"}, "Same", "Fresh")

    result = cli("brief", "--json", "--at", MONDAY)

    data = result.json
    assert (result.exit_code, data["day"]) == (0, "2026-03-09")
    assert has(data["events"], {"title": "Stand-up", "start": "2026-03-09T09:30:00+09:00", "source": "work"})
    assert has(data["deadlines"], deadline)
    assert has(data["tickets"], {"id": 1, "title": "Renew", "status": "open", "due": "2026-03-09"})
    assert has(data["candidates"]["new"], {"id": 3, "title": "Fresh", "url": "https://example.org/Fresh"})
    assert has(data["candidates"]["changed"], {"id": 1, "title": "Renamed", "changes": ["title"]})
    assert data["candidates"]["no_change"] == 1
    assert data["sources"][1] == {"name": "news", "status": "ok", "as_of": MONDAY, "error": None}
    assert data["text"] + "\n" == cli("brief", "--at", MONDAY).stdout


def test_the_json_is_never_cut_and_only_mark_reported_uses_up_the_news(cli, tmp_path, feed):
    write_settings(tmp_path, feed.write(*(f"Post {number}" for number in range(500))).source())
    runs = [cli("brief", "--json", *flag).json for flag in ([], ["--mark-reported"], [])]
    assert [len(each["candidates"]["new"]) for each in runs] == [500, 500, 0]
    assert "497 more new" in runs[0]["text"]


def test_a_failed_source_is_reported_with_exit_status_0(cli, tmp_path, feed):
    write_settings(tmp_path, feed.source())
    cli("brief", "--at", "2026-03-08T07:30")
    feed.path.unlink()
    result = cli("brief", "--json", "--at", MONDAY)
    assert result.exit_code == 0
    assert has(result.json["sources"], {"status": "failed", "as_of": "2026-03-08T07:30:00+09:00"})
    assert has(cli("source", "list", "--json").json, {"name": "news", "kind": "feed", "status": "failed"})


def test_the_agenda_marks_clashes_moves_and_cancellations(cli, tmp_path):
    work = Report(tmp_path / "work.json")
    call = meeting("Call", "10:00", "11:00")
    write_settings(tmp_path, work.write(events=[call, meeting("Sync", "09:00"), meeting("Lunch", "12:00")]).source())
    cli("brief", "--mark-reported", "--at", "2026-03-08T07:30")
    work.write(events=[call, meeting("Sync", "10:30", "11:30")])

    data = cli("agenda", "--json", "--at", MONDAY).json

    marks = [(each["title"], each["clash"], each["moved_from"]) for each in data["events"]]
    assert marks == [("Call", True, None), ("Sync", True, "2026-03-09T09:00:00+09:00")]
    assert [(each["title"], each["change"]) for each in data["changes"]] == [("Sync", "moved"), ("Lunch", "cancelled")]
    assert "Lunch · today 12:00 · cancelled" in cli("agenda", "--at", MONDAY).stdout


def test_the_json_lists_what_is_hidden_and_by_whom(cli, tmp_path):
    async def snooze():
        async with open_desk(load_settings(tmp_path), FakeClock()) as desk:
            await duties.snooze(desk, THE_OWNER, "t1", 1)

    cli("ticket", "open", "Renew", "--due", "2026-03-09", "--at", MONDAY)
    asyncio.run(snooze())

    data = cli("brief", "--json", "--at", MONDAY).json

    hidden = {"title": "Renew", "ticket": 1, "due": "2026-03-09", "until": "2026-03-10T00:00:00+09:00"}
    assert has(data["hidden"], hidden | {"by": str(THE_OWNER.id)}) and "1 hidden" in data["text"]
