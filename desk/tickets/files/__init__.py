"""Tickets as files: importing and exporting CSV, Excel and JSON."""
