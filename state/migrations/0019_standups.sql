CREATE TABLE standups (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job TEXT NOT NULL,
    day TEXT NOT NULL,
    channel INTEGER,
    by_dm INTEGER NOT NULL,
    called_at TEXT,
    posted INTEGER NOT NULL,
    -- An answer was erased since its summary was drawn.
    stale INTEGER NOT NULL DEFAULT 0,
    audience INTEGER NOT NULL,
    UNIQUE (job, day)
);
CREATE INDEX standups_day ON standups (day);
CREATE INDEX standups_stale ON standups (id) WHERE stale;

CREATE TABLE standup_turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    standup INTEGER NOT NULL REFERENCES standups ON DELETE CASCADE,
    user INTEGER NOT NULL,
    asked_at TEXT,
    in_channel INTEGER NOT NULL DEFAULT 0,
    nudged INTEGER NOT NULL DEFAULT 0,
    away TEXT NOT NULL DEFAULT '',
    answered_at TEXT,
    edited_at TEXT,
    facts BLOB NOT NULL DEFAULT x'5b5d',
    said BLOB NOT NULL DEFAULT x'7b7d',
    tickets BLOB NOT NULL DEFAULT x'7b7d',
    UNIQUE (standup, user)
);

CREATE TRIGGER standup_turn_erased AFTER DELETE ON standup_turns BEGIN
    UPDATE standups SET stale = posted WHERE id = old.standup;
END;

CREATE TABLE absences (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user INTEGER NOT NULL,
    first TEXT NOT NULL,
    last TEXT NOT NULL
);
