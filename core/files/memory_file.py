"""Cuts a Markdown file of memories into its statements: one for each list item, table row or paragraph."""

import re
from collections.abc import Iterator

from dawnpost.core import markup
from dawnpost.core.errors import Phrase
from dawnpost.core.files.seen import Skipped
from dawnpost.core.memory.records import TEXT_LIMIT

_LONGEST = 4 * TEXT_LIMIT
"""A longer block is no memory with or without its Markdown, so no more work is spent on it."""

_ITEM = re.compile(r"(?:[-*+•·‣◦–]|\d{1,4}[.)])\s+|•")
_BREAK = re.compile(r"#{1,6}(?:\s.*)?|§|(?:[-*_=]\s*){3,}|\|[\s|:-]+|\*\*[^*]+\*\*:?|")
"""A heading, a rule or an empty line. Some agents part their entries with a section sign."""


def read(text: str) -> tuple[list[str], list[Skipped]]:
    text = re.sub(r"\A\s*---[ \t]*\n(?:(?:[\w-]+:|[ \t]+\S).*\n|\n)+---[ \t]*\n", "", text)
    statements, skipped = [], []
    for block in _blocks(re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text).split("\n")):
        if block.startswith(("```", "~~~")):
            skipped.append(Skipped(block.strip("`~ "), Phrase("imports.code")))
        elif re.match(r"\[[ xX]\]\s", block):
            skipped.append(Skipped(block[4:], Phrase("imports.task")))
        elif re.fullmatch(r"~~.*~~\.?", block.strip()):
            skipped.append(Skipped(block, Phrase("imports.struck")))
        elif statement := block if len(block) > _LONGEST else _plain(block):
            statements.append(statement)
    return list(dict.fromkeys(statements)), skipped


def _blocks(lines: list[str]) -> Iterator[str]:
    """An item under a line that ends in a colon is given that line too, since it may mean nothing alone."""
    block, lead, lead_depth, depth, in_list = "", "", 0, 0, False
    numbered = enumerate(lines)
    for number, line in numbered:
        bare, following = line.strip().lstrip(">").strip(), "".join(lines[number + 1 : number + 2]).strip()
        item, indent = _ITEM.match(bare), len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        is_title = not (item or block) and re.fullmatch(r"={3,}|-{3,}|\|[\s|:-]+", following)
        fence = re.match("```|~~~(?=~*\\w*$)", bare)
        if (
            0 < len(block) <= _LONGEST
            and not (item or fence or _BREAK.fullmatch(bare))
            and _goes_on(block, bare, indent > depth)
        ):
            block += f" {bare}"
            continue
        if item and len(block) <= TEXT_LIMIT and block.rstrip("*").endswith(":"):
            lead, lead_depth = f"{block} ", depth if in_list else -1
        elif block:
            yield block
        block = ""
        if fence:
            code = []
            for _, inner in numbered:
                if inner.strip().startswith(fence[0]):
                    break
                code.append(inner)
            yield f"```{' '.join(code)}"
        elif not (is_title or _BREAK.fullmatch(bare)):
            lead = lead if item and indent > lead_depth else ""
            block, depth, in_list = lead + bare[item.end() if item else 0 :], indent, bool(item)
        elif bare:
            lead = ""
    if block:
        yield block


def _goes_on(block: str, line: str, indented: bool) -> bool:
    """Many files have a fact on each line with no bullet, so a line joins the last only when it looks wrapped."""
    ended = block.endswith((".", "!", "?", "。", "|")) or ":" in line.split()[0]
    return indented or (not ended and (line[0].islower() or block.endswith(",") or len(block) > 70))


def _plain(text: str) -> str:
    if text.startswith("|"):
        text = ": ".join(cell for part in text.split("|") if (cell := part.strip()))
    text = re.sub(r"\[([^\[\]]+)\]\((https?://[^\s)]+)\)", r"\1 (\2)", text)
    text = re.sub(r"(?<!\w)(\*\*|\*)(?=[^\s*])([^*]+)(?<=\S)\1|\*\*([^*]+)\*\*", r"\2\3", text)
    return markup.one_line(re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text.replace("`", "")))
