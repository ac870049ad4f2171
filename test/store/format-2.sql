-- A store as format 2 wrote it. Every later release must open it, so never edit this file.
CREATE TABLE players (
  id TEXT PRIMARY KEY, holder TEXT, map TEXT, x REAL, y REAL, allowance REAL, saved_at_ms INTEGER, instance TEXT
) WITHOUT ROWID;
CREATE TABLE player_data (id TEXT PRIMARY KEY, version TEXT, data TEXT NOT NULL);
INSERT INTO players VALUES ('account:7', NULL, 'town', 20, 20, 22, 1767225600000,
  '{"map":"Höhle","instance":"party 1","roomId":"r1","x":4,"y":12.5}');
INSERT INTO player_data VALUES ('account:7', '01767225500000.00000000000003', '{"bag":["🦊"]}');
INSERT INTO players VALUES ('guest:5e88', 'p1/s1/laptop', 'town', 20, 20, 0.5, 1767225601000, NULL);
PRAGMA user_version = 2;
