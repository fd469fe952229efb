"""The `dawnpost` command. A subcommand's module is imported only when it is used or listed."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import click

from dawnpost.core.tables import nearest

_COMMANDS = {
    "agenda": "brief:agenda_command",
    "alerts": "alerts:command",
    "ask": "ask:ask_command",
    "away": "standup:away_command",
    "backup": "backup:backup_command",
    "brief": "brief:brief_command",
    "candidates": "candidates:command",
    "dashboard": "brief:dashboard_command",
    "demo": "demo:demo_command",
    "doctor": "doctor:command",
    "eval": "demo:eval_command",
    "export": "backup:export_command",
    "github": "github:command",
    "history": "history:command",
    "import": "import:command",
    "init": "init:command",
    "jobs": "jobs:command",
    "mcp": "run:mcp_command",
    "memory": "memory:command",
    "remind": "remind:command",
    "report": "report:command",
    "restore": "backup:restore_command",
    "run": "run:run_command",
    "search": "search:command",
    "source": "source:command",
    "standup": "standup:command",
    "ticket": "ticket:command",
    "trace": "ask:trace_command",
}
"""Where each command is in `cli.commands`. Only the one that is called is imported."""


@contextmanager
def _wrong_calls_as_json(ctx: click.Context) -> Iterator[None]:
    """With `--json`, print usage errors as JSON too, so that standard output is always one JSON value."""
    try:
        yield
    except click.UsageError as error:
        if ctx.meta["json"]:
            click.echo(json.dumps({"error": error.format_message()}))
        raise


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["json"] = "--json" in args
        with _wrong_calls_as_json(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _wrong_calls_as_json(ctx):
            return super().invoke(ctx)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Find a command, or suggest the nearest name. Click suggests only among loaded commands, and here none is."""
        name, names = args[0], self.list_commands(ctx)
        if name not in names and not ctx.resilient_parsing and (near := nearest(name, names)):
            ctx.fail(f"No such command {name!r}. Did you mean {near!r}?")
        return super().resolve_command(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module, name = _COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"dawnpost.cli.commands.{module}"), name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option("--config", type=click.Path(path_type=Path), metavar="FILE", help="The settings file.")
@click.option("--as", "user", type=click.IntRange(1), metavar="USER_ID", help="Act as this user, not as an owner.")
@click.version_option(package_name="dawnpost")
def main(config: Path | None, user: int | None) -> None:
    """The operations desk in your Discord server. Try `dawnpost demo`; set up with `dawnpost init`."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
