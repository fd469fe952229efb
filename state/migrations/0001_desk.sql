-- Times are ISO 8601 in UTC, of one width, so that they sort as text. A BLOB holds JSON, and x'5b5d' is [].
-- An audience is 0 for the whole desk, or the id of the one user who may see the row.

CREATE TABLE marks (key TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID;

CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT NOT NULL, roles BLOB NOT NULL);

CREATE TABLE tickets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    status TEXT NOT NULL,
    priority TEXT NOT NULL,
    due TEXT,
    due_at TEXT,
    assignee INTEGER,
    details TEXT NOT NULL,
    criteria BLOB NOT NULL,
    blocked_reason TEXT NOT NULL,
    report TEXT NOT NULL,
    opened_by INTEGER NOT NULL,
    opened_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    closed_at TEXT,
    audience INTEGER NOT NULL,
    ticked BLOB NOT NULL DEFAULT x'5b5d',
    no_touch BLOB NOT NULL DEFAULT x'5b5d',
    labels BLOB NOT NULL DEFAULT x'5b5d',
    checks BLOB NOT NULL DEFAULT x'5b5d',
    blocked_by BLOB NOT NULL DEFAULT x'5b5d',
    commit_hash TEXT NOT NULL DEFAULT '',
    skill TEXT NOT NULL DEFAULT '',
    surface TEXT NOT NULL DEFAULT '',
    unverified INTEGER NOT NULL DEFAULT 0,
    override_reason TEXT NOT NULL DEFAULT '',
    thread INTEGER,
    responsible INTEGER GENERATED ALWAYS AS (coalesce(assignee, opened_by)),
    -- Lists run from urgent to low within one due time, and undated tickets come last unless they are urgent.
    urgency TEXT GENERATED ALWAYS AS (
        coalesce(due_at, iif(priority = 'urgent', '0', '9'))
            || CASE priority WHEN 'urgent' THEN 0 WHEN 'high' THEN 1 WHEN 'normal' THEN 2 ELSE 3 END
    )
);
CREATE INDEX tickets_active ON tickets (urgency, id, audience) WHERE closed_at IS NULL;
CREATE INDEX tickets_thread ON tickets (thread) WHERE thread IS NOT NULL;
CREATE INDEX tickets_waiting ON tickets (id) WHERE blocked_by != x'5b5d' AND closed_at IS NULL;
-- The length tells a whole day from a moment.
CREATE INDEX tickets_due ON tickets (length(due), due, urgency, id, audience, closed_at) WHERE closed_at IS NULL;
CREATE INDEX tickets_mine ON tickets (responsible, urgency, id) WHERE closed_at IS NULL;
CREATE INDEX tickets_status ON tickets (status, audience);
CREATE INDEX tickets_closed ON tickets (closed_at) WHERE closed_at IS NOT NULL;

CREATE TABLE ticket_events (
    id INTEGER PRIMARY KEY,
    ticket INTEGER NOT NULL REFERENCES tickets ON DELETE CASCADE,
    at TEXT NOT NULL,
    actor INTEGER NOT NULL,
    kind TEXT NOT NULL,
    detail BLOB NOT NULL,
    agent TEXT NOT NULL DEFAULT ''
);
CREATE INDEX ticket_events_ticket ON ticket_events (ticket);

