"""`/help`: what one can do, by task, made from the commands themselves."""

from collections.abc import Sequence
from functools import partial

from dawnpost.bot.routes import Call, Command, Routes
from dawnpost.core.documents import Button, Choice, Document, Menu, Row, Section, controls
from dawnpost.desk import people
from dawnpost.desk.conversations import spending
from dawnpost.desk.panels import navigation, welcome

TASKS = {
    "day": ("brief", "dashboard", "search"),
    "time": ("remind", "schedule"),
    "work": ("ticket", "report"),
    "news": ("source", "candidates"),
    "ask": ("ask", "new", "usage"),
    "memory": ("remember", "memory", "privacy", "forget-me"),
    "team": ("standup", "away", "alerts"),
    "setup": ("settings", "preferences", "import"),
}
"""The top-level commands of each task. A test fails when a command has no task."""


def routes_for(others: Sequence[Routes]) -> Routes:
    """The routes of a help that describes those others."""
    routes, commands = Routes("help"), [command for each in others for command in each.commands]
    routes.command("help")(routes.action("help")(partial(_overview, commands)))
    routes.action("help.task")(partial(_task, commands))
    routes.action("help.model")(_model)
    return routes


def _menu(call: Call, shown: str = "") -> Menu:
    choices = tuple(Choice(call.t.plain(f"help.task.{task}"), task, task == shown) for task in TASKS)
    return Menu(call.t.plain("help.pick"), "help.task", (), choices)


async def _overview(commands: Sequence[Command], call: Call) -> Document:
    t, in_dm = call.t, call.interaction.guild_id is None
    rows = [Row(t("help.line", task=task, names=names)) for task, names in TASKS.items()]
    if in_dm:
        elsewhere = sorted({each.root for each in commands if not each.in_dms})
        rows.append(Row(t("help.in_server", names=elsewhere), quiet=True))
    to_set_up = [welcome.missing(call.desk)] if call.actor.is_owner and not in_dm else []
    return Document(t("help.title"), [Section(None, rows), *to_set_up, controls([_menu(call)], [navigation.home(t)])])


async def _task(commands: Sequence[Command], call: Call) -> Document:
    t, task = call.t, call.word(0, list(TASKS))
    rows = [
        Row(t("help.usage", path=each.path, what=t(each.key)))
        for name in TASKS[task]
        for each in sorted(commands, key=lambda each: each.path)
        if each.root == name
    ]
    onward = controls([_menu(call, task)], [Button(t.plain("help.do.back"), "help")])
    return Document(t(f"help.task.{task}"), [Section(None, [Row(t(f"help.hint.{task}"))]), Section(None, rows), onward])


async def _model(call: Call) -> Document:
    """Says how to connect a model, whose key and address cannot be given in Discord."""
    desk, t = call.desk, call.t
    people.require_owner(call.actor)
    if spending.has_model(desk):
        return Document.saying(t("help.model.connected", name=desk.settings.model.name), tone="good")
    path = desk.settings.path.absolute()
    steps = [
        t("help.model.why"),
        t("help.model.key", env=str(path.with_name(".env"))),
        t("help.model.server", path=str(path)),
        t("help.model.then"),
    ]
    again = controls([Button(t.plain("help.do.again"), "help.model")])
    return Document(t("help.do.model"), [*(Section(None, [Row(step)]) for step in steps), again])
