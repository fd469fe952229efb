"""Takes the prompt's tags out of what a model wrote, since a weak one echoes them."""

import re

from dawnpost.core.assistant.pack import ExecutionState

_FRAMING = ("route", "left_out", "no_touch", "verification", "question", "rules", "skills", "think")
"""Elements that hold nothing for a reader. `think` is a local model's reasoning."""
_NAMES = (*_FRAMING, "item", "current_state", "assumptions", *ExecutionState.__struct_fields__)
_OPEN = r"(?:<|&lt;)"
_TAG = re.compile(
    rf"{_OPEN}(?P<end>/)?(?P<name>{'|'.join(_NAMES)})(?:\s+(?P<attributes>\w+ ?=[^<>\n]{{0,2000}})>?| ?/?(?:>|&gt;))",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(rf"{_OPEN}/?(\w{{0,20}})(\s\w{{0,20}})?\Z")
_ID = re.compile(r"""\bid ?= ?["']?(e\d{1,6})""")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)


def without(text: str, *, cite: bool = True) -> str:
    """The text with no tag of the pack, nor the start of one at its end. An echoed item becomes a citation.

    Code is left alone unless the pack itself is echoed: someone may be asking about a feed's `<item>`.
    """
    return _once(_once(text, cite), cite)  # Taking one out may join the halves of another.


def _once(text: str, cite: bool) -> str:
    if (end := _UNFINISHED.search(text[-50:])) and any(
        name == end[1] if end[2] else name.startswith(end[1]) for name in _NAMES
    ):
        text = text[: -len(end[0])]
    found = list(_TAG.finditer(text))
    if not any("_" in tag["name"] or _ID.search(tag["attributes"] or "") for tag in found):
        found = list(_TAG.finditer(_CODE.sub(lambda code: "`" * len(code[0]), text)))
    parts: list[str] = []
    opened: dict[str, int] = {}
    position, citation = 0, ""
    for tag in found:
        name = tag["name"].lower()
        parts.append(text[position : tag.start()])
        position = tag.end()
        if name == "item":
            named = _ID.search(tag["attributes"] or "")
            parts.append(citation)
            citation = f" [{named[1]}]" if named and cite else ""
        elif tag["end"] and (name in opened or name == "think"):  # A chat template may have opened `think` itself.
            del parts[opened.pop(name, 0) :]
        elif name in _FRAMING and not tag["end"]:
            opened[name] = len(parts)
    parts += [text[position:], citation]
    return "".join(parts[: opened.get("think")])
