CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    origin TEXT NOT NULL,
    key TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    url TEXT NOT NULL,
    severity TEXT NOT NULL,
    status TEXT NOT NULL,
    count INTEGER NOT NULL,
    flaps INTEGER NOT NULL,
    fired_at TEXT NOT NULL,
    last_at TEXT NOT NULL,
    acknowledged_at TEXT,
    acknowledged_by INTEGER,
    resolved_at TEXT,
    resolved_by INTEGER,
    silenced_until TEXT,
    ticket INTEGER REFERENCES tickets ON DELETE SET NULL,
    ticket_check TEXT NOT NULL,
    route BLOB NOT NULL,
    told_at TEXT,
    announce_at TEXT,
    escalate_at TEXT,
    reached BLOB NOT NULL,
    audience INTEGER NOT NULL
);
CREATE INDEX alerts_key ON alerts (origin, key);
CREATE INDEX alerts_open ON alerts (audience) WHERE status != 'resolved';
CREATE INDEX alerts_fired ON alerts (fired_at);
CREATE INDEX alerts_resolved ON alerts (resolved_at);
CREATE INDEX alerts_ticket ON alerts (ticket) WHERE ticket NOT NULL;
CREATE INDEX alerts_announce ON alerts (announce_at) WHERE announce_at NOT NULL;
CREATE INDEX alerts_escalate ON alerts (escalate_at) WHERE status = 'firing';

-- A message that shows one alert, or the many of a storm.
CREATE TABLE alert_posts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at TEXT NOT NULL,
    -- When a storm's message last took in an alert. NULL for the message of one alert.
    joined_at TEXT,
    channel INTEGER,
    called BLOB NOT NULL,
    critical INTEGER NOT NULL,
    -- One of its alerts has changed since it was drawn.
    stale INTEGER NOT NULL DEFAULT 0,
    audience INTEGER NOT NULL
);
CREATE INDEX alert_posts_at ON alert_posts (at);
CREATE INDEX alert_posts_stale ON alert_posts (id) WHERE stale;

CREATE TABLE posted_alerts (
    post INTEGER NOT NULL REFERENCES alert_posts ON DELETE CASCADE,
    alert INTEGER NOT NULL REFERENCES alerts ON DELETE CASCADE,
    PRIMARY KEY (post, alert)
) WITHOUT ROWID;
CREATE INDEX posted_alerts_alert ON posted_alerts (alert);
