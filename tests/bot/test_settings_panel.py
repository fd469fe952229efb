"""`/settings` through Discord. Every address is the test's own server, which `public` makes pass for a public one."""

import tomllib

import pytest

from dawnpost.core.secrets import redact
from dawnpost.core.settings.edits import GENERAL
from dawnpost.desk.jobs import jobs
from dawnpost.desk.settings import forms, wording
from dawnpost.desk.sources import sources
from dawnpost.desk.tickets import checks
from dawnpost.plugins import addresses
from dawnpost.state import runs
from tests.standins.calendars import calendar, event
from tests.standins.discord import CHANNEL, MEMBER, OWNER, ROLE, STRANGER
from tests.standins.site import Answer
from tests.support.desks import MORNING, THE_OWNER, entry

SECRET = "/private-0123456789abcdef0123/basic.ics"
FEED = Answer("<rss><channel><item><title>First post</title></item></channel></rss>")
CALENDAR = Answer(calendar(event("DTSTART:20260309T050000Z", title="Dentist")))
BOARD = Answer(
    '<nav><ul><li><a href="/">Home</a></li><li><a href="/a">About</a></li><li><a href="/b">Staff</a></li></ul></nav>'
    '<table class="board"><tr><th>Title</th></tr>'
    + "".join(f'<tr><td>{n}</td><td><a href="/n/{n}">Notice about scholarship {n}</a></td></tr>' for n in range(4))
    + "</table>"
)
PLUGIN = """
from typing import Annotated, Literal
from dawnpost.api import FileOnly, Finding, Harvest, Options, Secret, SourceKind

class Weather(Options):
    city: str
    api_key: Secret
    unit: Literal["C", "F"] = "C"
    url: str = ""
    helper: Annotated[str, FileOnly] = ""
    cache_dir: str = ""

class Script(Options):
    command: str

async def read(options, request):
    return Harvest(findings=[Finding(title=f"Sunny in {options.city}")])

plugin = [SourceKind("weather", Weather, read), SourceKind("script", Script, read)]
"""


@pytest.fixture
def go(discord):
    """`await go("Sources")` opens that list."""

    async def open_list(name, **who):
        home = await discord.slash("settings", **who)
        return await discord.click(home, next(each["label"] for each in home.message.buttons if name in each["label"]))

    return open_list


def written(service):
    return tomllib.loads(service.desk.settings.path.read_text())


async def test_a_calendars_address_goes_to_env_and_is_held_to_the_public_internet(
    site, public, start_bot, discord, go, tmp_path, monkeypatch
):
    service, url = await start_bot(), site.serve(SECRET, CALENDAR)
    form = await discord.select(await go("Sources"), "calendar")
    refused = await discord.submit(form, {"Address": url, "Name": "a:b"})
    again = await discord.click(refused, "Back to the form")
    assert again.modal.fields["name"]["value"] == "a:b" and SECRET not in str(again.modal.data)
    preview = await discord.submit(again, name="mine")
    assert "Dentist" in preview.text and "sources" not in written(service)
    saved = await discord.click(preview, "Save")

    [table] = written(service)["sources"]
    assert table["private_to"] == OWNER and table["public_only"] and SECRET not in str(table)
    assert url in (tmp_path / ".env").read_text() and (tmp_path / ".env").stat().st_mode & 0o777 == 0o600
    assert "Dentist" in (await discord.slash("brief")).text
    shown = await discord.select(await go("Sources"), "mine", menu="Open one…")
    assert SECRET not in saved.text + shown.text + str((await discord.click(shown, "Edit")).modal.data)

    monkeypatch.setattr(addresses, "is_public", lambda address: False)
    await sources.refresh(service.desk, service.desk.settings.sources)
    [state] = await sources.states(service.desk, service.desk.settings.sources)
    assert state.problems[0].key == "web.not_public"
    barred = await discord.submit(
        await discord.select(await go("Sources"), "feed"), {"Address": site.serve("/f", FEED)}
    )
    assert not any("Save" in each["label"] for each in barred.message.buttons)


