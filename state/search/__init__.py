"""The index of messages, memories, workflows, tickets, candidates and facts, and their vectors."""
