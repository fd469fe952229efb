"""The keys and values of the settings in plain words. No secret is ever among them."""

from datetime import date, datetime
from typing import Any
from urllib.parse import urlsplit

from markupsafe import Markup, escape

from dawnpost.core import markup
from dawnpost.core.credentials import redact_secrets
from dawnpost.core.dates.repeat import Repeat
from dawnpost.core.documents import Row
from dawnpost.core.errors import BadInput
from dawnpost.core.settings.edits import GENERAL, Edit, Table, unescaped, variables_in
from dawnpost.core.settings.entries import shown_name
from dawnpost.core.settings.fields import PICKED, Spec
from dawnpost.desk.desk import Desk
from dawnpost.desk.settings import forms
from dawnpost.desk.settings.changes import MASK, is_secret
from dawnpost.templates.texts import Texts

VALUE_SHOWN = 200
_UNSHOWN = ("name", "kind", "added_by", "author", "public_only")


class RoleNames(dict[int, str]):
    """The server's roles, as the bot last saw them. An id alone does not tell a role from a user."""


def _first(t: Texts, group: str, family: str, kind: str, key: str) -> str:
    """The most specific entry of `forms.toml` for a key: its kind's, its family's, or the key's own."""
    key = key.replace(".", "_")
    keys = (f"forms.{group}.{each}" for each in (f"{kind}_{key}", f"{family}_{key}", key))
    return next((t.plain(each) for each in keys if t.has(each)), "")


def label(t: Texts, family: str, kind: str, spec: Spec) -> str:
    return spec.title or _first(t, "label", family, kind, spec.key) or spec.key.replace("_", " ").capitalize()


def note(t: Texts, family: str, kind: str, spec: Spec) -> str:
    return spec.description or _first(t, "note", family, kind, spec.key)


def choice(t: Texts, family: str, key: str, value: object) -> str:
    return _first(t, "value", family, key, str(value).lower()) or str(value)


def kind_name(t: Texts, family: str, kind: str) -> str:
    named = _first(t, "kind", family, "", kind)
    return named or (t.plain("jobs.kind", kind=kind) if family == "jobs" else kind)


def title(t: Texts, family: str, name: str, table: Table) -> str:
    """What an entry is called. A job that has no name of its own is called by its words or its kind."""
    if family == GENERAL:
        return t.plain(f"configure.group.{name}")
    if family == "people":
        return ", ".join(table.get("names", ())) or t.plain("configure.one.people")
    if family == "jobs" and ("#" in name or not name or name == table.get("kind")):
        words = str(table.get("text") or table.get("title") or table.get("prompt") or "")
        return markup.shorten(markup.one_line(unescaped(words)), 60) or kind_name(t, family, table.get("kind", ""))
    return unescaped(shown_name(name) if family == "sources" else name) or t.plain(f"configure.one.{family}")


def when(t: Texts, table: Table) -> str:
    """A job's schedule in words that can be typed again."""
    try:
        if at := table.get("at"):
            moment = datetime.fromisoformat(str(at))
            return f"{moment.astimezone(t.zone) if moment.tzinfo else moment:%Y-%m-%d %H:%M}"
        if not table.get("cron"):
            return ""
        starts, until = (date.fromisoformat(str(table[key])) if key in table else None for key in ("starts", "until"))
        repeat = Repeat(table["cron"], table.get("interval", ""), starts, until)
        repeat.check()
        return t.schedule(repeat)
    except (ValueError, BadInput):  # It holds a variable, or a slip that was made by hand.
        return str(table.get("at") or table.get("cron"))


def value(desk: Desk, family: str, table: Table, spec: Spec) -> Markup:
    """A key's value, or its default."""
    t, held = desk.texts, table.get(spec.key, spec.default)
    if spec.input == "when":
        return escape(when(t, table))
    if spec.input == "audience":
        return escape(choice(t, family, "audience", "me" if table.get(forms.AUDIENCE[family]) else "desk"))
    if held in (None, "", [], ()):
        return escape(_first(t, "unset", family, table.get("kind", ""), spec.key)) or t("configure.none")
    if spec.secret or is_secret(spec, table.get("kind", ""), held):
        plain = spec.address and held != MASK and not variables_in(held)
        return escape(f"{host_of(str(held))}/{MASK}" if plain else MASK)
    each = (_one(desk, family, spec, item) for item in (held if isinstance(held, list | tuple | dict) else [held]))
    return Markup(", " if spec.input else " ").join(each)


def host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _one(desk: Desk, family: str, spec: Spec, item: Any) -> Markup:
    t = desk.texts
    if spec.input in PICKED and str(item).isdecimal():
        if role := desk.kept(RoleNames).get(int(item)):
            return t("configure.role", name=role)
        return t("configure.channel", id=int(item)) if spec.input in ("channel", "channels") else markup.user(int(item))
    if spec.input in ("switch", "choice"):
        return escape(choice(t, family, spec.key, item))
    text = redact_secrets(unescaped(str(item)), desk.settings.secrets if spec.input is None else ())
    return escape(markup.shorten(markup.one_line(text), VALUE_SHOWN))


def _shown_specs(desk: Desk, family: str, table: Table, keys: list[str]) -> list[Spec]:
    known, specs = forms.all_specs(desk, family, table), {}
    for key in (each for each in keys if each not in _UNSHOWN):
        if family == "jobs" and key in forms.SCHEDULE:
            specs["when"] = forms.WHEN
        elif key == forms.AUDIENCE.get(family):
            specs["audience"] = forms.SEEN_BY
        elif key in known:
            specs[key] = known[key]
    return list(specs.values())


def values(desk: Desk, family: str, table: Table, keys: list[str] | None = None) -> list[Row]:
    """A line for each of the keys, or for each that the table sets."""
    t, kind, rows = desk.texts, table.get("kind", ""), []
    for spec in _shown_specs(desk, family, table, list(table) if keys is None else keys):
        shown = value(desk, family, table, spec)
        rows.append(Row(t("configure.value", label=label(t, family, kind, spec), value=shown)))
    return rows


def difference(desk: Desk, edit: Edit) -> list[Row]:
    """What an edit changes: each key before and after, or all that a new or removed entry holds."""
    if edit.before is None or edit.after is None:
        return values(desk, edit.family, edit.after or edit.before or {})
    t, kind, rows = desk.texts, edit.after.get("kind", ""), []
    renamed = [forms.NAME] * (edit.new_name != edit.name)
    for spec in (*renamed, *_shown_specs(desk, edit.family, edit.after, edit.keys)):
        before, after = (value(desk, edit.family, table, spec) for table in (edit.before, edit.after))
        after = t("configure.another") if before == after and MASK in after else after
        rows.append(Row(t("configure.moved", label=label(t, edit.family, kind, spec), before=before, after=after)))
    return rows