async def test_a_page_offers_its_lists_and_a_watch_is_one_step(site, public, start_bot, discord, go, monkeypatch):
    service = await start_bot()
    offered = await discord.submit(
        await discord.select(await go("Sources"), "page"), {"Address": site.serve("/b", BOARD)}
    )
    best = offered.message.selects[0]["options"][0]
    assert best["label"] == "4 rows: Notice about scholarship 0"
    tried = await discord.select(offered, best["value"])
    assert "Notice about scholarship 3" in tried.text
    await discord.click(tried, "Save")
    assert written(service)["sources"][0]["selector"] == best["value"]

    form = await discord.click(await discord.slash("settings"), "Watch a URL")
    preview = await discord.submit(
        form, url=site.serve("/up", Answer("All ${HOME} well")), contains="${HOME}", name="up"
    )
    saved = await discord.click(preview, "Save")
    assert "every 5 minutes" in saved.text and (await checks.run_check(service.desk, "up")).passed
    assert [job.options.check for job in service.desk.settings.jobs] == ["up"]
    assert (
        "Remove that job first" in (await discord.click(await discord.select(await go("Checks"), "up"), "Remove")).text
    )
    monkeypatch.setattr(addresses, "is_public", lambda address: False)
    assert (await checks.run_check(service.desk, "up")).why.key == "web.not_public"
    await discord.click(saved, "Undo")
    assert not service.desk.settings.checks and not service.desk.settings.jobs


async def test_people_and_the_desk(start_bot, discord, go):
    service = await start_bot(MORNING)
    form = await discord.click(await go("People"), "Edit")
    assert {each["type"] for each in form.modal.fields["discord.members"]["default_values"]} == {"user", "role"}
    assert "last owner" in (await discord.submit(form, {"Owners": []})).text
    preview = await discord.submit(form, {"Members and roles": [MEMBER, ROLE, STRANGER]})
    assert f"→ <@{MEMBER}>" in preview.text and "(role)" in preview.text
    await discord.click(preview, "Save")
    assert "Settings" in (await discord.slash("settings", user=STRANGER)).text
    history = await go("Changes")
    assert f"<@{OWNER}>" in history.text and "Members" not in (await go("Changes", user=MEMBER)).text
    await discord.click(history, "Undo")
    assert "Settings" not in (await discord.slash("settings", user=STRANGER)).text

    names = await discord.submit(
        await discord.click(await go("People"), "Add other names"), id=MEMBER, names="Mina, 미나"
    )
    await discord.click(names, "Save")
    assert service.desk.settings.people[0].names == ("Mina", "미나")

    budget = await discord.click(await go("The desk"), "Edit", nth=1)
    assert "not a number" in (await discord.submit(budget, {"Daily budget in US dollars": "lots"})).text
    assert (
        "budget in US dollars: that value" in (await discord.submit(budget, {"Daily budget in US dollars": "-1"})).text
    )
    assert "Message Content Intent" in (await discord.submit(budget, {"Chat channels": [CHANNEL]})).text
    await discord.click(await discord.submit(budget, {"Daily budget in US dollars": "$2.50"}), "Save")
    general = await discord.click(await go("The desk"), "Edit", nth=0)
    saved = await discord.click(await discord.submit(general, timezone="berlin", language="ko"), "Save")
    assert "저장했습니다" in saved.text
    assert written(service)["model"] == {"daily_budget_usd": 2.5} and written(service)["timezone"] == "Europe/Berlin"


async def test_a_member_edits_only_their_own_and_never_the_file(site, public, start_bot, discord, go):
    service = await start_bot(MORNING)
    before, me = service.desk.settings.path.read_bytes(), {"user": MEMBER}
    await discord.click(await discord.slash("remind", what="Stretch", when="every day at 15:00", **me), "Save")
    listed = await go("Jobs", **me)
    assert "morning" not in listed.text and "Stretch" not in (await go("Jobs")).text
    form = await discord.click(listed, "Edit")
    assert form.modal.fields["when"]["value"] == "every day at 15:00"
    saved = await discord.click(await discord.submit(form, when="16:30", text="Walk ${HOME}"), "Save")
    [job] = [each for each in await jobs.listed(service.desk, MEMBER) if each.user]
    assert (job.name, job.cron, job.options.text) == ("reminder#1", "30 16 * * *", "Walk ${HOME}")
    assert "Stretch" not in (await go("Changes")).text
    await discord.click(saved, "Undo")
    removed = await discord.click(await discord.select(await go("Jobs", **me), "reminder#1"), "Remove")
    await discord.click(removed, "Undo")
    assert "every day at 15:00" in (await go("Jobs", **me)).text

    form = await discord.select(await go("Sources", **me), "feed")
    await discord.click(await discord.submit(form, {"Address": site.serve("/feed", FEED)}), "Save")
    filtered = await discord.submit(await discord.click(await go("Sources", **me), "Edit"), exclude="first")
    assert "nothing in it" in filtered.text
    await discord.click(filtered, "Save")
    assert service.desk.settings.sources[0].options.exclude == ("first",)

    for forged in ("edit:jobs:morning", "edit:desk:access", "list:people", "add:watch", "host", "remove:jobs:morning"):
        assert "owner" in (await discord.click(listed, f"dp1:settings.{forged}", forged=True)).text
    assert service.desk.settings.path.read_bytes() == before


