ALTER TABLE imports ADD COLUMN tickets BLOB;
ALTER TABLE imports ADD COLUMN skipped BLOB NOT NULL DEFAULT x'5b5d';

-- How to take back each user's last import.
CREATE TABLE import_undos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user INTEGER NOT NULL UNIQUE,
    at TEXT NOT NULL,
    undo BLOB NOT NULL
);

-- By this a desk knows its own exports.
INSERT INTO marks VALUES ('desk.id', CAST('"' || lower(hex(randomblob(16))) || '"' AS BLOB));
