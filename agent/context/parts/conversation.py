"""The date, the asker, and what came with the question: the message that it answers, files and nearby talk."""

from msgspec.structs import replace

from dawnpost.agent.context import freshness, words
from dawnpost.agent.context.part import Part, Priority
from dawnpost.agent.context.question import Attachment, Question, Said
from dawnpost.core import markup
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import Route
from dawnpost.core.credentials import redact_secrets
from dawnpost.core.people import DESK
from dawnpost.desk.desk import Desk

_TALK_LIMIT = 500


async def gather(desk: Desk, question: Question, route: Route) -> list[Part]:
    say, now = desk.texts.plain, desk.now().astimezone(desk.zone)
    pointed_at = {"replied_to": question.replied_to, "about": question.about}
    talk = [replace(each, text=markup.shorten(each.text, _TALK_LIMIT)) for each in reversed(question.talk)]
    shared = question.viewer == DESK and bool(desk.settings.discord.owners)
    return [
        Part(
            priority=Priority.POINTED_AT,
            compartment="session_context",
            items=[_of_message(desk, said, role) for role, said in pointed_at.items() if said],
            summary=[
                say("evidence.now", now=now, date=now.date().isoformat(), zone=desk.zone.key),
                say("evidence.asker", actor=question.actor),
            ],
            assumptions=[say("evidence.shared")] if shared else [],
            verification=[say("evidence.check_first")] if route.risk_level != "low" else [],
        ),
        Part(priority=Priority.POINTED_AT, items=[_of_file(desk, each) for each in question.attachments]),
        Part(
            priority=Priority.RELATED,
            compartment="session_context",
            items=[_of_message(desk, said, "talk") for said in talk],
        ),
    ]


def _of_message(desk: Desk, said: Said, role: str) -> EvidenceItem:
    """Even the asker's own earlier message is only evidence: it may be a pasted mail."""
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
    """Only as much as could fit in a pack is searched for secrets, and kept."""
    return redact_secrets(text[: desk.settings.assistant.pack_tokens * 4], desk.settings.secrets)
