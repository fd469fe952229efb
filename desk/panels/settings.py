"""The Settings panel: its lists, one entry with its values, and what only the settings file can change."""

import asyncio

from markupsafe import Markup

from dawnpost.core import markup
from dawnpost.core.documents import Button, Choice, Control, Document, Menu, Row, Section, controls
from dawnpost.core.people import Actor
from dawnpost.core.settings.edits import GENERAL, WEBHOOKS, Table, entries_in, name_of
from dawnpost.core.settings.models import ANTHROPIC
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import navigation
from dawnpost.desk.panels.navigation import Page
from dawnpost.desk.settings import drafts, entries, filling, forms, job_times, wording
from dawnpost.desk.settings.drafts import Draft
from dawnpost.desk.settings.entries import Found
from dawnpost.plugins.third_party.catalog import origins
from dawnpost.templates.texts import Texts

FAMILIES = ("jobs", "sources", "checks", "ticket_templates", "people", GENERAL, WEBHOOKS)
PAGE_SIZE = 6

_USUAL_FIRST = ("briefing", "reminder", "calendar", "feed", "page", "http")


def home(desk: Desk, actor: Actor) -> Document:
    t = desk.texts
    lists = [
        to_list(t, family, f"configure.family.{family}") for family in (FAMILIES if actor.is_owner else FAMILIES[:2])
    ]
    more = [Button(t.plain("configure.do.history"), "settings.history"), navigation.home(t)]
    if not actor.is_owner:
        return Document(t("configure.title"), [Section(None, [Row(t("configure.for_members"))]), controls(lists, more)])
    tools = [
        Button(t.plain("configure.one.watch"), "settings.add", (forms.WATCH,)),
        Button(t.plain("configure.family.host"), "settings.host"),
    ]
    hooks = lists[6:] if desk.settings.listener and desk.settings.listener.webhooks else []
    return Document(t("configure.title"), [controls(lists[:2], lists[2:4], [*lists[4:6], *hooks], tools, more)])


def to_list(t: Texts, family: str, label: str = "configure.do.back") -> Button:
    return Button(t.plain(label), "settings.list", (family,))


def _to_home(t: Texts) -> Button:
    return Button(t.plain("configure.do.back"), "settings")


async def _group(desk: Desk, actor: Actor, name: str) -> Section:
    table = {"timezone": desk.settings.zone.key} | (await entries.find(desk, actor, GENERAL, name)).table
    lines = (row.text for row in wording.values(desk, GENERAL, table, list(forms.GROUPS[name])) if row.text)
    return Section(None, [Row(Markup("\n").join(lines), (navigation.edit(desk.texts, GENERAL, name),))])


async def listing(desk: Desk, actor: Actor, family: str, page_number: int = 0) -> Document:
    t, page = desk.texts, Page(page_number, PAGE_SIZE)
    title = t(f"configure.family.{family}")
    if family == GENERAL:
        groups = [await _group(desk, actor, name) for name in ("general", "assistant", "alerts")]
        return Document(title, [*groups, controls([_to_home(t)])])
    rest = (await entries.listed(desk, actor, family))[page.offset :]
    if page.is_gone(len(rest)):
        return await listing(desk, actor, family)
    shown = rest[:PAGE_SIZE]
    rows = [await _row(desk, actor, family, each) for each in shown]
    sections = [Section(None, rows or [Row(t("configure.empty"))])]
    menus: list[Control] = []
    buttons = page.buttons(t, len(rest), "settings.list", family)
    if choices := tuple(Choice(wording.title(t, family, each.name, each.table), each.name) for each in shown):
        menus.append(Menu(t.plain("configure.do.pick"), "settings.open", (family,), choices))
    if kinds := forms.addable(desk, actor, family):
        kinds.sort(key=lambda each: (*_USUAL_FIRST, each).index(each))
        offered = tuple(Choice(wording.kind_name(t, family, each), each) for each in kinds)
        menus.append(Menu(t.plain("configure.do.add_kind"), "settings.add", (family,), offered))
    elif family != WEBHOOKS:
        label = t.plain("configure.do.add_names" if family == "people" else "configure.do.add")
        buttons.append(Button(label, "settings.add", (family,), "primary"))
    if family == "people":
        sections = [await _group(desk, actor, "access"), Section(None, rows)]
    if family == "sources":
        sections.append(Section(None, [Row(t("configure.opml_hint"), quiet=True)]))
    return Document(title, [*sections, controls(menus, [*buttons, _to_home(t)])])


