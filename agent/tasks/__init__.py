"""What the assistant does outside a conversation: work on tickets, and the briefing's starting point."""
