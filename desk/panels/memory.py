"""The Memory panel, one memory in full, and the receipt for a new one."""

import re
from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec.structs import replace

from dawnpost.core import codec
from dawnpost.core.credentials import redact_secrets
from dawnpost.core.documents import Button, Choice, Document, Field, File, Form, Menu, Row, Section, controls
from dawnpost.core.memory.records import TEXT_LIMIT, Memory, Status, shape
from dawnpost.core.people import DESK, Actor
from dawnpost.core.tickets import LINE_LIMIT
from dawnpost.desk.conversations import spending
from dawnpost.desk.desk import Desk
from dawnpost.desk.memory import memories
from dawnpost.desk.memory.policy import Refusal
from dawnpost.desk.panels import dreaming, navigation, ticket_forms
from dawnpost.desk.panels.candidates import add_form
from dawnpost.desk.panels.navigation import Page
from dawnpost.state import memories as memory_rows
from dawnpost.state import tickets
from dawnpost.templates.texts import Texts

Tab = Literal["mine", "queue", "desk", "archive"]
TABS: tuple[Tab, ...] = ("mine", "queue", "desk", "archive")
MORE = ("dream", "export", "privacy")
PAGE_SIZE = 8
QUEUE_PAGE_SIZE = 4
_SOURCES_SHOWN = 3


def button(t: Texts, what: str, *args: str | int) -> Button:
    style: Literal["good", "danger", "plain"] = (
        "good" if what in ("accept", "add") else "danger" if what == "forget" else "plain"
    )
    return Button(t.plain(f"memory.do.{what}"), f"memory.{what}", args, style)


def back(t: Texts) -> Button:
    return Button(t.plain("memory.do.panel"), "memory")


async def panel(desk: Desk, actor: Actor, tab: Tab = "mine", page_number: int = 0) -> Document:
    t, sql = desk.texts, desk.db.read
    page = Page(page_number, QUEUE_PAGE_SIZE if tab == "queue" else PAGE_SIZE)
    audiences = [DESK] if tab == "desk" else [actor.id, DESK] if tab == "archive" and actor.is_owner else [actor.id]
    if tab == "archive":
        fetched = await memory_rows.set_aside(sql, audiences, page.size + 1, page.offset)
    else:
        status: Status = "proposed" if tab == "queue" else "active"
        fetched = await memory_rows.with_status(sql, audiences, status, page.size + 1, page.offset)
    if page.is_gone(len(fetched)):
        return await panel(desk, actor, tab)
    listed, waiting = fetched[: page.size], await memory_rows.count(sql, actor.id, "proposed")
    rows = [
        await _proposal(desk, actor, each) if tab == "queue" else Row(t("memory.line", memory=each)) for each in listed
    ]
    tabs = [
        Button(t.plain(f"memory.tab.{each}", waiting=waiting), "memory", (each,), "primary" if each == tab else "plain")
        for each in TABS
    ]
    add = [button(t, "add", tab)] if tab == "mine" or (tab == "desk" and actor.is_owner) else []
    return Document(
        t("memory.title", tab=tab),
        [
            await dreaming.question_section(desk, actor) if tab == "mine" and not page_number else Section(None, []),
            Section(None, rows or [Row(t(f"memory.empty.{tab}"))]),
            controls(
                _menu(t, listed),
                tabs,
                page.buttons(t, len(fetched), "memory", tab),
                [*add, button(t, "search"), navigation.home(t)],
                [
                    Menu(
                        t.plain("memory.do.more"),
                        "memory.more",
                        (),
                        tuple(Choice(t.plain(f"memory.do.{each}"), each) for each in MORE),
                    )
                ],
            ),
        ],
    )


async def _proposal(desk: Desk, actor: Actor, memory: Memory) -> Row:
    t, replaced = desk.texts, await memory_rows.by_ids(desk.db.read, actor.id, memory.replaces)
    answers = (button(t, "accept", memory.id, "queue"), button(t, "dismiss", memory.id))
    return Row(t("memory.proposal", memory=memory, replaced=replaced), answers)


def _menu(t: Texts, listed: Sequence[Memory]) -> list[Menu]:
    choices = tuple(Choice(each.text, str(each.id)) for each in listed)
    return [Menu(t.plain("memory.pick"), "memory.show", (), choices)] if choices else []


def found(t: Texts, query: str, listed: Sequence[Memory]) -> Document:
    rows = [Row(t("memory.line", memory=each)) for each in listed] or [Row(t("memory.none"))]
    return Document(
        t("memory.found", query=query),
        [Section(None, rows), controls(_menu(t, listed), [button(t, "search"), back(t)])],
    )


