-- A store as format 1 wrote it. Every later release must open it, so never edit this file.
CREATE TABLE players (
  id TEXT PRIMARY KEY, holder TEXT, map TEXT, x REAL, y REAL, allowance REAL, saved_at_ms INTEGER
) WITHOUT ROWID;
INSERT INTO players VALUES ('account:7', NULL, 'Höhle', -12.5, 300.0625, 22, 1767225600000);
INSERT INTO players VALUES ('guest:5e88', 'p1/s1/laptop', 'town', 20, 20, 0.5, 1767225601000);
INSERT INTO players VALUES ('account:never saved', 'p1/s2/', NULL, NULL, NULL, NULL, NULL);
PRAGMA user_version = 1;
