"""What the sources for a school's learning system have in common."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from urllib.parse import urljoin

from dawnpost.core.errors import BadInput
from dawnpost.core.facts import Deadline
from dawnpost.core.secrets import Secret
from dawnpost.core.tables import Options
from dawnpost.plugins.protocols import SourceRequest
from dawnpost.plugins.web import is_web_address


class SchoolOptions(Options, kw_only=True):
    url: str
    """The school's site, which is no secret: every assignment's link starts with it."""
    token: Secret
    shared: bool = False
    """Whether the whole desk sees the token holder's work."""

    def __post_init__(self) -> None:
        if not is_web_address(self.url.strip()):
            raise BadInput("web.url_setting", name="url")
        if not self.token:
            raise BadInput("school.no_token")

    def address(self, path: str) -> str:
        """The address of a path on the school's site, also when `url` was pasted from one of its pages or its API."""
        pages = r"api/v1|webservice|my|login|courses?|calendar|profile"
        scheme, _, rest = re.split("[?#]", self.url.strip())[0].partition("://")
        root = re.sub(rf"/(?:{pages})(?:/.*)?$", "", rest.rpartition("@")[2]).rstrip("/")
        return urljoin(f"{scheme}://{root}/", path)


# How far back a school is asked, so that work stays for as long as it is open there.


LOOK_BACK = timedelta(days=365)
"""A school keeps years of finished work, and reading all of it each time would take too long."""


def first_day(request: SourceRequest) -> date:
    """The first day to ask for: a year back, or the day of the oldest work that was still open at the last read."""
    return min(request.first_day - LOOK_BACK, date.fromisoformat(request.memo.get("open_since", "9999-01-01")))


def memo(deadlines: Iterable[Deadline], request: SourceRequest) -> dict[str, str]:
    """What `first_day` needs at the next read."""
    days = [each.due.day(request.zone) for each in deadlines if each.is_open]
    return {"open_since": min(days).isoformat()} if days else {}
