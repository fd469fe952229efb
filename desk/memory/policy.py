"""The `PromotionPolicy`: whether a sentence will still be true in a week and, if not, where it belongs instead.

Rules find what has an exact shape, such as a secret or a ticket's number. A classifier weighs the rest.
"""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from dawnpost.core.credentials import holds_secret, holds_token
from dawnpost.desk.memory.classifier import Classifier, Kind

Reason = Kind | Literal["secret", "personal"]


class Refusal(Struct, frozen=True):
    reason: Reason
    ticket: int | None = None
    """The ticket that the sentence names."""
    certainty: Literal["final", "clear", "likely"] = "clear"
    """The user may overrule any but a final one, which is for a token."""


_HABIT = r"\b(?:always|every|usually|whenever)\b|항상|언제나|보통|매일|매주|매달|매월|매년|매번|마다"
_JUST_NOW = (
    r"\b(?:today|yesterday|this (?:morning|afternoon|evening)|last night|right now|at the moment)\b|오늘|어제|방금|지금"
)
_TICKET = (
    r"(?:\b(?:ticket|issue|task|bug)|티켓|이슈) ?#?(\d{1,9})(?!\d| ?[개건장]| of )|(?<!\d)(\d{1,9})번 ?(?:티켓|이슈)"
)
_HASH = r"(?<![\w&])#(\d{1,5})(?![\da-z])"
_NOT_A_TICKET = (
    r"(?:\b(?:room|apt|apartment|unit|suite|flat|locker|bus|line|route|gate|seat|desk|office|box|building|jersey|shirt"
    r"|number|spot|space|bay|lot|channel|colou?r|my|our|rule|rank(?:ed)?)|사물함|버스|등번호|번호|좌석|자리|색상?)"
    r"(?:\.| is|[은는이가])? ?#\d+|\b(?:is|are|am) #1\b"
)
_OF_WORK = (
    r"\b(?:done|finished|fixed|closed|merged|deployed|blocked|stuck|started|working|waiting|pending|progress|review"
    r"|complete[d]?|resolved|reopened|open|ready|left|remaining|half|halfway|almost|needs?|failing|passing|assigned)\b"
    r"|\b(?:tickets?|tasks?|bugs?|fix\w*|refactor\w*|migration|deploy\w*|release|build|tests?|feature|implement\w*"
    r"|draft|report|patch|branch)\b|티켓|버그|리팩[터토]링|마이그레이션|빌드|테스트|구현|기능|초안|보고서|브랜치"
    r"|\d ?%|완료|끝|진행|작업|막[혔힘혀]|해결|수정|배포|머지|병합|닫|대기|남[았음]|절반|거의|시작|리뷰|검토|고[쳤치]"
)
_PULL_REQUEST = (
    r"(?<![a-z])(?:(?:pr|mr) ?(?:[#!-]|no\.? ?|number (?:is )?|번호[는은]? ?|is (?=#))"
    r"|(?:pull request|merge request|풀 ?리퀘(?:스트)?) ?(?:[#!-]|no\.? ?|number (?:is )?|번호[는은]? ?)?)#?\d+"
    r"|\d번 ?(?:pr|풀 ?리퀘)|/(?:pull|merge_requests)/\d|(?:\bcommit|커밋) (?=[a-f]*\d)[\da-f]{7,40}(?![\da-z])"
)
_BARE_PULL_REQUEST = r"(?<![a-z])(?:pr|(?-i:MR)) ?(?:is )?\d+(?![\d:.]*\d?(?: ?(?:개|건|명)|:))"
_PR = r"(?<![a-z])prs?(?![a-z])(?! ?#)"
_ANOTHER_PR = (
    r"marathon|\b(?:\d+ ?(?:k|km|m)|miles?|deadlift|squat|bench|snatch|jerk|lifting|pull-?ups?|swim\w*|rowing|triathlon"
    r"|parkrun|agency|firm|marketing|visa|residen\w+|citizen\w*|canad\w+|australia\w*|singapore\w*)\b"
    r"|\b(?:works?|job|career|head) (?:in|of) pr\b|\bpr (?:manager|team|department|officer|person)\b"
    r"|\bpr(?:[은는이:]| is| was| of)?(?: \w+){0,3} ?\d[\d.]*(?::\d\d| ?(?:k[gm]|kilos?|lbs?|pounds|reps|h\d|hours? \d"
    r"|min(?:ute)?s?\b(?! ago)|sec|시간 ?\d|분(?! ?전|만|째)|초|킬로))"
    r"|마라톤|하프|풀코스|데드리프트|스쿼트|벤치 ?(?!마크)|턱걸이|수영|달리기|홍보|마케팅|영주권|대행사|자기 ?pr|pr ?팀"
)
"""A personal record, public relations or permanent residence."""
_OF_CODE = r"merg|review|rebas|approv|\b(?:ci|branch|repo|github|commit)\b|머지|병합|리뷰|승인|브랜치"
_RAW_ERROR = (
    r"traceback \(most|(?-i:\b[A-Z]\w+(?:Error|Exception)\b|\bE(?:CONN\w+|NOENT|ACCES|TIMEDOUT)\b)|segmentation fault"
    r"|connection (?:refused|reset)|permission denied|no space left"
    r"|\b(?:http|error) [45]\d\d\b|\b[45]\d\d ?(?:error\b|에러|오류)"
)
_PERSONAL = (
    r"(?-i:\bI\b)(?![/.])|^i\b|\b(?:my|me|mine|myself|birthday|salary|allergic|allergy|diagnos\w+|medication|pregnant"
    r"|divorc\w+|home address|lives (?:in|at)|wife|husband|girlfriend|boyfriend)\b"
    r"|(?:^| )(?:나는|난|내가|내|나의|저는|전|제가|제|저의) |생일|연봉|월급|알레르기|복용|임신|이혼"
    r"|집 ?주소|아내|남편|[여남]자 ?친구"
)


