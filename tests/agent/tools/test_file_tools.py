import unicodedata

import pytest

from dawnpost.agent.context.question import Question
from dawnpost.agent.context.router import route
from dawnpost.agent.tools import files
from dawnpost.core.people import DESK
from tests.support.desks import A_MEMBER, THE_OWNER, entry
from tests.support.packs import toolbox

SHARED = 'used_by = "members"'


def workspace(name="docs", path="docs", keys=""):
    return f'[[assistant.workspaces]]\nname = "{name}"\npath = "{path}"\n{keys}\n'


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        path = tmp_path / "docs" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    write("guide.md", "one\ntwo needle\n")
    return write


@pytest.fixture
async def box(make_desk, write):
    return await toolbox(await make_desk(workspace(keys='hide = ["drafts"]')))


async def test_the_file_tools_are_offered_only_to_whoever_has_a_workspace(make_desk, write):
    desk = await make_desk(workspace(keys=f"private_to = {THE_OWNER.id}"))
    boxes = await toolbox(desk), await toolbox(desk, actor=A_MEMBER), await toolbox(desk, viewer=DESK)
    assert ["grep" in each.offered for each in boxes] == [True, False, False]


async def test_grep_gives_path_and_line_whatever_the_encoding(box, write):
    write("한글.txt", "첫 줄\r\n찾을 needle\r\n", "utf-16")
    found = await box.run("grep", {"pattern": "NEEDLE"})
    assert [item.text for item in found.items] == ["docs/guide.md:2: two needle", "docs/한글.txt:2: 찾을 needle"]
    assert not found.cut and box.call.foreign


async def test_grep_stops_at_fifty_lines_and_says_so(box, write):
    write("many.log", "f(x\n" * 51)
    found = await box.run("grep", {"pattern": "f(x", "glob": "**/*.log"})
    assert (found.text.count("many.log:"), found.cut) == (50, True)


async def test_a_costly_pattern_is_stopped(box, write, monkeypatch):
    monkeypatch.setattr(files, "SEARCH_SECONDS", 0.4)
    write("a.txt", "a" * 60 + "!")
    found = await box.run("grep", {"pattern": "(a+)+$"})
    assert found.failed and "simpler pattern" in found.text


async def test_read_file_gives_four_hundred_numbered_lines_and_says_where_to_go_on(box, write):
    write("long.txt", "".join(f"line {n}\n" for n in range(1, 451)))
    first = await box.run("read_file", {"path": "long.txt"})
    rest = await box.run("read_file", {"path": "docs/long.txt", "start": "401"})
    assert first.items[0].text.endswith("400: line 400") and "start=401" in first.text
    assert rest.items[0].text.startswith("401: line 401") and not rest.cut


async def test_a_korean_name_as_macos_stores_it_can_be_read(box, write):
    write(unicodedata.normalize("NFD", "회의록.md"), "내용")
    assert "1: 내용" in (await box.run("read_file", {"path": "docs/회의록.md"})).text


async def test_nothing_outside_secret_or_hidden_is_read_listed_or_searched(box, write, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a.txt").write_text("needle")
    names = [".env", "prod.ENV", ".git/config", "tls/site.key", "id_rsa", "client_secret_1.json", "drafts/a.md"]
    for name in names:
        write(name, "needle")
    links = {"out.txt": outside / "a.txt", "out": outside, "plain.txt": tmp_path / "docs/.env"}
    for name, target in links.items():
        (tmp_path / "docs" / name).symlink_to(target)
    for path in [*names, "out.txt", "out/a.txt", "plain.txt", "../outside/a.txt", str(outside / "a.txt"), "a\0b"]:
        read = await box.run("read_file", {"path": path})
        assert read.failed and "crashed" not in read.text and "needle" not in read.text, path
    assert [item.origin for item in (await box.run("grep", {"pattern": "needle"})).items] == ["docs/guide.md"]
    assert (await box.run("list_files", {})).items[0].text == "docs/guide.md"


async def test_a_secret_inside_an_ordinary_file_is_neither_shown_nor_guessable(box, write):
    write("deploy.sh", "export API_KEY=abcd1234efgh5678\n")
    write("notes.txt", "-----BEGIN RSA PRIVATE KEY-----\nMadeUpForThisTest\n")
    assert "abcd1234" not in (await box.run("read_file", {"path": "deploy.sh"})).text
    assert (await box.run("grep", {"pattern": "KEY=abcd|MadeUp"})).items == ()


async def test_a_workspace_around_the_desk_shows_neither_its_files_nor_anothers_workspace(make_desk, write, tmp_path):
    (tmp_path / "own.ics").write_text("x")
    (tmp_path / "open.md").write_text("x")
    tables = workspace("all", ".", SHARED) + workspace(keys=f"private_to = {THE_OWNER.id}")
    desk = await make_desk(entry("sources", "own", "calendar", path="own.ics") + tables)
    listed = await (await toolbox(desk, "which files?", actor=A_MEMBER)).run("list_files", {})
    assert listed.items[0].text == "all/open.md"


async def test_a_shared_workspace_inside_a_private_one_is_readable(make_desk, write):
    desk = await make_desk(workspace(keys=SHARED) + workspace("all", ".", f"private_to = {THE_OWNER.id}"))
    assert not (await (await toolbox(desk, actor=A_MEMBER)).run("read_file", {"path": "docs/guide.md"})).failed


@pytest.mark.parametrize(("keys", "wanted"), [("", [True, False, False]), (SHARED, [True, True, True])])
async def test_a_workspace_is_for_an_owners_private_answers_unless_members_use_it(make_desk, write, keys, wanted):
    desk = await make_desk(workspace("acquisition", keys=keys))
    boxes = await toolbox(desk), await toolbox(desk, actor=A_MEMBER), await toolbox(desk, viewer=DESK)
    assert ["grep" in each.offered for each in boxes] == wanted

    asked = route(Question(actor=A_MEMBER, viewer=A_MEMBER.id, text="acquisition"), desk.settings.assistant)
    assert ("acquisition" in asked.terms) == wanted[1]
