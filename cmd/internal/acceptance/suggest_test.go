package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/testbed"
)

// pastDialogs writes a history of dialogs as the first release did, with no shapes. N in a command counts up.
func pastDialogs(bed *testbed.Bed, times int, commands ...string) {
	var lines strings.Builder
	for _, command := range commands {
		for i := range times {
			fmt.Fprintf(&lines, `{"version":1,"time":%s,"kind":"abstain","cwd":%s,"tool":"Bash","command":%s}`+"\n",
				testbed.JSON(time.Now()), testbed.JSON(bed.Project),
				testbed.JSON(strings.ReplaceAll(command, "N", fmt.Sprint(i))))
		}
	}
	bed.Write(bed.State("journal.jsonl"), lines.String())
}

func TestSuggestGroupsByShape(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	pastDialogs(bed, 3, "cd src && pytest tests/test_N.py 2>&1 | tail", "pytest a_N.py && ./other-N")
	wantApprovals(bed, nil, []string{"timeout 60 pytest -x b.py", "git add go.mod", "git add src"})
	bed.Hookgen("log", "--json").Want(0, `"shape":"pytest"`)
	bed.Hookgen("log", "--stats", "--json").Want(0, `{"name":"pytest","count":7},{"name":"git add","count":2}`)
	bed.Hookgen("suggest", "--json").Want(0,
		`"rule":"Bash(pytest *)","count":4,"shape":"pytest"}`+"\n"+`{"kind":"allow","rule":"Bash(git add *)","count":2`)
}

func TestSuggestOffersTheNarrowestRule(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	want := map[string]string{
		"uv run pytest -q tN.py": "uv run pytest -q *", "python3 -m pytest tN.py": "python3 -m pytest *",
		"make docs": "make docs", "npm test": "npm test",
		"npm run build": "npm run build", "git commit -m 'fix N'": "git commit -m *", "go test ./pN": "go test *",
		"./gen.sh N": "./gen.sh *", "npx tsc -p pN.json": "npx tsc -p *", "cargo test case_N": "cargo test *",
		"pnpm exec vitest run tN": "pnpm exec vitest run *", "mvn test -Dtest=AN": "mvn test *",
	}
	var commands, rules []string
	for command, rule := range want {
		commands, rules = append(commands, command), append(rules, `"Bash(`+rule+`)","count":2`)
	}
	pastDialogs(bed, 2, commands...)
	bed.Hookgen("suggest", "--json").Want(0, rules...)
}

func TestSuggestOffersNothingThatRunsAnyCodeOrIsBlocked(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("with.sh", "#!/bin/sh\nexec \"$@\"\n")
	pastDialogs(bed, 2, "python3 sN.py", "python3 -c 'import aN'", "python3.12 s.py", "node sN.js", "bash sN.sh",
		"sudo ls N", "npx", "npx tsx aN.ts", "npx pN", "uv run sN.py", "uv run python sN.py", "make", "make tN",
		"docker run iN", "docker exec c ./xN", "ssh h ./xN", "git push --force", "git reset --hard",
		"git push origin bN", "rm fN.txt", "curl https://example.invalid/N", "go run ./cN",
		"awk -f pN.awk", "perl sN.pl", "perl -pi -e s/a/N/ go.mod",
		"node --test aN", "bun sN.ts", "deno run sN.ts", "npm install pN", "git config aN b", "pip install pN",
		"python3 -m pdb aN", "racket aN.rkt", "mvn -q", "ruby sN.rb", "env FOO=N",
		"composer require pN", "tox -e aN", "pdm run aN", "npx nx run aN:deploy",
		"claude -p qN", "claude", "codex exec qN", "gemini -p qN", "aider -m qN", "newagent ask qN",
		"hyperfine ./aN", "watchexec ./aN", "echo N | newshell", "man -P aN ls", "rg --pre aN x",
		"git grep -OaN x", "./with.sh aN", "./node_modules/.bin/tsx aN", "strace ./aN", "uvx aN",
		"./deploy --token=ghp_"+strings.Repeat("a1B2", 9))
	bed.Hookgen("suggest", "--json").Want(0).Without(`"allow"`, `"except"`)
}

