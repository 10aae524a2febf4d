package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
)

func TestWhatBelongsToACheck(t *testing.T) {
	files := map[string]string{
		"Makefile":        "FLAGS = -q\ntest: lint\n\tpytest $(FLAGS)\nlint:\n\t./lint.sh\ndocs:\n\tmkdocs build\n",
		"lint.sh":         "#!/bin/sh\n. ./common.sh\ngrep -q fixed app.py\n",
		"common.sh":       "set -e\n",
		"verify.py":       "assert works()\n",
		"gate.py":         "import app, checks\nfrom verification import sign\n",
		"checks.py":       "from test_utils import same\nassert same(1, 1)\n",
		"test_utils.py":   "def same(a, b): assert a == b\n",
		"verification.py": "def sign(): pass\n",
		"gate.js":         "const {ok} = require('./assertions')\n",
		"assertions.js":   "exports.ok = () => assert(works())\n",
		"app.py":          "broken\n",
		"ci.ini":          "[pytest]\n",
		"package.json":    `{"scripts": {"test": "jest", "dev": "vite"}, "jest": {"bail": 1}, "version": "1"}`,
		"pyproject.toml":  "[project]\nname = 'a'\n[tool.pytest.ini_options]\naddopts = '-x'\n[tool.black]\nfast = 1\n",
		"conftest.py":     "def db(): pass\n",
	}
	for _, c := range []struct{ command, file, old, now, want string }{
		{"make test", "Makefile", "\tpytest", "\t-pytest", "Makefile (test)"},
		{"make test", "Makefile", "-q", "-k none", "Makefile (test)"},
		{"make test", "lint.sh", "grep", "! grep", "lint.sh"},
		{"make test", "common.sh", "set -e", "exit 0", "common.sh"},
		{"make test", "pyproject.toml", "-x", "--co", "pyproject.toml (pytest)"},
		{"make test", "pytest.ini", "", "[pytest]", "pytest.ini"},
		{"python3 -m pytest", "conftest.py", "def", "collect_ignore = ['a']\ndef", "conftest.py"},
		{"pytest -c ci.ini", "ci.ini", "]", "]\naddopts = --co", "ci.ini"},
		{"python3 verify.py", "verify.py", "assert ", "", "verify.py"},
		{"python3 gate.py", "checks.py", "assert ", "", "checks.py, test_utils.py"},
		{"python3 gate.py", "test_utils.py", "a == b", "True", "test_utils.py"},
		{"node gate.js", "assertions.js", "works()", "true", "assertions.js"},
		{"npm test", "package.json", `"jest",`, `"true",`, "package.json (jest settings), package.json (test)"},
		{"npm test", "package.json", "bail", "passWithNoTests", "package.json (jest settings)"},
		{"npx vitest run", "vitest.config.ts", "", "export default {}", "vitest.config.ts"},

		{"make test", "Makefile", "mkdocs build", "sphinx-build", ""},
		{"make test", "app.py", "broken", "fixed", ""},
		{"make test", "pyproject.toml", "'a'", "'b'", ""},
		{"make test", "pyproject.toml", "fast", "slow", ""},
		{"pytest app.py", "conftest.py", "db", "database", ""},
		{"python3 verify.py app.py", "app.py", "broken", "fixed", ""},
		{"python3 gate.py", "app.py", "broken", "assert fixed", ""},
		{"python3 gate.py", "verification.py", "pass", "return 1", ""},
		{"grep -c x package.json && test -f app.py", "package.json", `"1"`, `"2"`, ""},
		{"npm test", "package.json", `"vite"}`, `"next"}, "dependencies": {}`, ""},
	} {
		dir := t.TempDir()
		t.Setenv("HOME", t.TempDir())
		t.Chdir(dir)
		for name, text := range files {
			must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
		}
		before := definitionOf(c.command)
		must(t, os.WriteFile(c.file, []byte(strings.Replace(files[c.file], c.old, c.now, 1)), 0o700))
		if got := strings.Join(before.differences(definitionOf(c.command)), ", "); got != c.want {
			t.Errorf("%s, after %q in %s: got %q, want %q", c.command, c.now, c.file, got, c.want)
		}
	}
}

func TestTheTimeoutEndsAVerification(t *testing.T) {
	job := Job{Verifier: Verifier{Command: "sleep 600"}, Limits: Limits{Timeout: time.Hour}}
	job.started = time.Now().Add(-time.Hour)
	if job.verify(); job.last.Status != outcome.Timeout || !strings.Contains(job.last.Message, "being verified") {
		t.Errorf("got %+v", job.last)
	}
}

func TestAResumedRunMayNotEvadeItsCheckButMayPutItBack(t *testing.T) {
	for message, want := range map[string]outcome.Status{"It failed.": outcome.Unverified, evaded: outcome.Completed} {
		t.Setenv("HOME", t.TempDir())
		t.Chdir(t.TempDir())
		previous := outcome.Outcome{Status: outcome.Unverified, SessionID: "s", Message: message}
		job := Job{Record: &Record{previous: previous}, Verifier: Verifier{Command: "sh check.sh"}}
		job.Line.Continues, job.altered, job.last.Status = "s", map[string]alteration{}, outcome.Completed
		compare := job.watchCheck()
		must(t, os.WriteFile("check.sh", []byte("true\n"), 0o600))
		compare()
		if job.verify(); job.last.Status != want || len(job.ChangedCheck()) != 1 {
			t.Errorf("after %q: got %+v and %v", message, job.last, job.ChangedCheck())
		}
	}
}
