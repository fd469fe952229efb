"""Words a pack for the model. Every `<` that is not this module's own is escaped, so no text can leave its element."""

import re
from collections.abc import Iterable

from dawnpost.core import markup
from dawnpost.core.assistant.evidence import EvidenceItem
from dawnpost.core.assistant.pack import Compartment, ContextPack, tokens_in
from dawnpost.core.secrets import redact
from dawnpost.desk.desk import Desk

_INVISIBLE = re.compile("[\U000e0000-\U000e007f]")
"""Tag characters, which a model reads as ASCII and a person does not see."""
_OPENING = re.compile("[<\uff1c\ufe64]")
_FRAME_TOKENS = 35
_LEFT_OUT_NAMED = 8
_ORDER: tuple[Compartment, ...] = (
    "session_context",
    "durable_memory",
    "working_state",
    "evidence_context",
    "artifact_context",
)
"""What is always there comes first, since a weak model takes its answer from what is nearest the question."""


def system_prefix(desk: Desk, pack: ContextPack) -> str:
    """The system prompt. It is the same for every turn and every user of one language, so that it can be cached."""
    blocks = [
        desk.texts.plain("context.system"),
        _element("rules", pack.rules),
        _element("skills", "\n".join(f"{skill.name}: {skill.description}" for skill in pack.skills)),
    ]
    return _joined(desk, blocks)


def turn_text(desk: Desk, pack: ContextPack) -> str:
    """The pack's own part of the user's message, which ends with the question."""
    route, by_id = pack.route, {item.id: item for item in pack.evidence_items}
    routing = desk.texts.plain("context.route", route=route, paths=pack.source_of_truth_paths)
    blocks = [
        _element("current_state", pack.current_state_summary),
        _element("assumptions", "\n".join(pack.assumptions)),
        _element("route", routing),
        *(
            f"<{name}>\n{items_text(desk, [by_id[each] for each in ids])}\n</{name}>"
            for name in _ORDER
            if (ids := getattr(pack.state, name))
        ),
        _element("left_out", _left_out(desk, pack)),
        _element("no_touch", "\n".join(pack.no_touch_areas)),
        _element("verification", "\n".join(pack.verification_plan)),
        _element("question", pack.intent),
    ]
    return _joined(desk, blocks)


def request_text(desk: Desk, pack: ContextPack) -> str:
    """The user's message when the reply is for a person. Without its last words, a weak model goes on in tags."""
    return f"{turn_text(desk, pack)}\n\n{desk.texts.plain('context.closing')}"


def items_text(desk: Desk, items: Iterable[EvidenceItem]) -> str:
    """Evidence items as the model reads them, in a pack or in a tool's result."""
    return _joined(desk, (_item(desk, item) for item in items))


def inert(text: str) -> str:
    """The text with nothing in it that could open or close an element."""
    return _OPENING.sub("&lt;", _INVISIBLE.sub("", markup.printable(text)))


def cost_of(item: EvidenceItem) -> int:
    """How many tokens the item takes in the prompt."""
    return _FRAME_TOKENS + tokens_in(inert(item.text + item.origin + item.caveat))


def _item(desk: Desk, item: EvidenceItem) -> str:
    dated = item.freshness != "live" and item.captured_at
    attributes = {
        "id": item.id,
        "origin": item.origin,
        "trust": item.trust,
        "use_as": item.use_as,
        "freshness": item.freshness,
        "as_of": dated.astimezone(desk.zone).strftime("%Y-%m-%d %H:%M") if dated else "",
        "age": _age(desk, item) if item.freshness == "stale" else "",
        "caveat": item.caveat,
    }
    quoted = {name: inert(markup.one_line(value)).replace('"', "'") for name, value in attributes.items() if value}
    head = " ".join(f'{name}="{value.replace(">", "&gt;")}"' for name, value in quoted.items())
    return f"<item {head}>{inert(item.text)}</item>"


def _age(desk: Desk, item: EvidenceItem) -> str:
    """The item's age in words, such as "3 hours"; empty when it is not known."""
    if item.captured_at is None:
        return ""
    return desk.texts.plain("context.age", minutes=max(int((desk.now() - item.captured_at).total_seconds() // 60), 0))


def _left_out(desk: Desk, pack: ContextPack) -> str:
    if not pack.left_out:
        return ""
    named, others = pack.left_out[:_LEFT_OUT_NAMED], pack.left_out[_LEFT_OUT_NAMED:]
    return desk.texts.plain("context.left_out", named=named, others=sum(each.count for each in others))


def _element(name: str, text: str) -> str:
    return f"<{name}>\n{inert(text)}\n</{name}>" if text else ""


def _joined(desk: Desk, blocks: Iterable[str]) -> str:
    return redact("\n".join(filter(None, blocks)), desk.settings.secrets)
