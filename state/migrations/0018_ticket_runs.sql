-- A ticket in a runner's hands. It is only reached through its ticket, whose audience is its own.
CREATE TABLE ticket_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    ticket INTEGER NOT NULL REFERENCES tickets ON DELETE CASCADE,
    runner TEXT NOT NULL,
    repository TEXT NOT NULL,
    actor INTEGER NOT NULL,
    step TEXT NOT NULL,
    ending TEXT,
    held INTEGER NOT NULL,
    seen INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    starts INTEGER NOT NULL,
    branch TEXT NOT NULL,
    base TEXT NOT NULL,
    commit_hash TEXT NOT NULL,
    changes BLOB NOT NULL,
    approved INTEGER NOT NULL,
    checked_with TEXT NOT NULL,
    rebases INTEGER NOT NULL,
    wishes BLOB NOT NULL,
    faults BLOB NOT NULL,
    started_at TEXT NOT NULL,
    step_at TEXT NOT NULL,
    next_at TEXT,
    ended_at TEXT,
    version INTEGER NOT NULL
);
CREATE INDEX ticket_runs_ticket ON ticket_runs (ticket);
CREATE INDEX ticket_runs_ended ON ticket_runs (ended_at);