def judge_with(text: str, classifier: Classifier, *, for_desk: bool = False) -> Refusal | None:
    """Why the text should not be remembered, or None if it may be.

    The desk's memories are read by everyone, so they hold nothing personal.
    """
    if holds_secret(text):
        return Refusal("secret", certainty="final" if holds_token(text) else "clear")
    text = unicodedata.normalize("NFKC", text).replace("’", "'").strip()
    if _has(_ANOTHER_PR, text) and not _has(_OF_CODE, text):
        text = re.sub(_PR, "기록" if _has("[가-힣]", text) else "record", text, flags=re.IGNORECASE)
    guess = _guess(text, classifier)
    if _has(_PULL_REQUEST, text) or (_has(_BARE_PULL_REQUEST, text) and (guess or _has(_OF_WORK, text))):
        return Refusal("pull_request", _ticket_in(re.sub(_PULL_REQUEST, "", text, flags=re.IGNORECASE), None))
    if (ticket := _ticket_in(text, guess)) is not None:
        return Refusal("progress", ticket)
    return Refusal("personal") if for_desk and _has(_PERSONAL, text) else guess


def _guess(text: str, classifier: Classifier) -> Refusal | None:
    if _has(_HABIT, text) and not _has(_JUST_NOW, text):
        return None
    if _has(_RAW_ERROR, text):
        return Refusal("error")
    kind, odds = classifier.weigh(text)
    if odds <= classifier.likely:
        return None
    return Refusal(kind, certainty="clear" if odds > classifier.clear else "likely")


def _ticket_in(text: str, guess: Refusal | None) -> int | None:
    """The number of the ticket that the text names.

    A bare "#12" or "my season ticket 12" could be anything, so it needs a second clue.
    """
    if named := re.search(_TICKET, text, re.IGNORECASE):
        is_plain = named.start() == 0 or "#" in named[0] or guess or _has(_OF_WORK, text.replace(named[0], ""))
        return int(named[1] or named[2]) if is_plain else None
    bare = re.search(_HASH, re.sub(_NOT_A_TICKET, "", text, flags=re.IGNORECASE), re.IGNORECASE)
    return (
        int(bare[1])
        if bare and (_has(_OF_WORK, text) or (guess and guess.reason in ("progress", "pull_request", "error")))
        else None
    )


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None


WEIGHTS = Path(__file__).with_name("promotion_weights.txt")


def judge(text: str, *, for_desk: bool = False) -> Refusal | None:
    """Apply `judge_with` with the bundled classifier, which is loaded on first use."""
    return judge_with(text, _classifier(), for_desk=for_desk)


@cache
def _classifier() -> Classifier:
    return Classifier.parse(WEIGHTS.read_text(encoding="utf-8"))
