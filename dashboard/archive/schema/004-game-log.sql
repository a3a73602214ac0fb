-- A game's log: all that it consists of but the hands as told and the decisions on its incidents.
-- Entries are never changed or deleted, except with their game.
CREATE TABLE entries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
  body TEXT NOT NULL
);
CREATE INDEX entries_by_game ON entries (game, id);

-- The rule book that gives a game its opening scores until it has a hand.
ALTER TABLE games ADD COLUMN rule_book INTEGER REFERENCES rule_books;
-- Its hands' summaries were written by another version, and are to be worked out again.
ALTER TABLE games ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;
CREATE INDEX games_outdated ON games (id) WHERE outdated;

-- False for a hand that was joined to another, or whose making was undone.
ALTER TABLE hands ADD COLUMN listed INTEGER NOT NULL DEFAULT 1;
-- For a hand that was played on after its game had ended: fouls up to then are the old game's.
ALTER TABLE hands ADD COLUMN judged_after REAL;
DROP INDEX hands_by_game;
CREATE INDEX hands_by_game ON hands (game, number);
DROP INDEX hands_by_date;
CREATE INDEX hands_by_date ON hands (at, table_id, listed);

-- The hand as it had been told when its game ended. Later tellings do not change that game.
ALTER TABLE logs ADD COLUMN at_game_end BLOB;
-- What the camera saw, as a gzipped observation log.
ALTER TABLE logs ADD COLUMN observations BLOB;

-- The referee's name for it, made from the id of the event that it is about.
ALTER TABLE incidents ADD COLUMN key TEXT;
-- Its `t` when it was raised, which says who was sitting there, and their names.
ALTER TABLE incidents ADD COLUMN raised_t REAL NOT NULL DEFAULT 0;
ALTER TABLE incidents ADD COLUMN players TEXT NOT NULL DEFAULT '["", "", "", ""]';
ALTER TABLE incidents ADD COLUMN payments TEXT;
