"""Loads what needs one of the package's extras, or says what to install."""

import asyncio
from importlib import import_module
from importlib.util import find_spec

from dawnpost.core.errors import BadInput, Refused


def require(extra: str) -> None:
    """Raises unless an extra is installed, without importing it. The extra must be named like its package."""
    if find_spec(extra) is None:
        raise BadInput("agents.no_extra", extra=extra)


async def load(module: str, extra: str) -> None:
    """Imports an extra's module off the event loop, since each SDK takes about a second. Later imports are instant."""
    try:
        await asyncio.to_thread(import_module, module)
    except ImportError:
        raise Refused("agents.no_extra", extra=extra) from None
