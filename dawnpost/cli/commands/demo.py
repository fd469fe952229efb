"""`demo` and `eval`, which both use the sample desk."""

import asyncio
import logging
import os
import signal
import sys
from contextlib import suppress
from importlib.util import find_spec

import click
from msgspec.structs import asdict

from dawnpost.cli.running import Output, on_desk
from dawnpost.core.assistant.traces import Usage
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.people import Actor
from dawnpost.core.settings import Language
from dawnpost.desk.desk import Desk
from dawnpost.logs import start_logging
from dawnpost.settings_file import local_zone

_EXTRA = ("simcord", "markdown_it", "linkify_it", "regex", "PIL")


def _open_browser(url: str) -> None:
    """Open the URL on a thread, as that may block.

    Skipped with no screen, where a text browser would take over the terminal.
    """
    import threading
    import webbrowser

    if sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


async def _show(language: Language, print_only: bool, browser: bool) -> None:
    from dawnpost.demo.desk import demo_desk
    from dawnpost.demo.scene import Scene
    from dawnpost.desk.panels.briefing import draw
    from dawnpost.desk.today import briefing
    from dawnpost.state import people

    if task := asyncio.current_task():
        with suppress(NotImplementedError, RuntimeError):  # Windows has Ctrl-C alone.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    async with demo_desk(language, zone=local_zone() or "UTC") as desk:
        t = desk.texts
        click.echo(draw(t, await briefing.on_request(desk, Scene.OWNER)).as_text(await people.names(desk.db.read)))
        if print_only:
            return
        if not all(map(find_spec, _EXTRA)):
            click.echo("\n" + t.plain("demo.install"))
            return
        from dawnpost.demo.preview import previewing

        async with previewing(desk) as preview:
            click.echo("\n" + t.plain("demo.running", url=preview.url))
            if browser:
                _open_browser(preview.url)
            await preview.wait_closed()


@click.command("demo")
@click.option("--language", type=click.Choice(["en", "ko"]), default="en", help="Of the bot and the samples.")
@click.option("--print", "print_only", is_flag=True, help="Print the briefing and exit.")
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
def demo_command(language: Language, print_only: bool, no_browser: bool) -> None:
    """Try the bot in a browser, on sample data.

    It needs no token, reads none of your settings, and works in a temporary folder that it removes when it stops.
    """
    # One sample source is down on purpose, and the briefing says so.
    start_logging((), logging.ERROR)
    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(_show(language, print_only, not no_browser))


@click.command("eval")
@on_desk
async def eval_command(desk: Desk, actor: Actor) -> Output:
    """Score your model on a few questions. They are about the demo's sample desk, and code does the scoring.

    It spends from today's budget. Exit status 1 means that an answer missed something.

    """
    from dawnpost.demo import eval_cases, evaluation

    t, total, scores = desk.texts, len(eval_cases.CASES), []
    with click.progressbar(length=total, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        async for score in evaluation.scores(desk, actor):
            scores.append(score)
            bar.update(1)
    passed, usage = sum(each.passed for each in scores), sum((each.usage for each in scores), Usage())
    summary = {"model": desk.settings.model.name, "passed": passed, "total": total, "usage": usage}
    cases = [asdict(each) | {"missed": [t.plain_phrase(why) for why in each.missed]} for each in scores]
    rows = [Row(t("eval.line", score=each)) for each in scores]
    document = Document(None, [Section(None, rows), Section(None, [Row(t("eval.summary", **summary))])])
    return Output(summary | {"cases": cases}, lambda: document, int(passed < total))