async def test_a_discord_account_is_not_a_shell(site, public, start_bot, discord, go, tmp_path):
    (tmp_path / "plugins.d").mkdir()
    (tmp_path / "plugins.d/weather.py").write_text(PLUGIN)
    school = entry("sources", "school", "canvas", url="https://school.invalid", token="${CANVAS}")
    tables = entry("jobs", "backup", "command", cron="0 3 * * *", command=["tar", "cf"]) + school
    service = await start_bot(
        tables.replace("https://school.invalid", site.url + "/old"), environ={"CANVAS": "old-token-123"}
    )
    backup = await discord.select(await go("Jobs"), "backup")
    assert "tar cf" in backup.text and "tar cf" in (await go("In the file only")).text
    assert "command" not in (await discord.click(backup, "Edit")).modal.fields
    for forged in (
        "remove:jobs:backup",
        "add:jobs:command",
        "add:sources:script",
        "add:sources:logs",
        "add:checks:git",
    ):
        assert "only in the settings file" in (await discord.click(backup, f"dp1:settings.{forged}", forged=True)).text

    moved = await discord.submit(await discord.click(await go("Sources"), "Edit"), url=f"http://localhost:{site.port}")
    assert "Type it again: Token" in moved.text and not any("Save" in each["label"] for each in moved.message.buttons)

    form = await discord.select(await go("Sources"), "weather")
    draft = forms.offered(service.desk, THE_OWNER, "sources", "", {"kind": "weather"}, stored=False)
    assert {"city", "api_key", "unit"} <= {each.key for each in draft} and not {"helper", "cache_dir"} & {
        each.key for each in draft
    }
    assert "looks like a path" in (await discord.submit(form, {"City": "/etc/passwd", "Api key": "k-12345678"})).text
    assert "your own network" in (await discord.submit(form, {"City": "localhost:8080"})).text
    tried = await discord.submit(form, {"City": "São Paulo"})
    assert "Sunny in São Paulo" in tried.text and redact("k-12345678", service.desk.settings.secrets) == "***"
    await discord.click(tried, "Save")
    assert service.desk.settings.sources[1].options.api_key.reveal() == "k-12345678"


async def test_feeds_come_over_as_opml_and_go_out_without_secrets(site, public, start_bot, discord):
    service, url = await start_bot(), site.serve("/feed", FEED)
    opml = f"""<?xml version="1.0"?><opml><head><title/></head><body><outline text="Tech">
        <outline text="Q&A: 소식" xmlUrl="{url}?a=1&copy=2"/><outline title="Twice" xmlurl="{url}?a=1&amp;copy=2"/>
        <outline text="Paid" xmlUrl="{url}?token=0123456789abcdef"/><outline text="Local" xmlUrl="file:///feed"/>
        </outline></body></opml>""".encode()
    assert "not a whole OPML" in (await discord.slash("source import", file=("a.opml", opml[:200]))).text
    preview = await discord.slash("source import", file=("feeds.opml", opml))
    assert "Add 2 feeds?" in preview.text and "Local" in preview.text
    saved = await discord.click(preview, "Save")
    assert [each["name"] for each in written(service)["sources"]] == ["Q&A 소식", "Paid"]
    assert written(service)["sources"][0]["url"] == f"{url}?a=1&copy=2" and "0123456789" not in str(written(service))

    exported = await discord.slash("source export")
    data = exported.message.files["feeds.opml"]
    assert "1 feed," in exported.text and b"0123456789" not in data
    assert "no new feed" in (await discord.slash("source import", file=("feeds.opml", data))).text
    await discord.click(saved, "Undo")
    assert not service.desk.settings.sources


async def test_every_built_in_key_has_a_label_in_korean(make_desk):
    desk = await make_desk(language="ko")
    kinds = {"jobs": desk.plugins.jobs, "sources": desk.plugins.sources, "checks": desk.plugins.checks}
    entries = [(family, "", kind) for family, each in kinds.items() for kind in each.names()]
    entries += [("people", "", ""), ("ticket_templates", "", ""), *((GENERAL, name, "") for name in forms.GROUPS)]
    entries += [("webhooks", "a", "heartbeat")]
    labels = {
        wording.label(desk.texts, family, kind, spec)
        for family, name, kind in entries
        for spec in forms.offered(desk, THE_OWNER, family, name, {"kind": kind}, stored=False)
    }
    assert set(filter(str.isascii, labels)) == {"User agent"}


