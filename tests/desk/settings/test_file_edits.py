"""The settings file as people keep it, changed through the use case."""

import tomllib
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost import settings
from dawnpost.core.candidates import DeliveryCursor
from dawnpost.core.errors import Refused
from dawnpost.core.settings import toml_text
from dawnpost.core.settings.edits import Edit, applied, entry_in, expand, literal, unescaped
from dawnpost.desk.settings import changes, job_times
from dawnpost.desk.sources import sources
from dawnpost.desk.today import briefing
from dawnpost.state import candidates, settings_changes
from dawnpost.wiring import open_desk
from tests.support.desks import A_MEMBER, MORNING, THE_OWNER, entry
from tests.support.failures import fails_saying

KEPT = '''\
# 우리 데스크
timezone = "Asia/Seoul"   # where we are

[discord]
owners = [300]
members = [
  301,  # Mina
  "302",  # Jun
]

# The briefing
[[jobs]]
name = "morning"
kind = "briefing"
cron = "30 7 * * 1-5"  # weekdays

# News
[[sources]]
name = "news"
kind = "feed"
url = "https://example.org/feed?token=0123456789abcdef"

# Stretching
[[jobs]]
name = "stretch"
kind = "reminder"
cron = "0 15 * * *"
text = """
[stand up]
# and walk"""

# The end
'''
INLINE = """\
timezone = "Asia/Seoul"
discord = { owners = [300], members = [301] }  # us
model.name = "small"
jobs = [
  # first
  { name = "morning", kind = "briefing", cron = "30 7 * * 1-5" },
]
"""
FEED = {"name": "blog", "kind": "feed", "url": "https://example.org/blog"}


def change(text, family, name, **keys):
    before = entry_in(tomllib.loads(text), family, name)
    return Edit(family, name, before, before | {key.replace("__", "."): value for key, value in keys.items()})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "dawnpost.toml"


@pytest.mark.parametrize(
    "saved",
    [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), lambda text: text.rstrip().encode()],
)
async def test_an_edit_changes_its_own_line_and_undo_gives_the_bytes_back(path, clock, saved):
    path.write_bytes(saved(KEPT))
    async with open_desk(settings.load(path, {}), clock) as desk:
        done, _ = await job_times.move(desk, THE_OWNER, "morning", words="8:15")
        assert path.read_bytes().rstrip() == saved(KEPT.replace("30 7 *", "15 8 *")).rstrip()
        assert desk.settings.jobs[0].cron == "15 8 * * 1-5" and done.author == THE_OWNER.id
        await changes.undo(desk, THE_OWNER, done.id)
        assert path.read_bytes() == saved(KEPT) and desk.settings.jobs[0].cron == "30 7 * * 1-5"
        with fails_saying("undone already"):
            await changes.undo(desk, THE_OWNER, done.id)


@pytest.mark.parametrize(
    "text", [KEPT, INLINE, '[[jobs]]\nname = "morning"\n', "[model.fallback]\n[[jobs]]\nname='morning'"]
)
def test_every_layout_takes_every_kind_of_edit_and_keeps_its_comments(text):
    edits = [
        change(text, "jobs", "morning", channel=5, cron="1 1 * * *"),
        change(
            text, "desk", "", language="ko", discord__members=[301, 303], model__name="x", schedule__quiet_hours="1-2"
        ),
        Edit("sources", "blog", None, FEED),
        Edit("jobs", "new", None, {"name": "new", "text": 'a "b"\n[c]'}),
    ]
    edited = toml_text.edited(text, edits)
    assert tomllib.loads(edited) == reduce(applied, edits, tomllib.loads(text))
    comments = [line[line.index("#") :] for line in text.splitlines() if "#" in line and "Jun" not in line]
    assert [line[line.index("#") :] for line in edited.splitlines() if "#" in line] == comments


def test_a_comment_stays_above_its_table():
    edits = [change(KEPT, "jobs", "morning", channel=5), Edit("sources", "blog", None, FEED)]
    edited = toml_text.edited(KEPT, edits)
    assert "channel = 5\n\n# News\n[[sources]]" in edited and '/blog"\n\n# Stretching\n[[jobs]]' in edited
    assert toml_text.edited(toml_text.edited(KEPT, edits[1:]), [edits[1].reversed()]) == KEPT


@given(st.text("${}A_ '\"\\\n한", max_size=12))
def test_typed_text_comes_back_as_typed(typed):
    written = toml_text.edited("", [Edit("jobs", "a", None, {"name": "a", "text": literal(typed)})])
    held = tomllib.loads(written)["jobs"][0]["text"]
    assert expand(held, {"A": "secret"}) == typed == unescaped(held)


