"""The `CompressedState` of a conversation: when to fold turns into it, and what a model is trusted to put there."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, replace

from dawnpost.core import markup
from dawnpost.core.assistant.pack import tokens_in
from dawnpost.core.assistant.sessions import SessionEvent
from dawnpost.core.credentials import redact_secrets
from dawnpost.core.memory.statements import gist, sentences
from dawnpost.core.search.words import overlap

IDLE = timedelta(minutes=20)
SITTING = timedelta(hours=8)
"""What was said longer ago is another day's talk: it is dated, and a new question gets little of it."""
OVERLAP = 2
"""How many events that are folded already are read again, so that an answer is seen with its question."""
MOST_TURNS = 12
KEPT_TURNS = 4
TOKENS_AT_ONCE = 12_000
_LINE = 240
_LISTED = 12
_FORBIDS = (
    r"(?i)\b(?:(?:do not|don't|never|must not|mustn't) (?:ever )?(?:touch|change|modify|edit|delete|remove|overwrite"
    r"|rename|push|restart)\b|leave .{1,60} (?:alone|untouched|as it is)|hands off|off[- ]limits)"
    r"|(?:건드리|건들|손대|바꾸|수정하|변경하|지우|삭제하)(?:지는? ?(?:마|말)|면 안)|그대로 [두둬]"
)
_OWN_HABIT = r"(?i)\b(?:i|they|he|she|why) (?:\w+ )?(?:do not|don't|never)\b"


class CompressedState(Struct, frozen=True, omit_defaults=True):
    goal: str = ""
    changed_files: tuple[str, ...] = ()
    verified: tuple[str, ...] = ()
    remaining: tuple[str, ...] = ()
    decisions: tuple[str, ...] = ()
    no_touch: tuple[str, ...] = ()


class Compaction(Struct, frozen=True):
    """How far the background work on a session has come. The numbers are ids of its events."""

    session: int
    state: CompressedState | None = None
    outside: bool = False
    """Some of what was folded may carry outside text."""
    covered: int = 0
    """Later turns are still sent word for word."""
    compacted: int = 0
    extracted: int = 0


class Cut(NamedTuple):
    """Where to compact a session: fold up to the event `through`, and send the turns after `covered`."""

    through: int
    covered: int


def cut(events: Sequence[SessionEvent], done: Compaction, room: int, *, resting: bool) -> Cut | None:
    """Where to compact a session, or None if it needs none.

    `events` are those after `done.covered`, and `room` is the tokens that a prompt has for them.
    """
    starts = [index for index, event in enumerate(events) if event.role == "user"]
    if not events or not (resting or len(starts) > MOST_TURNS or _tokens(events) > room):
        return None
    fitting = [start for start in starts[-KEPT_TURNS:] if _tokens(events[start:]) <= room // 2]
    tail = next(iter(fitting or starts[-1:]), 0)
    older = events[tail - 1].id if tail else done.covered
    waiting = [event for event in events if event.id > done.compacted and (resting or event.id <= older)]
    through, spent = done.compacted, 0
    for event in waiting:
        # Only between turns, so that a range never ends on a question.
        if spent > TOKENS_AT_ONCE and event.role == "user":
            break
        through, spent = event.id, spent + tokens_in(event.text)
    result = Cut(through, min(through, older))
    return result if result != (done.compacted, done.covered) else None


def _tokens(events: Iterable[SessionEvent]) -> int:
    return sum(tokens_in(event.text) for event in events)


def own_words(events: Iterable[SessionEvent]) -> list[SessionEvent]:
    return [event for event in events if event.role == "user" and event.author and not event.outside]


def forbidden(events: Iterable[SessionEvent]) -> list[str]:
    """The sentences in which a user forbids something, found with no model."""
    said = (sentence.replace("’", "'") for event in own_words(events) for sentence in sentences(event.text))
    return [each for each in said if re.search(_FORBIDS, each) and not re.search(_OWN_HABIT + r"|\?$", each)]


def fold(
    before: CompressedState, drafted: CompressedState, events: Sequence[SessionEvent], proofs: Mapping[str, str]
) -> CompressedState:
    """Merges events into a session's compressed state.

    `drafted` is the model's, and its `verified` names keys of `proofs`: what checks and tools really showed. Nothing
    that it leaves out of `decisions` or `no_touch` is lost. A constraint is kept in the user's words.
    """
    said = [sentence for event in own_words(events) for sentence in sentences(event.text)]
    grounded = [
        best
        for line in drafted.no_touch
        if said and overlap(line, best := max(said, key=lambda sentence: overlap(line, sentence))) >= 0.6
    ]
    transcript = "\n".join(event.text for event in events)
    files = [path for path in drafted.changed_files if path in transcript]
    shown = [proofs[key] for key in drafted.verified if key in proofs]
    return CompressedState(
        goal=_line(drafted.goal) or before.goal,
        changed_files=distinct([*before.changed_files, *files])[-_LISTED:],
        verified=distinct([*before.verified, *shown])[-_LISTED:],
        remaining=distinct(drafted.remaining)[:_LISTED],
        decisions=distinct([*before.decisions, *drafted.decisions[-_LISTED:]]),
        no_touch=distinct([*before.no_touch, *forbidden(events), *grounded]),
    )


def without(state: CompressedState, unwanted: Callable[[str], bool]) -> CompressedState:
    lists = {
        name: tuple(line for line in lines if not unwanted(line))
        for name, lines in asdict(state).items()
        if name != "goal"
    }
    return replace(state, goal="" if unwanted(state.goal) else state.goal, **lists)


def distinct(lines: Iterable[str]) -> tuple[str, ...]:
    kept: dict[str, str] = {}
    for line in filter(None, map(_line, lines)):
        kept.setdefault(gist(line), line)
    return tuple(kept.values())


def _line(text: str) -> str:
    return markup.shorten(redact_secrets(markup.one_line(text)), _LINE)
