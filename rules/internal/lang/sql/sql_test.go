package sql

import "testing"

func TestDestructive(t *testing.T) {
	const postgres, mysql = DollarQuotes | RollsBackDDL, Backslashes | HashComments
	for _, c := range []struct {
		dialect    Dialect
		text, want string
	}{
		{postgres, "select 1; drop table users", "DROP TABLE USERS"},
		{postgres, "SELECT 'DROP TABLE a'; -- DROP TABLE b\n/* ; DROP TABLE c */ DROP INDEX d", ""},
		{postgres, `SELECT 'a\'; TRUNCATE t`, "TRUNCATE T"},
		{postgres, `SELECT E'a\''; TRUNCATE t`, "TRUNCATE T"},
		{mysql, `SELECT 'a\''; TRUNCATE t`, "TRUNCATE T"},
		{mysql, `SELECT 'a\'; TRUNCATE t'`, ""},
		{mysql, "SELECT 1 # it's\n; SELECT 1--1; TRUNCATE t", "TRUNCATE T"},
		{mysql, "/*!40000 DROP DATABASE a */;", "DROP DATABASE A"},
		{mysql, "DELIMITER $$\nDROP TABLE a$$", "DROP TABLE A"},
		{postgres, "ALTER TABLE t DROP CONSTRAINT a, DROP b", "ALTER TABLE T"},
		{postgres, "ALTER TABLE t DROP CONSTRAINT a, ALTER b DROP NOT NULL", ""},
		{postgres, "EXPLAIN (BUFFERS, ANALYZE) DELETE FROM t", "EXPLAIN BUFFERS ANALYZE"},
		{postgres, "EXPLAIN (ANALYZE off) DELETE FROM t; EXPLAIN DELETE FROM t", ""},
		{postgres, "DELETE FROM t WHERE 1=1 RETURNING id", "DELETE FROM T"},
		{postgres, "WITH d AS (DELETE FROM t RETURNING id) SELECT * FROM d WHERE id > 1", "WITH D AS"},
		{mysql, "DELETE FROM t WHERE id = 1; DELETE FROM t LIMIT 5", ""},
		{postgres, "CREATE FUNCTION f() AS $f$ SELECT $$a$$; DELETE FROM t; $f$", ""},
		{postgres, "SELECT $a$it's$a$; TRUNCATE t", "TRUNCATE T"},
		{postgres, "DO $a$ BEGIN IF true THEN TRUNCATE t; END IF; END $a$", "TRUNCATE T"},
		{postgres, "BEGIN; DROP TABLE t; ROLLBACK WORK", ""},
		{postgres, "BEGIN; DELETE FROM t; END; ROLLBACK", "DELETE FROM T"},
		{postgres, "BEGIN; DELETE FROM t; ROLLBACK TO a; COMMIT", "DELETE FROM T"},
		{postgres, "DELETE FROM t; BEGIN; ROLLBACK", "DELETE FROM T"},
		{mysql, "START TRANSACTION; DELETE FROM t; ROLLBACK", ""},
		{mysql, "BEGIN; TRUNCATE t; ROLLBACK", "TRUNCATE T"},
		{mysql, "BEGIN; DELETE FROM t; CREATE TABLE u (a int); ROLLBACK", "DELETE FROM T"},
		{postgres, "CREATE TEMP TABLE t (a int); DROP TABLE IF EXISTS t", ""},
		{postgres, "\\echo it's\nSELECT 1 \\g\nTRUNCATE t", "TRUNCATE T"},
		{RollsBackDDL, "USE shop\ngo\nDROP TABLE t", "DROP TABLE T"},
		{postgres, "DROP; ALTER; EXPLAIN; $; $a; '", ""},
	} {
		if got := c.dialect.Destructive(c.text); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestDestructiveMongo(t *testing.T) {
	for code, want := range map[string]string{
		"db.users.deleteMany( { } )":            "deleteMany({})",
		`print('it\'s'); db.users.drop()`:       "drop",
		"db.users.deleteMany({a: 1})":           "",
		`print("db.dropDatabase()") // .drop()`: "",
	} {
		if got := DestructiveMongo(code); got != want {
			t.Errorf("%q: got %q, want %q", code, got, want)
		}
	}
}
