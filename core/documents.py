"""Output for any interface: sections, rows and actions. `bot/` fits it to Discord, and the command line prints it."""

from collections.abc import Iterable, Mapping
from typing import Literal

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import markup

Tone = Literal["plain", "good", "warning", "bad"]
Style = Literal["plain", "primary", "good", "danger"]

MOST_CHOICES = 25
"""In a menu, or in a list of suggestions."""


class Button(Struct, frozen=True, tag=True, omit_defaults=True):
    """A button. `action` and `args` are all that a click brings back, so it works after any restart."""

    label: str
    action: str
    args: tuple[str | int, ...] = ()
    style: Style = "plain"
    disabled: bool = False


class Choice(Struct, frozen=True, omit_defaults=True):
    label: str
    value: str
    selected: bool = False


class Menu(Struct, frozen=True, tag=True, omit_defaults=True):
    """A menu. What is picked is added to `args`. With `people`, it offers the server's users in place of `choices`."""

    placeholder: str
    action: str
    args: tuple[str | int, ...] = ()
    choices: tuple[Choice, ...] = ()
    people: bool = False


Control = Button | Menu


class Row(Struct, frozen=True, omit_defaults=True):
    """Text, controls or both. A lone button stands beside its text; more stand under it."""

    text: Markup | None = None
    controls: tuple[Control, ...] = ()
    quiet: bool = False
    note: Markup | None = None
    """Lesser facts about the text: a small line under it in Discord, and the rest of its line in plain text."""
    candidate: int | None = None
    """The candidate that it shows, which counts as told once the document has arrived."""
    status: str = ""
    """That candidate's mark when the row was drawn."""
    duty: str = ""
    """The key of the ticket, deadline or task that it shows."""

    def as_text(self, names: Mapping[int, str] | None = None) -> str:
        if self.text and self.note:
            return f"{markup.plain(self.text, names)} · {markup.plain(self.note, names)}"
        return markup.plain(self.text, names) if self.text else ""


class Section(Struct, frozen=True, omit_defaults=True):
    """Rows under a title. A section with no rows is left out."""

    title: Markup | None
    rows: list[Row]
    if_cut: Markup | None = None
    """Set for a model's prose, which has no bound. Where it is cut short and attached as a file, this says so."""


class File(Struct, frozen=True):
    name: str
    content: bytes


class Document(Struct, frozen=True, omit_defaults=True):
    title: Markup | None
    sections: list[Section] = []
    tone: Tone = "plain"
    pings: tuple[int, ...] = ()
    """The only users whom a mention in the text notifies."""
    files: tuple[File, ...] = ()
    """Attached to its last message; an image is shown."""
    line: Markup | None = None
    """What its push notification says, where its first words would not do. It holds only what the document does."""

    @classmethod
    def saying(cls, text: Markup, *controls: Control, tone: Tone = "plain") -> "Document":
        return cls(None, [Section(None, [Row(text, controls)])], tone)

    @classmethod
    def listing(cls, rows: list[Row], if_none: Markup) -> "Document":
        return cls(None, [Section(None, rows or [Row(if_none)])])

    def with_notice(self, text: Markup, *controls: Control) -> "Document":
        """The same document under a line that says what was just done."""
        heading = [Section(None, [Row(Markup("<b>{}</b>").format(self.title))])] if self.title else []
        return replace(self, title=None, sections=[Section(None, [Row(text, controls)]), *heading, *self.sections])

    def as_text(self, names: Mapping[int, str] | None = None) -> str:
        blocks = [markup.plain(self.title, names)] if self.title else []
        for section in self.sections:
            lines = [line for row in section.rows if row.text for line in row.as_text(names).split("\n")]
            if lines and section.title:
                lines = [markup.plain(section.title, names), *(f"  {line}" for line in lines)]
            if lines:
                blocks.append("\n".join(lines))
        return "\n\n".join(blocks)


def controls(*groups: Iterable[Control]) -> Section:
    """A section of controls alone, each group on a line of its own."""
    return Section(None, [Row(None, line) for group in groups if (line := tuple(group))])


SECRET_FIELD = "secret."
"""What is typed into a field whose name begins with this is never shown again, not even when it is refused."""


class Field(Struct, frozen=True):
    name: str
    label: str
    value: str = ""
    limit: int = 200
    long: bool = False
    required: bool = False
    hint: str = ""
    choices: tuple[Choice, ...] = ()
    """With these it is a menu, and `value` is the one that is picked."""
    note: str = ""
    """Shown under the label."""
    picks: Literal["users", "people", "channels"] | None = None
    """With this it is a picker of up to `limit`, and `value` is their ids with commas. People are users or roles."""
    roles: tuple[int, ...] = ()
    """Which of those ids are roles."""


class Form(Struct, frozen=True):
    """Up to five fields to fill in. Submitting it runs `action`."""

    title: str
    action: str
    args: tuple[str | int, ...]
    fields: tuple[Field, ...]
