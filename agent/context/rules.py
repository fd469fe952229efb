"""The operator's rules file, which is in every request."""

import logging

from dawnpost.core.assistant.pack import cut_to, tokens_in
from dawnpost.core.errors import Phrase, Problem
from dawnpost.core.settings import Settings
from dawnpost.plugins.tools.workspace import read_text

log = logging.getLogger(__name__)

ADVISED_TOKENS = 700
MOST_TOKENS = 4000


def load(settings: Settings) -> str:
    try:
        return cut_to(_read(settings), MOST_TOKENS)
    except Problem:
        log.warning("the rules file cannot be read; see `dawnpost doctor`")
        return ""


def problem(settings: Settings) -> Phrase | None:
    """What is wrong with the rules file, if anything: it cannot be read, or has grown too long."""
    try:
        tokens = tokens_in(_read(settings))
    except Problem as unreadable:
        return unreadable.phrase
    if tokens <= ADVISED_TOKENS:
        return None
    return Phrase.of("context.rules_bloated", tokens=tokens, advised=ADVISED_TOKENS, most=MOST_TOKENS)


def _read(settings: Settings) -> str:
    path = settings.assistant.rules
    return read_text(path, path.name).strip() if path else ""
