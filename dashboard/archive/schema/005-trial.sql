-- Whether each finished hand of a table adds up, as the camera told it.
CREATE TABLE self_checks (
  hand INTEGER PRIMARY KEY REFERENCES hands ON DELETE CASCADE,
  table_id TEXT NOT NULL,
  at REAL NOT NULL,
  adds_up INTEGER NOT NULL,
  detail TEXT NOT NULL               -- The referee's SelfCheck, as JSON.
);
CREATE INDEX self_checks_by_table ON self_checks (table_id, at);

-- The tables that are in a silent trial.
CREATE TABLE trials (table_id TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;

CREATE TABLE drills (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  table_id TEXT NOT NULL,
  at REAL NOT NULL,
  until REAL NOT NULL,               -- The date at which it ended, or will be given up.
  steps TEXT NOT NULL,               -- A JSON list of their names.
  marks TEXT NOT NULL,               -- On the table's clock: its start, and the end of each step done.
  result TEXT                        -- JSON, once the camera has had time to tell all of it.
);
CREATE INDEX drills_by_table ON drills (table_id, at);

-- Staff's word on a discard that was picked at random, or on a foul that raised no incident.
CREATE TABLE spot_checks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  table_id TEXT NOT NULL,
  at REAL NOT NULL,
  hand INTEGER UNIQUE REFERENCES hands ON DELETE SET NULL,
  verdict TEXT NOT NULL,             -- right, wrong, unclear or missed.
  rule TEXT                          -- Of a missed foul.
);
CREATE INDEX spot_checks_by_table ON spot_checks (table_id, at);
