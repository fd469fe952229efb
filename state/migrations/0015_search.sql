-- Tickets, candidates and the sources' facts join the search index. Triggers take out what changes and mark it as
-- waiting; its terms are made in Python, by the bot or before the next search.
DROP TABLE ticket_search;

-- `item` is an id, or a source's name.
CREATE TABLE search_waiting (kind TEXT NOT NULL, item NOT NULL, PRIMARY KEY (kind, item)) WITHOUT ROWID;
INSERT INTO search_waiting SELECT 'ticket', id FROM tickets;
INSERT INTO search_waiting SELECT 'candidate', id FROM candidates;
INSERT INTO search_waiting SELECT DISTINCT 'source', source FROM facts;

CREATE TRIGGER tickets_added AFTER INSERT ON tickets BEGIN
    INSERT INTO search_waiting VALUES ('ticket', new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER tickets_rewritten AFTER UPDATE ON tickets
WHEN (old.title, old.labels, old.details, old.criteria, old.report, old.blocked_reason, old.closed_at, old.audience)
IS NOT (new.title, new.labels, new.details, new.criteria, new.report, new.blocked_reason, new.closed_at, new.audience)
BEGIN
    DELETE FROM search_items WHERE kind = 'ticket' AND item = old.id;
    INSERT INTO search_waiting VALUES ('ticket', new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER tickets_deleted AFTER DELETE ON tickets BEGIN
    DELETE FROM search_items WHERE kind = 'ticket' AND item = old.id;
    DELETE FROM search_waiting WHERE kind = 'ticket' AND item = old.id;
END;
CREATE TRIGGER ticket_notes_added AFTER INSERT ON ticket_events WHEN new.kind IN ('note', 'decision') BEGIN
    DELETE FROM search_items WHERE kind = 'ticket' AND item = new.ticket;
    INSERT INTO search_waiting VALUES ('ticket', new.ticket) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER ticket_notes_deleted AFTER DELETE ON ticket_events WHEN old.kind IN ('note', 'decision') BEGIN
    DELETE FROM search_items WHERE kind = 'ticket' AND item = old.ticket;
    INSERT INTO search_waiting SELECT 'ticket', id FROM tickets WHERE id = old.ticket ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER candidates_added AFTER INSERT ON candidates BEGIN
    INSERT INTO search_waiting VALUES ('candidate', new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER candidates_rewritten AFTER UPDATE ON candidates
WHEN (old.title, old.summary, old.status = 'dismissed', old.audience)
IS NOT (new.title, new.summary, new.status = 'dismissed', new.audience) BEGIN
    DELETE FROM search_items WHERE kind = 'candidate' AND item = old.id;
    INSERT INTO search_waiting VALUES ('candidate', new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER candidates_deleted AFTER DELETE ON candidates BEGIN
    DELETE FROM search_items WHERE kind = 'candidate' AND item = old.id;
    DELETE FROM search_waiting WHERE kind = 'candidate' AND item = old.id;
END;

-- One row for all the facts of a source that share a kind and a title. `digest` is of all that is indexed of them.
CREATE TABLE search_facts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    digest TEXT NOT NULL,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    private INTEGER NOT NULL,
    audience INTEGER NOT NULL,
    UNIQUE (source, digest)
);
CREATE INDEX facts_title ON facts (source, kind, coalesce(
    iif(json_valid(CAST(fact AS TEXT)), json_extract(CAST(fact AS TEXT), '$.title'), NULL),
    iif(json_valid(CAST(fact AS TEXT)), json_extract(CAST(fact AS TEXT), '$.text'), NULL)
));
CREATE TRIGGER search_facts_deleted AFTER DELETE ON search_facts BEGIN
    DELETE FROM search_items WHERE kind = 'fact' AND item = old.id;
END;
CREATE TRIGGER facts_added AFTER INSERT ON facts BEGIN
    INSERT INTO search_waiting VALUES ('source', new.source) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER facts_moved AFTER UPDATE ON facts BEGIN
    DELETE FROM search_facts WHERE source = old.source;
    INSERT INTO search_waiting VALUES ('source', old.source), ('source', new.source) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER facts_deleted AFTER DELETE ON facts
WHEN EXISTS (SELECT 1 FROM snapshots WHERE name = old.source) BEGIN
    INSERT INTO search_waiting VALUES ('source', old.source) ON CONFLICT DO NOTHING;
END;
-- Of a source that is removed nothing is left, not even its name.
CREATE TRIGGER snapshots_deleted AFTER DELETE ON snapshots BEGIN
    DELETE FROM search_facts WHERE source = old.name;
    DELETE FROM search_waiting WHERE kind = 'source' AND item = old.name;
END;
