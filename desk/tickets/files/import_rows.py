"""Makes a ticket of one row of a file. A value that does not fit its field is kept as text."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core import tickets as rules
from dawnpost.core.checks import Attached, clean_commit
from dawnpost.core.errors import BadInput
from dawnpost.core.imports import FiledArtifact, Order, TicketRow, Tool, Writing
from dawnpost.core.people import DESK, Actor
from dawnpost.core.tickets import COPY_LIMIT, Artifact, Status, Ticket, TicketEvent
from dawnpost.core.time import When
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.desk.tickets import artifacts, checks
from dawnpost.desk.tickets.drafts import FIELDS
from dawnpost.desk.tickets.files import sheet_dates
from dawnpost.desk.tickets.files import ticket_formats as formats
from dawnpost.desk.tickets.files.ticket_formats import FLAGS, PRIORITIES, STATUSES

T = TypeVar("T")

WRITINGS_LIMIT = 500
DATES = ("due", "opened_at", "updated_at", "closed_at", "completed", "cancelled", "archived")


@dataclass(frozen=True)
class Reading:
    """What all the rows of a file share."""

    desk: Desk
    actor: Actor
    tool: Tool
    order: Order | None
    names: Mapping[int, str]


class Kept(NamedTuple):
    field: str
    heading: str
    text: str


@dataclass
class RowReader:
    reading: Reading
    row: TicketRow
    known: Ticket | None = None
    """The ticket of this desk that the row is an export of."""
    kept: list[Kept] = field(default_factory=list)

    def keep(self, name: str, text: str = "") -> None:
        self.kept.append(Kept(name, self.row.headings.get(name, name), text or self.row.text(name)))

    async def ticket(self) -> Ticket:
        """The ticket that the row describes, without its blockers or the values that were kept as text."""
        row, desk, actor, now = self.row, self.reading.desk, self.reading.actor, self.reading.desk.now()
        self.kept += [Kept("", heading, text) for heading, text in row.spare]
        status, closed_at = self._status()
        private = self._word("private", FLAGS)
        private = bool(row.text("private")) if private is None else private
        criteria = self._lines("criteria")
        ticked = {markup.one_line(each) for each in row.items("ticked")}
        ticket = Ticket(
            id=0,
            title=self._title(),
            status=status,
            priority=self._word("priority", PRIORITIES | self.reading.tool.priorities) or "normal",
            due=self._date("due"),
            assignee=await self._assignee(status, private),
            details=markup.printable(row.text("details")).strip(),
            criteria=criteria,
            ticked=tuple(each for each in criteria if each in ticked),
            no_touch=self._lines("no_touch"),
            labels=self._labels(),
            checks=self._checks(),
            commit_hash=self._cleaned("commit", lambda text, _: clean_commit(text)),
            blocked_reason=self._cleaned("blocked_reason", rules.clean_text) if status == "blocked" else "",
            report=self._cleaned("report", rules.clean_text),
            opened_by=self._person("opened_by") or actor.id,
            opened_at=self._moment("opened_at") or now,
            updated_at=min(self._moment("updated_at") or now, now),
            closed_at=None if status in rules.ACTIVE else closed_at or now,
            audience=actor.id if private else DESK,
        )
        had_checks = ticket.checks or (self.reading.tool is formats.DAWNPOST and "checks" in row.cells)
        lines = (name for name, each in FIELDS.items() if each.clean is rules.clean_line)
        ticket = replace(ticket, **{name: self._cleaned(name, rules.clean_line) for name in lines})
        if status == "done" and (self._word("unverified", FLAGS) or had_checks):
            reason = self._cleaned("override_reason", rules.clean_text) or desk.texts.plain("transfer.no_proof")
            ticket = replace(ticket, unverified=True, override_reason=reason)
        return ticket

    def events(self) -> list[TicketEvent]:
        """The row's notes and decisions, as history events."""
        if len(self.row.writings) > WRITINGS_LIMIT:
            raise BadInput("tickets.too_many", field="note", limit=WRITINGS_LIMIT)
        return [event for each in self.row.writings for event in self.written(each)]

    def written(self, writing: Writing) -> list[TicketEvent]:
        """One note or decision as history events, split if it is long.

        An author or time that is not understood goes before the text.
        """
        author, at = self._user(writing.author), self._time(writing.at)
        unknown = ", ".join(text for text, read in ((writing.author, author), (writing.at, at)) if text and not read)
        text = markup.printable("\n".join((f"{unknown}: " * bool(unknown) + writing.text).splitlines())).strip()
        at, author = at or self.reading.desk.now(), author or self.reading.actor.id
        parts = (text[start : start + rules.TEXT_LIMIT] for start in range(0, len(text), rules.TEXT_LIMIT))
        return [TicketEvent(at, author, writing.kind, {"text": part}, _line(writing.agent)) for part in parts]

    def artifacts(self) -> list[tuple[Artifact, bytes | None]]:
        """The row's artifacts, each with the bytes that the desk keeps of it."""
        if len(self.row.artifacts) > artifacts.PER_TICKET:
            raise BadInput("tickets.too_many", field="artifacts", limit=artifacts.PER_TICKET)
        return [(self._artifact(each), each.content) for each in self.row.artifacts]

    def _artifact(self, filed: FiledArtifact) -> Artifact:
        if filed.kind == "url" and not (markup.is_link(filed.location) and len(filed.location) <= artifacts.URL_LIMIT):
            raise BadInput("ledger.bad_url", limit=artifacts.URL_LIMIT)
        if filed.sha256 and not re.fullmatch("[0-9a-f]{64}", filed.sha256):
            raise BadInput("ledger.bad_hash")
        if len(filed.content or b"") > COPY_LIMIT:
            raise BadInput("ledger.too_big", megabytes=COPY_LIMIT >> 20)
        return Artifact(
            ticket=0,
            kind=filed.kind,
            name=_line(filed.name),
            location=markup.printable(filed.location),
            final=filed.final,
            sha256=filed.sha256 if filed.content is None else hashlib.sha256(filed.content).hexdigest(),
            added_by=self._user(filed.added_by) or self.reading.actor.id,
            added_at=self._time(filed.added_at) or self.reading.desk.now(),
            agent=_line(filed.agent),
        )

    def _title(self) -> str:
        title = markup.one_line(self.row.text("title"))
        if pattern := self.reading.tool.label_in_title:
            title = markup.one_line(re.sub(pattern, "", title)) or title
        if len(title) > rules.LINE_LIMIT:
            self.keep("title")
        return _line(title)

    def _labels(self) -> tuple[str, ...]:
        tool, typed = self.reading.tool, re.split("[,;\n]", self.row.text("labels"))
        if tool.label_suffix:
            typed = [re.sub(tool.label_suffix, "", each).strip() or each.strip(" ()") for each in typed]
        if tool.label_in_title:
            typed += re.findall(tool.label_in_title, self.row.text("title"))
        return self._fitting("labels", typed, rules.clean_labels)

    def _lines(self, name: str) -> tuple[str, ...]:
        return self._fitting(name, self.row.items(name), lambda lines: rules.clean_list(lines, name))

    def _checks(self) -> tuple[Attached, ...]:
        desk, kept = self.reading.desk, self.known.checks if self.known else ()
        return self._fitting("checks", self.row.items("checks"), lambda lines: checks.read_attached(desk, lines, kept))

    def _fitting(self, name: str, items: list[str], clean: Callable[[list[str]], tuple[T, ...]]) -> tuple[T, ...]:
        """The items that the field can take."""
        fitting: tuple[T, ...] = ()
        taken, left = list[str](), []
        for item in dict.fromkeys(items):
            try:
                fitting = clean([*taken, item])
                taken = [*taken, item] if len(fitting) > len(taken) else taken
            except BadInput:
                left.append(item.strip())
        if left:
            self.keep(name, ", ".join(left))
        return fitting

    def _cleaned(self, name: str, clean: Callable[[str, str], str]) -> str:
        try:
            return clean(self.row.text(name), name) if self.row.text(name) else ""
        except BadInput:
            self.keep(name)
            return ""

    def _word(self, name: str, words: Mapping[str, T]) -> T | None:
        typed = self.row.text(name)
        if (value := formats.word(words, re.sub(r"\.0+$", "", typed))) is None and typed:
            self.keep(name)
        return value

    def _status(self) -> tuple[Status, datetime | None]:
        """The row's status, with the time of closing if the row gives one."""
        stated, stage = self._word("status", STATUSES), self._word("stage", STATUSES)
        resolution = self._word("resolution", STATUSES)
        ends = {name: self._end(name) for name in ("closed_at", "completed", "cancelled", "archived")}
        status = stated or stage or "open"
        if status in rules.ACTIVE and not (stated and (self.known or self.reading.tool.status_decides)):
            if ends["cancelled"]:
                status = "cancelled"
            elif ends["closed_at"] or ends["completed"] or resolution in ("done", "cancelled"):
                status = "done"
            elif ends["archived"]:
                self.keep("archived")
                status = "cancelled"
        if status == "done" and resolution == "cancelled":
            status = "cancelled"
        moments = (end for end in ends.values() if isinstance(end, datetime))
        return status, next(moments, None) or self._time(self.row.text("updated_at"))

    def _end(self, name: str) -> datetime | bool:
        """When the ticket ended according to this field, or only whether it did.

        A closing date that cannot be read counts; "TBD" does not.
        """
        if (flag := formats.word(FLAGS, self.row.text(name))) is not None:
            return flag
        return self._moment(name) or (name == "closed_at" and any(map(str.isdigit, self.row.text(name))))

    def _zone(self, name: str) -> tzinfo:
        if "utc" in self.row.headings[name].lower():
            return UTC
        if "zone" in self.row.cells:
            with suppress(ZoneInfoNotFoundError, ValueError, OSError):
                return ZoneInfo(self.row.text("zone"))
            self.keep("zone")
        return self.reading.desk.zone

    def _date(self, name: str) -> When | None:
        if not (typed := self.row.text(name)):
            return None
        whole_day = name == "due" and self.reading.tool.due_is_day
        when = sheet_dates.read(typed, self._zone(name), self.reading.order, whole_day=whole_day)
        if when is None:
            self.keep(name)
        return when

    def _moment(self, name: str) -> datetime | None:
        when = self._date(name)
        return when.start(self._zone(name)) if when else None

    def _time(self, typed: str) -> datetime | None:
        zone = self.reading.desk.zone
        with suppress(BadInput):
            if when := sheet_dates.read(typed, zone, self.reading.order):
                return when.start(zone)
        return None

    async def _assignee(self, status: Status, private: bool) -> int | None:
        user = self._person("assignee")
        if user is None or (self.known and user == self.known.assignee):
            return user
        may_see = not private or user == self.reading.actor.id
        if may_see and (status not in rules.ACTIVE or await people.is_member(self.reading.desk, user)):
            return user
        self.keep("assignee")
        return None

    def _person(self, name: str) -> int | None:
        """The user that a field names. Of several people, the first whom the desk knows."""
        typed = self.row.text(name)
        user = self._user(typed)
        if typed and user is None:
            self.keep(name)
        return user or next(filter(None, (self._user(each.strip()) for each in re.split("[,;\n]", typed)[:20])), None)

    def _user(self, typed: str) -> int | None:
        """Find a user by id, by name, or by either part of `Name (login)`."""
        if (match := re.fullmatch(r"(?i)(?:user:|<@!?|['@])?(\d{1,19})(?:>|\.0+)?", typed)) and int(match[1]) < 2**63:
            return int(match[1]) or None
        typed = typed.casefold().removeprefix("@")
        parts = re.fullmatch(r"([^,;\n]+) \(([^(),]+)\)", typed)
        wanted = {typed, *(parts.groups() if parts else ())} - {""}
        named = [user for user, name in self.reading.names.items() if name.casefold() in wanted]
        return named[0] if len(named) == 1 else None


def _line(text: str) -> str:
    return markup.shorten(markup.one_line(text), rules.LINE_LIMIT)


def number_key(typed: str) -> str:
    """Normalise a row's id for comparison, since a spreadsheet may write 7 as 7.0, 007 or 7E+00."""
    key = unicodedata.normalize("NFKC", typed).strip().lstrip("#'0").casefold()
    return f"{float(key):.15g}" if re.fullmatch(r"[0-9](\.[0-9]+)?e\+0[0-9]", key) else re.sub(r"\.0+$", "", key)
