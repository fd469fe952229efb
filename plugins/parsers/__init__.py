"""Bytes in, records out. These run in a child process (see `plugins/child.py`), and are named to it by a string."""