async def test_a_hand_edit_is_never_overwritten(path, clock):
    path.write_text(KEPT)
    async with open_desk(settings.load(path, {}), clock) as desk:
        planned, _ = await job_times.plan(desk, THE_OWNER, "morning", words="9am")
        path.write_text(by_hand := KEPT.replace("30 7", "0 6"))
        with fails_saying("changed this meanwhile"):
            await changes.save(desk, THE_OWNER, [planned])
        assert path.read_text() == by_hand

        path.write_text(KEPT.replace("0 15", "0 16"))
        removed = await changes.save(
            desk, THE_OWNER, [Edit("sources", "news", tomllib.loads(KEPT)["sources"][0], None)]
        )
        assert "0123456789abcdef" not in repr(await settings_changes.get(desk.db.read, 300, removed.id))
        await changes.save(desk, THE_OWNER, [planned])
        path.write_text(path.read_text() + "# later\n")
        await changes.undo(desk, THE_OWNER, removed.id)
        assert all(each in path.read_text() for each in ("0 16", "0 9 * * 1-5", "# later", "0123456789abcdef"))

        path.write_text(KEPT + "colour = 1\n")
        with fails_saying("edit by hand"):
            await changes.save(desk, THE_OWNER, [planned])


async def test_a_link_stays_a_link_a_mode_stays_and_a_read_only_file_gets_its_lines(path, tmp_path, clock):
    (real := tmp_path / "dotfiles.toml").write_text(KEPT)
    real.chmod(0o640)
    path.symlink_to(real)
    async with open_desk(settings.load(path, {}), clock) as desk:
        done, _ = await job_times.move(desk, THE_OWNER, "morning", cron="0 8 * * *")
        assert path.is_symlink() and real.stat().st_mode & 0o777 == 0o640 and "0 8 * * *" in real.read_text()
        kept = tmp_path / "data/settings-versions" / done.version
        assert kept.read_text() == KEPT and kept.stat().st_mode & 0o777 == 0o600

        real.chmod(0o444)
        with fails_saying('kind = "feed"\nurl = "https://example.org/blog"'):
            await changes.save(desk, THE_OWNER, [Edit("sources", "blog", None, FEED)], {"A": "hunter2"})
        assert "blog" not in real.read_text() and not (tmp_path / ".env").exists()


async def test_a_secret_reads_back_whole_beside_the_other_variables(desk, tmp_path):
    (tmp_path / ".env").write_bytes(b"# mine\r\nOTHER=1")
    odd = "a'b\"c\\ ${OTHER} #d\\"
    table = {"name": "school", "kind": "canvas", "url": "https://example.edu", "token": "${DAWNPOST_T_0123ABCD}"}
    await changes.save(desk, THE_OWNER, [Edit("sources", "school", None, table)], {"DAWNPOST_T_0123ABCD": odd})
    assert settings.load(desk.settings.path, {}).sources[0].options.token.reveal() == odd
    assert (tmp_path / ".env").read_bytes().startswith(b"# mine\r\nOTHER=1\r\n")


async def test_a_moved_briefing_keeps_what_it_has_told(make_desk):
    desk = await make_desk(MORNING + entry("jobs", "lab", "briefing", cron="0 9 * * *", channel=201))
    async with desk.db.transaction() as sql:
        await candidates.advance_cursor(sql, DeliveryCursor("channel:201", 7, 3, desk.now()))
    await changes.save(desk, THE_OWNER, [change(desk.settings.path.read_text(), "jobs", "lab", channel=202)])
    assert (await briefing.cursor_of(desk, briefing.recipient_of(desk, desk.settings.jobs[1]))).candidate == 7
    with fails_saying("Only an owner"):
        await job_times.move(desk, A_MEMBER, "morning", words="9am")


def test_the_command_line_moves_a_job_and_keeps_its_history(cli, path):
    path.write_text(path.read_text() + MORNING)
    cli("jobs", "run", "morning")
    moved = cli("jobs", "edit", "morning", "--every", "weekdays at 8:30", "--json").json
    assert moved["name"] == "morning" and moved["cron"] == "30 8 * * 1-5" and moved["last_run"]
    assert cli("jobs", "edit", "morning", "--cron", "0 9 * * *", "--json").json["cron"] == "0 9 * * *"
    before = path.read_text()
    for wrong in (["--cron", "61 9 * * *"], ["--every", "whenever"], [], ["--cron", "0 9 * * *", "--every", "daily"]):
        assert cli("jobs", "edit", "morning", *wrong).exit_code == 2
    assert cli("jobs", "edit", "morning", "--every", "9am", "--as", 301).exit_code == 1 and path.read_text() == before


