"""What the day holds, and what is made of it: the briefing, the dashboard, digests and reports."""
