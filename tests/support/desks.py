"""Desks for tests: real settings, a real database and a clock that the test moves."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from dawnpost import settings
from dawnpost.core.people import Actor
from tests.standins.discord import CHANNEL, GUILD, MEMBER, OWNER, ROLE

MONDAY = "2026-03-09T07:30:00+09:00"
THE_OWNER = Actor(OWNER, is_owner=True)
A_MEMBER = Actor(MEMBER)


class FakeClock:
    def __init__(self, at=MONDAY):
        self.set(at)

    def __call__(self):
        return self.now

    def set(self, at):
        self.now = datetime.fromisoformat(at)

    def advance(self, **amount):
        self.now += timedelta(**amount)


def settings_text(tables="", *, top="", team=True, discord="", zone="Asia/Seoul", language="en"):
    """`top` adds top-level keys, `discord` adds keys to [discord], and `tables` follows them."""
    members = [MEMBER, ROLE] if team else []
    return (
        f'timezone = "{zone}"\nlanguage = "{language}"\n{top}\n'
        f"[discord]\nguild = {GUILD}\nchannel = {CHANNEL}\nowners = [{OWNER}]\nmembers = {members}\n{discord}\n{tables}"
    )


def write_settings(folder, tables="", **keys):
    path = folder / "dawnpost.toml"
    path.write_text(settings_text(tables, **keys), encoding="utf-8")
    return path


def load_settings(folder, tables="", *, environ=None, **keys):
    return settings.load(write_settings(folder, tables, **keys), environ or {})


def entry(family, name, kind, **keys):
    """One `[[family]]` table, such as entry("jobs", "morning", "briefing", cron="30 7 * * *")."""
    values = {"name": name, "kind": kind, **keys}
    lines = (f"{key} = {json.dumps(value, default=str, ensure_ascii=False)}" for key, value in values.items())
    return "\n".join((f"[[{family}]]", *lines, ""))


MORNING = entry("jobs", "morning", "briefing", cron="30 7 * * *")


@dataclass
class FeedFile:
    """A JSON Feed on disk. An item is a title, or a mapping with any of id, title, url and summary."""

    path: Path

    def write(self, *items):
        def item(each):
            each = {"title": each} if isinstance(each, str) else each
            slug = each["title"].replace(" ", "-")
            return {"id": slug, "url": f"https://example.org/{slug}", **each}

        feed = {"version": "https://jsonfeed.org/version/1.1", "title": "News", "items": list(map(item, items))}
        self.path.write_text(json.dumps(feed), encoding="utf-8")
        return self

    def source(self, name="news", **keys):
        return entry("sources", name, "feed", path=self.path, **keys)