async def test_every_form_fits_discord_and_a_later_one_can_complete_the_first(start_bot, discord, go):
    service = await start_bot()
    for family in ("Jobs", "Sources", "Checks"):
        listed = await go(family)
        for kind in listed.message.selects[-1]["options"]:
            assert (await discord.select(listed, kind["value"], menu="Add…")).modal

    form = await discord.click(await go("Ticket templates"), "Add")
    await discord.click(await discord.submit(form, name="chore", title="Tidy up", criteria="Floor, desk\nBins"), "Save")
    assert service.desk.settings.ticket_templates[0].criteria == ("Floor, desk", "Bins")
    untitled = await discord.submit(await discord.select(await go("Jobs"), "ticket", menu="Add…"), when="fridays 5pm")
    assert "⚠" in untitled.text and "Save" not in untitled.message.labels
    picked = await discord.submit(await discord.select(untitled, "1"), template="chore")
    await discord.click(picked, "Save")
    [job] = service.desk.settings.jobs
    assert (job.cron, job.options.template) == ("0 17 * * 5", "chore")
    refused = await discord.click(await discord.select(await go("Ticket templates"), "chore"), "Remove")
    assert "remove that job first" in refused.text


async def test_a_renamed_job_and_source_keep_their_history_and_their_news(site, public, start_bot, discord, go):
    feed = entry("sources", "old", "feed", url=site.serve("/feed", FEED))
    service = await start_bot(MORNING + feed + '\n[alerts]\ncalendar = "old"\n')
    desk = service.desk
    await jobs.request_run(desk, THE_OWNER, "morning")
    await service.tick()
    [run] = await runs.history(desk.db.read, OWNER, "morning", 5)

    form = await discord.click(await discord.select(await go("Jobs"), "morning"), "Rename")
    for taken in ("dreaming", "reminder#1"):
        assert "is taken" in (await discord.submit(form, name=taken)).text
    preview = await discord.submit(form, name="아침")
    assert "morning → 아침" in preview.text
    saved = await discord.click(preview, "Save")
    assert [each.id for each in await runs.history(desk.db.read, OWNER, "아침", 5)] == [run.id]

    form = await discord.click(await discord.select(await go("Sources"), "old", menu="Open one…"), "Rename")
    await discord.click(await discord.submit(form, name="new"), "Save")
    await sources.refresh(desk, desk.settings.sources)
    assert await desk.db.read.value("SELECT group_concat(source) FROM candidates") == "new"
    assert written(service)["alerts"] == {"calendar": "new"}

    await discord.click(saved, "Undo")
    assert [each.id for each in await runs.history(desk.db.read, OWNER, "morning", 5)] == [run.id]


async def test_a_webhooks_alerts_are_routed_here_and_its_token_stays_in_the_file(
    start_bot, discord, go, unused_tcp_port
):
    token = "a-token-0123456789"
    hooks = entry("listener.webhooks", "prom", "alertmanager", token=token)
    hooks += entry("listener.webhooks", "hers", "alertmanager", token=token * 2, user=MEMBER, private=True)
    service = await start_bot(f"[listener]\nport = {unused_tcp_port}\n" + hooks)
    listed = await go("Webhooks")
    shown = await discord.select(listed, "prom")
    form = await discord.click(shown, "Edit")
    assert list(form.modal.fields) == ["notify", "on_call", "escalate_minutes", "urgent"]
    saved = await discord.click(await discord.submit(form, notify=[MEMBER, ROLE], escalate_minutes="5"), "Save")
    hook = service.desk.settings.listener.webhooks[0]
    assert (hook.notify, hook.escalate_minutes, hook.token.reveal()) == ((MEMBER, ROLE), 5, token)
    assert "hers" not in listed.text and token not in shown.text + saved.text and "Remove" not in shown.message.labels
    for forged in ("add:webhooks", "remove:webhooks:prom", "rename:webhooks:prom", "edit:webhooks:hers"):
        assert not (await discord.click(listed, f"dp1:settings.{forged}", forged=True)).modal
    await discord.click(saved, "Undo")
    assert [each.notify for each in service.desk.settings.listener.webhooks] == [(), ()]


async def test_a_checks_secret_address_is_kept_and_an_owners_reminder_is_not_in_the_file(
    site, public, start_bot, discord, go
):
    service, url = await start_bot(), site.serve("/up", Answer("All well")) + "?token=0123456789abcdef"
    form = await discord.select(await go("Checks"), "http")
    saved = await discord.click(await discord.submit(form, url=url, name="up", contains="All\xa0well"), "Save")
    form = await discord.click(await go("Checks"), "Edit")
    assert "DAWNPOST" not in saved.text + str(form.modal.data)
    assert "a new one" in (await discord.submit(form, {"Address": url + "0"})).text
    assert "Undone" in (await discord.click(saved, "Undo")).text

    form = await discord.select(await go("Jobs"), "reminder", menu="Add…")
    await discord.click(await discord.submit(form, when="tomorrow 9am", text="See the doctor"), "Save")
    assert "doctor" in (await go("Jobs")).text and "jobs" not in written(service)
