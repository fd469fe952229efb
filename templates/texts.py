"""Words a template key in one language and zone.

The key `tickets.opened` is the entry `opened` of `en/tickets.toml` or `ko/tickets.toml`. Each entry is a Jinja2
template whose values are escaped (see `core.markup`). The settings' `[templates]` table overrides any of them.
"""

import logging
import tomllib
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, tzinfo
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from dawnpost.core import markup
from dawnpost.core.dates.repeat import Repeat
from dawnpost.core.errors import Phrase
from dawnpost.core.settings.entries import shown_name
from dawnpost.core.time import Clock, When
from dawnpost.templates.repeats import in_words

FOLDER = Path(__file__).parent
LANGUAGES = ("en", "ko")

Moment = When | date | datetime | str
"""A time as a template may be given it; a string is ISO 8601, as in a stored phrase."""


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as dotted keys."""
    entries: dict[str, Any] = {}
    for name, value in table.items():
        entries |= flatten(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return entries


@cache
def catalog(language: str, topic: str) -> dict[str, str]:
    """The built-in templates of one file, by full key; empty when there is no such file."""
    path = FOLDER / language / f"{topic}.toml"
    return flatten(tomllib.loads(path.read_text(encoding="utf-8")), f"{topic}.") if path.is_file() else {}


def all_templates(language: str) -> dict[str, str]:
    topics = sorted(path.stem for path in (FOLDER / language).glob("*.toml"))
    return {key: text for topic in topics for key, text in catalog(language, topic).items()}


def _as_when(value: Moment) -> When:
    if isinstance(value, When):
        return value
    return When.from_iso(value) if isinstance(value, str) else When(value)


class Texts:
    """Renders templates in one language.

    Call it with a key and values to get marked-up text; `plain` gives a bare string, for labels.
    With `stamps`, the times in templates are marked to be shown by each reader's own clock.
    """

    def __init__(
        self,
        language: str,
        zone: tzinfo,
        clock: Clock,
        overrides: Mapping[str, str] | None = None,
        stamps: bool = False,
    ) -> None:
        self._stamps = stamps
        self.language = language
        self.zone = zone
        self._clock = clock
        self._overrides = overrides or {}
        self._compiled: dict[str, Template] = {}

    def __call__(self, key: str, /, **values: object) -> Markup:
        if key in self._overrides:
            try:
                return self._render(self._overrides[key], values)
            except Exception as error:  # A slip in an override must not cost the morning's briefing.
                logging.getLogger(__name__).warning("[templates] %s failed, so the built-in is used: %s", key, error)
        return self._render(catalog(self.language, key.partition(".")[0])[key], values)

    def plain(self, key: str, /, **values: object) -> str:
        return markup.plain(self(key, **values))

    def series(self, parts: Iterable[Markup]) -> Markup:
        return Markup(" · ").join(parts)

    def has(self, key: str) -> bool:
        return key in catalog(self.language, key.partition(".")[0])

    def phrase(self, phrase: Phrase | Mapping[str, Any]) -> Markup:
        """Words a phrase, or the mapping that a phrase inside a stored phrase becomes.

        One that another release stored may fit no template now. It becomes a general sentence with its plain values.
        """
        if not isinstance(phrase, Phrase):
            phrase = Phrase(**phrase)
        try:
            return self(phrase.key, **phrase.values)
        except Exception as error:  # A filter may raise anything for a value of another type.
            logging.getLogger(__name__).info("the phrase %s fits no template: %r", phrase.key, error)
            values = phrase.values.values()
            causes = [self.phrase(each) for each in values if isinstance(each, dict) and set(each) == {"key", "values"}]
            details = [str(each) for each in values if type(each) in (str, int, float) and each != ""]
            return self("common.outdated", details=[*details, *map(markup.plain, causes)])

    def plain_phrase(self, phrase: Phrase) -> str:
        return markup.plain(self.phrase(phrase))

    def _render(self, source: str, values: dict[str, object]) -> Markup:
        if source not in self._compiled:
            self._compiled[source] = self.environment.from_string(source)
        return Markup(self._compiled[source].render(values))

    @cached_property
    def environment(self) -> Environment:
        environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        environment.globals.clear()
        environment.globals.update(t=self, range=range)
        environment.filters.update(
            phrase=self.phrase,
            link=markup.link,
            short=markup.shorten,
            line=markup.one_line,
            plain=markup.plain,
            user=markup.user,
            role=markup.role,
            source=shown_name,
            channel=lambda number: Markup(f"<channel>{number:d}</channel>"),
            day=self.day,
            long_day=self.long_day,
            short_day=self.short_day,
            time=partial(self.stamped, self.time),
            when=partial(self.stamped, self.when),
            exact=partial(self.stamped, self.exact),
            short_exact=partial(self.stamped, self.short_exact),
            schedule=self.schedule,
        )
        return environment

    def stamped(self, words: Callable[[Moment], str], value: Moment) -> str:
        """A time in those words, marked as a timestamp if these texts have them. A whole day is the same anywhere."""
        if not self._stamps or (when := _as_when(value)).all_day:
            return words(value)
        return markup.time(
            words(value), when.start(self.zone).astimezone(self.zone), "t" if words == self.time else "f"
        )

    def _today(self) -> date:
        return self._clock().astimezone(self.zone).date()

    def _date(self, key: str, day: date) -> str:
        """Words a day by a date format, which is a `str.format` pattern; a day of another year gets its year."""
        words = catalog(self.language, "time")
        text = words[key].format(
            weekday=self.weekday_name(day.weekday()), month=self.month_name(day.month), day=day.day
        )
        return text if day.year == self._today().year else words["time.with_year"].format(date=text, year=day.year)

    def weekday_name(self, weekday: int) -> str:
        """The name of a weekday; 0 is Monday."""
        return catalog(self.language, "time")["time.weekdays"].split()[weekday]

    def month_name(self, month: int) -> str:
        return catalog(self.language, "time")["time.months"].split()[month - 1]

    def schedule(self, repeat: Repeat) -> str:
        """A schedule in words that can be typed again, such as "every weekday at 09:15"."""
        return in_words(self, repeat)

    def long_day(self, value: Moment) -> str:
        """A day in full, such as "Monday 9 March"."""
        return self._date("time.long_day", _as_when(value).day(self.zone))

    def short_day(self, value: Moment) -> str:
        """A day in brief, such as "Fri 6 Mar"."""
        return self._date("time.short_day", _as_when(value).day(self.zone))

    def day(self, value: Moment) -> str:
        """A day relative to now: "today", "tomorrow" or "yesterday"; "Friday" in the week ahead; else "Fri 6 Mar"."""
        day = _as_when(value).day(self.zone)
        ahead = (day - self._today()).days
        words = catalog(self.language, "time")
        if abs(ahead) <= 1:
            return words["time.near"].split()[ahead + 1]
        if 1 < ahead < 7:
            return self.weekday_name(day.weekday())
        return self.short_day(day)

    def time(self, value: Moment) -> str:
        """The time of day, such as "09:30"."""
        return _as_when(value).start(self.zone).astimezone(self.zone).strftime("%H:%M")

    def when(self, value: Moment) -> str:
        """The relative day and the time, such as "tomorrow 09:30". A whole day has no time."""
        return self.day(value) if _as_when(value).all_day else f"{self.day(value)} {self.time(value)}"

    def short_exact(self, value: Moment) -> str:
        """The day in brief and the time, such as "Fri 6 Mar 09:30"."""
        return f"{self.short_day(value)} {self.time(value)}"

    def exact(self, value: Moment) -> str:
        """The full day and time, "Tuesday 10 March 09:30": to echo what was understood, or for text read
        on a later day.
        """
        return self.long_day(value) if _as_when(value).all_day else f"{self.long_day(value)} {self.time(value)}"
