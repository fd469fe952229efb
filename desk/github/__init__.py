"""The team's pull requests and issues, and the tickets that follow them."""
