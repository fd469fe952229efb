"""Turns a `json` source's document into facts. It runs in a parser child."""

import json
import re
import unicodedata
from datetime import UTC, date, datetime
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, get_args
from zoneinfo import ZoneInfo

from msgspec import Struct

from dawnpost.core.agenda import says_cancelled
from dawnpost.core.errors import Phrase, SourceError
from dawnpost.core.facts import Deadline, Event, Finding, Harvest, Submission, Tile, TileState
from dawnpost.core.markup import one_line, shorten, without_colours
from dawnpost.core.text import decode_text
from dawnpost.core.time import When
from dawnpost.plugins.parsers import meetings
from dawnpost.plugins.payload import Payload
from dawnpost.plugins.records import Records

MOST_RECORDS = 10_000
MOST_TILES = 10
TEXT_LENGTH = 300

_YEAR_FIRST = re.compile(r"^(\d{4})[-./] ?(\d\d?)[-./] ?(\d\d?)\.?(?!\d)")
_LISTS = ("candidates", "events", "deadlines", "tiles")
_KEYS = (*_LISTS, "captured_at")
_MARKS = ("private", "privacy", "confidential", "secret", "sensitive", "비공개")
_LEVELS = ("public", "visibility", "class", "sensitivity", "access")
"""Keys that make a record private only with certain values."""
_NO = ("false", "0", "no", "n", "off", "아니오", "아니요")


class _Titled(Struct, kw_only=True):
    title: str
    url: str = ""
    id: str | int = ""

    def __post_init__(self) -> None:
        self.title, self.url, self.id = _line(self.title), self.url.strip(), str(self.id)
        if not self.title:
            raise ValueError("`title` is empty")


class _Candidate(_Titled, kw_only=True):
    summary: str = ""
    version: str | int = ""


class _Event(_Titled, kw_only=True):
    start: str
    end: str = ""
    location: str = ""
    private: bool = False
    free: Any = False
    join_url: Any = ""
    attendees: Any = None
    description: Any = ""
    """A script may have other uses for these four keys, so a value of another shape is ignored."""


class _Deadline(_Titled, kw_only=True):
    due: str
    submission: str = "unknown"
    course: str = ""


class _Tile(_Titled, kw_only=True):
    state: str
    text: str = ""


def parse(payload: Payload, first_day: str, last_day: str, zone_name: str, private: bool = False) -> Harvest:
    """Reads a script's JSON into facts.

    Unless the source is `private`, a private record is left out; an event stays, since it can be shown as "Busy".
    """
    (pages, cut), zone, records = _pages(payload), ZoneInfo(zone_name), Records()
    document, held_back = pages[0], list[object]()
    first, last = date.fromisoformat(first_day), date.fromisoformat(last_day)

    def event(given: _Event) -> Event | None:
        start, end = _when(given.start, zone), _when(given.end, zone) if given.end.strip() else None
        if end and (end.all_day != start.all_day or end.start(zone) < start.start(zone)):
            raise ValueError("`end` is before `start`, or only one has a time")
        if start.day(zone) > last or (end or start).day(zone) < first or says_cancelled(given.title):
            return None
        more: dict[str, Any] = {"url": given.url, "private": given.private, **_details(given)}
        return Event(title=given.title, start=start, end=None if end == start else end, key=str(given.id), **more)

    def deadline(given: _Deadline) -> Deadline | None:
        due, submission = _when(given.due, zone), _word("submission", given.submission or "unknown", Submission)
        more: dict[str, Any] = {"submission": submission, "course": _line(given.course), "url": given.url}
        work, day = Deadline(title=given.title, due=due, key=str(given.id), **more), due.day(zone)
        return work if day <= last and (day >= first or work.is_open) else None

    def listed(key: str) -> list[Any]:
        items = [item for page in pages for item in _records(page, key)]
        if len(items) > (limit := MOST_TILES if key == "tiles" else MOST_RECORDS):
            raise SourceError("script.too_many", name=key, limit=limit)
        if private or key == "events":
            return items
        held_back.extend(item for item in items if isinstance(item, dict) and item["private"])
        return [item for item in items if not (isinstance(item, dict) and item["private"])]

    return Harvest(
        findings=records.read(listed("candidates"), _Candidate, _finding, "candidates"),
        events=records.read(listed("events"), _Event, event, "events"),
        deadlines=records.read(listed("deadlines"), _Deadline, deadline, "deadlines"),
        tiles=records.read(listed("tiles"), _Tile, _tile, "tiles"),
        problems=records.problems()
        + _misspellings(document)
        + cut
        + [Phrase.of("script.held_back", count=len(held_back))] * bool(held_back),
        captured_at=_captured_at(document.get("captured_at"), zone) or payload.modified,
    )


