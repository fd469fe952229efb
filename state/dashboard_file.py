"""`dashboard.json`: a versioned document derived from the database, which other programs may read."""

from pathlib import Path

from dawnpost.state.disk import explained, replacing

FILE_NAME = "dashboard.json"


def write(data_dir: Path, content: bytes) -> None:
    """Atomically, and only when the file holds something else, which also mends a missing or damaged one."""
    path = data_dir / FILE_NAME
    with explained(path):
        if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
            return
        with replacing(path) as draft:
            draft.write_bytes(content)
