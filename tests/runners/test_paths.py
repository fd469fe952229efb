"""Which paths a no-touch area names, and where a check looks in a run."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.ticket_runs import patterns, touches
from dawnpost.plugins.checks.command import CommandOptions
from dawnpost.plugins.checks.file import FileOptions
from dawnpost.plugins.relocation import Relocation


def forbids(area, path):
    return any(touches(path, each) for each in patterns([area], Path("/home/me/blog")))


@pytest.mark.parametrize(
    ("area", "path", "expected"),
    [
        ("themes", "site/themes/a.css", True),
        ("themes/", "Themes/a.css", True),
        ("themes", "themes-old/a.css", False),
        ("./config.toml", "docs/config.toml", False),
        ("*.yml", ".github/workflows/ci.yml", True),
        (".github/**", ".github/workflows/ci.yml", True),
        ("posts/**/index.md", "posts/index.md", True),
        ("app/[slug]", "app/[slug]/page.tsx", True),
        ("layouts, static", "static/a.png", True),
        ("Leave `layouts` and config.toml alone.", "config.toml", True),
        ("config.toml은 그대로 두기", "config.toml", True),
        ("/home/me/blog/static", "static/a.png", True),
        ("blog/static", "static/a.png", True),
        ("The earlier posts.", "posts/day-3.md", False),
    ],
)
def test_an_area_names_paths(area, path, expected):
    assert forbids(area, path) == expected


@given(st.lists(st.text("ab.*[]가 ", min_size=1).filter(lambda part: part.strip(". ") == part), min_size=1), st.data())
def test_a_path_and_each_folder_above_it_forbid_it(parts, data):
    assert forbids("/".join(parts[: data.draw(st.integers(1, len(parts)))]), "/".join(parts))


@pytest.mark.parametrize(
    ("settings_in", "cwd", "command", "runs_in", "becomes"),
    [
        ("", None, "pytest -q", "copy", "pytest -q"),
        ("", None, "python check.py blog", "copy", "python {0}/check.py {0}/copy"),
        ("", None, "tool --site={0}/blog/src {0}/blog2", "copy", "tool --site={0}/copy/src {0}/blog2"),
        ("", "blog", ".venv/tool draft.md", "copy", "{0}/blog/.venv/tool {0}/copy/draft.md"),
        ("blog", None, "./build.sh all", "copy", "{0}/copy/build.sh all"),
        ("", ".", "make -C blog", "copy", "make -C {0}/copy"),
        ("", "other", "make -C ../blog", "other", "make -C {0}/copy"),
    ],
)
def test_a_command_check_looks_at_the_copy(tmp_path, settings_in, cwd, command, runs_in, becomes):
    for name in ("check.py", "blog/.venv/tool", "blog/draft.md", "blog/build.sh", "copy/build.sh", "other/x"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    options = CommandOptions(command=tuple(command.format(tmp_path).split()), cwd=cwd and tmp_path / cwd)
    moved = Relocation(tmp_path / "blog", tmp_path / "copy").options(options, tmp_path / settings_in, {})
    assert (moved.cwd, " ".join(moved.command)) == (tmp_path / runs_in, becomes.format(tmp_path))


@pytest.mark.parametrize(
    ("line", "becomes"),
    [
        ("cd blog && make", "cd '{0}' && make"),
        ("git -C ./blog diff; cat ~/blog/a", "git -C '{0}' diff; cat '{0}'/a"),
        ('test -f "blog/a" -a -f "$HOME/blog/b"', 'test -f "{0}/a" -a -f "{0}/b"'),
        ("grep blog src/blog/a blog.md ~/blog.git", "grep blog src/blog/a blog.md ~/blog.git"),
    ],
)
def test_a_line_for_the_shell_leads_to_the_copy_however_it_names_the_checkout(tmp_path, monkeypatch, line, becomes):
    monkeypatch.setenv("HOME", str(tmp_path))
    place = Relocation(tmp_path / "blog", tmp_path / "my data/copy")
    assert place.command(["sh", "-ec", line], tmp_path) == ("sh", "-ec", becomes.format(place.copy))


@pytest.mark.parametrize(
    ("path", "value", "becomes"),
    [
        ("blog/{path}", "a", "copy/{path}"),
        ("{path}", "blog/a", "copy/a"),
        ("posts/a", "", "copy/posts/a"),
        ("other/a", "", "other/a"),
    ],
)
def test_a_file_check_looks_at_the_copy(tmp_path, path, value, becomes):
    (tmp_path / "other").mkdir()
    place = Relocation(tmp_path / "blog", tmp_path / "copy")
    assert place.options(FileOptions(path=tmp_path / path), tmp_path, {"path": value}).path == tmp_path / becomes
