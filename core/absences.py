"""Days on which a person is away, and which titles of calendar events say so."""

import re
from datetime import date

from msgspec import Struct

_STATE = (
    r"o\.?o\.?o|oof|pto|out[ -]of[ -](?:the[ -])?office|away(?![ -](?:day|game|match))"
    r"|on (?:leave|holidays?|vacation)|off sick|out sick|sick$|(?<![\w-] )(?:off|out)$|is (?:off|out)"
)
_ABSENT = re.compile(
    rf"(?<![\w-])(?:{_STATE}|vacation|holidays?|sabbatical|absent|absence|(?:days?|time|week)[ -]off|sick(?: day)?"
    r"|(?:annual|sick|parental|maternity|paternity|medical|unpaid|personal|family|bereavement) leave|leave$)(?![\w-])"
    r"|휴가|연차|월차|병가|휴무|휴직|부재|결근|공가|안식[월년]|예비군",
    re.IGNORECASE,
)
_NOT_ONE = re.compile(
    r"\b(?:plan\w*|book\w*|request\w*|approv\w+|submit|policy|deadline|due|party|sale|gifts?|cover\w*|backup"
    r"|on[ -]?call|half|1/2|morning|afternoon|back|returns?|cancell?ed|school|kids?|release|freeze)\b|\?"
    r"|신청|계획|예약|결재|승인|마감|정산|보고|반차|오전|오후|복귀|취소|대체 ?근무|대행|당직|온콜|학교|어린이집|유치원"
    r"|\d ?연차|연차 ?(?:총회|평가|회의|대회)",
    re.IGNORECASE,
)
_OF_ANOTHER = re.compile(
    rf"^(?!(?:i|i['’]?m|am|me|be|all|travel\w*)\b)[^\W\d]+(?: is|:| -)? \(?(?:{_STATE})\b|\w['’]s\b"
    r"|[가-힣](?:님|씨|팀장|과장|대리|부장|교수)|엄마|아빠|남편|아내|부모",
    re.IGNORECASE,
)
_COMPANY = re.compile(r"\b(?:with|w/|ask|contact|ping)\s.*", re.IGNORECASE)
_BARE = re.compile(r"\w+:? (?:off|out)", re.IGNORECASE)
_LONGEST_TITLE = 200


class Absence(Struct, frozen=True, kw_only=True):
    id: int = 0
    """0 for one that a calendar gave."""
    user: int
    first: date
    last: date
    private: bool = False
    """Only its user may know of it."""


def says_absent(title: str) -> bool:
    """Whether the title of an all-day event says that someone is not working."""
    title = title[:_LONGEST_TITLE]
    words = re.sub(r"^\W+|\W+$", "", title)
    return bool(_ABSENT.search(words)) and not _NOT_ONE.search(title)


def may_say_absent(title: str) -> bool:
    """Whether it is like "Sam off", which is an absence only if Sam is a member: "Kick off" is none."""
    return bool(_BARE.fullmatch(title.strip()))


def subject_of(title: str) -> str:
    """The part of such a title that may name who is away."""
    return _ABSENT.sub(" ", _COMPANY.sub("", title[:_LONGEST_TITLE]))


def is_of_another(title: str) -> bool:
    """Whether a title that names no member is still not about its calendar's owner, like "Bob OOO"."""
    return bool(_OF_ANOTHER.search(title[:_LONGEST_TITLE]))
