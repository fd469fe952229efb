"""Fits a document into Components V2 messages, and a form into a modal. Only this module knows Discord's limits."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import BytesIO
from math import ceil
from typing import Any
from urllib.parse import unquote

import discord
from discord import ui
from markupsafe import Markup, escape

from dawnpost.bot import markdown
from dawnpost.bot.markdown import clip, length
from dawnpost.core import markup
from dawnpost.core.documents import MOST_CHOICES, Button, Control, Document, Field, File, Form, Menu, Row, Section

# A control's `custom_id`: `dp1:ACTION:ARG:ARG`. It holds all that a click needs, so it outlives restarts.


VERSION = "dp1"
LIMIT = 100

_QUOTED = str.maketrans({"%": "%25", ":": "%3A", "|": "%7C"})


def pack_custom_id(action: str, args: Iterable[str | int] = (), repeat: int = 0) -> str:
    """Encodes an action and its arguments as a `custom_id`.

    `repeat` tells apart controls of one message that do the same, which Discord would refuse.
    """
    text = ":".join((VERSION, action, *(str(arg).translate(_QUOTED) for arg in args))) + (
        f"|{repeat}" if repeat else ""
    )
    if len(text) > LIMIT:
        raise ValueError(f"the custom_id of {action} is longer than {LIMIT} characters")
    return text


def unpack_custom_id(custom_id: str) -> tuple[str, tuple[str, ...]] | None:
    """The action and the arguments in a `custom_id`. None for an id of another version or another program."""
    version, *parts = custom_id.partition("|")[0].split(":")
    return (parts[0], tuple(map(unquote, parts[1:]))) if version == VERSION and parts else None


COMPONENT_LIMIT = 40
TEXT_LIMIT = 4000
BYTE_LIMIT = 9000
"""Discord answers 500 to about 10,000 bytes of text, which 3,400 Korean syllables are."""
ANSWER_PARTS = 4
"""The most messages for a model's answer. The list of its changes may follow in a fifth."""
BUTTONS_IN_A_LINE = 5
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_WRITABLE = [discord.ChannelType[each] for each in ("text", "news", "public_thread", "private_thread")]

_COLOURS = {"plain": 0xF5A623, "good": 0x3BA55D, "warning": 0xE67E22, "bad": 0xED4245}
_STYLES = {
    "plain": discord.ButtonStyle.secondary,
    "primary": discord.ButtonStyle.primary,
    "good": discord.ButtonStyle.success,
    "danger": discord.ButtonStyle.danger,
}


@dataclass(slots=True)
class _Block:
    """A piece of a message: text, text with a button beside it, one line of controls, or a file."""

    text: str = ""
    controls: tuple[Control, ...] = ()
    file: File | None = None
    parted: bool = False
    """Whether it begins a section that follows another."""
    is_prose: bool = False

    @property
    def components(self) -> int:
        return bool(self.text or self.file) + (1 + len(self.controls) if self.controls else 0)

    @property
    def is_text(self) -> bool:
        return not (self.controls or self.file)


@dataclass
class _Part:
    """One message in the making. Its container is the first component."""

    ruled: bool
    """Whether a line parts the sections. Else a blank line does, which costs no components."""
    blocks: list[_Block] = field(default_factory=list)
    components: int = 1
    characters: int = 0
    size: int = 0
    """In bytes."""

    def add(self, block: _Block) -> bool:
        """Adds the block if it fits, and returns whether it did. Text joins the text before it, to save a component."""
        rule = self.ruled and block.parted and bool(self.blocks)
        joins = bool(self.blocks) and block.is_text and self.blocks[-1].is_text and not rule
        gap = "\n\n" if block.parted else "\n"
        components = self.components + rule + (0 if joins else block.components)
        characters = self.characters + length(block.text) + (len(gap) if joins else 0)
        size = self.size + len(block.text.encode()) + len(gap)
        if components > COMPONENT_LIMIT or characters > TEXT_LIMIT or size >= BYTE_LIMIT:
            return False
        self.components, self.characters, self.size = components, characters, size
        if joins:
            self.blocks[-1].text += gap + block.text
        else:
            self.blocks.append(_Block(block.text, block.controls, block.file, parted=rule))
        return True


