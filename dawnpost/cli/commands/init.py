"""`dawnpost init`."""

import sys
from typing import Any

import click

from dawnpost.cli.running import report, settings_path, worded_errors
from dawnpost.core.errors import Problem


@click.command("init")
@click.option("--language", metavar="en|ko", help="The desk's language.  [default: the system's]")
@click.option("--token", metavar="TOKEN", help="The bot's token. DISCORD_TOKEN keeps it out of the shell's history.")
@click.option("--guild", metavar="SERVER", help="The server's name or id.")
@click.option("--channel", metavar="CHANNEL", help="The name or id of the channel for the briefing and the dashboard.")
@click.option("--owner", "owners", metavar="ID", multiple=True, help="An owner.  [default: whoever made the bot]")
@click.option("--member", "members", metavar="ROLE", multiple=True, help="A role's name or id, or a user's id.")
@click.option("--solo", is_flag=True, help="The desk is for one person.")
@click.option("--timezone", metavar="ZONE", help="Such as Asia/Seoul.  [default: the system's]")
@click.option("--time", metavar="HH:MM", help="When the briefing comes.  [default: 07:30]")
@click.option("--calendar", metavar="URL|FILE", help="An ICS calendar.")
@click.option("--feed", metavar="URL|FILE", help="An RSS, Atom or JSON feed.")
@click.option("--ask/--no-ask", default=None, help="Ask for what the flags leave open.  [default: at a terminal]")
@click.option("--wait-seconds", "wait", type=click.IntRange(0, 86_400), help="How long the bot has to be invited.")
@click.option("--offline", is_flag=True, help="Do not call Discord; take the ids as given.")
@click.option("--force", is_flag=True, help="Replace the settings that exist, keeping a copy.")
@click.option("--api-url", metavar="URL", help="Discord's REST API, for a proxy or a stand-in.")
@click.option("--gateway-url", metavar="URL", help="Discord's gateway, likewise.")
def command(language: str | None, ask: bool | None, **flags: Any) -> None:
    """Set up a desk. It checks the bot's token, picks its channel and writes the settings."""
    from dawnpost.cli.init.interview import Flags, choose_language, interview

    with worded_errors():
        questions = choose_language(language, bool(sys.stdin and sys.stdin.isatty()) if ask is None else ask)
    try:
        interview(questions, settings_path(), Flags(**flags))
    except Problem as problem:  # Worded in the language just chosen, which no settings hold yet.
        raise SystemExit(report(questions.texts, problem, as_json=False)) from None
