"""What the manual has shown still exists. `public_names.txt` lists it; a new name needs no entry there.

Each `of_…` function yields the names that exist today, as pairs of an owner and a name.
"""

import asyncio
import inspect
import json
from datetime import UTC, datetime
from pathlib import Path

import click
import msgspec.inspect
import pytest
from click.testing import CliRunner
from jinja2 import meta

from dawnpost import api
from dawnpost.bot import command_list
from dawnpost.bot.command_list import ROUTES
from dawnpost.cli.main import main
from dawnpost.core.settings import Check, Job, Source
from dawnpost.cron.worker import Worker
from dawnpost.demo.desk import demo_desk
from dawnpost.plugins.parsers import script_output
from dawnpost.servers import deliveries
from dawnpost.servers.mcp_tools import TOOLS
from dawnpost.servers.progress import Progress
from dawnpost.servers.routes import Routes
from dawnpost.settings import _Top
from dawnpost.templates.texts import Texts, all_templates

ROOT = Path(__file__).parents[2]
NOW = "2026-03-09T07:30:00+09:00"

CALLS = (
    "ticket open: Publish --check post",
    "ticket artifact add: {ticket} https://example.org/post",
    "ticket check: {ticket}",
    "ticket show: {ticket}",
    "ticket pack: 1",
    "ticket import: {folder}/tickets.csv",
    "agenda:",
    "brief:",
    "dashboard:",
    "candidates list:",
    "jobs list:",
    "jobs history: morning",
    "jobs pause: morning",
    "source list:",
    "memory list:",
    "memory export:",
    "memory dreams:",
    "import: memories {folder}/memories.md",
    "history import: {folder}/talk.jsonl",
    "history search: walrus",
    "ask: --dry-run today",
    "ask: remember that I like tea",
    "trace:",
    "backup: {folder}/copy.db",
    "memory forget-me: --yes",
)
"""One command for each shape of JSON, with its arguments after the colon."""
FILES = {
    "post.txt": "Done",
    "tickets.csv": "title\nRenew",
    "memories.md": "- I keep bees\n- [ ] Buy honey",
    "talk.jsonl": json.dumps({"id": "1", "session": "a", "author": "me", "at": NOW, "text": "A walrus"}),
}


def of_type(owner, kind, path=""):
    """The keys of a record at every depth, and the words that a key is limited to."""
    kind = kind if isinstance(kind, msgspec.inspect.Type) else msgspec.inspect.type_info(kind)
    for field in getattr(kind, "fields", ()):
        yield f"{owner} {path[:-1]}".strip(), field.name
        yield from of_type(owner, field.type, f"{path}{field.name}.")
    yield from ((f"{owner} {path[:-1]} =", word) for word in getattr(kind, "values", ()))
    for inner in (*getattr(kind, "types", ()), *filter(None, [getattr(kind, "item_type", None)])):
        yield from of_type(owner, inner, path)


def of_json(owner, value, path=""):
    for each in value if isinstance(value, list) else ():
        yield from of_json(owner, each, path)
    for key, each in value.items() if isinstance(value, dict) else ():
        yield f"{owner} {path}".strip(), key
        yield from of_json(owner, each, f"{path}.{key}")


def of_command(owner, command):
    for each in command.params:
        for flag in each.opts + each.secondary_opts if isinstance(each, click.Option) else ():
            yield owner, flag
            yield from ((f"{owner} {flag} =", word) for word in getattr(each.type, "choices", ()))
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield owner, name
        yield from of_command(f"{owner} {name}", command.get_command(None, name))


def of_slash_commands():
    for command in (command for routes in ROUTES for command in routes.commands):
        words = ["slash", *command_list.path_of(command).split()]
        yield " ".join(words[:-1]), words[-1]
        yield from ((" ".join(words), option.name) for option in command.options)


def of_settings(plugins):
    yield from of_type("settings", _Top)
    for family, record in (("sources", Source), ("jobs", Job), ("checks", Check)):
        yield from of_type(f"settings {family}", record)
        kinds = getattr(plugins, family)
        for name in kinds.names():
            yield f"settings {family}.kind =", name
            yield from of_type(f"settings {family}[{name}]", kinds[name].options)


