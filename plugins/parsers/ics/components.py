"""Splits the bytes of an iCalendar file into events and zone definitions, without reading their values.

A value is read only when it is asked for, so a broken one costs one event, and years of past events cost little.
"""

import re
from dataclasses import dataclass, field

from dawnpost.core.text import decode_text

CONFERENCE_FIELDS = (
    "CONFERENCE",
    "X-GOOGLE-CONFERENCE",
    "X-GOOGLE-HANGOUT",
    "X-MICROSOFT-SKYPETEAMSMEETINGURL",
    "X-MICROSOFT-ONLINEMEETINGEXTERNALLINK",
)

_FOLD = r"[\r\n]{1,4}[ \t]"
_INDENTED_EVENT = re.compile(rb"\n[ \t]+BEGIN:VEVENT\r?\n")
_INDENT = re.compile(rb"(?m)^[ \t]+(?=[A-Z][A-Z-]+[;:])")
_WANTED_LINE = re.compile(
    r"\n\ufeff?(BEGIN|END|UID|SEQUENCE|DTSTAMP|LAST-MODIFIED|SUMMARY|LOCATION|URL|CLASS|STATUS|DTSTART|DTEND|DURATION"
    r"|RRULE|EXRULE|RDATE|EXDATE|RECURRENCE-ID|TZID|TZOFFSETFROM|TZOFFSETTO|X-WR-TIMEZONE|X-MICROSOFT-CDO-ALLDAYEVENT"
    r"|ATTENDEE|ORGANIZER|DESCRIPTION|X-ALT-DESC|TRANSP|X-MICROSOFT-CDO-BUSYSTATUS|X-WR-CALNAME"
    rf"|{'|'.join(CONFERENCE_FIELDS)})"
    r"[ \t]*([;:].*)",
    re.IGNORECASE | re.ASCII,
)
_PARAMETERS = re.compile(r'(?:"[^"]*"|[^:"])*+:')
_PARAMETER = re.compile(r';\s*([\w-]+)=(?:"([^"]*)"|((?:\\.|[^;:])*))')
_ESCAPE = re.compile(r'\\([\\,;:"nN])')
_TOP_LEVEL = ("VEVENT", "VTIMEZONE", "VTODO", "VJOURNAL", "VFREEBUSY")


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: "\n" if match[1] in "nN" else match[1], text)


def value_of(line: str) -> str:
    parameters = None if line[0] == ":" else _PARAMETERS.match(line)
    return (line[parameters.end() :] if parameters else line.partition(":")[2]).strip()


def parameters(line: str) -> dict[str, str]:
    head = _PARAMETERS.match(line)
    return {name.upper(): quoted or bare.strip() for name, quoted, bare in _PARAMETER.findall(head[0] if head else "")}


@dataclass(slots=True, eq=False)
class Component:
    kind: str
    lines: dict[str, list[str]] = field(default_factory=dict)
    """By property name, what follows that name: the parameters, a colon and the value."""
    children: list["Component"] = field(default_factory=list)

    def values(self, name: str) -> list[str]:
        return [value for line in self.lines.get(name, ()) if (value := value_of(line))]

    def value(self, name: str) -> str:
        return value_of(self.lines[name][0]) if name in self.lines else ""

    def text(self, name: str) -> str:
        """The value as one line of plain text."""
        return " ".join(unescape(self.value(name)).split())

    def parts(self, kind: str) -> list["Component"]:
        return [child for child in self.children if child.kind == kind]


def _unfolded(data: bytes) -> str:
    if b"\0" in data[:40]:  # UTF-16 or UTF-32, where a line break is not one byte.
        data = decode_text(data).encode()
    if _INDENTED_EVENT.search(data):  # Typed by hand; the indents would read as folds.
        data = _INDENT.sub(b"", data)
    # Before decoding, because writers fold in the middle of a character.
    text = decode_text(re.sub(_FOLD.encode(), b"", data))
    return "\n" + text.lstrip().replace("\r", "\n")


def read_calendars(data: bytes) -> tuple[list[Component], bool]:
    """The file's VCALENDARs, and whether it is whole. An event that the file's end cuts off is left out."""
    calendars: list[Component] = []
    path: list[Component] = []
    whole = True

    def close(depth: int) -> None:
        while len(path) > depth:
            closed = path.pop()
            (path[-1].children if path else calendars).append(closed)

    def cut_off() -> None:
        del path[1:]
        close(0)

    for match in _WANTED_LINE.finditer(_unfolded(data)):
        name, line = match[1].upper(), match[2]
        if name not in ("BEGIN", "END"):
            if path:
                path[-1].lines.setdefault(name, []).append(line)
            continue
        kind = value_of(line).upper()
        if name == "END":
            if kind == "VCALENDARBEGIN:VCALENDAR":  # Files joined with no line break between them.
                close(0)
                path.append(Component("VCALENDAR"))
            elif kind in (kinds := [component.kind for component in path[:8]]):
                close(kinds.index(kind))
            elif kind == "VEVENT" and path:  # Its BEGIN is lost, so it stands as an event that cannot be read.
                path[0].children.append(Component(kind))
        elif kind == "VCALENDAR":
            whole = whole and not path
            cut_off()
            path.append(Component(kind))
        elif kind in _TOP_LEVEL:
            close(1)
            path[:] = [path[0] if path else Component("VCALENDAR"), Component(kind)]
        elif path:
            path.append(Component(kind))
    whole = whole and not path
    cut_off()
    return calendars, whole
