"""One search over all that has a title or a text."""
