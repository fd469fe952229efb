ALTER TABLE candidates ADD COLUMN published TEXT;
ALTER TABLE candidates ADD COLUMN stars INTEGER;
ALTER TABLE candidates ADD COLUMN followed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sightings ADD COLUMN published TEXT;

-- What a person added is not news.
UPDATE candidates SET imported = 1 WHERE by_hand AND source = '';

-- What a delivered message only counted.
CREATE TABLE waiting (
    recipient TEXT NOT NULL REFERENCES told ON UPDATE CASCADE ON DELETE CASCADE,
    candidate INTEGER NOT NULL REFERENCES candidates ON DELETE CASCADE,
    since TEXT NOT NULL,
    -- NULL when the candidate itself was not shown. Otherwise its changes after this number were not.
    change INTEGER,
    PRIMARY KEY (recipient, candidate)
) WITHOUT ROWID;
CREATE INDEX waiting_candidate ON waiting (candidate);
