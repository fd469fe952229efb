"""Reads who is on call from the shared calendars, where a turn is an event such as "On-call: Priya"."""

import re

from markupsafe import Markup
from msgspec import Struct

from dawnpost.core.errors import Phrase
from dawnpost.core.facts import Event
from dawnpost.core.people import DESK
from dawnpost.core.settings import Source
from dawnpost.desk import absences, people, roster
from dawnpost.desk.desk import Desk
from dawnpost.desk.roster import Member
from dawnpost.desk.sources import sources
from dawnpost.state import people as people_rows
from dawnpost.state import snapshots
from dawnpost.templates.texts import Texts

_TURN = re.compile(r"(?<![a-z])(?:on[\s_‐‑–-]?(?:call|duty)|pager(?: ?duty)?)(?![a-z])|온콜|당직|당번", re.IGNORECASE)
_BACKUP = re.compile(
    r"\b(?:back-?up|secondary|second|2nd|L2|shadow)\b|예비|백업|보조|2차|(?<![가-힣])부(?=당직|\b)", re.IGNORECASE
)
_ABOUT_IT = re.compile(
    r"\b(?:hand[\s-]?(?:over|off)|review|retro\w*|training|onboarding|sync|meeting|planning)\b"
    r"|\bcancell?ed\b|\b(?:not|no|off) on|인수\s?인계|회고|교육|회의|취소|면제|제외",
    re.IGNORECASE,
)
_RELIEVED = re.compile(
    r"\b(?:for|instead of|replac\w+|cover(?:s|ing)(?: for)?|swap\w* with|was)\s+\w+(?: (?-i:[A-Z])\w+)?"
    r"|\w+\s?(?:대신|대타)",
    re.IGNORECASE,
)
"""Names whom someone stands in for."""
_CLAUSES = re.compile(rf"[,;/|()\[\]]|\s[-–—·]\s|(?=(?:{_BACKUP.pattern})\s?:)", re.IGNORECASE)


class OnCall(Struct, frozen=True):
    turns: list[tuple[int, ...]] = []
    """Who is on call now, and then their backups. Several may share a turn."""
    doubt: Phrase | None = None
    """Why it cannot be told, or not for certain."""

    def in_words(self, t: Texts) -> list[Markup]:
        lines = [t("alerts.on_call.now", turns=self.turns)] if self.turns else []
        return lines + ([t("alerts.stand_in", why=self.doubt)] if self.doubt else [])


def calendars(desk: Desk) -> list[Source]:
    return [each for each in sources.timed(desk, DESK) if desk.settings.alerts.calendar in ("", each.name)]


async def read(desk: Desk) -> OnCall:
    """Reads the stored snapshots, so that an alert never waits for a calendar."""
    desk = desk.common
    if not (shared := calendars(desk)):
        return OnCall(doubt=Phrase.of("alerts.on_call.no_calendar", name=desk.settings.alerts.calendar))
    now, members = desk.now(), await roster.members(desk)
    stale = sources.stale_names(desk, await sources.states(desk, shared))
    events = await snapshots.events(desk.db.read, DESK, [each.name for each in shared], now, now)
    current = [
        each
        for each in events
        if _is_turn(each.fact) and each.fact.start.start(desk.zone) <= now < each.fact.ends_at(desk.zone)
    ]
    turns: list[tuple[int, ...]] = []
    doubt = None
    # Of two turns at once the shorter comes first, since it is someone covering for the other.
    shares = [
        ((is_backup, each.fact.ends_at(desk.zone) - each.fact.start.start(desk.zone)), each, named)
        for each in current
        for is_backup, named in _shares(members, each.fact.title).items()
    ]
    for _, each, named in sorted(shares, key=lambda share: share[0]):
        if not (named or turns):
            doubt = doubt or Phrase.of("alerts.on_call.unknown_name", title=each.fact.title)
        if turn := tuple([user for user in named if await can_take_a_turn(desk, user)]):
            if each.source in stale and not turns:
                doubt = doubt or Phrase.of("alerts.on_call.unread", names=[each.source])
            turns.append(turn)
    if not (turns or doubt):
        doubt = Phrase.of("alerts.on_call.unread", names=stale) if stale else Phrase.of("alerts.on_call.nobody")
    return OnCall(turns, doubt)


def _shares(members: list[Member], title: str) -> dict[bool, list[int]]:
    """The users whom a turn's title names, by whether they are backups.

    A mark without a name is about the name before it, as in "Sam (backup)", or else about those after it.
    """

    def named_in(text: str) -> list[int]:
        return [each.id for each in roster.named_in(members, f" {_TURN.sub(' ', text)}")[0]]

    if named_in(without := _RELIEVED.sub(" ", title)):
        title = without
    is_backup, before, leading = dict[int, bool](), list[int](), False
    for clause in _CLAUSES.split(title):
        named, marked = named_in(clause), bool(_BACKUP.search(clause))
        if marked and not (named or before):
            leading = True
        elif named or marked:
            before = named or before
            is_backup |= dict.fromkeys(before, marked or leading)
            leading = leading or (marked and ":" in clause)
    shares = {kind: [user for user in is_backup if is_backup[user] == kind] for kind in set(is_backup.values())}
    return shares or {bool(_BACKUP.search(title)): []}


async def can_take_a_turn(desk: Desk, user: int) -> bool:
    """Whether a user may be called for an alert. If not, their turn passes to the next in line."""
    belongs = await people_rows.get(desk.db.read, user) is None or await people.is_member(desk, user)
    return belongs and not await absences.on(desk, user)


def _is_turn(event: Event) -> bool:
    return bool(_TURN.search(event.title)) and not (event.private or _ABOUT_IT.search(event.title))
