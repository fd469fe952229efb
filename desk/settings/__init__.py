"""Changing the settings without a shell: forms, drafts, and saving with a record and Undo."""