def of_templates():
    """The keys that are in use, so that an override takes effect, and the values that each is given."""
    templates, jinja = all_templates("en"), Texts("en", UTC, datetime.now).environment
    code = [path for folder in ("agent", "bot", "cron", "desk") for path in (ROOT / folder).rglob("*.py")]
    uses = "".join([*(path.read_text(encoding="utf-8") for path in code), *templates.values()])
    for key, source in templates.items():
        table, _, name = key.rpartition(".")
        forms = (f'"{key}"', f"'{key}'", f'"{table}.{{', f"'{table}.' ~")
        if key.startswith(("briefing.", "today.")) and any(form in uses for form in forms):
            yield f"template {table}", name
            yield from ((f"template {key}", value) for value in meta.find_undeclared_variables(jinja.parse(source)))


def of_servers():
    for route in Routes(None, None).app().router.routes():
        yield f"http {route.method}", route.resource.canonical
    yield from of_type("webhook", deliveries._NativeBody)
    yield from (("script", key) for key in script_output._KEYS)
    for name in ("Candidate", "Event", "Deadline", "Tile"):
        yield from of_type(f"script {name.lower()}s", getattr(script_output, f"_{name}"))
    for name, tool in TOOLS.items():
        yield "mcp", name
        yield from of_type(f"mcp {name}", tool.arguments)


def of_signature(owner, function):
    """A parameter that may be given by position is also yielded with its place, as `title@1`."""
    named = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(named, 1):
        yield owner, each.name
        if each.kind is not each.KEYWORD_ONLY:
            yield owner, f"{each.name}@{place}"


def of_api():
    for name in api.__all__:
        yield "api", name
        kind = getattr(api, name)
        if not inspect.isclass(kind):  # An annotation.
            continue
        if not issubclass(kind, Exception):
            yield from of_signature(f"api {name}", kind)
        for member, value in inspect.getmembers(kind, lambda each: inspect.isroutine(each) or type(each) is property):
            if not member.startswith("_"):
                yield f"api {name}", member
                if inspect.isfunction(value):
                    yield from of_signature(f"api {name}.{member}", value)


def of_output(settings):
    names, known = [], {"folder": settings.parent}
    for name, text in FILES.items():
        settings.with_name(name).write_text(text, encoding="utf-8")
    for call in CALLS:
        command, _, arguments = call.partition(":")
        words = [*command.split(), *(each.format(**known) for each in arguments.split()), "--at", NOW, "--json"]
        run = CliRunner().invoke(main, ["--config", str(settings), *words], env={"ANTHROPIC_API_KEY": None})
        assert run.exit_code == 0, (call, run.output, run.exception)
        printed = json.loads(run.stdout)
        known.setdefault("ticket", isinstance(printed, dict) and printed.get("id"))
        names += of_json(f"json {command}", printed)
    return names


async def present():
    check = {"checks": [{"name": "post", "kind": "file", "path": "post.txt"}]}
    async with demo_desk(clock=lambda: datetime.fromisoformat(NOW), settings=check) as desk:
        return {
            *of_command("dawnpost", main),
            *of_slash_commands(),
            *of_settings(desk.plugins),
            *of_templates(),
            *of_servers(),
            *of_api(),
            *of_json("json /healthz", await Progress(desk, lambda: True, Worker("", None)).report()),
            *await asyncio.to_thread(of_output, desk.settings.path),
        }


def promised():
    for line in Path(__file__).with_name("public_names.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            owner, names = line.split(": ")
            yield from ((owner, name) for name in names.split())


@pytest.mark.usefixtures("cli")  # For the environment and the logging that it puts back.
async def test_every_promised_name_exists():
    names = set(promised())
    assert ("dawnpost ticket", "open") in names
    assert sorted(names - await present()) == [], "Keep these, or unlist them with an upgrade step in the changelog."
