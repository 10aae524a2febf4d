package sql

import (
	"cmp"
	"reflect"
	"testing"
)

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
		{postgres, "UPDATE t SET a = 1", "UPDATE T SET"},
		{postgres, "UPDATE t SET a = 1 WHERE id = 2; WITH x AS (SELECT 1 FOR UPDATE) SELECT 1", ""},
		{postgres, "WITH x AS (SELECT 1) INSERT INTO t SELECT 1 ON CONFLICT (a) DO UPDATE SET b = 1", ""},
		{mysql, "UPDATE t JOIN u ON t.a = u.a SET t.b = u.b", ""},
		{postgres, "ALTER TABLE t ADD COLUMN a int; UPDATE t SET a = 1", ""},
		{postgres, "ALTER TABLE t ADD COLUMN a int; UPDATE t SET b = 1", "UPDATE T SET"},
		{postgres, "CREATE TABLE t (a int); DELETE FROM t; DROP TABLE t", ""},
		{postgres, "CREATE TABLE t (a int); DROP TABLE t, u", "DROP TABLE T"},
		{postgres, "CREATE TABLE IF NOT EXISTS t (a int); DELETE FROM t", "DELETE FROM T"},
		{postgres, "CREATE TABLE n (a); INSERT INTO n SELECT a FROM t; DROP TABLE t; ALTER TABLE n RENAME TO t", ""},
		{postgres, "CREATE TRIGGER g AFTER INSERT ON t BEGIN SELECT 1; DELETE FROM u; END; TRUNCATE v", "TRUNCATE V"},
		{postgres, "COPY t (a) FROM stdin;\nit's; drop table a\n\\.\nTRUNCATE v", "TRUNCATE V"},
		{
			postgres, `UPDATE t SET a = 1, "passwordHash" = 'x' WHERE id = 2`,
			"an UPDATE that replaces passwordHash, which cannot be computed again",
		},
		{postgres, "UPDATE t SET password_changed_at = 1, old = password WHERE password = 'x'", ""},
		{postgres, "DROP; ALTER; EXPLAIN; $; $a; '", ""},
	} {
		got := ""
		for _, step := range (&Session{Dialect: c.dialect}).Read(c.text) {
			got = cmp.Or(got, step.Loss)
		}
		if got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestStepsHaveTheirLinesAndDatabases(t *testing.T) {
	session := Session{Dialect: DollarQuotes}
	got := session.Read("-- a\nTRUNCATE a;\n\\c shop\n\\ir 'more.sql'\n\nDROP DATABASE IF EXISTS \"Old\";")
	want := []Step{
		{Line: 1, Loss: "TRUNCATE A"},
		{Line: 2, Uses: "shop"},
		{Line: 3, Includes: "more.sql", IsBesideScript: true},
		{Line: 5, Loss: "DROP DATABASE IF", Databases: []string{"Old"}, IfExists: true},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