async def _row(desk: Desk, actor: Actor, family: str, found: Found) -> Row:
    t, table = desk.texts, found.table
    title = wording.title(t, family, found.name, table)
    facts = [wording.kind_name(t, family, table["kind"])] if "kind" in table else []
    if family == "jobs":
        facts.append(wording.when((await job_times.reader_of(desk, actor, table)).texts, table))
        facts += [t.plain("configure.off")] if table.get("enabled") is False else []
    note = t.series(t("common.verbatim", text=each) for each in facts if each and each != title)
    if family == "people" and found.name.isdecimal():
        note = markup.user(int(found.name))
    text = t("configure.entry", title=title, private=forms.AUDIENCE.get(family) in table)
    return Row(text, (navigation.edit(t, family, found.name),), note=note or None)


def more_options(desk: Desk, actor: Actor, draft: Draft, action: str, *args: str) -> list[Menu]:
    """A menu of the entry's further forms, each named by its fields."""
    t, pages = desk.texts, filling.pages(desk, actor, draft)
    labels = (", ".join(wording.label(t, draft.family, draft.kind, spec) for spec in page) for page in pages)
    choices = tuple(Choice(label, str(number)) for number, label in enumerate(labels))[1:]
    return [Menu(t.plain("configure.do.more"), action, args, choices)] if choices else []


async def entry(desk: Desk, actor: Actor, draft: Draft, tried: list[Section] | None = None) -> Document:
    t, family, own = desk.texts, draft.family, (draft.family, draft.name)
    reader = await job_times.reader_of(desk, actor, draft.table)
    rows = wording.values(reader, family, draft.table)
    if forms.file_keys(desk, family, draft.table):
        rows.append(Row(t("configure.webhook_in_file" if family == WEBHOOKS else "configure.in_file"), quiet=True))
    buttons = [navigation.edit(t, *own)]
    if family in ("sources", "checks"):
        buttons.append(Button(t.plain("configure.do.try"), "settings.try", own))
    if family == "jobs" and draft.table.get("enabled") is not False:
        buttons.append(Button(t.plain("jobs.do.run"), "job.run", (draft.name,)))
    if drafts.may_rename(draft):
        buttons.append(Button(t.plain("configure.do.rename"), "settings.rename", own))
    if drafts.may_remove(desk, draft):
        buttons.append(Button(t.plain("configure.do.remove"), "settings.remove", own, "danger"))
    title, kind = wording.title(t, *own, draft.table), draft.kind and wording.kind_name(t, family, draft.kind)
    more = more_options(desk, actor, draft, "settings.edit", *own)
    return Document(
        t("configure.heading", title=title, kind=kind),
        [Section(None, rows), *(tried or ()), controls(more, [*buttons, to_list(t, family)])],
    )


async def host(desk: Desk, actor: Actor) -> Document:
    """What reaches the machine itself, by name. It leaves out addresses that may hold a key, and private entries."""
    people.require_owner(actor)
    t, settings, tables = desk.texts, desk.settings, await asyncio.to_thread(desk.file.tables)
    commands = []
    for family in ("jobs", "sources", "checks"):
        for found in await entries.listed(desk, actor, family):
            if held := forms.file_keys(desk, family, found.table):
                values = [row.text for row in wording.values(desk, family, found.table, held) if row.text]
                commands.append(Row(t("common.verbatim", text=found.name), note=t.series(values) or None))

    def named(holder: Table, family: str) -> list[str]:
        return [
            name_of(each)
            for each in entries_in(holder, family)
            if str(each.get("private_to", actor.id)) == str(actor.id)
        ]

    models = (settings.model, settings.model.fallback)
    listed = {
        "plugins": await asyncio.to_thread(origins, settings.plugin_dir),
        **{family: named(tables, family) for family in ("mcp_servers", "specialists", "runners")},
        "workspaces": named(tables.get("assistant", {}), "workspaces"),
        "listener": [f"{settings.listener.host}:{settings.listener.port}"] if settings.listener else [],
        "model": [wording.host_of(each.base_url or ANTHROPIC) for each in models if each],
        "data_dir": [str(settings.data_dir)],
    }
    rows = [
        Row(t("configure.value", label=t(f"configure.host.{key}"), value=", ".join(names) or t("configure.none")))
        for key, names in listed.items()
    ]
    sections = [
        Section(None, [Row(t("configure.host_note"), quiet=True), *rows]),
        Section(t("configure.host.commands"), commands),
    ]
    return Document(t("configure.family.host"), [*sections, controls([_to_home(t)])])