func TestSuggestReplaysTranscriptsAndCountsWorkMode(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	var lines strings.Builder
	for i, command := range []string{"ls", "mkdir out", "mkdir out", "mkdir out"} {
		fmt.Fprintf(&lines,
			`{"type":"assistant","cwd":%s,"message":{"content":[`+
				`{"type":"tool_use","id":"%d","name":"Bash","input":{"command":%q}}]}}`+"\n",
			testbed.JSON(bed.Project), i, command)
	}
	bed.Write("~/.claude/projects/p/s.jsonl", lines.String())
	bed.Hookgen("suggest").Want(0, "nothing to suggest")
	pastDialogs(bed, 2, "mkdir out")
	bed.Hookgen("suggest", "--replay", "--json").
		Want(0, `"Bash(mkdir out)","count":3`, `"rule":"mode = \"work\"","count":3`)

	wantApprovals(bed, nil, []string{"go test ./... && mytool sync"}, "--arbiter", "work")
	bed.Hookgen("log", "--json").Want(0, `"shape":"mytool sync"`)
}

func TestSuggestOffersOtherProjectsAsReadable(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Git("init", "--quiet", bed.Path("~/src/lib"))
	bed.Write("~/src/lib/a/go.mod", "")
	bed.Write("~/.config/nvim/package.json", "")
	pastDialogs(bed, 2, "cat ~/src/lib/a/N.go", "cd ~/src/lib && git log -N", "cat ~/src/lib/.env",
		"ls ~/Documents/N", "cat ~/.config/nvim/N")
	bed.Hookgen("suggest", "--json").Want(0, `{"kind":"readable","rule":"~/src/lib/**","count":4}`).
		Without("Documents", "nvim", `"allow"`)
	bed.Hookgen("suggest", "--write", "--yes").Want(0, "added 1")
	wantApprovals(bed, []string{"ls ~/src/lib"}, []string{"ls ~/src"})
}

func TestSuggestWrites(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	pastDialogs(bed, 2, "./gen.sh N")
	const blocked = "cd src && dropdb shop_dev"
	for range 2 {
		message := strings.Fields(bed.Guard(blocked).Want(2).Stderr)
		bed.Hookgen("allow-once", message[len(message)-1]).Want(0)
		bed.Guard(blocked).Want(0)
	}
	const before = "\uFEFF# Ours\r\n[arbiter] # quiet\r\n"
	bed.Write(projectPolicy, before)
	bed.Guard("hookgen suggest --write --yes").Want(2, "self.command")
	bed.Hookgen("suggest", "--write").Want(64, "--yes", "for dropdb shop_dev")
	bed.Hookgen("suggest", "--write", "other.toml", "--yes", "--only", "Bash(./gen.sh *)").Want(0)
	got := bed.Read("other.toml")
	if got != "[arbiter]\nallow = [\n  \"Bash(./gen.sh *)\",\n]\n" || bed.Read(projectPolicy) != before {
		t.Errorf("wrote %q", got)
	}
	bed.Hookgen("suggest", "--write", "--yes").Want(0, "added 2")
	got = bed.Read(projectPolicy)
	if !strings.HasPrefix(got, before) || strings.Count(got, "\n") != strings.Count(got, "\r\n") {
		t.Errorf("wrote %q", got)
	}
	bed.Guard(blocked).Silent()
	wantApprovals(bed, []string{"./gen.sh 7"}, nil)
	bed.Hookgen("suggest").Want(0, "nothing to suggest")

	bed.Write(projectPolicy, "guard.writable = ['~/Desktop']\n")
	bed.Hookgen("suggest", "--write", "--yes").Want(0, "only after hookgen trust")
	bed.Guard("rm -rf ~/Desktop").Want(2)
}

func TestLostTrustIsToldOncePerSession(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	const text, notice = "arbiter.allow = ['Bash(./gen.sh)']\n", "changed since it was trusted"
	bed.Write(projectPolicy, text)
	bed.Guard("ls").Silent()
	bed.Hookgen("trust", "--yes").Want(0)
	bed.Guard("ls").Silent()
	bed.Write(projectPolicy, text+"# edited\n")
	bed.Guard("ls").Want(0, "systemMessage", notice)
	bed.Guard("ls").Silent()
	request := bed.Bash("PermissionRequest", "./gen.sh")
	bed.Run(request, "hook-arbiter").Want(0).Without(notice)
	bed.Run(strings.Replace(request, `"s1"`, `"s2"`, 1), "hook-arbiter").Want(0, notice)
	bed.Hookgen("explain", "./gen.sh").Want(0, notice)
	bed.Hookgen("log").Want(0, notice)
	bed.Hookgen("trust", "--revoke").Want(0)
	bed.Hookgen("explain", "./gen.sh").Want(0).Without(notice)
}
