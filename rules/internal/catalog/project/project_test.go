package project_test

import (
	"testing"

	"example.com/hookkit/rules/internal/guard/rule/ruletest"
)

func TestManagersAndFrameworks(t *testing.T) {
	ruletest.WantEffects(t, map[string]string{
		"npm ls":                             "",
		"npm unpublish shop@1.0.0":           "forge.unpublish, more",
		"npm unpublish shop@1.0.0 --dry-run": "more",
		"npx prisma migrate reset":           "db.reset, more",
		"uv run rm notes.txt":                "delete notes.txt, more",
		"go build -o app":                    "overwrite app, more",
		"rails credentials:show":             "secrets.print-value, more",
	})
}
