"""Completes the refusal of a typed time: it gives the text back, and offers only forms that would be accepted."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Literal, TypeVar

from dawnpost.core.dates.words import respell
from dawnpost.core.errors import BadInput, Phrase
from dawnpost.core.markup import one_line, shorten

Wanted = Literal["date", "reminder", "schedule"]
"""What was asked for. It chooses the examples, since a reminder needs a time and a schedule must repeat."""

_Read = TypeVar("_Read")
_MOST_DOUBTS = 3
_MOST_FORMS = 4


def explained(read: Callable[[str], _Read], text: str, now: datetime, wanted: Wanted) -> _Read:
    """Call `read` on the text. Its refusal gains `text`, and the `advice` that its template ends with."""
    try:
        return read(text)
    except BadInput as refusal:
        phrase = refusal.phrase
    day = (now + timedelta(days=30)).date().isoformat()
    forms = _accepted(read, text, phrase, _MOST_DOUBTS)[:_MOST_FORMS]
    advice = Phrase.of("dates.write", forms=forms) if forms else Phrase.of(f"dates.like.{wanted}", day=day)
    raise BadInput(phrase.key, **phrase.values, text=quoted(text), advice=advice)


def quoted(text: str) -> str:
    return shorten(one_line(text), 200)


def _accepted(read: Callable[[str], object], text: str, phrase: Phrase, doubts: int) -> list[str]:
    """The text with its doubt settled each way, and any further doubt too, as far as `read` accepts it."""
    forms: list[str] = []
    for spellings in _settled(text, phrase) if doubts else ():
        doubtful = []
        for form in spellings:
            try:
                read(form)
            except BadInput as refusal:
                if refusal.phrase != phrase:
                    doubtful.append((form, refusal.phrase))
            else:
                forms.append(form)
                break
        else:
            forms += _accepted(read, *doubtful[0], doubts - 1) if doubtful else []
    return forms


def _settled(text: str, phrase: Phrase) -> Iterator[list[str]]:
    """For each reading, the ways to write it. The first that is accepted is offered."""
    values = phrase.values
    if phrase.key == "dates.which_half":
        hour, minute = values["early"].split(":")
        for clock, half in ((values["early"], "am"), (values["late"], "pm")):
            yield _replaced(text, values["words"], clock, f"{int(hour) or 12}:{minute}{half}")
    elif "words" in values:
        yield from (_replaced(text, values["words"], each) for each in values.get("days") or values["readings"])
    elif "earlier" in values:
        yield from ([values["earlier"]], [values["later"]])
    elif phrase.key in ("repeats.no_time", "dates.which_hour"):
        yield from ([f"{one_line(text)} {clock}"] for clock in ("09:00", "18:00"))


def _replaced(text: str, words: str, *others: str) -> list[str]:
    text = respell(text)
    places = list(re.finditer(rf"(?<![\d:-]){re.escape(words)}(?![\d:])", text))[-2:]
    return [one_line(f"{text[: at.start()]} {other} {text[at.end() :]}") for other in others for at in places[::-1]]
