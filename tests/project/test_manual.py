"""The manual is checked against the code. docs/development.md says where a new key or command goes."""

import json
import re
from collections import defaultdict
from pathlib import Path

import msgspec.inspect
import pytest

from dawnpost import settings
from dawnpost.core.errors import BadInput
from dawnpost.core.settings import Check, Job, Source
from dawnpost.servers.mcp_tools import TOOLS
from dawnpost.settings import plugins_in
from scripts import reference
from tests.support.desks import write_settings

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")])
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}
MANUAL = "\n".join(TEXTS.values())
REFERENCE = "\n".join(text for page, text in TEXTS.items() if page.parent == reference.REFERENCE)


def page_id(page):
    return str(page.relative_to(ROOT))


def spans(text):
    return re.findall(r"`([^`]+)`", text)


def tables():
    """Yields each table of the reference as its heading and its rows, in cells."""
    for table in re.findall(r"(?m)(?:^\|.*\n)+", REFERENCE):
        heading, _, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in table.splitlines())
        yield heading, rows


def records_in(kind):
    if hasattr(kind, "fields"):
        yield kind
    for inner in (*getattr(kind, "types", ()), *filter(None, [getattr(kind, "item_type", None)])):
        yield from records_in(inner)


def keys_of(record, table):
    """Yields a record's table, key and default, and those of the tables inside it."""
    for field in record.fields:
        if inner := list(records_in(field.type)):
            yield from keys_of(inner[0], f"{table}.{field.name}".lstrip("."))
        else:
            yield table, field.name, field.default


@pytest.fixture
def kinds(tmp_path):
    plugins = plugins_in(tmp_path)
    families = {"sources": plugins.sources, "jobs": plugins.jobs, "checks": plugins.checks}
    return {f"{table}:{name}": family[name] for table, family in families.items() for name in family.names()}


@pytest.fixture
def defaults(kinds):
    """Maps the table and key of every setting to its default. A kind's table is named like `sources:feed`."""
    records = {"": settings._Top, "sources": Source, "jobs": Job, "checks": Check}
    records |= {name: kind.options for name, kind in kinds.items()}
    found = (each for table, record in records.items() for each in keys_of(msgspec.inspect.type_info(record), table))
    return {
        (table, key): default
        for table, key, default in found
        if key != "options" and (table or key not in ("sources", "jobs", "checks", "templates"))
    }


def documented_settings():
    """Maps the table and key of every setting in the reference to its Default cell."""
    found = {}
    for heading, rows in tables():
        named = [""] if heading[0] == "Top-level key" else re.findall(r"`\[+([\w.]+)\]+`", heading[0])
        by_kind, places = heading[0].endswith(" kind"), named
        for row in rows if named else ():
            if by_kind and row[0]:
                places = [f"{named[0]}:{kind}" for kind in spans(row[0])]
            default = row[heading.index("Default")] if "Default" in heading else ""
            found |= {(place, key): default for place in places for key in spans(row[by_kind])}
    return found


def test_the_reference_has_every_setting_in_its_table_and_no_other(defaults):
    assert set(documented_settings()) == set(defaults)


def test_the_reference_gives_the_code_s_defaults(defaults):
    shown = {key: cell.strip('`"') for key, cell in documented_settings().items()}
    plain = {
        key: value if isinstance(value, str) else json.dumps(value)
        for key, value in defaults.items()
        if isinstance(value, str | int | float) and value != ""
    }
    assert {key: shown.get(key) for key in plain} == plain


def test_the_reference_names_every_kind_and_mcp_tool(kinds):
    names = {kind.name for kind in kinds.values()} | set(TOOLS)
    assert names - {name for _, rows in tables() for row in rows for name in spans(row[0])} == set()


def loads(text, folder):
    (folder / "dawnpost.toml").write_text(text, encoding="utf-8")
    variables = {name: f"https://example.org/{name}/0123456789" for name in re.findall(r"\$\{(\w+)\}", text)}
    try:
        return bool(settings.load(folder / "dawnpost.toml", variables))
    except BadInput:
        return False


@pytest.mark.parametrize("page", [page for page in PAGES if page.name != "plugins.md"], ids=page_id)
def test_every_example_of_the_settings_loads_alone_or_after_the_page_s_earlier_ones(page, tmp_path):
    examples = re.findall(r"```toml\n(.*?)```", TEXTS[page], re.DOTALL)
    assert [
        example
        for count, example in enumerate(examples, 1)
        if not (loads(example, tmp_path) or loads("".join(examples[:count]), tmp_path))
    ] == []


