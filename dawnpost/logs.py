"""Logging to standard error: one JSON object a line, or plain text at a terminal, with secrets taken out."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import msgspec

from dawnpost.core.errors import Phrase, Problem
from dawnpost.core.secrets import Secret, redact

REPEAT_SECONDS = 600


class _Lines(logging.Formatter):
    def __init__(self, secrets: Callable[[], Iterable[Secret]], as_json: bool) -> None:
        super().__init__()
        self._secrets = secrets
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": self._clean(record.getMessage()),
        }
        trace = self._clean(self.formatException(record.exc_info)) if record.exc_info else ""
        if self._as_json:
            return msgspec.json.encode(fields | ({"error": trace} if trace else {})).decode()
        return f"{' '.join(fields.values())}\n{trace}".rstrip()

    def _clean(self, text: str) -> str:
        return redact(text, self._secrets()).encode(errors="replace").decode()


class _Worded(logging.Filter):
    """Logs a problem, such as a full disk, as a sentence with no traceback, and does not repeat it at every try."""

    def __init__(self, word: Callable[[Phrase], str]) -> None:
        super().__init__()
        self._word = word
        self._said: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if not isinstance(error, Problem):
            return True
        sentence, now = self._word(error.phrase), time.monotonic()
        record.msg, record.args, record.exc_info = f"{record.getMessage()}: {sentence}", None, None
        self._said = {each: at for each, at in self._said.items() if now - at < REPEAT_SECONDS}
        is_new = sentence not in self._said
        self._said.setdefault(sentence, now)
        return is_new


class _Held(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.records: list[logging.LogRecord] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


@contextmanager
def logs_held() -> Iterator[None]:
    """Hold log records back while the settings are read: plugins may log before the secrets to mask are known."""
    before, held = logging.root.handlers, _Held()
    logging.root.handlers = [held]
    try:
        yield
    finally:
        if held in logging.root.handlers:
            logging.root.handlers = before
        if logging.root.handlers:  # With none, Python would print them as they are.
            for record in held.records:
                logging.root.handle(record)


def word_problems(word: Callable[[Phrase], str]) -> None:
    for handler in logging.root.handlers:
        handler.addFilter(_Worded(word))


def start_logging(secrets: Iterable[Secret], level: int) -> None:
    """Start logging with the secrets masked. `level` is for our own lines; libraries log from warnings up."""
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[logging.StreamHandler()], force=True)
    logging.getLogger("dawnpost").setLevel(level)
    redact_logs(lambda: secrets)


def redact_logs(secrets: Callable[[], Iterable[Secret]]) -> None:
    """Mask secrets in every log line. They come from a function, since they may change while the process runs."""
    for handler in logging.root.handlers:
        handler.setFormatter(_Lines(secrets, as_json=not sys.stderr.isatty()))
