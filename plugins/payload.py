"""What is handed to a parser. It is apart from the code that fetches it, which a parser's process has no use for."""

from dataclasses import dataclass, field
from datetime import datetime

from dawnpost.core.errors import Phrase


@dataclass(frozen=True)
class Payload:
    """A document as a parser gets it."""

    data: bytes = field(repr=False)
    url: str = ""
    """For resolving relative links: where the document is, less whatever may be secret. Empty for a file."""
    modified: datetime | None = None
    page: str = ""
    """The same with the document's own name, which a link such as `?id=3` needs."""
    following: tuple["Payload", ...] = ()
    """The next pages, for a source that reads them."""
    cut: Phrase | None = None
    """Why a further page that the server named was not read."""


@dataclass(frozen=True)
class PageList:
    """A list on a web page, as a parser hands it back."""

    selector: str
    rows: int
    first_title: str