async def test_undo_never_brings_a_token_to_a_host_that_was_given_later(make_desk):
    desk = await make_desk(entry("sources", "work", "github", releases=["a/b"], token="ghp_0123456789"))
    first = entry_in(desk.file.tables(), "sources", "work")
    bare = {key: value for key, value in first.items() if key != "token"}
    emptied = await changes.save(desk, THE_OWNER, [Edit("sources", "work", first, bare)])
    moved = await changes.save(
        desk, THE_OWNER, [Edit("sources", "work", bare, bare | {"api_url": "https://b.invalid"})]
    )
    with fails_saying("changed this meanwhile"):
        await changes.undo(desk, THE_OWNER, emptied.id)
    for each in (moved, emptied):
        await changes.undo(desk, THE_OWNER, each.id)
    assert entry_in(desk.file.tables(), "sources", "work") == first


def test_a_list_without_a_last_comma_and_a_file_with_no_top_key_take_an_edit():
    text = "# Ours\n\n[discord]\nmembers = [\n  301  # Mina\n  # 302 has left\n]\n"
    edited = toml_text.edited(text, [change(text, "desk", "", language="ko", discord__members=[301, 303])])
    assert edited == '# Ours\n\nlanguage = "ko"\n\n[discord]\nmembers = [\n  301,  # Mina\n  # 302 has left\n  303\n]\n'


async def test_a_removed_entry_returns_to_its_place_with_its_comments_after_other_changes(path, clock):
    path.write_text(KEPT)
    async with open_desk(settings.load(path, {}), clock) as desk:
        removed = await changes.save(desk, THE_OWNER, [Edit("jobs", "morning", tomllib.loads(KEPT)["jobs"][0], None)])
        assert "# The briefing\n\n# News\n" in path.read_text()
        await job_times.move(desk, THE_OWNER, "stretch", words="16:00")
        await changes.undo(desk, THE_OWNER, removed.id)
        assert path.read_text() == KEPT.replace("0 15", "0 16")


async def test_a_read_only_file_gets_every_step_and_no_secret(path, clock):
    path.write_text(KEPT + entry("sources", "work", "github", releases=["a/b"], token="ghp_0123456789"))
    async with open_desk(settings.load(path, {}), clock) as desk:

        async def refusal(attempt):
            with pytest.raises(Refused) as refused:
                await attempt
            return desk.texts.plain_phrase(refused.value.phrase)

        news, work = desk.file.tables()["sources"]
        removed = await changes.save(desk, THE_OWNER, [Edit("sources", "news", news, None)])
        await job_times.move(desk, THE_OWNER, "morning", words="9am")
        path.chmod(0o444)
        said = await refusal(changes.undo(desk, THE_OWNER, removed.id))
        assert 'name = "news"' in said and "0123456789" not in said
        moved = {key: value for key, value in work.items() if key != "token"} | {"api_url": "https://b.invalid"}
        said = await refusal(changes.save(desk, THE_OWNER, [Edit("sources", "work", work, moved)]))
        assert "entry of this name" in said and "b.invalid" in said and "Delete these keys: token" in said
        said = await refusal(changes.save(desk, THE_OWNER, [Edit("sources", "work", work, None)]))
        assert said.endswith("by hand: work")


async def test_moving_the_first_briefing_makes_no_other_repeat_its_news(make_desk):
    desk = await make_desk(MORNING + entry("jobs", "evening", "briefing", cron="0 18 * * *"))
    async with desk.db.transaction() as sql:
        await candidates.advance_cursor(sql, DeliveryCursor(briefing.MAIN_RECIPIENT, 7, 3, desk.now()))
    await changes.save(desk, THE_OWNER, [change(desk.settings.path.read_text(), "jobs", "morning", channel=202)])
    assert (await briefing.cursor_of(desk, briefing.recipient_of(desk, desk.settings.jobs[1]))).candidate == 7


async def test_the_first_owners_coursework_does_not_pass_to_the_next(make_desk):
    desk = await make_desk(entry("sources", "school", "canvas", url="https://school.invalid", token="t-0123456789"))
    handed = change(desk.settings.path.read_text(), "desk", "access", discord__owners=[A_MEMBER.id])
    done = await changes.save(desk, THE_OWNER, [handed])
    assert desk.settings.sources[0].audience == THE_OWNER.id and done.audience == 0


async def test_a_source_that_is_shared_later_does_not_find_its_news_again(make_desk, tmp_path):
    (tmp_path / "a.xml").write_text("<rss><channel><item><title>First post</title></item></channel></rss>")
    desk = await make_desk(entry("sources", "blog", "feed", path="a.xml", private_to=THE_OWNER.id))
    await sources.refresh(desk, desk.settings.sources)
    [own] = desk.file.tables()["sources"]
    shared = {key: value for key, value in own.items() if key != "private_to"}
    await changes.save(desk, THE_OWNER, [Edit("sources", "blog", own, shared)])
    await sources.refresh(desk, desk.settings.sources)
    assert await desk.db.read.value("SELECT group_concat(audience) FROM candidates") == "0"
