-- A game's log holds a customer's name exactly as it is here.
CREATE TABLE customers (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  spelling TEXT NOT NULL,            -- The name without its case, character width and spaces.
  kept REAL NOT NULL                 -- When they last sat down.
);
CREATE INDEX customers_by_spelling ON customers (spelling);

-- Each seat's result in each game that is over. It follows from the game's log.
CREATE TABLE results (
  game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
  seat INTEGER NOT NULL,
  player TEXT NOT NULL,              -- Empty for someone who stayed anonymous.
  table_id TEXT NOT NULL,
  at REAL NOT NULL,
  rank INTEGER NOT NULL,
  score INTEGER NOT NULL,
  result REAL NOT NULL,
  chips INTEGER NOT NULL,
  provisional INTEGER NOT NULL,
  PRIMARY KEY (game, seat)
) WITHOUT ROWID;
CREATE INDEX results_by_player ON results (player, at);
CREATE INDEX results_by_date ON results (at, player, table_id, rank, result, chips, provisional);

CREATE INDEX incidents_by_player
ON incidents (json_extract(players, '$[' || coalesce(ruled_seat, seat) || ']'), rule, at)
WHERE status = 'confirmed';

-- What was erased, without whose it was.
CREATE TABLE erasures (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  at REAL NOT NULL,
  who TEXT NOT NULL,
  summary TEXT NOT NULL
);
