"""Jobs and reminders: what a kind of job is, and listing, adding and deleting them."""
