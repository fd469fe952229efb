"""What was read from an imported file, as it is kept between the preview and the click."""

from typing import Literal

from msgspec import Struct

from dawnpost.core.candidates import Status
from dawnpost.core.errors import Phrase
from dawnpost.core.tickets import ArtifactKind, Priority

Order = Literal["day-first", "month-first"]


class Seen(Struct, frozen=True):
    title: str
    url: str
    status: Status
    unread_status: str = ""
    """What the file says of it that names no status, or a second one."""


class Skipped(Struct, frozen=True):
    text: str
    why: Phrase
    column: bool = False
    """It is a heading, not an entry."""


class Tool(Struct, frozen=True):
    name: str = ""
    marks: str = ""
    """The headings by which its export is known."""
    columns: dict[str, str] = {}
    """For a field, its headings in place of those in `COLUMNS`. In each row, the first that is filled counts."""
    never: str = ""
    """Headings that show a file to be something else."""
    priorities: dict[str, Priority] = {}
    status_decides: bool = False
    """A ticket that was reopened may still have its closing date."""
    due_is_day: bool = False
    """Its due dates are whole days, though written with a time."""
    label_in_title: str = ""
    """A pattern for the labels in a title."""
    label_suffix: str = ""
    """A pattern for what follows a label's name."""
    comment: str = ""
    """A pattern that parts a comment into `at`, `author` and `text`."""


class Writing(Struct, frozen=True):
    """A note or a decision, with its author and time as the file gives them."""

    kind: str
    text: str
    author: str = ""
    at: str = ""
    agent: str = ""


class FiledArtifact(Struct, frozen=True):
    kind: ArtifactKind
    name: str
    location: str = ""
    final: bool = False
    sha256: str = ""
    added_by: str = ""
    added_at: str = ""
    agent: str = ""
    content: bytes | None = None


class TicketRow(Struct, frozen=True, omit_defaults=True):
    number: int
    """As the file's owner would count: a spreadsheet's row, or a place in the JSON list."""
    cells: dict[str, list[str]]
    """By field: a JSON list's items, or the lines of any other value. Empty cells are left out."""
    headings: dict[str, str]
    """By field, as the file writes them."""
    spare: list[tuple[str, str]] = []
    """The heading and text of each cell whose field another cell has filled."""
    unread: dict[str, str] = {}
    writings: list[Writing] = []
    artifacts: list[FiledArtifact] = []

    def text(self, name: str) -> str:
        return "\n".join(self.cells.get(name, ()))

    def items(self, name: str) -> list[str]:
        return [item for item in self.cells.get(name, ()) if item.strip()]


class Remark(Struct, frozen=True):
    """What a receipt says about a row."""

    row: int
    title: str
    why: Phrase


class TicketFile(Struct, frozen=True):
    tool: Tool
    rows: list[TicketRow]
    skipped: list[Remark]
    unread_sheets: list[str]
    order: Order | None = None
