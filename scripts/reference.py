"""Writes the reference's tables of commands from the code: python -m scripts.reference

A page asks for a table with a pair of comments, which names commands or groups of them:

    <!-- commands: ticket, candidates ticket -->
    <!-- end -->

Each command, in Discord or on the command line, is listed on the page that names it most exactly.
"""

import re
from pathlib import Path

import click

from dawnpost.bot import command_list
from dawnpost.bot.command_list import ROUTES
from dawnpost.cli.main import main

REFERENCE = Path(__file__).parents[1] / "docs" / "reference"
BLOCK = re.compile(r"(<!-- commands: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)
COMMON = {"--json", "--at", "--as"}
"""Options that commands.md explains once."""


def slash_commands():
    """Maps each slash command's path to its usage and description, as Discord is told them."""
    found = {}
    for root in command_list.payload(ROUTES):
        if root["type"] != 1:
            continue
        below = {f"{root['name']} {each['name']}": each for each in root["options"] if each["type"] == 1}
        for path, command in (below or {root["name"]: root}).items():
            options = [each["name"] if each["required"] else f"[{each['name']}]" for each in command["options"]]
            found[path] = " ".join([f"/{path}", *options]), command["description"]
    return found


def terminal_commands(group=main, prefix=""):
    """Maps each path of the command line to its click command."""
    found = {}
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            found |= terminal_commands(command, f"{prefix}{name} ")
        else:
            found[prefix + name] = command
    return found


def usage(path, command):
    words = ["dawnpost", path]
    for each in command.params:
        if isinstance(each, click.Argument):
            name = "/".join(getattr(each.type, "choices", ())) or each.name.upper()
            words.append(name if each.required else f"[{name}]")
        elif not (each.hidden or COMMON & {*each.opts}):
            words.append(f"[{'/'.join(each.opts + each.secondary_opts)}]")
    return " ".join(words)


def rows():
    """Maps each command's path to its table row. A path that both interfaces have gets one row."""
    slash = slash_commands()
    terminal = {path: (usage(path, each), each.get_short_help_str(200)) for path, each in terminal_commands().items()}
    found = {}
    for path in sorted({*slash, *terminal}):
        ways = [each[path] for each in (slash, terminal) if path in each]
        found[path] = f"| {'<br>'.join(f'`{typed}`' for typed, _ in ways)} | {ways[0][1].rstrip('.')} |\n"
    return found


def pages():
    """Maps each page of the reference to its text with fresh tables."""
    texts = {page: page.read_text(encoding="utf-8") for page in sorted(REFERENCE.glob("*.md"))}
    tables = {name: "" for text in texts.values() for block in BLOCK.finditer(text) for name in block[2].split(", ")}
    for path, row in rows().items():
        names = [name for name in tables if f"{path} ".startswith(f"{name} ")]
        if not names:
            raise SystemExit(f"No page lists “{path}”. Add it to a <!-- commands: … --> line in docs/reference/.")
        tables[max(names, key=len)] += row

    def filled(block):
        body = "".join(tables[name] for name in block[2].split(", "))
        return f"{block[1]}| Command | Does |\n|---|---|\n{body}{block[3]}"

    return {page: BLOCK.sub(filled, text) for page, text in texts.items()}


if __name__ == "__main__":
    for page, text in pages().items():
        if text != page.read_text(encoding="utf-8"):
            page.write_text(text, encoding="utf-8")
            print(f"Updated {page.name}")
