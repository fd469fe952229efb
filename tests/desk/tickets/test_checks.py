"""Each kind of check, and the values that a ticket may give it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.checks import Attached, checked_values, clean_commit
from dawnpost.core.errors import BadInput
from dawnpost.desk.tickets import checks
from tests.standins.blog import POST
from tests.standins.site import Answer, Site, redirect
from tests.support.desks import entry


async def run(desk, check, commit=""):
    result = await checks.run_check(desk, check, commit)
    return f"{result.outcome}: {desk.texts.plain(result.why.key, **result.why.values)}"


@pytest.fixture
async def desk(make_desk, blog):
    return await make_desk(blog.tables())


async def test_a_failed_command_shows_its_output_without_secrets(make_desk):
    script = r'printf "\033[31m1 failed\033[0m $API_TOKEN bot-token-123"; exit 1'
    table = (
        entry("checks", "tests", "command", command=["sh", "-c", script]) + 'env = { API_TOKEN = "hunter2-hunter2" }'
    )
    result = await checks.run_check(await make_desk(table, environ={"DISCORD_TOKEN": "bot-token-123"}), "tests")
    assert (result.outcome, result.scope, result.output) == ("failed", "local", "1 failed *** ***")


async def test_a_command_takes_nothing_from_a_ticket(make_desk):
    desk = await make_desk(entry("checks", "tests", "command", command=["echo", "{text}"]))
    assert "takes no text" in await run(desk, "tests text=hello")
    assert (await checks.run_check(desk, "tests", "a" * 40)).output == "{text}"


@pytest.mark.parametrize(
    ("content", "outcome"),
    [
        ("<h1>Day\n <b>3</b></h1>".encode("utf-16"), "passed"),
        (b"Day&nbsp;3", "passed"),
        (b"Day <!-- -->3", "passed"),
        (b"<script>open = '<!--'</script>Day 3<!-- end -->", "passed"),
        (b"Day 30", "failed"),
        (b"<!-- <li>Day 3</li> -->", "failed"),
        (b"", "failed"),
    ],
)
async def test_a_file_must_hold_the_text_as_a_reader_sees_it(desk, blog, content, outcome):
    (blog.checkout / "a.html").write_bytes(content)
    assert (await run(desk, "built path=a.html")).startswith(outcome)


async def test_a_typed_path_stays_in_the_folder(desk, blog, tmp_path):
    (tmp_path / "private.txt").write_text("Day 3")
    (blog.checkout / "link").symlink_to(tmp_path / "private.txt")
    assert "outside" in await run(desk, "built path=link")
    assert "hidden" in await run(desk, "built path=.git/config")


@pytest.mark.parametrize(
    "path", ["../x", "a/../../x", "//example.org", "a%2e", "a?b", "a#b", "@host", "a\\b", "http://x"]
)
def test_a_path_cannot_climb_or_name_a_host(path):
    with pytest.raises(BadInput, match="bad_path"):
        checked_values(Attached("site", {"path": path}), ["path"], complete=True)


@pytest.mark.parametrize("branch", ["--upload-pack=x", "a:b", "*", "a..b", "+main", "a b"])
def test_a_branch_is_no_option_or_refspec(branch):
    with pytest.raises(BadInput, match="bad_branch"):
        checked_values(Attached("git", {"branch": branch}), ["branch"], complete=True)


@given(st.text("ab \"'“”=한path", max_size=20))
def test_a_check_reads_back_as_it_is_shown(value):
    attached = Attached.parse(f"site text={value}")
    assert Attached.parse(attached.typed) == attached


def test_a_commit_is_a_hash_and_no_name():
    assert clean_commit(" https://github.com/me/blog/commit/ABCDEF1 ") == "abcdef1"
    with pytest.raises(BadInput):
        clean_commit("HEAD")


async def test_the_host_cannot_be_left_to_a_ticket(make_desk):
    with pytest.raises(BadInput, match="bad_url"):
        await make_desk(entry("checks", "live", "http", url="https://example.org{path}"))


async def test_a_page_is_followed_only_within_its_host(desk, site):
    site.serve("/moved", redirect(site.serve("/en/Moved/index.html", Answer("Day 3"))))
    assert (await run(desk, "live path=/moved")).startswith("passed")
    async with Site() as other:
        site.serve("/away", redirect(other.serve("/", Answer("Day 3"))))
        assert (await run(desk, "live path=away")).startswith("failed") and not other.visits


@pytest.mark.parametrize("landing", ["/", "/posts/", "/login", "/404.html"])
async def test_a_missing_page_that_redirects_to_one_with_its_title_fails(desk, site, landing):
    site.serve("/posts/day-3", redirect(site.serve(landing, Answer("Latest: Day 3")) + "?from=/posts/day-3"))
    assert (await run(desk, "live path=posts/day-3")).startswith("failed: The page posts/day-3 redirects")


async def test_a_blank_text_is_no_value(make_desk, tmp_path):
    (tmp_path / "page").write_text("Day 2")
    desk = await make_desk(entry("checks", "built", "file", path="page", contains="{text}"))
    assert (await run(desk, 'built text=" "')).startswith("failed: It needs a value")


@pytest.mark.parametrize("page", ["Please log in", "<p>Soon</p><!--\n<h1>Day 3</h1>\n-->", "<!-- Day 3"])
async def test_a_page_that_answers_without_the_text_fails(desk, site, page):
    site.serve(f"/{POST}", Answer(page))
    assert "does not hold “Day 3”" in await run(desk, f"live path={POST}")


async def test_the_remedy_for_a_missing_value_keeps_the_values_that_were_given(make_desk):
    desk = await make_desk(entry("checks", "built", "file", path="site/{path}", contains="{text}"))
    assert "built path=… text=…" in await run(desk, "built")
    assert "built path=day-3 text=…" in await run(desk, "built path=day-3")


async def test_a_missing_value_or_check_fails_with_the_remedy(desk):
    assert "live path=…" in await run(desk, "live")
    assert "Did you mean “live”" in await run(desk, "lvie")


async def test_an_untouched_checkout_cannot_pass(desk):
    assert (await run(desk, "pushed")).startswith("failed: No commit is recorded")
    assert (await run(desk, "ci")).startswith("failed: No commit is recorded")


async def test_git_asks_the_remote_and_not_what_the_checkout_remembers(desk, blog):
    commit = blog.commit()
    blog.push()
    assert (await run(desk, "pushed", commit[:7])).startswith("passed")
    blog.git("--git-dir", blog.remote, "update-ref", "refs/heads/main", blog.first)
    assert "is not on the remote's main" in await run(desk, "pushed", commit)


async def test_git_finds_a_commit_pushed_from_elsewhere_and_moves_no_branch(desk, blog):
    remote = ("--git-dir", blog.remote)
    theirs = blog.git(*remote, "commit-tree", "main^{tree}", "-p", "main", "-m", "Elsewhere")
    blog.git(*remote, "update-ref", "refs/heads/main", theirs)
    before = blog.git("for-each-ref")
    assert (await run(desk, "pushed", theirs)).startswith("passed") and blog.git("for-each-ref") == before


async def test_a_branch_named_like_a_hash_is_no_commit(desk, blog):
    blog.git("branch", "deadbeef")
    assert "neither in the checkout" in await run(desk, "pushed", "deadbeef")


async def test_a_commit_on_another_branch_is_not_on_this_one(desk, blog):
    commit = blog.commit()
    blog.git("push", "origin", "main:release/1.2")
    assert (await run(desk, "branch branch=release/1.2", commit)).startswith("passed")
    assert (await run(desk, "branch branch=main", commit)).startswith("failed")
    assert "no branch 1.2" in await run(desk, "branch branch=1.2", commit)


@pytest.mark.parametrize(
    ("runs", "outcome"),
    [
        ([], "pending"),
        ([("Test", "skipped")], "pending"),
        ([("Test", "success"), ("Deploy", None)], "pending"),
        ([("Test", "failure"), ("Deploy", None)], "failed"),
        ([("Test", "success"), ("Deploy", "cancelled")], "failed"),
        ([("Test", "success"), ("Test", "failure")], "failed"),
        ([("Test", "failure"), ("Test", "success"), ("Docs", "skipped")], "passed"),
    ],
)
async def test_ci_passes_when_each_workflows_latest_run_succeeded(desk, blog, runs, outcome):
    blog.ci("f" * 40, "success")
    for name, conclusion in runs:
        blog.ci(blog.first, conclusion, name)
    assert (await run(desk, "ci", blog.first)).startswith(outcome)


async def test_ci_waits_for_a_named_workflow(make_desk, blog):
    desk = await make_desk(blog.tables(workflows=["deploy.yml"]))
    blog.ci(blog.first, "success", "Lint")
    assert (await run(desk, "ci", blog.first)).startswith("pending")
    blog.ci(blog.first, "success", path=".github/workflows/deploy.yml")
    assert (await run(desk, "ci", blog.first)).startswith("passed")


async def test_ci_looks_up_an_abbreviated_hash(desk, blog, site):
    blog.ci(blog.first, "success")
    site.serve(f"/api/repos/me/blog/commits/{blog.first[:8]}", Answer(status=422), Answer({"sha": blog.first}))
    assert "GitHub does not have" in await run(desk, "ci", blog.first[:8])
    assert (await run(desk, "ci", blog.first[:8])).startswith("passed")
