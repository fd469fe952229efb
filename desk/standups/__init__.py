"""Stand-ups: asking each person at their own time, their answers, and the day's one summary."""
