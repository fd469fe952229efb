"""Measures the bot beside a bare discord.py bot. docs/figures.md has the method and the figures."""
