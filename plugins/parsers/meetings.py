"""What is kept of an invitation's text: the link to its call, its guests' names and a short description."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from dawnpost.core.markup import shorten
from dawnpost.plugins.parsers.feed_text import from_maybe_html, tidy

MOST_ATTENDEES = 10
DESCRIPTION_LENGTH = 200
_SEARCHED = 20_000
_LONGEST_LINK = 1000

_LINK = re.compile(r"""https?://[!#-&(-;=?-~]+""", re.IGNORECASE)
_WRAPPED = re.compile(
    r"https://(?:[\w-]+\.safelinks\.protection\.outlook\.com/|www\.google\.com/url)[^?]*\?(?:.*?&)?(?:url|q)=([^&]+)"
)
_DEFENDED = re.compile(r"https://urldefense\.com/v3/__(https?):/+([^*]+?)__;")
_CALL = re.compile(
    r"""https?://(?:[\w-]+\.)*(?:
        zoom(?:gov)?\.(?:us|com)/(?:j|my|w|s|wc)/ | meet\.google\.com/\w | whereby\.com/\w
      | teams\.(?:microsoft\.(?:com|us)|live\.com|cloud\.microsoft)/(?:l/meetup-join|meet)/
      | webex\.com/(?:meet/|join/|wbxmjs/|[\w./-]*[je]\.php) | (?:meet\.goto\.com|gotomeet\.me|gotomeeting\.com/join)/\w
      | chime\.aws/\d | facetime\.apple\.com/join | join\.skype\.com/\w | app\.slack\.com/huddle/ | gather\.town/app/
      | whaleon\.(?:us|naver\.com)/\w | works\.do/\w | zep\.us/play/ | (?:meet\.jit\.si|8x8\.vc)/\w )""",
    re.IGNORECASE | re.VERBOSE,
)
_OWN_SERVER = re.compile(
    r"https?://(?:(?:meet|jitsi|bbb)\.(?!google\.)[\w.-]+/\w|[\w.-]+/(?:index\.php/)?call/\w"
    r"|discord\.(?:gg|com/channels)/)",
    re.IGNORECASE,
)
_BOILERPLATE = re.compile(
    r"-::~:~|_{20}|─{10}|-{4}\( [^()]{1,20} \)-{4}|Join Zoom Meeting|Zoom 회의 참[가여]"
    r"|Join with Google Meet|Google Meet(?:으로|로) 참여"
)
"""Where the joining instructions that Meet, Teams, Apple and Zoom add begin."""


def _links(text: str) -> list[str]:
    found = []
    for written in _LINK.findall(text[:_SEARCHED].replace("&amp;", "&")):
        link = written.rstrip(".,;:!?)]}*")
        if wrapped := _WRAPPED.match(link):
            link = unquote(wrapped[1])
        elif defended := _DEFENDED.match(link):
            link = f"{defended[1]}://{defended[2]}"
        if len(link) <= _LONGEST_LINK and _LINK.fullmatch(link):
            found.append(link)
    return found


def join_url(conference: Iterable[str], location: str, *others: str) -> str:
    """The link to the call. Outside a conference field, only an address that looks like a call counts."""
    if stated := [link for text in conference for link in _links(text)]:
        return stated[0]
    links = [link for text in (location, *others) for link in _links(text)]
    return next((link for kind in (_CALL, _OWN_SERVER) for link in links if kind.match(link)), "")


def place(location: str, call: str) -> str:
    """The location without the call's link, which has a field of its own."""
    if not call:
        return location
    rest = _LINK.sub(lambda link: "" if call in _links(link[0]) else link[0], location)
    return (
        location if rest == location else " ".join(re.sub(r"[(<\[]\s*[)>\]]?\s*$", "", rest).split()).strip(" ,;:/|-")
    )


def names(people: Iterable[str]) -> tuple[str, ...]:
    """The first few, each once. Of an address only the part before the @ is kept."""
    shown = (shorten(tidy(re.sub(r"@\S+", "", name[:200])), 40) for name in people)
    return tuple(dict.fromkeys(filter(None, shown)))[:MOST_ATTENDEES]


def description(text: str) -> str:
    own = _BOILERPLATE.split(text[: 10 * DESCRIPTION_LENGTH], maxsplit=1)[0]
    return shorten(tidy(from_maybe_html(own)[: 2 * DESCRIPTION_LENGTH]), DESCRIPTION_LENGTH)
