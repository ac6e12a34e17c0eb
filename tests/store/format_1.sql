-- A store of format 1. Every later jkiln must open it, so this file never changes.
PRAGMA auto_vacuum = INCREMENTAL;
CREATE TABLE programs (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE code (
  id INTEGER PRIMARY KEY AUTOINCREMENT, program INTEGER, method INTEGER, machine INTEGER, loop INTEGER,
  level INTEGER, checksum INTEGER, failed INTEGER DEFAULT 0, used INTEGER, UNIQUE (method, checksum));
CREATE TABLE records (id INTEGER PRIMARY KEY REFERENCES code ON DELETE CASCADE, name TEXT, record BLOB);
CREATE TABLE profiles (method INTEGER PRIMARY KEY, program INTEGER, checksum INTEGER, used INTEGER, record BLOB);
CREATE TABLE varying_fields (field INTEGER PRIMARY KEY);
PRAGMA application_id = 1785425006;
PRAGMA user_version = 1;

INSERT INTO programs VALUES (1, 'Earlier');
INSERT INTO code VALUES (1, 1, 11, 22, 4294967295, 3, 33, 0, 1798000000000);
INSERT INTO records VALUES (1, 'Earlier::run()V', x'00');
INSERT INTO profiles VALUES (11, 1, 44, 1798000000000, x'0101000101000000');
