CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    gist TEXT NOT NULL,
    form TEXT NOT NULL,
    status TEXT NOT NULL,
    claims BLOB NOT NULL,
    link BLOB,
    session INTEGER REFERENCES sessions ON DELETE CASCADE,
    author INTEGER NOT NULL,
    provenance BLOB NOT NULL,
    replaces BLOB NOT NULL,
    confirmed_at TEXT NOT NULL,
    used_at TEXT,
    audience INTEGER NOT NULL
);
CREATE INDEX memories_recent ON memories (audience, status, confirmed_at DESC, id DESC);
CREATE INDEX memories_form ON memories (audience, form, status, confirmed_at DESC, id DESC);
CREATE INDEX memories_gist ON memories (audience, gist);
CREATE INDEX memories_profile ON memories (audience) WHERE form = 'profile' AND status = 'active' AND session IS NULL;
CREATE INDEX memories_session ON memories (session) WHERE session IS NOT NULL;

-- `covered`, `compacted` and `extracted` are ids of the session's events: see `Compaction`.
CREATE TABLE compactions (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    state BLOB,
    outside INTEGER NOT NULL DEFAULT 0,
    covered INTEGER NOT NULL DEFAULT 0,
    compacted INTEGER NOT NULL DEFAULT 0,
    extracted INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE dream_questions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    memory INTEGER REFERENCES memories ON DELETE SET NULL,
    draft TEXT NOT NULL,
    asked_at TEXT NOT NULL,
    expires_at TEXT NOT NULL,
    audience INTEGER NOT NULL
);
CREATE INDEX dream_questions_audience ON dream_questions (audience, expires_at);

CREATE TABLE dreams (at TEXT NOT NULL, tally BLOB NOT NULL, audience INTEGER NOT NULL, PRIMARY KEY (audience, at));

CREATE TABLE workflows (
    ticket INTEGER PRIMARY KEY REFERENCES tickets ON DELETE CASCADE,
    title TEXT NOT NULL,
    steps BLOB NOT NULL,
    checks BLOB NOT NULL,
    verified_at TEXT NOT NULL,
    audience INTEGER NOT NULL
);

-- The index holds terms, never text. A shelf is one kind of item of one audience, and is part of each posted term.
-- The empty term is posted for every item, so its count is the size of the shelf.
CREATE TABLE search_items (
    key INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    item INTEGER NOT NULL,
    shelf TEXT NOT NULL,
    author TEXT NOT NULL,
    at INTEGER NOT NULL,
    cues INTEGER NOT NULL,
    terms TEXT NOT NULL,
    embedded INTEGER NOT NULL DEFAULT 0,
    posted TEXT GENERATED ALWAYS AS (shelf || '§' || replace(' ' || terms, ' ', ' ' || shelf || '§')),
    UNIQUE (kind, item)
);
CREATE INDEX search_items_author ON search_items (shelf, author);
CREATE INDEX search_items_at ON search_items (shelf, at);
CREATE INDEX search_items_unembedded ON search_items (key) WHERE NOT embedded;
CREATE VIRTUAL TABLE search_postings USING fts5 (terms, content='', tokenize='ascii', detail=none, columnsize=0);
CREATE TABLE search_counts (term TEXT PRIMARY KEY, items INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE search_vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key INTEGER NOT NULL UNIQUE REFERENCES search_items ON DELETE CASCADE,
    shelf TEXT NOT NULL,
    vector BLOB NOT NULL
);
CREATE INDEX search_vectors_shelf ON search_vectors (shelf);
-- Tells a process that its copy of a shelf's vectors holds one that is gone.
CREATE TABLE search_erasures (shelf TEXT PRIMARY KEY, times INTEGER NOT NULL) WITHOUT ROWID;

CREATE TRIGGER search_vectors_deleted AFTER DELETE ON search_vectors BEGIN
    INSERT INTO search_erasures VALUES (old.shelf, 1) ON CONFLICT DO UPDATE SET times = times + 1;
END;

CREATE TRIGGER search_items_deleted AFTER DELETE ON search_items BEGIN
    INSERT INTO search_postings (search_postings, rowid, terms) VALUES ('delete', old.key, old.posted);
    UPDATE search_counts SET items = items - 1
        WHERE term IN (SELECT value FROM json_each('["' || replace(old.posted, ' ', '","') || '"]'));
    DELETE FROM search_counts
        WHERE items = 0 AND term IN (SELECT value FROM json_each('["' || replace(old.posted, ' ', '","') || '"]'));
END;

-- Whoever deletes or rewrites a row takes it out of the index.
CREATE TRIGGER session_events_deleted AFTER DELETE ON session_events BEGIN
    DELETE FROM search_items WHERE kind = 'event' AND item = old.id;
END;
CREATE TRIGGER session_events_rewritten AFTER UPDATE OF text ON session_events BEGIN
    DELETE FROM search_items WHERE kind = 'event' AND item = old.id;
END;
CREATE TRIGGER memories_deleted AFTER DELETE ON memories BEGIN
    DELETE FROM search_items WHERE kind = 'memory' AND item = old.id;
END;
CREATE TRIGGER memories_rewritten AFTER UPDATE OF text ON memories BEGIN
    DELETE FROM search_items WHERE kind = 'memory' AND item = old.id;
END;
CREATE TRIGGER workflows_deleted AFTER DELETE ON workflows BEGIN
    DELETE FROM search_items WHERE kind = 'workflow' AND item = old.ticket;
END;

CREATE INDEX sessions_recent ON sessions (last_at) WHERE place NOT LIKE 'import:%';
