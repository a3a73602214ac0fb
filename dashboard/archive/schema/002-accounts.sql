CREATE TABLE accounts (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  spelling TEXT NOT NULL UNIQUE,     -- The name without its letter case and character width.
  role TEXT NOT NULL,                -- manager or staff.
  password TEXT NOT NULL,            -- An Argon2id hash.
  playing_at TEXT                    -- The table that they may see nothing of.
);

CREATE TABLE sessions (
  token TEXT PRIMARY KEY,            -- A SHA-256 hash, so that a backup signs nobody in.
  account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  kept REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE accesses (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  at REAL NOT NULL,
  who TEXT NOT NULL,
  address TEXT NOT NULL,
  action TEXT NOT NULL,
  table_id TEXT,
  subject TEXT NOT NULL
);
CREATE INDEX accesses_in_mid_hand ON accesses (table_id, subject) WHERE action = 'left-in-mid-hand';

-- Open incidents are counted whenever anything changes, and there may be years of them.
CREATE INDEX incidents_open ON incidents (at, table_id, rule) WHERE status = 'open';
