"""Every form of a full desk, opened and sent back."""

import pytest

from dawnpost.core.secrets import redact
from dawnpost.core.settings.edits import GENERAL
from dawnpost.demo.desk import demo_desk
from dawnpost.demo.scene import Scene
from dawnpost.desk.settings import changes, drafts, entries, filling, forms, job_times, opml
from dawnpost.desk.transfer import forgetting
from dawnpost.state import export
from tests.support.desks import A_MEMBER, THE_OWNER, entry
from tests.support.failures import fails_saying


async def test_a_form_that_is_sent_back_as_it_opened_changes_nothing(clock):
    me = Scene.OWNER
    async with demo_desk("ko", clock) as desk:
        names = [(family, each.name) for family in forms.RECORDS for each in await entries.listed(desk, me, family)]
        assert len(names) > 15
        for family, name in (*names, *((GENERAL, each) for each in forms.GROUPS)):
            draft = await drafts.of(desk, me, family, name)
            for number in range(len(filling.pages(desk, me, draft))):
                form = await filling.form(desk, me, draft, "key", number)
                assert (
                    await filling.filled(desk, me, draft, number, {each.name: each.value for each in form.fields})
                    == draft
                )


@pytest.mark.parametrize(
    ("words", "schedule"),
    [
        ("8am", {"cron": "0 8 * * 1-5"}),
        ("오후 6시 반", {"cron": "30 18 * * 1-5"}),
        ("every 2 weeks on tuesday at 9am", {"cron": "0 9 * * 2", "interval": "2 weeks", "starts": "2026-03-10"}),
    ],
)
async def test_a_time_in_words(make_desk, words, schedule):
    desk = await make_desk(entry("jobs", "morning", "briefing", cron="30 7 * * 1-5"))
    draft = await filling.filled(
        desk, THE_OWNER, await drafts.of(desk, THE_OWNER, "jobs", "morning"), 0, {"when": words}
    )
    assert {key: draft.table[key] for key in forms.SCHEDULE if key in draft.table} == schedule


async def test_a_single_time_is_written_as_the_desks_clock_shows_it(make_desk):
    desk = await make_desk(entry("jobs", "call", "reminder", at="2026-03-12T09:00:00", text="Call"))
    edit, _ = await job_times.plan(desk, THE_OWNER, "call", words="friday 10am")
    assert edit.after["at"] == "2026-03-13T10:00:00+09:00"


async def test_nobody_sees_or_takes_over_anothers_source(make_desk):
    theirs = entry("sources", "diary", "calendar", path="a.ics", private_to=A_MEMBER.id)
    desk = await make_desk(theirs + entry("sources", "mina", "calendar", path="b.ics", owner=A_MEMBER.id))
    assert [each.name for each in await entries.listed(desk, THE_OWNER, "sources")] == ["mina"]
    offered = drafts.specs(desk, THE_OWNER, await drafts.of(desk, THE_OWNER, "sources", "mina"))
    assert {"owner", "audience", "url", "path"}.isdisjoint(each.key for each in offered)


def subscriptions(count):
    outlines = "".join(f'<outline text="Blog" xmlUrl="https://example.invalid/{n}"/>' for n in range(count))
    return f"<opml><body>{outlines}</body></opml>".encode()


async def test_opml_at_its_limits(desk):
    with fails_saying("500 feeds"):
        await opml.plan(desk, THE_OWNER, subscriptions(opml.MOST_FEEDS + 1), private=False)
    own = await opml.plan(desk, A_MEMBER, subscriptions(30), private=True)
    await changes.save(desk, A_MEMBER, own.draft.batch)
    everyones = await opml.plan(desk, THE_OWNER, subscriptions(opml.MOST_FEEDS), private=False)
    done = await changes.save(desk, THE_OWNER, everyones.draft.batch)
    assert own.no_room == 5 and len(desk.settings.sources) == 525
    await changes.undo(desk, THE_OWNER, done.id)
    assert [each.audience for each in desk.settings.sources] == [A_MEMBER.id] * 25


async def test_a_members_secret_stays_out_of_env_and_is_forgotten_with_its_record(desk, tmp_path):
    typed = {"url": "school.invalid", "secret.token": "canvas-0123456789"}
    draft = await filling.filled(desk, A_MEMBER, drafts.new(desk, A_MEMBER, "sources", "canvas"), 0, typed)
    await drafts.save(desk, A_MEMBER, drafts.keep(desk, A_MEMBER, draft))
    assert desk.settings.sources[0].audience == A_MEMBER.id and not (tmp_path / ".env").exists()
    assert redact("canvas-0123456789", desk.settings.secrets) == "***"
    await forgetting.forget_me(desk, A_MEMBER)
    assert not desk.settings.sources and "canvas-0123456789" not in "".join(export.pieces(desk.db.path))


async def test_a_removed_sources_secret_is_in_no_export(desk):
    typed = {"url": "school.invalid", "secret.token": "canvas-0123456789"}
    draft = await filling.filled(desk, A_MEMBER, drafts.new(desk, A_MEMBER, "sources", "canvas"), 0, typed)
    await drafts.save(desk, A_MEMBER, drafts.keep(desk, A_MEMBER, draft))
    assert "canvas-0123456789" not in "".join(export.pieces(desk.db.path))
    await drafts.remove(desk, A_MEMBER, await drafts.of(desk, A_MEMBER, "sources", "school.invalid"))
    assert "canvas-0123456789" not in "".join(export.pieces(desk.db.path))


async def test_opml_leaves_out_a_key_that_has_no_telling_name(make_desk):
    paths = [
        "/.rss?feed=" + "3fa9" * 10,
        "/starred/Xk3-b9QzL0_pW7mRt2VaYc.xml",
        "/videos.xml?channel_id=UC" + "a1B" * 7,
    ]
    desk = await make_desk(
        "".join(entry("sources", str(n), "feed", url=f"https://a.invalid{path}") for n, path in enumerate(paths))
    )
    file, count, secret = await opml.export(desk, THE_OWNER)
    assert (count, secret) == (1, 2) and b"videos.xml" in file.content


async def test_anothers_job_in_a_restricted_channel_stays_hidden_when_it_is_off(make_desk):
    desk = await make_desk(entry("jobs", "hr", "briefing", channel=299, author=A_MEMBER.id, enabled=False))
    assert [each.name for each in await entries.listed(desk, THE_OWNER, "jobs")] == ["dreaming"]