class View(ui.LayoutView):
    """One message: a container, and the files that it shows."""

    def __init__(self, container: ui.Container["View"], files: list[File]) -> None:
        super().__init__(timeout=None)
        self.container = container
        self._files = files
        self.add_item(container)
        self.stop()  # Clicks are routed by custom_id, so discord.py need not keep the view.

    def uploads(self) -> list[discord.File]:
        return [discord.File(BytesIO(file.content), file.name) for file in self._files]


def views(document: Document) -> list[View]:
    """Lays a document out as Discord messages, as many as it takes to leave nothing out."""
    blocks = list(_blocks(document))
    parts = _fit(blocks, ruled=True)
    if len(parts) > 1:
        parts = _fit(blocks, ruled=False)
    if len(parts) > ANSWER_PARTS and (prose := next((each for each in document.sections if each.if_cut), None)):
        parts = _cut_short(blocks, prose)
    return [_view(part, _COLOURS[document.tone]) for part in parts]


def _cut_short(blocks: list[_Block], prose: Section) -> list[_Part]:
    """Fits the blocks into `ANSWER_PARTS` messages, with the start of the prose and a file that has all of it."""
    places = [place for place, block in enumerate(blocks) if block.is_prose]
    if not places:
        return _fit(blocks, ruled=False)
    file = File("answer.txt", Document(None, [prose]).as_text().encode())
    ending = [*_row(Row(prose.if_cut, quiet=True)), _Block(file=file), *blocks[places[-1] + 1 :]]
    too_many = bisect_right(places, ANSWER_PARTS, key=lambda end: len(_fit(blocks[:end] + ending, ruled=False)))
    return _fit(blocks[: places[max(too_many - 1, 0)]] + ending, ruled=False)


def _fit(blocks: list[_Block], *, ruled: bool) -> list[_Part]:
    parts = [_Part(ruled)]
    for block in blocks:
        if not parts[-1].add(block):
            parts.append(_Part(ruled))
            parts[-1].add(block)
    return parts


def mentions(document: Document) -> discord.AllowedMentions:
    """Allows the document's `pings`. One that its line mentions as a role is a role."""
    roles = [discord.Object(each) for each in document.pings if markup.role(each) in (document.line or "")]
    users = [each for each in map(discord.Object, document.pings) if each not in roles]
    return discord.AllowedMentions(everyone=False, roles=roles or False, replied_user=False, users=users)


def _blocks(document: Document) -> Iterator[_Block]:
    if document.title:
        yield from map(_Block, _texts(document.title, "### "))
    follows = False
    for section in document.sections:
        heading = [Row(Markup(f"<b>{escape(section.title)}</b>"))] if section.title and section.rows else []
        if blocks := [block for row in (*heading, *section.rows) for block in _row(row)]:
            blocks[0].parted = follows and bool(blocks[0].text)
            follows = True
        for block in blocks:
            block.is_prose = section.if_cut is not None
        yield from blocks
    yield from (_Block(file=file) for file in document.files)


def _row_texts(text: Markup, quiet: bool, note: Markup | None) -> tuple[str, ...]:
    texts = (*_texts(text, "-# " if quiet else ""), *(_texts(note, "-# ") if note else ()))
    return (whole,) if len(texts) > 1 and _fits(whole := "\n".join(texts)) else texts


def _row(row: Row) -> list[_Block]:
    blocks = [_Block(text) for text in _row_texts(row.text, row.quiet, row.note)] if row.text else []
    if not row.controls:
        return blocks
    buttons = tuple(control for control in row.controls if isinstance(control, Button))
    if blocks and len(buttons) == len(row.controls) == 1:
        blocks[-1].controls = buttons
        return blocks
    # Six buttons make two lines of three, which also suits a phone, and not five and a straggler.
    width = ceil(len(buttons) / ceil(len(buttons) / BUTTONS_IN_A_LINE)) if buttons else 1
    lines = (buttons[start : start + width] for start in range(0, len(buttons), width))
    menus = [_Block(controls=(control,)) for control in row.controls if isinstance(control, Menu)]
    return blocks + [_Block(controls=line) for line in lines] + menus


