-- A reminder for someone else is an added job of theirs. This is its sender's record of it, which outlives the job by a
-- day for the limits. `audience` is the sender and `user` the recipient, so forgetting either of them erases the row.
CREATE TABLE sent_reminders (
    job TEXT PRIMARY KEY,
    batch INTEGER NOT NULL,
    audience INTEGER NOT NULL,
    user INTEGER NOT NULL,
    role INTEGER,
    sent_at TEXT NOT NULL
);

-- `user` takes no reminders from `sender`.
CREATE TABLE muted_senders (
    user INTEGER NOT NULL,
    sender INTEGER NOT NULL,
    PRIMARY KEY (user, sender)
);
