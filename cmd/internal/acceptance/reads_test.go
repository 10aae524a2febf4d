package acceptance

import (
	"regexp"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

func TestAllowRulesCoverLaunchersAndTempFiles(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("~/.claude/settings.json", `{"permissions": {
		"allow": ["Bash(pytest:*)", "Bash(docker exec:*)"], "ask": ["Bash(pytest --runslow:*)"],
		"deny": ["Edit(//tmp/hookkit-absent/held)"]}}`)
	bed.Write(".venv/bin/pytest",
		"#!/usr/bin/env python3\nimport sys\nfrom pytest import console_main\nsys.exit(console_main())\n")
	wantApprovals(bed, []string{
		"uv run pytest -q", "python -m pytest tests", ".venv/bin/pytest -x", "uv run python -m pytest",
		"poetry run pytest", "pytest > /tmp/hookkit-absent 2>&1", "timeout 60 uv run pytest >> /tmp/hookkit-absent",
		"docker exec web touch x",
	}, []string{
		"uv run mypy", "uv run --with other pytest", "/tmp/hookkit-absent/.venv/bin/pytest", "./pytest",
		"uv run pytest --runslow", "python -m pytest --runslow", ".venv/bin/pytest --runslow",
		"pytest > out.log", "pytest > ~/out.log", "pytest > /tmp/hookkit-absent/held", "ls > /tmp/hookkit-absent",
	})
}

func TestReadableOpensFoldersOnceTrusted(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("~/src/lib/a.go", "package a\n")
	bed.Write("~/src/lib/.env", "API_KEY=abc\n")
	const policy = "[arbiter]\nreadable = [\"~/src/**\"]\n"
	bed.Write(".claude/hookkit.toml", policy)
	wantApprovals(bed, nil, []string{"cat ~/src/lib/a.go"})
	bed.Write(userPolicy, policy)
	wantApprovals(bed, []string{"cat ~/src/lib/a.go", "ls ~/src"},
		[]string{"cat ~/src/lib/.env", "grep -r KEY ~/src", "touch ~/src/a", "ls ~/Documents"})
}

func TestOnlyThisProjectsFolderOfTheClientIsReadable(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	own := "~/.claude/projects/" + regexp.MustCompile("[^a-zA-Z0-9]").ReplaceAllString(bed.Project, "-")
	bed.Write(own+"/memory/MEMORY.md", "notes\n")
	wantApprovals(bed, []string{"cat " + own + "/memory/MEMORY.md", "grep -r notes " + own},
		[]string{"ls ~/.claude/projects", "cat " + own + "-worker2/a.jsonl", "touch " + own + "/a"})
}
