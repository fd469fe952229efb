"""Bytes in, records out. These run in a child process (see `plugins.processes`), which is given their names."""
