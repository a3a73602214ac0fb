-- Times: `t`, `start` and `end` are on a table's clock, `kept` is on the archive's own clock, and
-- `at` is the PC's date, which is only ever shown. Order comes from ids.

CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO meta VALUES ('revision', 0), ('clock', 0.0), ('date', 0.0);

CREATE TABLE rule_books (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  text TEXT NOT NULL,
  UNIQUE (name, text)
);

CREATE TABLE games (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  table_id TEXT NOT NULL,
  source TEXT,                       -- The name of the file it was imported from.
  at REAL NOT NULL,
  kept REAL NOT NULL,
  from_start INTEGER NOT NULL,       -- Its first hand is the game's first.
  winds INTEGER,
  ended INTEGER NOT NULL DEFAULT 0,
  players TEXT NOT NULL DEFAULT '["", "", "", ""]',
  stated TEXT                        -- Staff's word on the position of its next hand.
);
CREATE INDEX games_by_table ON games (table_id, id);

CREATE TABLE hands (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL UNIQUE,          -- Given by whoever reports it.
  revision INTEGER NOT NULL,
  game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
  table_id TEXT NOT NULL,
  footage TEXT,                      -- The folder of its recording; a game record has none.
  rule_book INTEGER NOT NULL REFERENCES rule_books,
  start REAL NOT NULL,
  end REAL NOT NULL,
  at REAL NOT NULL,
  kept REAL NOT NULL,
  finished INTEGER NOT NULL,         -- No more of it will be reported.
  over INTEGER NOT NULL,             -- Its tiles are no secret any more.
  stated TEXT,                       -- Staff's word on its position.
  summary TEXT NOT NULL DEFAULT '{}',
  after TEXT                         -- The game as it left it.
);
CREATE INDEX hands_by_game ON hands (game, id);
CREATE INDEX hands_by_table ON hands (table_id, id);
CREATE INDEX hands_by_date ON hands (at);
CREATE INDEX hands_secret ON hands (table_id) WHERE NOT over;

CREATE TABLE logs (
  hand INTEGER PRIMARY KEY REFERENCES hands ON DELETE CASCADE,
  events BLOB NOT NULL               -- A JSON list, deflated with zlib.
);

CREATE TABLE corrections (
  id INTEGER PRIMARY KEY,
  hand INTEGER NOT NULL REFERENCES hands ON DELETE CASCADE,
  type TEXT NOT NULL,
  actor INTEGER,
  t REAL NOT NULL,
  changes TEXT NOT NULL,             -- JSON: the fields to replace, or null to strike it out.
  who TEXT NOT NULL,
  at REAL NOT NULL
);
CREATE INDEX corrections_by_hand ON corrections (hand);

CREATE TABLE incidents (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  hand INTEGER REFERENCES hands ON DELETE CASCADE,
  table_id TEXT NOT NULL,
  origin TEXT NOT NULL,              -- referee, staff or bookmark.
  rule TEXT NOT NULL,
  cause TEXT,
  seat INTEGER,
  t REAL NOT NULL,
  at REAL NOT NULL,
  kept REAL NOT NULL,
  certainty TEXT NOT NULL,
  penalty TEXT,
  detail TEXT NOT NULL,
  status TEXT NOT NULL DEFAULT 'open',
  ruled_seat INTEGER,
  ruled_penalty TEXT,
  held INTEGER NOT NULL DEFAULT 0,
  note TEXT NOT NULL DEFAULT '',
  version INTEGER NOT NULL DEFAULT 0,
  footage TEXT,
  clip TEXT NOT NULL,                -- wanted, masked, open, missing or expired.
  stays_masked INTEGER NOT NULL DEFAULT 0,
  clip_start REAL NOT NULL,
  clip_end REAL NOT NULL,
  key_frames TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX incidents_by_hand ON incidents (hand);
CREATE INDEX incidents_by_table ON incidents (table_id, id);
CREATE INDEX incidents_by_status ON incidents (status, table_id, rule);
CREATE INDEX incidents_by_date ON incidents (at);
CREATE INDEX incidents_by_clip ON incidents (clip, id);

CREATE TABLE decisions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  incident INTEGER NOT NULL REFERENCES incidents ON DELETE CASCADE,
  action TEXT NOT NULL,
  seat INTEGER,
  penalty TEXT,
  note TEXT,
  who TEXT NOT NULL,
  at REAL NOT NULL
);
CREATE INDEX decisions_by_incident ON decisions (incident);

-- Messages for another PC, until it says that it has stored them.
CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  table_id TEXT NOT NULL,
  key TEXT NOT NULL UNIQUE,
  message BLOB NOT NULL
);
CREATE INDEX outbox_by_table ON outbox (table_id, id);

-- What each table's camera showed: the mat at `corners`, or else nothing, for `cause`.
CREATE TABLE spells (
  footage TEXT NOT NULL,
  start REAL NOT NULL,
  end REAL NOT NULL,
  table_id TEXT NOT NULL,
  cause TEXT,
  corners TEXT,
  at REAL NOT NULL,
  kept REAL NOT NULL,
  PRIMARY KEY (footage, start)
) WITHOUT ROWID;
CREATE INDEX spells_by_date ON spells (at);
