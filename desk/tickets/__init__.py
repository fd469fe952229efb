"""Tickets: opening and changing them, their ledger, and closing them on proof."""
