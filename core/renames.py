"""Which entries of the settings are earlier ones under a new name."""

from collections.abc import Mapping
from itertools import count

from msgspec import Struct
from msgspec.structs import replace


class Known(Struct, frozen=True):
    """A job or a source as the desk last saw it."""

    digest: str
    """Of everything but its name."""
    origin: str
    """Its first name. No other entry has it, and keys that are hashed from a name go on using it."""
    former: tuple[str, ...] = ()
    """Its earlier names, which old buttons still hold."""


def renamed(known: Mapping[str, Known], digests: Mapping[str, str]) -> dict[str, str]:
    """The new name for each old one. Names may be swapped, and twins are paired in order."""
    left = [name for name, each in known.items() if digests.get(name) != each.digest]
    moves = {}
    for name, digest in digests.items():
        settled = name in known and known[name].digest == digest
        if not settled and (old := next((each for each in left if known[each].digest == digest), None)):
            moves[old] = name
            left.remove(old)
    return moves


def updated(known: Mapping[str, Known], digests: Mapping[str, str], moves: Mapping[str, str]) -> dict[str, Known]:
    """What is known after the moves. An entry that is gone comes last, and is kept in case it returns."""
    entries = {name: each for name, each in known.items() if name not in moves}
    for old, new in moves.items():
        entries[new] = replace(known[old], former=tuple(dict.fromkeys((*known[old].former, old))))
    taken = {each.origin for each in entries.values()}
    for name, digest in digests.items():
        if name in entries:
            entries[name] = replace(entries[name], digest=digest)
        else:
            origins = (f"{name}:{number}" if number else name for number in count())
            entries[name] = Known(digest, next(each for each in origins if each not in taken))
    return {name: entries[name] for name in (*digests, *entries)}
