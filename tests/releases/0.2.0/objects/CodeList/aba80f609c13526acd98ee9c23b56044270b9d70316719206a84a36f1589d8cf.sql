CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE schema (version INTEGER NOT NULL);
INSERT INTO records VALUES ('codes', '{"made":1614592710499,"count":4,"revision":1}');
INSERT INTO records VALUES ('~code/FANCLUB', '{"code":"Fan-Club","uses":2,"since":1}');
INSERT INTO records VALUES ('~code/FRESH', '{"code":"fresh","uses":1,"since":1}');
INSERT INTO records VALUES ('~code/LEAKED', '{"code":"leaked","uses":0}');
INSERT INTO records VALUES ('~code/ONCE', '{"code":"once","uses":1,"since":1}');
INSERT INTO schema VALUES (1);
