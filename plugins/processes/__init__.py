"""Other processes: the parsers' children, and the operator's commands."""
