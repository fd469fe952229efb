"""What a plugin may import. What docs/reference/plugins.md shows of it keeps working in later releases."""

from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.errors import Phrase, SourceError
from dawnpost.core.facts import Deadline, Event, Finding, Harvest, LoggedError, Task, Tile
from dawnpost.core.secrets import Secret
from dawnpost.core.settings.fields import FileOnly
from dawnpost.core.tables import Options
from dawnpost.core.time import When
from dawnpost.plugins.protocols import (
    CheckKind,
    CheckRequest,
    JobKind,
    Line,
    Note,
    NoteRequest,
    OpenTicket,
    Panel,
    SourceKind,
    SourceRequest,
    Verdict,
)
from dawnpost.plugins.tools.protocol import Arguments, Tool, ToolRequest, ToolResult
from dawnpost.plugins.web import Reply, Web

__all__ = [
    "Arguments",
    "CheckKind",
    "CheckRequest",
    "Deadline",
    "Event",
    "EvidenceItem",
    "FileOnly",
    "Finding",
    "Harvest",
    "JobKind",
    "Line",
    "LoggedError",
    "Note",
    "NoteRequest",
    "OpenTicket",
    "Options",
    "Panel",
    "Phrase",
    "Reply",
    "Secret",
    "SourceError",
    "SourceKind",
    "SourceRequest",
    "Task",
    "Tile",
    "Tool",
    "ToolRequest",
    "ToolResult",
    "Verdict",
    "Web",
    "When",
]
