"""Reads XML as publishers really write it: a stray `&`, an open tag or a missing end costs only the place it is in.

A strict parser gives up at the first such slip. Nothing outside the text is ever loaded.
"""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from html.entities import html5

from dawnpost.core.errors import SourceError

DEPTH_LIMIT = 64
ENTITY_BUDGET = 1_000_000

_TOKEN = re.compile(
    r"""<!\[CDATA\[(?P<literal>.*?)(?:\]\]>|\Z)
      | <!--.*?(?:-->|\Z)
      | <!ENTITY\s++(?P<entity>[^\s<%]++)\s++(?P<value>"[^"]*+"|'[^']*+')\s*+>
      | <[?!][^<>]*+>?
      | <(?P<end>/?)(?P<tag>[^\W\d][\w:.-]*+)(?P<attributes>(?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+)>
      | (?P<text><?[^<]*+)""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S+?)(?=\s|/?\Z))""")
_REFERENCE = re.compile(r"&(#\d{1,8}|#[xX][0-9a-fA-F]{1,8}|[\w.-]{1,64});")


@dataclass(slots=True)
class Node:
    """`name` is in lower case, with the prefix that the caller chose for its namespace."""

    name: str
    tag: str = ""
    source: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    namespaces: Mapping[str, str] = field(default_factory=dict)
    content: list["Node | str"] = field(default_factory=list)
    closed: bool = False

    def children(self, *names: str) -> list["Node"]:
        return [part for part in self.content if isinstance(part, Node) and (not names or part.name in names)]

    def inner(self, *, escaped: bool = False) -> str:
        """The text, with any tags in it as they were written."""
        return "".join(self._parts(escaped))

    def _parts(self, escaped: bool) -> Iterator[str]:
        for part in self.content:
            if isinstance(part, str):
                yield html.escape(part) if escaped else part
            else:
                yield part.source
                yield from part._parts(escaped)
                yield f"</{part.tag}>" if part.content else ""


def unescape(text: str) -> str:
    """Only whole references: `html.unescape` would also turn the `&copy=1` of a link into `©=1`."""
    return _REFERENCE.sub(_character, text)


def _character(reference: re.Match[str]) -> str:
    return html.unescape(reference[0]) if reference[1][0] == "#" else html5.get(reference[1] + ";", reference[0])


class _Entities:
    """A document's own entities, which together may add only so much text."""

    def __init__(self) -> None:
        self.defined: dict[str, str] = {}
        self._budget = ENTITY_BUDGET

    def expand(self, text: str) -> str:
        return _REFERENCE.sub(self._replace, text) if "&" in text else text

    def _replace(self, reference: re.Match[str]) -> str:
        if reference[1] not in self.defined:
            return _character(reference)
        self._budget -= len(self.defined[reference[1]])
        if self._budget < 0:
            raise SourceError("feed.entity_bomb")
        return self.defined[reference[1]]


def parse(text: str, prefixes: Mapping[str, str]) -> Node:
    """Gives a nameless node that holds the document. `prefixes` maps namespaces to the prefixes wanted for them.

    An element whose parent ends first is left empty and not `closed`, like HTML's `<br>`: what followed its start
    belongs to the parent. Those that are open when the text ends keep their content.
    """
    stack, entities = [Node("")], _Entities()
    for token in _TOKEN.finditer(text):
        if token["text"]:
            stack[-1].content.append(entities.expand(token["text"]))
        elif token["literal"]:
            stack[-1].content.append(token["literal"])
        elif token["entity"]:
            entities.defined.setdefault(token["entity"], entities.expand(token["value"][1:-1]))
        elif token["end"]:
            _close(stack, token["tag"].lower())
        elif token["tag"]:
            node = _open(token, stack[-1], entities, prefixes)
            stack[-1].content.append(node)
            if not node.closed and len(stack) < DEPTH_LIMIT:
                stack.append(node)
    return stack[0]


def _open(token: re.Match[str], parent: Node, entities: _Entities, prefixes: Mapping[str, str]) -> Node:
    pairs = _ATTRIBUTE.findall(token["attributes"])
    attributes = {name.lower(): entities.expand("".join(value)).strip() for name, *value in pairs}
    declared = {
        name[6:]: prefixes.get(uri.lower().partition("//")[2].rstrip("/#"), name[6:])
        for name, uri in attributes.items()
        if name.startswith("xmlns")
    }
    namespaces = {**parent.namespaces, **declared} if declared else parent.namespaces
    tag = token["tag"].lower()
    prefix, _, local = tag.rpartition(":")
    prefix = namespaces.get(prefix, prefix)
    name = f"{prefix}:{local}" if prefix else local
    return Node(name, tag, token[0], attributes, namespaces, closed=token["attributes"].endswith("/"))


def _close(stack: list[Node], tag: str) -> None:
    for depth in range(len(stack) - 1, 0, -1):
        if (node := stack[depth]).tag == tag:
            for unclosed in stack[depth + 1 :]:
                node.content += unclosed.content
                unclosed.content = []
            node.closed = True
            del stack[depth:]
            return
