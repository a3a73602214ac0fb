-- A hand's place in its game, from 0. Counting it each time was slow in a game that nobody ended.
ALTER TABLE hands ADD COLUMN number INTEGER NOT NULL DEFAULT 0;
UPDATE hands SET number = counted.number
FROM (SELECT id, row_number() OVER (PARTITION BY game ORDER BY id) - 1 AS number FROM hands) counted
WHERE hands.id = counted.id;

-- These hold every column that is filtered on or counted, so a list or a report reads no rows
-- that it does not show.
DROP INDEX hands_by_date;
CREATE INDEX hands_by_date ON hands (at, table_id);
DROP INDEX incidents_by_status;
CREATE INDEX incidents_by_status ON incidents (status, table_id, rule, at, certainty, held);
DROP INDEX spells_by_date;
CREATE INDEX spells_by_end ON spells (at + end - start, at, table_id, cause, end);
CREATE INDEX games_open ON games (table_id) WHERE NOT ended;
