"""`github_ci` with workflows that start after another."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.desk.tickets import checks
from dawnpost.plugins.github.runs import matches
from tests.standins.blog import API
from tests.standins.site import Answer


def after(name, more=""):
    return f"on:\n  workflow_run:\n    workflows: [{name}]\n    types: [completed]\n    {more}\njobs: {{}}\n"


def ran(blog, name, minute, conclusion="success", commit=None):
    """It takes a minute."""
    [workflow] = [each["id"] for each in blog.workflows if each["name"] == name]
    times = {"created_at": f"2026-03-09T00:{minute:02}:02Z", "updated_at": f"2026-03-09T00:{minute + 1:02}:00Z"}
    event = "push" if name == "Test" else "workflow_run"
    blog.ci(commit or blog.first, conclusion, name, workflow_id=workflow, event=event, head_branch="main", **times)


@pytest.fixture
async def look(make_desk, blog):
    desk = await make_desk(blog.tables())
    blog.workflow("Test", "on: [push]\n")
    ran(blog, "Test", 10)

    async def look():
        result = await checks.run_check(desk, "ci", blog.first)
        return f"{result.outcome}: {desk.texts.plain_phrase(result.why)}"

    return look


@pytest.mark.parametrize("listed_under", [None, "e" * 40])
@pytest.mark.parametrize(("end", "outcome"), [("success", "passed"), ("failure", "failed"), (None, "pending")])
async def test_green_waits_for_the_whole_chain(look, blog, listed_under, end, outcome):
    blog.workflow("Deploy", after("Test"))
    blog.workflow("Smoke", after("Deploy"))
    assert (await look()).startswith("pending: Deploy follows")
    ran(blog, "Deploy", 11, commit=listed_under)
    assert (await look()).startswith("pending: Smoke follows")
    ran(blog, "Smoke", 12, end, listed_under)
    assert (await look()).startswith(outcome)


async def test_a_run_that_followed_an_earlier_attempt_does_not_count(look, blog):
    blog.workflow("Deploy", after("Test"))
    ran(blog, "Deploy", 5, "skipped")
    assert (await look()).startswith("pending")


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (after("Lint"), {}),
        (after("Test", "branches: ['release/**']"), {}),
        (after("Test", "branches-ignore: ma*"), {}),
        (after("Test"), {"state": "disabled_manually"}),
        (after("Test"), {"created_at": "2026-04-01T00:00:00.000+09:00"}),
        ("on: {schedule: [{cron: '0 0 * * *'}]}", {}),
        ("on: [", {}),
    ],
)
async def test_a_workflow_that_will_not_follow_is_not_waited_for(look, blog, text, fields):
    blog.workflow("Deploy", text, **fields)
    assert (await look()).startswith("passed")


async def test_workflow_files_that_cannot_be_read_are_no_pass(look, site):
    site.serve(f"{API}/contents/.github/workflows/test.yml", Answer(status=403))
    assert re.match("failed: .* read access to Contents", await look())


@pytest.mark.parametrize(
    ("branch", "patterns", "taken"),
    [
        ("release/1/a", "release/*", False),
        ("release/1/a", "release/**", True),
        ("v12", "v[0-9]+", True),
        ("v1-alpha", ["v*", "!*-alpha"], False),
        ("v1-alpha", ["!*-alpha", "v*"], True),
        ("a-b", "a.b", False),
    ],
)
def test_a_filter_reads_as_on_github(branch, patterns, taken):
    assert matches(branch, patterns) is taken


@given(st.text("a/*+?[]\\(-한", max_size=8))
def test_any_name_matches_itself(name):
    assert matches(name, name) and not matches(name, ["**", f"!{name}"])
