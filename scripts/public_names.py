"""Lists the names that other programs rely on, for the test that none of them goes away.

python -m scripts.public_names    adds the new ones to tests/project/public_names.txt, and takes none out.
"""

import asyncio
import inspect
import json
import re
from datetime import datetime
from pathlib import Path

import click
import msgspec.inspect
from click.testing import CliRunner

from dawnpost import api
from dawnpost.bot import command_list, custom_ids
from dawnpost.bot.routes import all_routes
from dawnpost.cli.main import main
from dawnpost.core.settings import Check, Job, Source
from dawnpost.cron.pump import Pump
from dawnpost.demo.desk import demo_desk
from dawnpost.doors import deliveries
from dawnpost.doors.mcp_tools import TOOLS
from dawnpost.doors.progress import Progress
from dawnpost.doors.routes import Routes
from dawnpost.plugins.parsers import script_output
from dawnpost.settings import _Top
from dawnpost.templates.texts import all_templates

RECORD = Path(__file__).parents[1] / "tests/project/public_names.txt"
NOW = "2026-03-09T07:30:00+09:00"

CALLS = (
    "ticket open: Publish --check post",
    "ticket artifact add: {ticket} https://example.org/post",
    "ticket check: {ticket}",
    "ticket show: {ticket}",
    "ticket pack: 1",
    "ticket export:",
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

NOT_PROMISED = re.compile(
    r"""json dashboard: (gaps\.problem|warnings)\.values\.
json ask: (route\.(domains|terms|tickets|skills)|pack\.(left_out|route|state|built_at|history|rules|skills))
json .*evidence(_items)?\.(authors|quotes_outside|links)
json ticket import: tickets\.
api EvidenceItem(\.| (id|authors|quotes_outside|links))
api (Phrase\.of|Phrase |Web |Web\.(twin|pages)|Tool writes|When\.from_iso)
settings \w+\.options""".replace("\n", "|")
)
"""What is there for dawnpost's own use, or is listed elsewhere."""


def of_type(prefix, kind):
    """The keys of a record at every depth, and the words that a key is limited to."""
    kind = kind if isinstance(kind, msgspec.inspect.Type) else msgspec.inspect.type_info(kind)
    for field in getattr(kind, "fields", ()):
        yield prefix + field.name
        yield from of_type(f"{prefix}{field.name}.", field.type)
    yield from (f"{prefix[:-1]}={word}" for word in getattr(kind, "values", ()))
    for inner in (*getattr(kind, "types", ()), *filter(None, [getattr(kind, "item_type", None)])):
        yield from of_type(prefix, inner)


def of_json(prefix, value):
    for each in value if isinstance(value, list) else ():
        yield from of_json(prefix, each)
    for key, each in value.items() if isinstance(value, dict) else ():
        yield prefix + key
        yield from of_json(f"{prefix}{key}.", each)


def of_command(path, command):
    yield path
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        for name in [f"${arguments.index(each) + 1}"] if each in arguments else each.opts + each.secondary_opts:
            yield f"{path} {name}"
            yield from (f"{path} {name}={word}" for word in getattr(each.type, "choices", ()))
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from of_command(f"{path} {name}", command.get_command(None, name))


def of_discord():
    for routes in all_routes():
        yield from (f"custom_id {custom_ids.pack(action)}" for action in routes.actions)
        for command in routes.commands:
            yield (path := f"slash /{command_list.path_of(command)}")
            for option in command.options:
                yield f"{path} {option.name}"
                yield from (f"{path} {option.name}={word}" for word in option.choices)


def of_settings(plugins):
    yield from of_type("settings ", _Top)
    for family, record in (("sources", Source), ("jobs", Job), ("checks", Check)):
        yield from of_type(f"settings {family}.", record)
        kinds = getattr(plugins, family)
        for name in kinds.names():
            yield f"settings {family}.kind={name}"
            yield from of_type(f"settings {family}[{name}].", kinds[name].options)
    yield from (f"template {key}" for key in all_templates("en") if not key.startswith("time."))


def of_doors():
    for route in Routes(None, None).app().router.routes():
        yield f"http {route.method} {route.resource.canonical}"
    yield from of_type("webhook ", deliveries._Ours)
    yield from (f"script {key}" for key in script_output._KEYS)
    for name in ("Candidate", "Event", "Deadline", "Tile"):
        yield from of_type(f"script {name.lower()}s.", getattr(script_output, f"_{name}"))
    for name, tool in TOOLS.items():
        yield f"mcp {name}"
        yield from of_type(f"mcp {name} ", tool.arguments)


def of_signature(path, function):
    """A parameter that may be given by position keeps its place."""
    named = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(named, 1):
        yield f"{path} {each.name}" + ("" if each.kind is each.KEYWORD_ONLY else f" ${place}")


def of_api():
    for name in api.__all__:
        yield f"api {name}"
        kind = getattr(api, name)
        if not issubclass(kind, Exception):
            yield from of_signature(f"api {name}", kind)
        for member, value in vars(kind).items():
            if not member.startswith("_") and isinstance(value, property | classmethod | type(of_api)):
                yield f"api {name}.{member}"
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
        names += of_json(f"json {command}: ", printed)
    return names


async def present():
    check = {"checks": [{"name": "post", "kind": "file", "path": "post.txt"}]}
    async with demo_desk(clock=lambda: datetime.fromisoformat(NOW), settings=check) as desk:
        names = [*of_command("cli dawnpost", main), *of_discord(), *of_settings(desk.plugins), *of_doors(), *of_api()]
        names += of_json("json /healthz: ", await Progress(desk, lambda: True, Pump("", None)).report())
        names += await asyncio.to_thread(of_output, desk.settings.path)
    return {name for name in names if not NOT_PROMISED.match(name)}


def recorded():
    return set(RECORD.read_text(encoding="utf-8").splitlines()) if RECORD.exists() else set()


if __name__ == "__main__":
    RECORD.write_text("".join(f"{name}\n" for name in sorted(recorded() | asyncio.run(present()))), encoding="utf-8")
