-- All that is left of a pruned candidate, so that it is not news when a source lists it again.
CREATE TABLE pruned_aliases (
    alias TEXT NOT NULL,
    audience INTEGER NOT NULL,
    day TEXT NOT NULL,
    PRIMARY KEY (alias, audience)
) WITHOUT ROWID;

CREATE TRIGGER candidate_returned AFTER INSERT ON candidate_aliases
WHEN EXISTS (SELECT 1 FROM pruned_aliases WHERE alias = new.alias AND audience = new.audience) BEGIN
    UPDATE candidates SET imported = 1 WHERE id = new.candidate;
END;