def _texts(text: Markup, prefix: str) -> list[str]:
    """Splits text into Markdown pieces that each fit.

    A prefix styles one line, so a text that has one is put on one line.
    """
    texts, run = [], ""
    for piece in markdown.pieces(text):
        if not _fits(prefix + run + piece):
            texts.append(prefix + run)
            run = ""
        run += piece.replace("\n", " ") if prefix else piece
    return [*texts, prefix + run] if run.strip() else texts


def _fits(text: str) -> bool:
    return length(text) <= TEXT_LIMIT and len(text.encode()) + len("\n\n") < BYTE_LIMIT


def _view(part: _Part, colour: int) -> View:
    repeats: dict[str, int] = {}

    def item(control: Control) -> ui.Item[View]:
        plain_id = pack_custom_id(control.action, control.args)
        repeat = repeats[plain_id] = repeats.get(plain_id, -1) + 1
        return _control(control, pack_custom_id(control.action, control.args, repeat) if repeat else plain_id)

    def child(block: _Block) -> ui.Item[View]:
        if block.file:
            address = f"attachment://{block.file.name}"
            if block.file.name.lower().endswith(_PICTURES):
                return ui.MediaGallery(discord.MediaGalleryItem(address))
            return ui.File(address)
        if not block.controls:
            return ui.TextDisplay(block.text)
        if block.text:
            return ui.Section(block.text, accessory=item(block.controls[0]))
        return ui.ActionRow(*map(item, block.controls))

    container: ui.Container[View] = ui.Container(accent_colour=colour)
    for block in part.blocks or [_Block("\u200b")]:
        if block.parted:
            container.add_item(ui.Separator())
        container.add_item(child(block))
    return View(container, [block.file for block in part.blocks if block.file])


def _control(control: Control, custom_id: str) -> ui.Item[View]:
    if isinstance(control, Button):
        label, style = clip(control.label, 80), _STYLES[control.style]
        return ui.Button(custom_id=custom_id, label=label, style=style, disabled=control.disabled)
    placeholder = clip(control.placeholder, 150)
    if control.people:
        return ui.UserSelect(custom_id=custom_id, placeholder=placeholder, min_values=0, required=False)
    options = [
        discord.SelectOption(label=clip(choice.label, 100) or "…", value=choice.value, default=choice.selected)
        for choice in control.choices[:MOST_CHOICES]
    ]
    return ui.Select(custom_id=custom_id, placeholder=placeholder, options=options)


def _picker(field: Field) -> ui.Item[ui.Modal]:
    def chosen(number: int) -> discord.SelectDefaultValue:
        kind = "channel" if field.picks == "channels" else "role" if number in field.roles else "user"
        return discord.SelectDefaultValue(id=number, type=discord.SelectDefaultValueType[kind])

    common: dict[str, Any] = {
        "custom_id": field.name,
        "required": field.required,
        "min_values": int(field.required),
        "max_values": field.limit,
        "default_values": [chosen(int(each)) for each in field.value.split(",") if each.isdecimal()],
    }
    if field.picks == "channels":
        return ui.ChannelSelect(channel_types=_WRITABLE, **common)
    return ui.MentionableSelect(**common) if field.picks == "people" else ui.UserSelect(**common)


def _box(field: Field) -> ui.Item[ui.Modal]:
    if field.picks:
        return _picker(field)
    if field.choices:
        options = [
            discord.SelectOption(label=clip(each.label, 100), value=each.value, default=each.value == field.value)
            for each in field.choices
        ]
        return ui.Select(custom_id=field.name, options=options, required=True)
    return ui.TextInput(
        custom_id=field.name,
        style=discord.TextStyle.long if field.long else discord.TextStyle.short,
        default=clip(field.value, TEXT_LIMIT) or None,
        placeholder=clip(field.hint, 100) or None,
        required=field.required,
        max_length=min(max(field.limit, length(field.value)), TEXT_LIMIT),
    )


def modal(form: Form) -> ui.Modal:
    shown = ui.Modal(title=clip(form.title, 45), custom_id=pack_custom_id(form.action, form.args), timeout=None)
    for each in form.fields:
        shown.add_item(
            ui.Label(text=clip(each.label, 45), description=clip(each.note, 100) or None, component=_box(each))
        )
    shown.stop()
    return shown