def _pages(payload: Payload) -> tuple[list[dict[str, Any]], list[Phrase]]:
    """The pages up to the first that cannot be read, and why that is so."""
    pages, why = [_document(payload)], payload.cut
    try:
        for each in payload.following:
            pages.append(_document(each))
    except SourceError as error:
        why = error.phrase
    return pages, [Phrase.of("script.more_pages", number=len(pages) + 1, why=why)] if why else []


def _records(page: dict[str, Any], key: str) -> list[Any]:
    """A page's records under a key, each with `private` as a plain boolean, which a mark on the page sets too."""
    value, whole = page.get(key), _is_private(page)
    items = value if isinstance(value, list) else [] if value is None else [value]
    return [item | {"private": whole or _is_private(item)} if isinstance(item, dict) else item for item in items]


def _is_private(record: dict[str, Any]) -> bool:
    """Whether a record is private.

    In doubt it is: a key need only be near a mark, and any value but a plain no counts.
    """

    def says_so(mark: str, value: str) -> bool:
        if mark == "public":
            return value in _NO
        if mark in _LEVELS:
            return value in _MARKS
        return value not in (*_NO, "", "none", "public", "default", "공개")

    return any(says_so(mark, str(value).strip().lower()) for key, value in record.items() if (mark := _mark(key)))


@lru_cache(maxsize=1000)
def _mark(key: str) -> str:
    word = re.sub(r"^is|[\W_]", "", unicodedata.normalize("NFKC", key[:40]).strip().lower())
    return word if word in _LEVELS else next(iter(get_close_matches(word, _MARKS, 1, 0.8)), "")


def _document(payload: Payload) -> dict[str, Any]:
    text = decode_text(payload.data).rstrip("\x00\x1a")
    if not text.strip():
        raise SourceError("script.empty")
    try:
        document = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise SourceError("script.not_json", line=error.lineno, column=error.colno) from None
    except (RecursionError, ValueError):
        raise SourceError("script.wrong_shape") from None
    if isinstance(document, list):
        return {"candidates": document}
    if not isinstance(document, dict) or (document.keys() - {"captured_at"} and document.keys().isdisjoint(_LISTS)):
        raise SourceError("script.wrong_shape")
    return document


def _misspellings(document: dict[str, Any]) -> list[Phrase]:
    """Warnings for keys that are nearly ours, which would otherwise be lost in silence. Other keys are ignored."""
    absent = [key for key in _KEYS if key not in document]
    return [
        Phrase.of("script.misspelt", name=key, nearest=near[0])
        for key in document
        if key not in _KEYS and len(key) < 20 and (near := get_close_matches(key.strip().lower(), absent, 1, 0.8))
    ]


def _line(text: str) -> str:
    return shorten(one_line(without_colours(text)), TEXT_LENGTH)


def _word(name: str, text: str, choices: object) -> Any:
    """One of a `Literal`'s words, as a page might have spelt it: "Not submitted"."""
    word = "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower()))
    if word not in get_args(choices):
        raise ValueError(f"`{name}` is not one of {', '.join(get_args(choices))}")
    return word


def _when(text: str, zone: ZoneInfo) -> When:
    """Reads a date or time. The year must come first, since 3/4 is two different days."""
    text = _YEAR_FIRST.sub(lambda day: f"{day[1]}-{day[2]:0>2}-{day[3]:0>2}", text.strip())
    try:
        if re.fullmatch(r"\d{4}-?\d\d-?\d\d", text):
            return When(date.fromisoformat(text))
        moment = datetime.fromisoformat(text if re.match(r"\d{4}-?\d\d-?\d\d[Tt ]", text) else "")
    except ValueError:
        raise ValueError(f"“{text[:30]}” is not like 2026-03-09 or 2026-03-09T23:59+09:00") from None
    return When(moment.replace(tzinfo=moment.tzinfo or zone))


def _captured_at(value: object, zone: ZoneInfo) -> datetime | None:
    try:
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value, UTC)
        return None if value is None else _when(str(value), zone).start(zone)
    except (ValueError, OverflowError, OSError):  # Facts of unknown age must not pass for fresh.
        raise SourceError("script.bad_captured_at") from None


def _details(given: _Event) -> dict[str, Any]:
    stated, notes = (text if isinstance(text, str) else "" for text in (given.join_url, given.description))
    people = given.attendees if isinstance(given.attendees, list) else []
    call = meetings.join_url([stated], given.location, given.url, notes)
    return {
        "location": _line(meetings.place(given.location, call)),
        "free": given.free is True,
        "join_url": call,
        "attendees": meetings.names(name for name in people if isinstance(name, str)),
        "description": meetings.description(notes),
    }


def _finding(given: _Candidate) -> Finding:
    tracked = {"version": version} if (version := _line(str(given.version))) else {}
    return Finding(title=given.title, url=given.url, guid=str(given.id), summary=_line(given.summary), tracked=tracked)


def _tile(given: _Tile) -> Tile:
    return Tile(title=given.title, state=_word("state", given.state, TileState), text=_line(given.text), url=given.url)
