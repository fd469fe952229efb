-- A message of the outbox that is edited when its document is redrawn.
CREATE TABLE live_messages (
    outbox INTEGER PRIMARY KEY REFERENCES outbox ON DELETE CASCADE,
    topic TEXT NOT NULL,
    -- The document as it was added, once it has been redrawn.
    first BLOB,
    -- How often it was redrawn, and which of those drawings Discord has.
    revision INTEGER NOT NULL DEFAULT 0,
    shown INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX live_messages_topic ON live_messages (topic);
CREATE INDEX live_messages_stale ON live_messages (outbox) WHERE shown != revision;
