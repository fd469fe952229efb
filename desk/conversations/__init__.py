"""Conversations with the assistant, what they cost, and who can read their channels."""
