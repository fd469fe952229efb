-- The time during which a source listed an event under one title and start. `until` is null while it still does.
CREATE TABLE event_listings (
    source TEXT NOT NULL,
    identity TEXT NOT NULL,
    fact BLOB NOT NULL,
    since TEXT NOT NULL,
    until TEXT,
    audience INTEGER NOT NULL
);
CREATE INDEX event_listings_source ON event_listings (source, until, identity);

-- `keys` holds what a [[sources]] table would, the secret URL included.
CREATE TABLE added_sources (
    name TEXT PRIMARY KEY,
    keys BLOB NOT NULL,
    added_by INTEGER NOT NULL,
    audience INTEGER NOT NULL
);