def test_the_tables_of_commands_are_fresh():
    stale = [page.name for page, text in reference.pages().items() if text != TEXTS[page]]
    assert stale == [], "Run: python -m scripts.reference"


def test_the_examples_use_only_options_that_exist():
    known, used = {}, defaultdict(set)
    for path, (usage, _) in reference.slash_commands().items():
        known[f"/{path}"] = {f"{name}:" for name in re.findall(r"\w+", usage.removeprefix(f"/{path}"))}
    for path, command in reference.terminal_commands().items():
        known[f"dawnpost {path}"] = {
            "--help",
            *(name for each in command.params for name in each.opts + each.secondary_opts),
        }
    for command, options in known.items():
        for rest in re.findall(rf"(?m)(?:^|[ `]){command} ([^`\n]*)", MANUAL):
            used[command] |= set(re.findall(r"(?<!\S)(?:--[\w-]+|[a-z_]+:)", rest.partition("#")[0])) - options
    assert "/ticket open" in used
    assert {command: unknown for command, unknown in used.items() if unknown} == {}


DESK_WITH_EVERY_RECORD = """
[[sources]]
name = "script"
kind = "json"
path = "found.json"

[[jobs]]
name = "morning"
kind = "briefing"
cron = "30 7 * * *"

[[jobs]]
name = "site"
kind = "watch"
cron = "0 * * * *"
check = "gone"

[[jobs]]
name = "daily"
kind = "standup"
cron = "30 9 * * *"

[[checks]]
name = "gone"
kind = "file"
path = "gone"

[[checks]]
name = "found"
kind = "file"
path = "found.json"
"""


def test_the_reference_has_the_keys_that_json_output_has(cli, tmp_path):
    (tmp_path / "found.json").write_text('[{"title": "Scholarship"}]', encoding="utf-8")
    write_settings(tmp_path, DESK_WITH_EVERY_RECORD)
    for call in (
        "ticket open Publish --check found",
        "ticket artifact add 1 https://example.org/post",
        "ticket note 1 Begun",
        "ticket check 1",
        "jobs run morning",
        "jobs run site",
        "standup answer",
        "away tomorrow",
        "ask remember that I like tea",
    ):
        assert cli(*call.split()).exit_code == 0

    def printed(origin):
        *part, command = spans(origin)
        value = cli(*command.replace("ID", "1").replace("NAME", "morning").split(), "--json").json
        value = value[part[0]] if part else value
        return {key for record in (value if isinstance(value, list) else [value]) for key in record}

    shown = {}
    for heading, rows in tables():
        if heading == ["Record", "From", "Keys"]:
            shown |= {origin: set(spans(keys)) for _, origin, keys in rows}
        elif heading[0].startswith("Key of "):
            shown[heading[0]] = {key for row in rows for key in spans(row[0])}
    assert "`ticket list`" in shown
    assert shown == {origin: printed(origin) for origin in shown}


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=page_id)
def test_every_link_leads_to_a_file_and_its_heading(page):
    prose = re.sub(r"```.*?```|`[^`]+`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    broken = []
    for path, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_the_pages_that_messages_and_service_files_name_exist():
    files = [*ROOT.glob("templates/*/*.toml"), *ROOT.glob("deploy/*"), *ROOT.glob("dawnpost/*.py")]
    named = {name for file in files for name in re.findall(r"docs/[\w/]+\.md", file.read_text(encoding="utf-8"))}
    assert named
    assert {name for name in named if not (ROOT / name).exists()} == set()
    assert {name for name in named if not (ROOT / name).exists()} == set()


@pytest.mark.parametrize("name", ["architecture.md", "development.md"])
def test_the_source_files_that_a_page_names_exist_and_hold_what_it_says(name):
    text = TEXTS[ROOT / "docs" / name]
    paths = {path for path in re.findall(r"`(\w+/[\w/.]*)`", text) if (ROOT / path.partition("/")[0]).is_dir()}
    assert paths
    assert {path for path in paths if not (ROOT / path).exists()} == set()
    inside = re.findall(r"`(\w+)` in `([\w/]+\.py)`", text)
    assert [(word, path) for word, path in inside if word not in (ROOT / path).read_text(encoding="utf-8")] == []
