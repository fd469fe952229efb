"""Reads another bot's record of the links that it has shown, with their statuses: JSON, a table, or a list."""

import re
from collections.abc import Iterator, Mapping

from dawnpost.core import markup, sheets
from dawnpost.core.candidates import Status, canonical_url
from dawnpost.core.errors import BadInput, Phrase
from dawnpost.core.imports import Seen, Skipped

LINE_LIMIT = 4000

_COLUMNS = {
    "url": "url, link, href, html url, address, 링크, 주소",
    "title": "title, name, full name, repo, repository, 제목, 이름",
    "status": "verdict, decision, status, state, judgement, judgment, outcome, disposition, triage, "
    "review status, result, action, 판정, 결정, 판단, 상태, 결과, 처리",
}
_WORDS: dict[Status, str] = {
    "candidate": "candidate, candidates, seen, new, reported, undecided, 후보, 미정, 확인함",
    "watch": "watch, watching, watched, watchlist, 관심, 관찰, 주시, 지켜보기, 지켜보는 중",
    "applied": "applied, apply, adopted, adopt, done, 적용, 적용함, 적용됨, 적용 완료, 도입",
    "dismissed": "dismissed, dismiss, ignored, ignore, rejected, reject, skipped, skip, hidden, muted, "
    "not interested, 기각, 관심 없음, 제외, 제외함, 무시, 무시함",
}
_FIELDS = {sheets.folded(word): name for name, words in _COLUMNS.items() for word in words.split(",")}
_HEADINGS = {field: [name for name in _FIELDS if _FIELDS[name] == field] for field in _COLUMNS}
_STATUSES = {sheets.folded(word): status for status, words in _WORDS.items() for word in words.split(",")}
_NOTHING = ("", "null", "none", "na", "nan", "n", "없음")
_YES = ("true", "yes", "y", "t", "1", "1.0", "o", "v", "○", "✓", "✔", "☑", "✅", "checked", "[x]", "예", "네", "참")
_NO = ("false", "no", "f", "0", "0.0", "☐", "unchecked", "[ ]", "아니오", "아니요", "거짓")
_REPOSITORY = r"[A-Za-z0-9][\w-]{0,38}/[\w.-]{1,100}"
_LINK = re.compile(
    r"\[([^\[\]]*)\]\(<?(https?://(?:[^\s()<>]|\([^\s()]*\))+)>?\)|<?(https?://[^\s<>|\"`]*[^\s<>|\"`,;.])>?", re.I
)
_DEEPEST = 5
_KEY, _UNDER = "\0key", "\0under"
"""Where a record keeps the link, and the status, that it stood under."""

Raw = tuple[str, str, str] | Mapping[str, object]
"""A title, a link and a status, as they were written; or a record, by its headings."""


def read(text: str) -> tuple[list[Seen], list[Skipped]]:
    """Parse a list of seen links into entries, and the rows and columns that were left out, with reasons.

    Nothing is guessed.
    """
    raws = list(_entries(text))
    columns = _Columns([raw for raw in raws if not isinstance(raw, tuple)])
    found: dict[str, Seen] = {}
    skipped = []
    for raw in raws:
        title, url, *words = raw if isinstance(raw, tuple) else columns.read(raw)
        title, url = markup.one_line(title), url.strip().strip("<>")
        if named := re.fullmatch(_REPOSITORY, url or title):
            title, url = title or named[0], f"https://github.com/{named[0]}"
        if not markup.is_link(url):
            cells = raw if isinstance(raw, tuple) else raw.values()
            skipped.append(Skipped(title or url or ", ".join(map(str, filter(None, cells))), Phrase("imports.no_link")))
            continue
        seen = Seen(title or url, url, *_status_of(words))
        first = found.setdefault(key := canonical_url(url), seen)
        if first.status != "candidate" and seen.status not in ("candidate", first.status):
            skipped.append(Skipped(seen.title, Phrase.of("imports.two_statuses", status=first.status)))
        else:
            found[key] = Seen(
                seen.title if first.title == first.url else first.title,
                first.url,
                seen.status if first.status == "candidate" else first.status,
                first.unread_status or seen.unread_status,
            )
    skipped += (Skipped(name, Phrase("imports.unread_column"), column=True) for name in columns.unread())
    return list(found.values()), skipped


def _is_blank(cell: str) -> bool:
    folded = sheets.folded(cell)
    return folded in _NOTHING if folded else not cell.strip(" -–—")


def _status_of(words: list[str]) -> tuple[Status, str]:
    """The status that the words give, and the words that did not count.

    The first decisive word wins, else one that says to watch.
    """
    said = {word: _STATUSES.get(sheets.folded(word)) for word in words if not _is_blank(word)}
    known: list[Status] = [status for status in said.values() if status and status != "candidate"]
    status = min(known, key=lambda each: each == "watch") if known else "candidate"
    unread = ", ".join(word for word, meant in said.items() if meant not in (status, "candidate"))
    return status, markup.shorten(markup.one_line(unread), 200)


def _flag_of(heading: str) -> Status | None:
    """The status for which `dismissed`, `is_dismissed` or `dismissed_at` says yes or no."""
    name = sheets.folded(heading)
    return _STATUSES.get(name) or _STATUSES.get(re.sub(r"^(?:is|was)|(?:at|on|date|여부|일|일시)$", "", name))


