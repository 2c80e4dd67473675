CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE schema (version INTEGER NOT NULL);
INSERT INTO records VALUES ('notifier', '{"event":"branded","generation":1614592759728,"announcements":{"stage":["open",1614592759744],"heralded":null,"stall":{"since":1614592760762,"admitted":0,"announced":false},"summarised":{"joined":0,"admitted":0,"missed":0,"released":0},"trafficSince":1614592760762},"contacts":0,"voided":0,"serial":0,"finished":[],"failed":[]}');
INSERT INTO schema VALUES (1);
