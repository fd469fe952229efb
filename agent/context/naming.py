"""What a question's words name: when, who, which and what. A follow-up inherits what it does not replace. No I/O."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.agent.context import cues, forms, words
from dawnpost.agent.context.cues import STATES, SUBJECTS, Cue
from dawnpost.agent.context.forms import Form, is_past_ending
from dawnpost.agent.context.question import Question
from dawnpost.core.credentials import redact_secrets
from dawnpost.core.dates.periods import Period, find_periods
from dawnpost.core.search import asking
from dawnpost.desk.roster import Member, named_in

_READ = 600
"""Characters at each end of a long text. What lies between was pasted, and is not the question."""
_TURNS_BACK = 4
_MOST_TICKETS = 5
_TICKET = re.compile(
    r"(?:(?<![\w<&/])#|(?<=[가-힣])#|\bticket |티켓 ?)(\d{1,9})(?!\d)[가-힣]*|(?<!\d)(\d{1,9})번 ?티켓[가-힣]*", re.I
)
_SPAN = r" ?(?:min(?:ute)?s?|h(?:ou)?rs?)\b"
_NOISE = re.compile(rf"\b\d\d?(?::\d\d ?(?:[ap]m)?\b| ?[ap]m\b|{_SPAN})|\d\d? ?[시분][가-힣]*")
"""Times of day and lengths of time, whose digits would be searched for."""
_LENGTH = re.compile(rf"(?:\d|\ban){_SPAN}(?! (?:before|ago))|(?<![시\d])(?<!시 )\d+ ?(?:분|시간)")
_LEADS_ON = re.compile(
    r"(?:(?:ok|okay|so|thanks)\W+)?(?:and|also|then|(?:what|how) about|same)\b|그럼|그러면|그리고|그렇다면"
)
_WHOLE_QUESTION = re.compile("뭐 ?[했있해]|what happened")
"""With a day, this is short and yet leaves nothing unsaid."""
_AGREES = re.compile(r"(?:y|ye[sap]h?|sure|ok|okay|please|응|웅|네|넵|예|그래|좋아)\b")
_HISTORY_NOTE = re.compile(r"^(?:\([^()]*:\) )+")
_CREATES = re.compile(
    r"\b(?:open|create|add|file|make|raise|log) (?:(?:an?|one|two|three|another|new) )+(?:\w+ )?(?:ticket|task|todo)"
    r"|^new (?:ticket|task)|\bremind (?!me (?:wh|how|of|about the))|\bremember that|\b(?:wake|ping|nudge) me"
    r"|티켓\S* ?(?:\S+ )?(?:만들|열어|추가|등록|생성)"
    r"|(?:시에|분에|뒤에|후에|라고) ?(?:알려|깨워)|리마인드 ?해|기억해 ?[줘둬]"
)
_BY_ANOTHER_THING = re.compile(r"\b(?:before|after|when)\b|전에|전날|끝나")
_RECALLS = re.compile(r"[였었]지|더라|\bagain\b")
"""In "when was the dentist again?" the past is that of the telling, and the day may be still to come."""
_KEPT_FORMS: frozenset[Cue] = frozenset(("when", "mine", "together", "label"))
_NOT_FOR_HOW_TO = (SUBJECTS | STATES) - {"failed", "systems", "free", "plan"}
"""In "how do I close a ticket?" no ticket is asked for."""


class Named(Struct, frozen=True, kw_only=True):
    periods: tuple[Period, ...] = ()
    people: tuple[Member, ...] = ()
    tickets: tuple[int, ...] = ()
    cues: frozenset[Cue] = frozenset()
    terms: tuple[str, ...] = ()
    """The words behind the cues."""
    searched: str = ""
    """What the index is asked for."""
    words: tuple[str, ...] = ()
    """Those words of `searched` that are no cue."""
    form: Form = "remark"
    small_talk: bool = False
    creating: bool = False
    """It asks for a new ticket, reminder or memory, so its words and days are that thing's own."""

    def has(self, *wanted: Cue) -> bool:
        return not self.cues.isdisjoint(wanted)

    @property
    def past(self) -> bool:
        return "past" in self.cues

    @property
    def kinds(self) -> frozenset[Cue]:
        """The subjects and states that it names."""
        return self.cues & (SUBJECTS | STATES)


def named_by(question: Question, today: date, roster: Sequence[Member] = ()) -> Named:
    before, answer = Named(), ""
    for turn in question.history[-_TURNS_BACK:]:
        named = _in_turn(_HISTORY_NOTE.sub("", turn.question), before, answer, today, roster)
        before, answer = (before, answer) if named.small_talk else (named, turn.answer)
    named = _in_turn(question.text, before, answer, today, roster)
    here = [question.ticket] if question.ticket else []
    pointing = here or question.replied_to or question.about or question.attachments or named.tickets
    if not (pointing or named.small_talk or named.kinds or named.words or named.periods or named.people):
        # "Status?" asks about today, and "what happened?" about the last days.
        usual: Cue = "summary" if named.past else "plan"
        named = replace(named, cues=named.cues | {usual})
    return replace(named, tickets=tuple(dict.fromkeys([*here, *named.tickets]))[:_MOST_TICKETS])


