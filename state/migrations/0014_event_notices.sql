-- How many minutes before each timed event a user wants a DM. Those that were sent are in `due_notices`.
ALTER TABLE preferences ADD COLUMN event_minutes BLOB;
