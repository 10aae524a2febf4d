package database_test

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
)

func TestQueriesAreRead(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		"psql -c 'DROP TABLE orders'":                "db.destructive-query, more",
		`psql -c "SELECT 'DROP TABLE orders'"`:       "more",
		"mysql -e 'DELETE FROM orders WHERE id = 1'": "more",
		"dropdb shop":        "db.drop-database, more",
		"redis-cli FLUSHALL": "db.redis-flush, more",
	})
}