def _in_turn(text: str, before: Named, answer: str, today: date, roster: Sequence[Member]) -> Named:
    text = redact_secrets(text if len(text) <= 2 * _READ else f"{text[:_READ]} {text[-_READ:]}")
    folded = words.fold(text)
    if before.periods and (step := forms.stepped(folded, before.periods[-1])):
        own = _read(step[1], today, roster)
        if not own.creating:
            return _following(replace(own, periods=(step[0],), small_talk=False), before, answer)
    own = _read(text, today, roster)
    if before == Named() or own.creating:
        return own
    if answer.rstrip().endswith("?") and not own.kinds and (before.creating or _AGREES.match(folded)):
        return replace(before, people=own.people or before.people)  # It answers "When?" or "Shall I?"
    bare = not (own.words or own.kinds or own.tickets)
    short = len(folded.split()) <= 3 and not _WHOLE_QUESTION.search(folded)
    fragment = bare and (short or not (own.periods or own.people))
    if own.small_talk or not (fragment or _LEADS_ON.match(folded) or (own.has("back") and len(own.words) <= 2)):
        return own
    return _following(own, before, answer)


def _read(text: str, today: date, roster: Sequence[Member]) -> Named:
    first, mark, then = text.partition("?")
    if _CREATES.search(words.fold(then)) and not _CREATES.search(words.fold(first)):
        text = first + mark  # In "Which tickets matter? Remind us of each", the question names what is needed.
    folded = words.fold(text)
    people, rest = named_in(roster, _TICKET.sub(" ", words.without_links(text)))
    typed, form = cues.find(folded).cues, forms.of(folded)
    past = "past" in typed or any(map(is_past_ending, folded))
    periods, undated = find_periods(rest, today, past=past)
    if _RECALLS.search(folded):
        periods = sorted({*periods, *find_periods(rest, today)[0]})
    cued = cues.find(words.fold(_NOISE.sub(" ", undated if periods else rest)))
    found = set(cued.cues)
    if past or (periods and all(each.last < today for each in periods)):
        found |= {"past", "closed"} if "finish" in found else {"past"}
    if re.search(r"(?:[랑와과]|하고) ", folded):
        found.add("together")
    if _LENGTH.search(folded) and (people or "find" in folded) and (periods or "together" in found):
        found.add("free")
    if form == "how_to" and not (periods or people):
        found = (found - _NOT_FOR_HOW_TO) | {"help"}
    own = _telling(cued.rest)
    tickets = _tickets_in(text)
    named = Named(
        periods=tuple(periods),
        people=tuple(people),
        tickets=tickets,
        cues=frozenset(found),
        terms=cued.terms,
        searched=" ".join(cued.searched.split()) if _telling(cued.searched) else "",
        words=own,
        form=form,
    )
    greets = "small_talk" in typed or not re.search("[a-z0-9가-힣]|[^\\W\u1100-\u11ff]", folded)
    asks = named.has("when") or (periods and form not in ("remark", "order") and "how are" not in folded)
    if greets and not (own or named.kinds or tickets or people or asks):
        return Named(small_talk=True)
    if _CREATES.search(folded) and not (
        _BY_ANOTHER_THING.search(folded) or form == "how_to" or folded.startswith(("how ", "did "))
    ):
        return Named(people=named.people, tickets=tickets, cues=_made_by(folded), creating=True)
    return named


def _made_by(folded: str) -> frozenset[Cue]:
    """The kind of thing that a request creates."""
    if re.search("ticket|task|todo|티켓", folded):
        return frozenset(("tickets",))
    return frozenset(("memory",) if re.search("remember|기억", folded) else ("jobs",))


def _telling(text: str) -> tuple[str, ...]:
    read = asking.read(re.sub(r"\w+n't\b|[\u1100-\u11ff]", " ", text))
    return tuple(word.typed for word in read if not (word.light or is_past_ending(word.typed[0])))


def _tickets_in(text: str) -> tuple[int, ...]:
    return tuple(int(number or korean) for number, korean in _TICKET.findall(text))


def _following(own: Named, before: Named, answer: str) -> Named:
    """A follow-up, with what it leaves unsaid taken from the question before."""
    points_back = own.has("back")
    same_thing = not own.tickets and (points_back or not (own.words or own.kinds))
    found = set(own.cues)
    for group in (SUBJECTS, STATES):
        if (points_back and group is SUBJECTS) or not own.kinds:
            found |= before.cues & group
    found |= (before.cues & _KEPT_FORMS) - ({"mine"} if own.people else set())
    pointed = (before.tickets or (_tickets_in(answer) if points_back else ())) if same_thing else ()
    # In "push it to Monday" or "and the dentist?", the earlier day is no longer meant.
    return replace(
        own,
        periods=own.periods or (() if own.words and not points_back else before.periods),
        people=own.people or (() if own.has("mine") and not points_back else before.people),
        tickets=own.tickets or pointed,
        cues=frozenset(found),
        searched=f"{before.searched} {own.searched}".strip() if same_thing else own.searched,
        words=(*before.words, *own.words) if same_thing else own.words,
    )
