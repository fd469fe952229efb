"""The welcome of a new desk: what is not set up yet, each with the button that sets it up."""

from datetime import timedelta

from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.desk import live, people
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import navigation
from dawnpost.desk.sources import sources
from dawnpost.state import outbox
from dawnpost.state.live_messages import Live
from dawnpost.state.sql import Sql

_TOPIC = "welcome"
KEPT_TRUE_FOR = timedelta(days=30)


def missing(desk: Desk) -> Section:
    """What the desk's first owner has not set up yet."""
    t, kinds = desk.texts, {source.kind for source in sources.visible(desk, people.operator(desk).id)}
    steps = (
        ("calendar", not kinds.isdisjoint({"calendar", "caldav"}), "settings.add", ("sources", "calendar")),
        ("feed", "feed" in kinds, "settings.add", ("sources", "feed")),
        ("model", spending.has_model(desk), "help.model", ()),
        ("team", desk.is_team, "settings.edit", ("desk", "access")),
    )
    rows = [
        Row(t(f"help.missing.{name}"), (Button(t.plain(f"help.do.{name}"), action, args),))
        for name, done, action, args in steps
        if not done
    ]
    return Section(t("help.not_set_up"), rows)


def draw(desk: Desk) -> Document:
    t = desk.texts
    onward = controls([Button(t.plain("help.do.help"), "help"), navigation.settings(t)])
    sections = [Section(None, [Row(t("help.welcome"))]), missing(desk), onward]
    return Document(t("help.welcome_title"), sections, line=t("help.welcome_line"))


async def post(desk: Desk, sql: Sql) -> None:
    await outbox.add(sql, draw(desk), desk.now(), topic=_TOPIC)


async def follow_welcome(desk: Desk) -> None:
    """Takes out of the posted welcome what has been set up since."""
    await live.keep_drawn(desk, _TOPIC, desk.now() - KEPT_TRUE_FOR, _redraw)


async def _redraw(desk: Desk, _: Live) -> Document:
    return draw(desk)
