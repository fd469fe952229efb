-- A private and a public conversation in one place are two sessions, so that neither is replayed into the other.
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    place TEXT NOT NULL,
    user INTEGER NOT NULL,
    ticket INTEGER,
    started_at TEXT NOT NULL,
    last_at TEXT NOT NULL,
    ended_at TEXT,
    audience INTEGER NOT NULL
);
CREATE UNIQUE INDEX sessions_open ON sessions (place, user, audience) WHERE ended_at IS NULL;

CREATE TABLE session_events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    author INTEGER NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    at TEXT NOT NULL,
    text TEXT NOT NULL,
    outside INTEGER NOT NULL,
    external_id TEXT,
    audience INTEGER NOT NULL
);
CREATE INDEX session_events_session ON session_events (session, id);
CREATE UNIQUE INDEX session_events_external ON session_events (session, external_id) WHERE external_id IS NOT NULL;

CREATE TABLE traces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at TEXT NOT NULL,
    user INTEGER NOT NULL,
    session INTEGER REFERENCES sessions ON DELETE CASCADE,
    turn BLOB NOT NULL,
    shared INTEGER NOT NULL DEFAULT 0,
    -- Until its turn ends, or something that the turn may have read is forgotten.
    running INTEGER NOT NULL DEFAULT 1,
    audience INTEGER NOT NULL
);
CREATE INDEX traces_session ON traces (session);

CREATE TABLE proposals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    trace INTEGER NOT NULL REFERENCES traces ON DELETE CASCADE,
    user INTEGER NOT NULL,
    kind TEXT NOT NULL,
    arguments BLOB NOT NULL,
    description TEXT NOT NULL,
    basis TEXT NOT NULL,
    status TEXT NOT NULL,
    expires_at TEXT NOT NULL,
    receipt TEXT,
    undo BLOB,
    own_words INTEGER NOT NULL,
    audience INTEGER NOT NULL
);
CREATE INDEX proposals_trace ON proposals (trace);

CREATE TABLE spend (
    day TEXT NOT NULL,
    model TEXT NOT NULL,
    user INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    usd REAL NOT NULL,
    PRIMARY KEY (day, model, user)
) WITHOUT ROWID;

-- Kept only until memory has read them.
CREATE TABLE event_images (
    event INTEGER NOT NULL REFERENCES session_events ON DELETE CASCADE,
    media_type TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX event_images_event ON event_images (event);
