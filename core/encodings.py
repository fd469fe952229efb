"""Reads text as people and servers really save it, trusting the bytes over what they claim to be."""

import codecs
import re

COLOUR_CODE = r"\x1b\[[0-9;?]*[A-Za-z]"
"""A terminal's, whole: dropping the escape character alone would leave `[32m` behind."""

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Windows writes these larger sets under the smaller set's name.
_SUPERSETS = (
    ("cp949", ("euc_kr", "x-windows-949", "windows-949", "cseuckr")),
    ("cp1252", ("iso8859-1", "ascii")),
    ("cp1254", ("iso8859-9",)),
    ("cp874", ("tis-620", "windows-874")),
    ("cp932", ("shift_jis", "x-sjis", "windows-31j")),
    ("gb18030", ("gb2312", "gbk")),
    ("cp950", ("big5",)),
)
_LEGACY = ("cp", "iso", "euc", "koi8", "mac-", "gb", "big5", "shift_jis", "johab")


def decode_text(data: bytes, declared: str = "") -> str:
    """Never fails. `declared` is the encoding that a header or the file itself names, which may be wrong."""
    if wide := _wide_encoding(data):
        return data.decode(wide, "replace").lstrip("\ufeff")
    marked = data.startswith(codecs.BOM_UTF8)
    data = data.removeprefix(codecs.BOM_UTF8)
    legacy = _legacy_encoding(declared)
    if legacy.startswith("iso2022") and data.isascii():
        return data.decode(legacy, "replace")
    try:
        return data.decode("utf-8").lstrip("\ufeff")
    except UnicodeDecodeError:
        pass
    escaped = data.decode("utf-8", "surrogateescape")
    valid, stray = _count("[\x80-\ud7ff\ue000-\U0010ffff]", escaped), _count("[\udc80-\udcff]", escaped)
    if valid > 2 * stray or (valid >= stray and (marked or not legacy) and not _is_korean(data)):
        # UTF-8 that was cut short, or had a few Windows characters pasted in.
        return re.sub("[\udc80-\udcff]+", lambda run: _western(run[0].encode("utf-8", "surrogateescape")), escaped)
    if legacy and legacy != "cp1252":
        text = data.decode(legacy, "replace")
        if _count("\ufffd", text) * 10 <= _count("[^\x00-\x7f]", text):
            return text
    return data.decode("cp949", "replace") if _is_korean(data) else _western(data)


def decode_html(data: bytes, served_as: str) -> str:
    return _as_named(data, served_as, rb"""(?i)<meta[^<>]{0,200}charset\s*=\s*["']?([\w-]+)""")


def decode_xml(data: bytes, served_as: str) -> str:
    return _as_named(data, served_as, rb"""(?i)<\?xml[^>]{0,200}?encoding\s*=\s*["']([\w.:-]+)""")


def _as_named(data: bytes, served_as: str, declaration: bytes) -> str:
    """UTF-8 is recognised without being declared, so a header that says otherwise is the more useful claim."""
    named = re.search(declaration, data[:4096])
    own = named[1].decode() if named else ""
    return decode_text(data, served_as if own.lower() in ("", "utf-8") else own)


def _count(pattern: str, text: str) -> int:
    return len(text) - len(re.sub(pattern + "+", "", text))


def _western(data: bytes) -> str:
    return data.decode("cp1252", "replace")


def _wide_encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows in its ASCII characters: every other byte is zero.
    head = data[:2000]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) * 16 > len(head) and max(even, odd) > 3 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return ""


def _legacy_encoding(declared: str) -> str:
    """Python's name for a declared encoding; empty for Unicode's own, and for names that are no character set."""
    name = declared.strip(" \"'").lower()
    try:
        name = codecs.lookup(name).name
    except (LookupError, ValueError):
        if not any(name in labels for _, labels in _SUPERSETS):
            return ""
    name = next((superset for superset, labels in _SUPERSETS if name in labels), name)
    return name if name.startswith(_LEGACY) else ""


def _is_korean(data: bytes) -> bool:
    """Most byte pairs are valid CP949, so ask for everyday syllables that are not inside a Latin word (AÇÃO)."""
    text = data.decode("cp949", "replace")
    runs = re.findall("[가-힣]{2,}|(?<![A-Za-z])[가-힣](?![A-Za-z])", text)
    everyday = sum(len(syllable.encode("euc_kr")) == 2 for syllable in "".join(runs))
    return everyday * 3 > _count("[^\x00-\x7f]", text) and everyday > 5 * _count("\ufffd", text)


def without_colours(text: str) -> str:
    return re.sub(COLOUR_CODE, "", text)


def without_fence(text: str) -> str:
    """Less the code block around a text that was copied from a page or a chat. Its lines keep their numbers."""
    fenced = re.fullmatch(r"(?s)(\s*)```\w*(\r?\n.*)```\s*", text)
    return fenced[1] + fenced[2] if fenced else text
