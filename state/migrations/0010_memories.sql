ALTER TABLE memories ADD COLUMN rivals BLOB NOT NULL DEFAULT X'5B5D';

-- What a memory in the queue would have replaced is now only offered.
UPDATE memories SET rivals = replaces, replaces = X'5B5D' WHERE status = 'proposed';

-- Facts that were archived for going unused come back. Those archived by answering a question do not:
-- answering ends a question before its seven days are over.
UPDATE memories SET status = 'active' WHERE status = 'archived' AND form = 'fact' AND NOT EXISTS (
    SELECT 1 FROM dream_questions q WHERE q.memory = memories.id AND q.expires_at > memories.confirmed_at
        AND julianday(q.expires_at) - julianday(q.asked_at) < 6.9999
);

-- Claims and the search index are made in Python, when the desk is next opened.
INSERT OR REPLACE INTO marks SELECT 'memory.reread', CAST('true' AS BLOB) WHERE EXISTS (SELECT 1 FROM memories);
