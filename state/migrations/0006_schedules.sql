-- A job added in Discord, as the table that the settings would hold for it. It is a draft until it is saved.
CREATE TABLE added_jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entry BLOB NOT NULL,
    author INTEGER NOT NULL,
    drafted_at TEXT NOT NULL,
    saved INTEGER NOT NULL DEFAULT 0,
    audience INTEGER NOT NULL
);

-- A user's zone and language are memories of the form `profile`.
CREATE TABLE preferences (
    user INTEGER PRIMARY KEY,
    quiet_hours TEXT,
    notice_minutes BLOB NOT NULL
);

CREATE TABLE due_notices (
    user INTEGER NOT NULL,
    duty TEXT NOT NULL,
    due TEXT NOT NULL,
    minutes INTEGER NOT NULL,
    PRIMARY KEY (user, duty, due, minutes)
) WITHOUT ROWID;

-- What was accepted of each user's last file, between its preview and their click.
CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user INTEGER NOT NULL UNIQUE,
    candidates BLOB NOT NULL,
    memories BLOB NOT NULL
);
