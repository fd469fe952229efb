"""Alerts: raising them, answering them, and seeing that they reach a person."""
