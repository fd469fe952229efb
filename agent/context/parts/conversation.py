"""The date, the asker, and what came with the question: the message that it answers, files and nearby talk."""

from collections.abc import Sequence

from msgspec.structs import replace

from dawnpost.agent.context import freshness, words
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.question import Attachment, Said
from dawnpost.agent.context.resolving import Resolved
from dawnpost.agent.memory import packs
from dawnpost.core import markup
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import LeftOut
from dawnpost.core.assistant.sessions import NOBODY
from dawnpost.core.credentials import redact_secrets
from dawnpost.core.memory.compaction import SITTING, CompressedState, distinct, forbidden
from dawnpost.core.people import DESK
from dawnpost.core.search.words import overlap
from dawnpost.desk.desk import Desk
from dawnpost.state import compactions, sessions

_TALK_LIMIT = 500


async def gather(desk: Desk, asked: Resolved) -> list[Part]:
    say, now = desk.texts.plain, desk.now().astimezone(desk.zone)
    pointed_at = {"replied_to": asked.question.replied_to, "about": asked.question.about}
    talk = [replace(each, text=markup.shorten(each.text, _TALK_LIMIT)) for each in reversed(asked.question.talk)]
    shared = asked.viewer == DESK and bool(desk.settings.discord.owners)
    names = [each.name for each in asked.roster if each.id == asked.question.actor.id and each.names]
    return [
        Part(
            priority=Priority.POINTED_AT,
            compartment="session_context",
            items=[_of_message(desk, said, role) for role, said in pointed_at.items() if said],
            summary=[
                say("evidence.now", now=now, date=now.date().isoformat(), zone=desk.zone.key),
                say("evidence.asker", actor=asked.question.actor, names=names),
            ],
            assumptions=[say("evidence.shared")] if shared else [],
            verification=[say("evidence.check_first")] if asked.route.risk_level != "low" else [],
        ),
        Part(priority=Priority.POINTED_AT, items=[_of_file(desk, each) for each in asked.question.attachments]),
        Part(
            priority=Priority.RELATED,
            compartment="session_context",
            items=[_of_message(desk, said, "talk") for said in talk],
        ),
    ]


def _of_message(desk: Desk, said: Said, role: str) -> EvidenceItem:
    """A Discord message as evidence. Even the asker's own earlier message is only evidence: it may be a pasted mail."""
    text = _masked(desk, said.text)
    by_bot = said.author is None
    return EvidenceItem(
        text=f"{said.name}: {text}" if said.name else text,
        origin=desk.texts.plain(f"context.origin.{role}"),
        captured_at=said.at,
        source="session" if by_bot else "user",
        freshness=freshness.of_moment(desk, said.at),
        trust="external_claim",
        use_as="background" if role == "talk" else "evidence",
        caveat=desk.texts.plain("evidence.reused", waiting=False) if by_bot else "",
        authors=(said.author,) if said.author else (),
        # A link in the bot's own message may be one that a model made up.
        links=() if by_bot else words.links_in(text),
    )


def _of_file(desk: Desk, file: Attachment) -> EvidenceItem:
    text = _masked(desk, file.text)
    return EvidenceItem(
        text=text,
        origin=markup.shorten(file.name, 100),
        captured_at=desk.now(),
        source="file",
        freshness="live",
        trust="external_claim",
        links=words.links_in(text),
    )


def _masked(desk: Desk, text: str) -> str:
    """The text with its secrets masked. Only as much as could fit in a pack is searched, and kept."""
    return redact_secrets(text[: desk.settings.assistant.pack_tokens * 4], desk.settings.secrets)


_LIST_TOKENS = 150
_EVENTS_READ = 200
_UNASKED = {"changed_files": 0, "verified": 0, "remaining": 3, "decisions": 3}
"""How many of each list's latest lines another day's question gets, beside those that share a word with it."""


async def gather_compacted(desk: Desk, asked: Resolved) -> list[Part]:
    """What the conversation's older turns were folded into. Its constraints are always kept, compacted yet or not."""
    sql = desk.db.read
    session = await sessions.get(sql, asked.viewer, asked.question.session) if asked.question.session else None
    if session is None:
        return []
    done = await compactions.get(sql, session.id)
    unfolded = await compactions.events(sql, session.id, done.compacted, _EVENTS_READ)
    state = done.state or CompressedState()
    no_touch = distinct(
        [*state.no_touch, *forbidden(each for each in unfolded if each.author == asked.question.actor.id)]
    )
    folded_at = next((each.at for each in await compactions.events_through(sql, session.id, done.compacted, 1)), None)
    # The history leaves out another day's turns, whenever the last fold was.
    thinned = not session.ticket and desk.now() - session.started_at > SITTING
    over = thinned and folded_at is not None and desk.now() - folded_at > SITTING
    if not (done.covered or thinned):
        return [Part(no_touch=no_touch)]
    whole: dict[str, tuple[str, ...]] = {name: getattr(state, name) for name in _UNASKED}
    lists = {
        name: _shown(lines, asked.question.text, _UNASKED[name] if over else None) for name, lines in whole.items()
    }
    text = desk.texts.plain("recall.state", goal=state.goal, lists=lists).strip()
    item = packs.of_note(desk, "state", text, by_model=True, outside=done.outside or session.user == NOBODY)
    more = sum(len(whole[name]) - len(lists[name]) for name in whole)
    return [
        Part(
            priority=Priority.POINTED_AT,
            compartment="session_context",
            items=[replace(item, captured_at=folded_at)] if text else [],
            no_touch=no_touch,
            left_out=[LeftOut(item.origin, more, "limit")] if more else [],
        )
    ]


def _shown(lines: Sequence[str], asked: str, unasked: int | None) -> list[str]:
    """Choose the lines that the question touches, and then the latest, while there is room. They keep their order."""
    latest = lines[::-1]
    wanted = dict.fromkeys([*(line for line in latest if overlap(asked, line)), *latest[:unasked]])
    kept = packs.fitting(wanted, _LIST_TOKENS)
    return [line for line in lines if line in kept]
