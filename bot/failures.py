"""Sorts a failed call to Discord into retry, wait and stop, and words it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

import aiohttp
import discord

from dawnpost.core.errors import Phrase

CALL_ERRORS = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)
"""A time-out is an `OSError` too."""

DM_CLOSED = Phrase.of("discord.dm_closed")
SERVER_ERROR = Phrase.of("discord.unwell", status=500)

_LONGEST_WAIT = 300
_DMS_REFUSED = (50007, 50278)
"""The user has blocked the bot, or takes no DMs from the server's members."""
_UNKNOWN_CHANNEL = 10003


@dataclass(frozen=True)
class Failure:
    why: Phrase
    needs_operator: bool = False
    """Trying again soon will not help, but it may once a permission is granted."""
    final: bool = False

    def delay(self, attempts: int) -> timedelta:
        usual = _LONGEST_WAIT if self.needs_operator else min(2 ** min(attempts, 9), _LONGEST_WAIT)
        return timedelta(seconds=self.why.values.get("seconds", usual))


def must_wait(until: datetime, now: datetime, why: Phrase | None) -> bool:
    """A wait that is longer than its `Failure.delay` could be was set by a clock that has since been put back."""
    longest: int = why.values.get("seconds", _LONGEST_WAIT) if why else _LONGEST_WAIT
    return 0 < (until - now).total_seconds() <= longest


def closed_channel(why: Phrase | None) -> int | None:
    """The channel that the failure says is deleted, or closed to the bot."""
    return why.values.get("channel") if why and why.key in ("discord.no_channel", "discord.forbidden") else None


def is_refusal(error: Exception) -> bool:
    """Whether Discord has certainly not done what it was asked."""
    return isinstance(error, discord.RateLimited) or (isinstance(error, discord.HTTPException) and error.status < 500)


def sort(error: Exception, channel: int | None = None) -> Failure:
    if isinstance(error, discord.RateLimited):
        return Failure(Phrase.of("discord.rate_limited", seconds=ceil(error.retry_after)))
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return Failure(Phrase.of("discord.certificate"))
    if not isinstance(error, discord.HTTPException):
        return Failure(Phrase.of("discord.unreachable"))
    if error.status >= 500 or error.status == 429:
        return Failure(Phrase.of("discord.unwell", status=error.status))
    if error.code in _DMS_REFUSED:
        return Failure(DM_CLOSED, needs_operator=True, final=True)
    if error.code == _UNKNOWN_CHANNEL:
        return Failure(Phrase.of("discord.no_channel", channel=channel), needs_operator=True, final=True)
    if error.status in (401, 403):
        return Failure(Phrase.of("discord.forbidden", channel=channel), needs_operator=True)
    return Failure(Phrase.of("discord.rejected", status=error.status, code=error.code), needs_operator=True, final=True)
