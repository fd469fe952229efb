"""Data that enters or leaves the desk: imports, backups and erasure."""
