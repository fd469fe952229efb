-- Who changed which setting, and what Undo needs.
CREATE TABLE settings_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at TEXT NOT NULL,
    author INTEGER NOT NULL,
    audience INTEGER NOT NULL,
    edits BLOB NOT NULL,
    version TEXT NOT NULL,
    digest TEXT NOT NULL,
    undoes INTEGER,
    undone INTEGER NOT NULL
);
