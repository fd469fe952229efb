"""Tokens, and what they cost."""

from msgspec import Struct
from msgspec.structs import astuple


class Usage(Struct, frozen=True, kw_only=True):
    calls: int = 0
    input_tokens: int = 0
    """All of them, with those that were read from the cache."""
    cached_tokens: int = 0
    output_tokens: int = 0
    usd: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        sums = (mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True))
        return Usage(**dict(zip(Usage.__struct_fields__, sums, strict=True)))
