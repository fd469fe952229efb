"""Allows one `dawnpost run` for each data folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dawnpost.core.errors import Refused
from dawnpost.state.disk import explained, locked


@contextmanager
def run_lock(data_dir: Path) -> Iterator[None]:
    pid_file = data_dir / "run.pid"

    def running() -> Refused:
        pid = pid_file.read_text() if pid_file.exists() else "?"
        return Refused("state.already_running", path=str(data_dir), pid=pid)

    with locked(data_dir / "run.lock", running):
        with explained(data_dir):
            pid_file.write_text(str(os.getpid()))
        yield