CREATE TABLE snoozes (key TEXT PRIMARY KEY, until TEXT NOT NULL, audience INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE snapshots (
    name TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    problems BLOB NOT NULL,
    checked_at TEXT NOT NULL,
    as_of TEXT,
    first_day TEXT,
    last_day TEXT,
    fingerprint TEXT NOT NULL,
    memo BLOB NOT NULL,
    audience INTEGER NOT NULL,
    dated INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE facts (
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    starts_at TEXT NOT NULL,
    ends_at TEXT NOT NULL,
    fact BLOB NOT NULL,
    audience INTEGER NOT NULL
);
CREATE INDEX facts_time ON facts (kind, starts_at, ends_at);
CREATE INDEX facts_source ON facts (source);

CREATE TABLE candidates (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    url TEXT NOT NULL,
    summary TEXT NOT NULL,
    status TEXT NOT NULL,
    source TEXT NOT NULL,
    priority INTEGER NOT NULL,
    found_at TEXT NOT NULL,
    last_change BLOB NOT NULL,
    ticket INTEGER REFERENCES tickets ON DELETE SET NULL,
    audience INTEGER NOT NULL,
    imported INTEGER NOT NULL DEFAULT 0,
    by_hand INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX candidates_status ON candidates (status, id, audience);
CREATE INDEX candidates_recent ON candidates (status, found_at DESC, id, audience);
CREATE INDEX candidates_ticket ON candidates (ticket) WHERE ticket IS NOT NULL;

CREATE TABLE candidate_aliases (
    alias TEXT NOT NULL,
    audience INTEGER NOT NULL,
    candidate INTEGER NOT NULL REFERENCES candidates ON DELETE CASCADE,
    PRIMARY KEY (alias, audience)
) WITHOUT ROWID;
CREATE INDEX candidate_aliases_candidate ON candidate_aliases (candidate);

-- Each source's own view of a candidate, so that two sources that word it differently are no change.
CREATE TABLE sightings (
    candidate INTEGER NOT NULL REFERENCES candidates ON DELETE CASCADE,
    source TEXT NOT NULL,
    fields BLOB NOT NULL,
    listed INTEGER NOT NULL,
    -- The daily sweep fills this in, and counts `keep_days` from it.
    gone_at TEXT,
    PRIMARY KEY (candidate, source)
) WITHOUT ROWID;
CREATE INDEX sightings_listed ON sightings (source) WHERE listed;

CREATE TABLE candidate_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    candidate INTEGER NOT NULL REFERENCES candidates ON DELETE CASCADE,
    source TEXT NOT NULL,
    fields_before BLOB NOT NULL,
    -- The daily sweep fills this in, and counts `keep_days` from it.
    noted_at TEXT
);
CREATE INDEX candidate_changes_candidate ON candidate_changes (candidate);

CREATE TABLE told (recipient TEXT PRIMARY KEY, candidate INTEGER NOT NULL, change INTEGER NOT NULL, at TEXT);

CREATE TABLE job_states (
    name TEXT PRIMARY KEY,
    schedule TEXT NOT NULL,
    cursor TEXT NOT NULL,
    paused INTEGER NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job TEXT NOT NULL,
    slot TEXT,
    status TEXT NOT NULL,
    due_at TEXT NOT NULL,
    expires_at TEXT,
    attempts INTEGER NOT NULL DEFAULT 0,
    holder TEXT,
    finished_at TEXT,
    text TEXT NOT NULL DEFAULT '',
    error BLOB,
    audience INTEGER NOT NULL,
    fingerprint TEXT,
    UNIQUE (job, slot)
);
CREATE INDEX runs_waiting ON runs (due_at) WHERE status IN ('queued', 'running');
CREATE INDEX runs_job ON runs (job, id);

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    nonce TEXT NOT NULL,
    channel INTEGER,
    document BLOB NOT NULL,
    told BLOB,
    run INTEGER REFERENCES runs ON DELETE SET NULL,
    status TEXT NOT NULL DEFAULT 'pending',
    created_at TEXT NOT NULL,
    expires_at TEXT,
    attempts INTEGER NOT NULL DEFAULT 0,
    first_tried_at TEXT,
    retry_at TEXT,
    error BLOB,
    audience INTEGER NOT NULL
);
CREATE INDEX outbox_pending ON outbox (id) WHERE status = 'pending';
CREATE INDEX outbox_run ON outbox (run);
CREATE INDEX outbox_held ON outbox (retry_at) WHERE status = 'held';

CREATE TABLE outbox_parts (
    outbox INTEGER NOT NULL REFERENCES outbox ON DELETE CASCADE,
    part INTEGER NOT NULL,
    message INTEGER NOT NULL,
    PRIMARY KEY (outbox, part)
) WITHOUT ROWID;

CREATE TABLE incidents (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    detail BLOB NOT NULL,
    audience INTEGER NOT NULL
);
CREATE INDEX incidents_at ON incidents (at);

-- How many tickets and candidates have each status, so that no click counts thousands of rows.
CREATE TABLE status_counts (
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    audience INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (kind, status, audience)
) WITHOUT ROWID;
-- A user who was erased leaves no row behind.
CREATE TRIGGER status_counts_emptied AFTER UPDATE ON status_counts WHEN new.count = 0 BEGIN
    DELETE FROM status_counts WHERE (kind, status, audience) = (new.kind, new.status, new.audience);
END;
CREATE TRIGGER tickets_counted AFTER INSERT ON tickets BEGIN
    INSERT INTO status_counts VALUES ('tickets', new.status, new.audience, 1)
        ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER tickets_recounted AFTER UPDATE OF status, audience ON tickets BEGIN
    UPDATE status_counts SET count = count - 1 WHERE (kind, status, audience) = ('tickets', old.status, old.audience);
    INSERT INTO status_counts VALUES ('tickets', new.status, new.audience, 1)
        ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER tickets_uncounted AFTER DELETE ON tickets BEGIN
    UPDATE status_counts SET count = count - 1 WHERE (kind, status, audience) = ('tickets', old.status, old.audience);
END;
CREATE TRIGGER candidates_counted AFTER INSERT ON candidates BEGIN
    INSERT INTO status_counts VALUES ('candidates', new.status, new.audience, 1)
        ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER candidates_recounted AFTER UPDATE OF status, audience ON candidates BEGIN
    UPDATE status_counts SET count = count - 1 WHERE (kind, status, audience) = ('candidates', old.status, old.audience);
    INSERT INTO status_counts VALUES ('candidates', new.status, new.audience, 1)
        ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER candidates_uncounted AFTER DELETE ON candidates BEGIN
    UPDATE status_counts SET count = count - 1 WHERE (kind, status, audience) = ('candidates', old.status, old.audience);
END;