async def detail(desk: Desk, actor: Actor, memory: Memory) -> Document:
    t, sql = desk.texts, desk.db.read
    sources = dict.fromkeys([memory.provenance[0], *memory.provenance[1 - _SOURCES_SHOWN :]])
    replaced = await memory_rows.by_ids(sql, actor.id, memory.replaces[-_SOURCES_SHOWN:])
    actions, offers = [], []
    if actor.is_owner or memory.audience != DESK:
        offers = _offers(t, memory, await memories.rivals(sql, memory)) if memory.status == "active" else []
        if memory.form != "summary":
            label = t.plain(f"memory.accept.{memory.status}")
            actions += [Button(label, "memory.accept", (memory.id,), "good"), button(t, "edit", memory.id)]
        actions.append(button(t, "dismiss" if memory.status == "proposed" else "forget", memory.id))
    return Document(
        None,
        [
            Section(
                None, [Row(t("common.verbatim", text=memory.text)), Row(t("memory.facts", memory=memory), quiet=True)]
            ),
            Section(t("memory.came_from"), [Row(t("memory.source", source=each)) for each in sources]),
            Section(t("memory.replaced", memory=memory), [Row(t("memory.line", memory=each)) for each in replaced]),
            Section(None, offers),
            controls(_menu(t, replaced), [*actions, back(t)]),
        ],
    )


def _offers(t: Texts, memory: Memory, rivals: Sequence[Memory]) -> list[Row]:
    return [
        Row(t("memory.did.keep", memory=each), (button(t, "replace", each.id, memory.id),))
        for each in rivals[:_SOURCES_SHOWN]
    ]


async def forgetting(desk: Desk, memory: Memory, *, done: bool) -> list[Row]:
    """What else goes when the memory is forgotten, and what it replaced that stays. Call it beforehand."""
    t, sql = desk.texts, desk.db.read
    _, *erased = await memories.versions(sql, memory)
    replaced = await memory_rows.by_ids(
        sql, memory.audience, [old for each in (memory, *erased) for old in each.replaces]
    )
    kept = [each for each in replaced if each.status == "superseded" and each not in erased]
    return [
        *(Row(t("memory.erased_too", memory=each, done=done)) for each in erased),
        *(Row(t("memory.stays", memory=each)) for each in kept),
    ]


def receipt(t: Texts, change: memories.Change) -> Document:
    replaced = [
        Row(
            t("memory.did.replace", memory=each),
            (Button(t.plain("memory.accept.superseded"), "memory.accept", (each.id,)),),
        )
        for each in change.replaced[:_SOURCES_SHOWN]
    ]
    own = change.memory.form == "profile" and not change.memory.session
    applied = [
        Row(t("memory.did.apply", topic=topic, value=value), quiet=True)
        for topic, value in change.memory.claims.items()
        if own and topic in ("zone", "language")
    ]
    show = Button(t.plain("common.open"), "memory.show", (change.memory.id,))
    said = Row(t(f"memory.did.{change.outcome}", memory=change.memory), (show,))
    return Document(
        None, [Section(None, [said, *replaced, *_offers(t, change.memory, change.rivals), *applied])], "good"
    )


def refusal(t: Texts, refused: memories.NotAMemory, text: str, *offers: Button | None) -> Document:
    buttons = tuple(each for each in offers if each)
    offer = [Row(t("memory.quoted", text=redact_secrets(text)), buttons)] if buttons else []
    return Document(None, [Section(None, [Row(t.phrase(refused.phrase)), *offer])], "warning")


async def better_place(desk: Desk, viewer: int, refusal: Refusal, text: str, *, private: bool = True) -> Form | None:
    """The form for where the text belongs, filled in with it. A secret or a passing moment belongs in none.

    With `private`, sending the form as it is shows the text to nobody else.
    """
    t = desk.texts
    if refusal.reason in ("secret", "moment"):
        return None
    if ticket := await tickets.get(desk.db.read, viewer, refusal.ticket or 0):
        form = ticket_forms.moved_note_form(t, ticket, private=private)
    elif refusal.reason == "personal":
        form = text_form(t, "add", "mine")
    elif refusal.reason == "candidate":
        form = add_form(t, private=private)
    else:
        text = re.sub(r"(?i)^(?:remind me )?to ", "", text)  # As it follows "remember".
        form = ticket_forms.new_form(t, private=private, details=text if len(text) > LINE_LIMIT else "")
    first, *rest = form.fields
    return replace(form, fields=(replace(first, value=text[: first.limit]), *rest))


def text_form(t: Texts, what: Literal["add", "edit", "search"], *args: str | int, value: str = "") -> Form:
    field = Field("text", t.plain(f"memory.field.{what}"), value, TEXT_LIMIT, long=what != "search", required=True)
    return Form(t.plain(f"memory.do.{what}"), f"memory.{what}.submit", args, (field,))


async def export(desk: Desk, actor: Actor) -> File:
    own = await memories.profile(desk, actor.id)
    everything = {
        "profile": {"name": own.name, "timezone": own.zone, "language": own.language, "preferences": own.preferences},
        "memories": [shape(each) for each in await memory_rows.visible(desk.db.read, actor.id)],
    }
    return File("memories.json", msgspec.json.format(codec.encode_in_zone(everything, desk.zone)))


def privacy(desk: Desk) -> Document:
    t, settings = desk.texts, desk.settings
    servers = spending.servers(desk)
    values = {"memory": settings.memory, "model": bool(servers), "other": any(each.base_url for each in servers)}
    sections = [
        Section(t(f"privacy.heading.{part}"), [Row(t(f"privacy.{part}", **values))])
        for part in ("stored", "provider", "readers", "yours")
    ]
    erase = Button(t.plain("privacy.do.erase"), "memory.erase", style="danger")
    return Document(t("privacy.title"), [*sections, controls([button(t, "export"), erase, back(t)])])
