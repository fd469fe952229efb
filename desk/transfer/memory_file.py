"""Cuts a Markdown file of memories into its statements: one for each list item, table row or paragraph.

An item may mean nothing alone, or the opposite, so it keeps the headings and labels that it stands under.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from dawnpost.core import markup
from dawnpost.core.errors import Phrase
from dawnpost.core.imports import Skipped
from dawnpost.core.memory.records import TEXT_LIMIT

_LONGEST = 4 * TEXT_LIMIT
"""A longer block is no memory with or without its Markdown, so no more work is spent on it."""

_ITEM = re.compile(r"(?:[-*+•·‣◦–]|\d{1,4}[.)])\s+|•")
_HEADING = re.compile(r"(#{1,6})(?:\s+|$|(?<=##)|(?=[가-힣]))(.*)")
_BOLD = re.compile(r"(?:\*\*[^*]+\*\*|__[^_]+__):?")
_RULE = re.compile(r"§|(?:[-*_=]\s*){3,}")
"""Some agents part their entries with a section sign."""
_TABLE_RULE = re.compile(r"\|[\s|:-]+")
_SAYS_NOTHING = re.compile(
    r"(?:(?:about|me|myself|my|the|user|profile|personal|info|information|notes?|facts?|memory|memories|md|general"
    r"|misc|miscellaneous|other|long|term|key|important|basics?|details|things|to|remember|what|which|value|item"
    r"|context|background|overview|summary|and|메모리?|기억|노트|나|저|나의|내|나에|저에|대해서?|대하여|관하여|프로필|사용자"
    r"|기본|개인|정보|일반|기타|장기|중요|소개|자기소개|항목|내용|값|사실) )*"
)
_FIRST_PERSON = re.compile(r"(?i)(?:i|my|we)\b|(?:나는|난|저는|내|제) ")
_PREFERENCES = re.compile(r"(?i)(?:(?:my|user) )?preferences|선호(?: ?사항)?|취향")
_BOLD_DEPTH, _LINE_DEPTH, _ITEM_DEPTH = 7, 8, 9


class _Block(NamedTuple):
    kind: Literal["heading", "line", "item", "code", "break"]
    depth: int
    """A block stands under the last one that is less deep."""
    text: str = ""


def read(text: str) -> tuple[list[str], list[Skipped]]:
    text = re.sub(r"\A\s*---[ \t]*\n(?:(?:[\w-]+:|[ \t]+\S).*\n|\n)+---[ \t]*\n", "", text)
    blocks = _blocks(re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text).split("\n"))
    statements, skipped = [], []
    above: list[tuple[int, str]] = []
    for block, following in pairwise([*blocks, _Block("break", 0)]):
        while above and above[-1][0] >= block.depth:
            above.pop()
        said = block.text if len(block.text) > _LONGEST else _plain(block.text)
        has_more = following.depth > block.depth and following.kind != "break"
        is_label = block.kind == "heading" or said.endswith(":") or (len(said.split()) < 4 and _is_open(said))
        if block.kind == "code":
            skipped.append(Skipped(block.text, Phrase("imports.code")))
        elif re.match(r"\[[ xX]\]\s", said):
            skipped.append(Skipped(said[4:], Phrase("imports.task")))
        elif re.fullmatch(r"~~.*~~\.?", said) or any(label.startswith("~~") for _, label in above):
            skipped.append(Skipped(said, Phrase("imports.struck")))
        elif block.kind == "heading" and block.depth < _BOLD_DEPTH:
            if not (has_more or _says_nothing(said, block.depth)):
                skipped.append(Skipped(said, Phrase("memory.bare_heading")))
        elif said and not (is_label and has_more):
            statements.append(_under([label for _, label in above], said))
        if has_more and (is_label or block.kind == "item") and not _says_nothing(said, block.depth):
            above = [*above, (block.depth, said.rstrip(":.")[:TEXT_LIMIT])]
    return list(dict.fromkeys(statements)), skipped


def _is_open(text: str) -> bool:
    """Whether a few words could be a label, and are no sentence."""
    return not (_FIRST_PERSON.match(text) or text.endswith((".", "!", "?", "。")))


def _says_nothing(heading: str, depth: int) -> bool:
    """Whether a heading adds no meaning, like "Notes", "About me" or a title such as "Sam's memory"."""
    said = "".join(f"{word} " for word in re.findall(r"\w+", heading[:TEXT_LIMIT].lower()))
    return bool(_SAYS_NOTHING.fullmatch(said) or (depth == 1 and re.fullmatch(r"\w+ s (?:memory|memories) ", said)))


def _under(labels: list[str], text: str) -> str:
    if _FIRST_PERSON.match(text):
        labels = [each for each in labels if not _PREFERENCES.fullmatch(each)]
    return f"{' › '.join(labels)[:TEXT_LIMIT]}: {text}" if labels else text


def _blocks(lines: list[str]) -> Iterator[_Block]:
    block: _Block | None = None
    columns: list[str] = []
    indent, label_depth = 0, 0
    numbered = enumerate(lines)
    for number, line in numbered:
        bare, following = line.strip().lstrip(">").strip(), "".join(lines[number + 1 : number + 2]).strip()
        item, heading = _ITEM.match(bare), _HEADING.fullmatch(bare)
        fence, rule = re.match("```|~~~(?=~*\\w*$)", bare), _RULE.fullmatch(bare)
        depth = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        stands_alone = item or heading or fence or rule or not bare or bare[0] == "|" or _BOLD.fullmatch(bare)
        if block and len(block.text) <= _LONGEST and not stands_alone and _goes_on(block.text, bare, depth > indent):
            block = block._replace(text=f"{block.text} {bare}")
            continue
        starts_paragraph, after_label = not block, bool(block and block.kind == "line" and block.text.endswith(":"))
        if block:
            yield block
        block, indent = None, depth
        # Lines straight under "Ana:" are hers, up to an empty line.
        label_depth = 0 if not bare or heading or bare.endswith(":") else _ITEM_DEPTH if after_label else label_depth
        if fence:
            yield _Block("code", _ITEM_DEPTH + depth, _code(numbered, fence[0]))
        elif rule:
            yield _Block("break", _BOLD_DEPTH)
        elif heading:
            yield _Block("heading", len(heading[1]), heading[2].rstrip("# "))
        elif item:
            block = _Block("item", _ITEM_DEPTH + depth, bare[item.end() :])
        elif bare and starts_paragraph and re.fullmatch("={3,}|-{3,}", following) and _is_open(bare):
            next(numbered)
            yield _Block("heading", 1 if following[0] == "=" else 2, bare)
        elif _BOLD.fullmatch(bare):
            yield _Block("heading", _BOLD_DEPTH, bare.replace("__", ""))
        elif bare.startswith("|") and _TABLE_RULE.fullmatch(following):
            next(numbered)
            columns = ["" if _says_nothing(each, 0) else each[:TEXT_LIMIT] for each in _cells(bare)]
        elif bare.startswith("|"):
            yield _Block("item", _ITEM_DEPTH, _row(columns, _cells(bare)))
        elif bare:
            block = _Block("line", label_depth or _LINE_DEPTH, bare)
    if block:
        yield block


def _code(lines: Iterator[tuple[int, str]], fence: str) -> str:
    return " ".join(takewhile(lambda line: not line.strip().startswith(fence), (line for _, line in lines))).strip()


def _cells(row: str) -> list[str]:
    return [each.strip() for each in row.removeprefix("|").removesuffix("|").split("|")]


def _row(columns: list[str], cells: list[str]) -> str:
    if not any(columns) or len(columns) != len(cells):
        return ": ".join(filter(None, cells))
    return ", ".join(f"{name}: {cell}" if name else cell for name, cell in zip(columns, cells, strict=True) if cell)


def _goes_on(block: str, line: str, indented: bool) -> bool:
    """Whether a line continues the block above.

    Many files have a fact on each line with no bullet, so a line joins the last only when it looks wrapped.
    """
    ended = block.endswith((".", "!", "?", "。", "|")) or ":" in line.split()[0]
    return indented or (not ended and (line[0].islower() or block.endswith(",") or len(block) > 70))


def _plain(text: str) -> str:
    text = re.sub(r"\[([^\[\]]+)\]\((https?://[^\s)]+)\)", r"\1 (\2)", text)
    text = re.sub(r"(?<!\w)(\*\*|\*)(?=[^\s*])([^*]+)(?<=\S)\1|\*\*([^*]+)\*\*", r"\2\3", text)
    return markup.one_line(re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text.replace("`", "")))
