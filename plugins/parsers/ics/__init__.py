"""Reads iCalendar files. `parser.parse` is the way in."""
