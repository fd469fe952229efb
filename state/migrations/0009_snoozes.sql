-- A snooze is its presser's. `user` is 0 for one whose presser was not recorded, which holds for everyone.
ALTER TABLE snoozes RENAME TO snoozes_by_row;
CREATE TABLE snoozes (
    key TEXT NOT NULL,
    user INTEGER NOT NULL,
    until TEXT NOT NULL,
    shared INTEGER NOT NULL,
    PRIMARY KEY (key, user)
) WITHOUT ROWID;
INSERT INTO snoozes SELECT key, audience, until, audience = 0 FROM snoozes_by_row;
DROP TABLE snoozes_by_row;

CREATE INDEX tickets_urgent ON tickets (priority, urgency, id) WHERE closed_at IS NULL AND priority = 'urgent';
