CREATE VIRTUAL TABLE ticket_search USING fts5 (title, body, tokenize = 'ascii');

-- The rows below belong to a ticket, and are only reached through it, so its audience is theirs.
CREATE TABLE check_results (ticket INTEGER PRIMARY KEY REFERENCES tickets ON DELETE CASCADE, results BLOB NOT NULL);

-- A close is written here before its checks run, so that a restart finishes it.
CREATE TABLE closings (
    ticket INTEGER PRIMARY KEY REFERENCES tickets ON DELETE CASCADE,
    actor INTEGER NOT NULL,
    override TEXT NOT NULL,
    until TEXT,
    next_at TEXT NOT NULL,
    agent TEXT NOT NULL
);

CREATE TABLE wanted_threads (ticket INTEGER PRIMARY KEY REFERENCES tickets ON DELETE CASCADE, since TEXT NOT NULL);

CREATE TABLE artifacts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    ticket INTEGER NOT NULL REFERENCES tickets ON DELETE CASCADE,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    location TEXT NOT NULL,
    final INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    added_by INTEGER NOT NULL,
    added_at TEXT NOT NULL,
    agent TEXT NOT NULL
);
CREATE INDEX artifacts_ticket ON artifacts (ticket);

-- These BLOBs are a file's bytes, not JSON.
CREATE TABLE artifact_copies (artifact INTEGER PRIMARY KEY REFERENCES artifacts ON DELETE CASCADE, bytes BLOB NOT NULL);

CREATE TABLE ticket_work (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    ticket INTEGER NOT NULL UNIQUE REFERENCES tickets ON DELETE CASCADE,
    actor INTEGER NOT NULL,
    step INTEGER NOT NULL,
    attempts INTEGER NOT NULL
);
