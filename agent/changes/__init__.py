"""Each module holds `def kinds(desk: Desk) -> list[ChangeKind[Any]]`. See `agent/changes/change.py`."""
