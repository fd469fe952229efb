"""Reads another bot's record of the links that it has shown, with their statuses: JSON, a table, or a list."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from dawnpost.core import markup
from dawnpost.core.candidates import Status, canonical_url
from dawnpost.core.errors import BadInput, Phrase
from dawnpost.core.files import sheets

LINE_LIMIT = 4000

_COLUMNS = {
    "url": "url, link, href, html url, address, 링크, 주소",
    "title": "title, name, full name, repo, repository, 제목, 이름",
    "status": "status, state, decision, 상태",
}
_WORDS: dict[Status, str] = {
    "candidate": "candidate, candidates, seen, new, reported, undecided, 후보, 미정, 확인함",
    "watch": "watch, watching, watched, watchlist, 관심, 관찰, 주시, 지켜보기, 지켜보는 중",
    "applied": "applied, adopted, done, 적용, 적용함, 적용됨, 적용 완료, 도입",
    "dismissed": "dismissed, dismiss, ignored, rejected, skipped, 제외, 제외함, 무시, 무시함",
}
_FIELDS = {sheets.folded(word): name for name, words in _COLUMNS.items() for word in words.split(",")}
_STATUSES = {sheets.folded(word): status for status, words in _WORDS.items() for word in words.split(",")}
_NOTHING = ("", "null", "none", "na", "nan", "n", "없음")
_REPOSITORY = r"[A-Za-z0-9][\w-]{0,38}/[\w.-]{1,100}"
_LINK = re.compile(
    r"\[([^\[\]]*)\]\(<?(https?://(?:[^\s()<>]|\([^\s()]*\))+)>?\)|<?(https?://[^\s<>|\"`]*[^\s<>|\"`,;.])>?", re.I
)
_DEEPEST = 5

Raw = tuple[str, str, str]
"""A title, a link and a status, as they were written."""


class Seen(Struct, frozen=True):
    title: str
    url: str
    status: Status


class Skipped(Struct, frozen=True):
    text: str
    why: Phrase


def read(text: str) -> tuple[list[Seen], list[Skipped]]:
    """An entry that is unclear is skipped, with its reason. Nothing is guessed."""
    found: dict[str, Seen] = {}
    skipped = []
    for title, url, word in _entries(text):
        title, url, folded = markup.one_line(title), url.strip().strip("<>"), sheets.folded(word)
        if named := re.fullmatch(_REPOSITORY, url or title):
            title, url = title or named[0], f"https://github.com/{named[0]}"
        status = "candidate" if folded in _NOTHING else _STATUSES.get(folded)
        if not markup.is_link(url):
            skipped.append(Skipped(title or url or word, Phrase("imports.no_link")))
        elif status is None:
            skipped.append(Skipped(title or url, Phrase.of("imports.bad_status", word=markup.shorten(word, 40))))
        else:
            key, seen = canonical_url(url), Seen(title or url, url, status)
            first = found.setdefault(key, seen)
            if first.status == "candidate":
                found[key] = Seen(seen.title if first.title == first.url else first.title, first.url, status)
            elif status not in ("candidate", first.status):
                skipped.append(Skipped(seen.title, Phrase.of("imports.two_statuses", status=first.status)))
    return list(found.values()), skipped


def _entries(text: str) -> Iterator[Raw]:
    text = re.sub(r"(?m)^ *```\w* *$", "", text)
    uncommented = re.sub(r"(?m)^ *(?://|#).*", "", text)
    if re.match(r'\s*(?:\{|\[\s*[\[{\]"])', uncommented):
        return (entry for value in sheets.json_values(uncommented) for entry in _walk(value, "", "", _DEEPEST))
    try:
        return iter([_of_record(record) for _, record in _table(text)])
    except BadInput as refusal:
        if refusal.phrase.key != "transfer.no_header":
            raise
        return _lines(text)


def _table(text: str) -> list[tuple[int, sheets.Record]]:
    """CSV, or a Markdown table without its rule. With no column of links, the titles may be links or repositories."""
    text = re.sub(r"(?m)^ *\|[ |:-]+$", "", text)
    try:
        return list(sheets.read(text, _FIELDS, "url"))
    except BadInput as refusal:
        if refusal.phrase.key != "transfer.no_header":
            raise
        return list(sheets.read(text, _FIELDS, "title"))


def _of_record(record: Mapping[str, object], key: str = "", status: str = "") -> Raw:
    """Of two headings for one field, the one that comes first in `_COLUMNS` counts."""
    cells = {sheets.folded(name): str(value).strip() for name, value in record.items() if value is not None}
    fields = {field: cells[name] for name, field in reversed(_FIELDS.items()) if cells.get(name)}
    title, url = fields.get("title", ""), fields.get("url", "")
    if sheets.folded(url) in _NOTHING:
        url = cells.get("fullname") or cells.get("repo") or key
    if link := _LINK.fullmatch(url or title):
        title, url = title if url and title else link[1] or "", link[2] or link[3]
    return title, url, fields.get("status", status)


def _walk(value: object, key: str, status: str, depth: int) -> Iterator[Raw]:
    """A key may be an entry's link, the status of all that is under it, or only a wrapper's name."""
    if depth < 0:
        raise BadInput("imports.too_deep")
    is_entry = markup.is_link(key) or bool(re.fullmatch(_REPOSITORY, key))
    if isinstance(value, list) and not is_entry:
        for each in value:
            yield from [("", each, status)] if isinstance(each, str) else _walk(each, "", status, depth - 1)
    elif isinstance(value, dict) and (is_entry or _is_record(value)):
        yield _of_record(value, key if is_entry else "", status)
    elif isinstance(value, dict):
        for name, each in value.items():
            yield from _walk(each, name, name if sheets.folded(name) in _STATUSES else status, depth - 1)
    elif is_entry:  # Its value is a status, or only says that or when it was seen.
        yield "", key, value if isinstance(value, str) and not value[:1].isdigit() else status
    elif isinstance(value, str) and sheets.folded(value) in _STATUSES:
        yield key, "", value


def _is_record(value: Mapping[str, object]) -> bool:
    """A wrapper may have a name too, but then it holds records."""
    named = {_FIELDS.get(sheets.folded(name)) for name, each in value.items() if isinstance(each, str)}
    return "url" in named or ("title" in named and ("status" in named or not _holds_entries(value)))


def _holds_entries(value: Mapping[str, object]) -> bool:
    return any(isinstance(each, dict | list) for each in value.values())


def _lines(text: str) -> Iterator[Raw]:
    """A link on each line, with its status after it, in brackets before it, or in the heading above it."""
    heading = ""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if len(line) > LINE_LIMIT:
            raise BadInput("imports.long_line", line=number, limit=LINE_LIMIT)
        item = re.sub(r"^(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?", "", line)
        link = _LINK.search(item)
        if not link and re.fullmatch(r"#+\s.*|.*:|\*\*.*\*\*", line):
            name = re.sub(r"\(?\d+\)?", "", line)
            heading = name if sheets.folded(name) in _STATUSES else ""
        elif link:
            before, after = item[: link.start()], item[link.end() :]
            if (glued := re.search(r"[,;](\w+)$", link[3] or "")) and sheets.folded(glued[1]) in _STATUSES:
                yield before.strip(" ,;"), link[3][: glued.start()], glued[1]
                continue
            parts = [*re.findall(r"[\[(](\w[\w ]*)[\])]", before), *re.split(r"[|,;:()\[\]\t·–—]| - ", after)]
            word = next((part for part in parts if sheets.folded(part) in _STATUSES), "")
            lone = after.strip(" \t|,;:-–—()[]*.")
            title = link[1] or re.sub(rf"[\[(]{re.escape(word)}[\])]", "", before).strip(" \t|,;:-–—*")
            yield title, link[2] or link[3], word or heading or (lone if lone.isalpha() else "")
        elif match := re.fullmatch(rf"({_REPOSITORY})(?:[\s,;:|(–—-]+([\w ]+)\)?)?", item):
            yield "", match[1], match[2] or heading
        elif item != line:
            yield item, "", ""
