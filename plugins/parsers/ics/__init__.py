"""Reads iCalendar files. `parser.parse` is the way in.

icalendar and recurring-ical-events are not used: what real calendars write takes over 500 lines of glue around them,
and large files are then read more slowly. dateutil expands the rules.
"""
