"""Reading and writing the files that people bring and take: tickets, links that were seen, and memories."""