class _Columns:
    """Reads a file's records, and knows afterwards which of their headings it made nothing of."""

    def __init__(self, records: list[Mapping[str, object]]) -> None:
        headings = dict.fromkeys(name for record in records for name in record)
        self._folded = {name: sheets.folded(name) for name in headings}
        self._flags = {name: status for name in headings if (status := _flag_of(name))}
        self._filled: set[str] = set()
        self._used = set(self._flags)
        # An X is a tick in English. In Korean, and wherever there is an O, it means no.
        self._x_is_no = any(
            name in self._flags and (not name.isascii() or str(value).strip() in ("O", "o", "○"))
            for record in records
            for name, value in record.items()
        )

    def read(self, record: Mapping[str, object]) -> tuple[str, ...]:
        """The title, the link, and each word for a status. Of two headings, the first in `_COLUMNS` counts."""
        cells = {name: text for name, value in record.items() if value is not None and (text := str(value).strip())}
        self._filled.update(cells)
        headings = {self._folded[name]: name for name in cells}

        def take(*names: str) -> str:
            name = next((headings[name] for name in names if name in headings), None)
            if name is None:
                return ""
            self._used.add(name)
            return cells[name]

        title, url = take(*_HEADINGS["title"]), take(*_HEADINGS["url"])
        if _is_blank(url):
            url = take("fullname", "repo", "repository") or cells.get(_KEY, "")
        if link := _LINK.fullmatch(url or title):
            title, url = title if url and title else link[1] or "", link[2] or link[3]
        words = [take(name) for name in _HEADINGS["status"] if name in headings]
        words += (self._flag(name, cell) for name, cell in cells.items() if name in self._flags)
        return title, url, *(words if any(words) else [cells.get(_UNDER, "")])

    def _flag(self, heading: str, cell: str) -> str:
        """The status word that a yes-or-no cell gives, or "" for no. A date counts as yes."""
        word = cell.casefold().removesuffix("\ufe0f")
        if word in _NO or (word == "x" and self._x_is_no) or _is_blank(word):
            return ""
        status = self._flags[heading]
        if word in (*_YES, "x") or re.match(r"\d.{5}", word) or _STATUSES.get(sheets.folded(word)) == status:
            return status
        return f"{heading}: {cell}"

    def unread(self) -> list[str]:
        return [
            name
            for name, folded in self._folded.items()
            if name not in self._used
            and name not in (_KEY, _UNDER)
            and (name in self._filled or not (folded in _FIELDS or name.startswith("#")))
        ]


def _entries(text: str) -> Iterator[Raw]:
    text = re.sub(r"(?m)^ *```\w* *$", "", text)
    uncommented = re.sub(r"(?m)^ *(?://|#).*", "", text)
    if re.match(r'\s*(?:\{|\[\s*[\[{\]"])', uncommented):
        return (entry for value in sheets.json_values(uncommented) for entry in _walk(value, "", "", _DEEPEST))
    try:
        return iter([record for _, record in _table(text)])
    except BadInput as refusal:
        if refusal.phrase.key != "transfer.no_header":
            raise
        return _lines(text)


def _table(text: str) -> list[tuple[int, sheets.Record]]:
    """Read CSV or a Markdown table. With no column of links, the titles may be links or repositories."""
    text = re.sub(r"(?m)^ *\|[ |:-]+$", "", text)
    try:
        return list(sheets.read(text, _FIELDS, "url"))
    except BadInput as refusal:
        if refusal.phrase.key != "transfer.no_header":
            raise
        return list(sheets.read(text, _FIELDS, "title"))


def _walk(value: object, key: str, status: str, depth: int) -> Iterator[Raw]:
    """Find the entries in nested JSON.

    A key may be an entry's link, the status of all that is under it, or only a wrapper's name.
    """
    if depth < 0:
        raise BadInput("imports.too_deep")
    is_entry = markup.is_link(key) or bool(re.fullmatch(_REPOSITORY, key))
    if isinstance(value, list) and not is_entry:
        for each in value:
            yield from [("", str(each), status)] if isinstance(each, str | int) else _walk(each, "", status, depth - 1)
    elif isinstance(value, dict) and (is_entry or _is_record(value)):
        yield value | {_KEY: key if is_entry else "", _UNDER: status}
    elif isinstance(value, dict) and not key and depth < _DEEPEST and not _holds_links(value):
        yield value
    elif isinstance(value, dict):
        for name, each in value.items():
            yield from _walk(each, name, name if sheets.folded(name) in _STATUSES else status, depth - 1)
    elif is_entry:  # Its value is a status, or only says that or when it was seen.
        yield "", key, value if isinstance(value, str) and not value[:1].isdigit() else status
    elif isinstance(value, str) and sheets.folded(value) in _STATUSES:
        yield key, "", value


def _is_record(value: Mapping[str, object]) -> bool:
    """Whether an object is one entry and not a wrapper. A wrapper may have a name too, but then it holds records."""
    named = {_FIELDS.get(sheets.folded(name)) for name, each in value.items() if isinstance(each, str)}
    flagged = any(isinstance(each, bool) and _flag_of(name) for name, each in value.items())
    return "url" in named or ("title" in named and ("status" in named or flagged or not _holds_entries(value)))


def _holds_links(value: Mapping[str, object]) -> bool:
    """Whether an object holds entries or has links as keys.

    A list item that does not is still a row, which the receipt must name.
    """
    return _holds_entries(value) or any(markup.is_link(name) or re.fullmatch(_REPOSITORY, name) for name in value)


def _holds_entries(value: Mapping[str, object]) -> bool:
    return any(isinstance(each, dict | list) for each in value.values())


def _lines(text: str) -> Iterator[Raw]:
    """Read text with a link on each line, and its status after it, in brackets before it, or in the heading above."""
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
