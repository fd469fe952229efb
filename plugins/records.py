"""Reads the records of an answer one by one, so that a damaged one costs only itself."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import msgspec

from dawnpost.core.errors import Phrase

RecordT = TypeVar("RecordT")
FactT = TypeVar("FactT")


class Records:
    """Converts outside records into facts, and counts those that had to be skipped."""

    def __init__(self) -> None:
        self._skipped = 0
        self._first = ""

    def read(
        self, items: Iterable[Any], shape: type[RecordT], make: Callable[[RecordT], FactT | None], where: str = ""
    ) -> list[FactT]:
        """Converts each item to `shape`, then to a fact.

        A null counts as a missing key. `make` gives None for what is not wanted, and may raise `ValueError`.
        """
        facts = []
        for number, item in enumerate(items, 1):
            given = {key: each for key, each in item.items() if each is not None} if isinstance(item, dict) else item
            try:
                fact = make(msgspec.convert(given, shape, strict=False))
            except (ValueError, OverflowError, OSError) as error:
                self._skipped += 1
                self._first = self._first or (where and f"{where} #{number}: {error}"[:120])
                continue
            if fact is not None:
                facts.append(fact)
        return facts

    def problems(self) -> list[Phrase]:
        return [Phrase.of("sources.bad_records", count=self._skipped, first=self._first)] if self._skipped else []
