package rules

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

func policyOn(m *machinetest.Machine, dir string) *Policy {
	return loadOn(func() machine.Facts { return m }, Options{ProjectDir: dir})
}

func toolCall(name, file string) *hookkit.Event {
	return &hookkit.Event{CWD: machinetest.Project, Tool: hookkit.Tool{Name: name, Path: file}}
}

func passed(t *testing.T, p *Policy, event *hookkit.Event) Verdict {
	t.Helper()
	v, err := p.Guard(event)
	if err != nil || v.Action == Block {
		t.Errorf("%+v: %s, %v", event.Tool, v.Message(), err)
	}
	return v
}

// inProject makes absolute paths of names that are separated by spaces.
func inProject(names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, path.Join(machinetest.Project, name))
	}
	return paths
}

func TestReadsKeepNothing(t *testing.T) {
	cases, err := os.ReadFile("../fixtures/cases/reads.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	commands := []string{
		"cat /etc/hosts ~/.zshrc", "export A=1", `cd "$(cat names.txt)"`, "kill 4242", "f() { ls; }; f", "LC_ALL=C ls",
		`grep --novel "$(cat names.txt)" go.mod`, "ls > /dev/null 2> /tmp/errors", "mkdir -p src", "echo a > /dev/tty",
	}
	for line := range strings.Lines(string(cases)) {
		if gjson.Get(line, "want").Str == "allow" {
			commands = append(commands, gjson.Get(line, "cmd").Str)
		}
	}
	events := []*hookkit.Event{toolCall("Read", "go.mod"), toolCall("Grep", ""), toolCall("Glob", ""), toolCall("", "")}
	for _, command := range commands {
		events = append(events, bash(command))
	}
	p := testPolicy()
	for _, event := range events {
		if v := passed(t, p, event); v.Worktree != machinetest.Project || len(v.Changes)+len(v.Checkpoints) > 0 {
			t.Errorf("%+v: %+v", event.Tool, v)
		}
	}
}

func TestKnownWritesAreChanges(t *testing.T) {
	p := testPolicy()
	for event, want := range map[*hookkit.Event]string{
		bash("echo a >> notes.txt; touch new"):           "new notes.txt",
		bash("mv notes.txt docs"):                        "docs/notes.txt notes.txt",
		bash("chmod -R +x src && rm -r docs"):            "docs src",
		bash("sed -i s/a/b/ go.*"):                       "go.mod go.sum",
		bash("echo a > docs/$(date +%s).log"):            "docs",
		bash("f() { rm notes.txt; }; f"):                 "notes.txt",
		bash("sed -i s/a/b/ ~/Desktop/todo.txt"):         "../Desktop/todo.txt",
		bash("touch ~/Desktop/todo.txt; ls > ~/new.txt"): "",
		toolCall("Write", "new.txt"):                     "new.txt",
		toolCall("NotebookEdit", "notes.txt"):            "notes.txt",
	} {
		for _, v := range []Verdict{passed(t, p, event), p.Waive(event)} {
			if !slices.Equal(v.Changes, inProject(want)) || v.Checkpoints != nil {
				t.Errorf("%+v: %+v", event.Tool, v)
			}
		}
	}
}

func TestUnknownWritesGetACheckpoint(t *testing.T) {
	p := testPolicy()
	for event, reason := range map[*hookkit.Event]string{
		bash("ls && make clean; ./run"):   "make clean",
		bash("python3 -c 'print(1)'"):     "python3",
		bash("git diff | git apply -R"):   "git apply",
		bash("git archive HEAD | tar x"):  "git archive",
		bash("git clean -n"):              "git clean",
		bash("./cat go.mod"):              "./cat",
		bash("sed 'w a' go.mod"):          "sed",
		bash("f() { make; }; f"):          "make",
		bash(`ls > "$(cat names.txt)"`):   "where ls",
		bash("PATH=bin ls"):               "PATH",
		bash("export LD_PRELOAD=a; ls"):   "LD_PRELOAD",
		bash("GIT_PAGER=./a git log"):     "GIT_PAGER",
		bash("coproc ls"):                 "coprocess",
		toolCall("mcp__files__write", ""): "mcp__files__write",
	} {
		v := passed(t, p, event)
		if !slices.Equal(v.Checkpoints, inProject(".")) || !strings.Contains(v.CheckpointReason, reason) {
			t.Errorf("%+v: %+v", event.Tool, v)
		}
	}
	for _, command := range []string{"rm -rf ~", strings.Repeat("$(", 5000) + "ls" + strings.Repeat(")", 5000)} {
		if v := p.Waive(bash(command)); !slices.Equal(v.Checkpoints, inProject(".")) {
			t.Errorf("waived %.20s: %v", command, v.Checkpoints)
		}
	}
}

func TestCheckpointsFollowTheAgent(t *testing.T) {
	for command, want := range map[string]string{
		"make":                     "../project-worker2",
		"cd ../project && make":    "../project-worker2 .",
		"git -C ../project add -A": "../project-worker2 .",
	} {
		event := bash(command)
		event.CWD = machinetest.Home + "/project-worker2"
		v := passed(t, testPolicy(), event)
		if v.Worktree != event.CWD || !slices.Equal(v.Checkpoints, inProject(want)) {
			t.Errorf("%s: %+v", command, v)
		}
	}
	for _, dir := range []string{"/", "/tmp", machinetest.Home} {
		event := bash("make")
		event.CWD = dir
		if v := passed(t, policyOn(machinetest.New(), dir), event); v.Worktree != "" || len(v.Checkpoints) > 0 {
			t.Errorf("in %s: %+v", dir, v)
		}
	}
}

func rescued(v Verdict) (paths []string) {
	for _, file := range v.Rescue {
		paths = append(paths, file.Path)
	}
	return paths
}

func TestEditsAreRescuedWithoutGit(t *testing.T) {
	m := machinetest.New().Write("app.db", "").Write("app.db-wal", "").Write("app.db.wal", "")
	m.RunGit = func(_ string, args []string) (string, error) {
		t.Errorf("git ran: %v", args)
		return "", nil
	}
	p := loadOn(func() machine.Facts { return m }, Options{ProjectDir: machinetest.Project, SkipRescue: true})
	if v := passed(t, p, toolCall("Write", "notes.txt")); !slices.Equal(v.Destroys, inProject("notes.txt")) {
		t.Errorf("a Write destroys %v", v.Destroys)
	}
	for event, want := range map[*hookkit.Event]string{
		toolCall("Write", "new.txt"):                            "",
		toolCall("Edit", "build/app"):                           "build/app",
		bash("perl -pi -e s/a/b/ go.mod"):                       "go.mod",
		bash("sqlite3 app.db 'UPDATE a SET b = 1 WHERE c = 2'"): "app.db app.db-wal",
		bash("sqlite3 app.db < names.txt"):                      "app.db app.db-wal",
		bash("duckdb app.db -c 'INSERT INTO a VALUES (1)'"):     "app.db app.db.wal",
		bash(`sqlite3 app.db .tables "SELECT 'DROP' FROM a"`):   "",
		bash("sqlite3 -readonly app.db 'UPDATE a SET b = 1'"):   "",
	} {
		v := passed(t, policyOn(m, machinetest.Project), event)
		isRequired := func(file RescueFile) bool { return file.Required }
		if !slices.Equal(rescued(v), inProject(want)) || slices.ContainsFunc(v.Rescue, isRequired) {
			t.Errorf("%+v: %+v", event.Tool, v.Rescue)
		}
	}
}

func TestFolderNameAloneExemptsNothing(t *testing.T) {
	withoutGit := policyOn(machinetest.New().Write("bin/deploy.sh", ""), machinetest.Project)
	for command, want := range map[string]string{
		"rm bin/deploy.sh": "bin/deploy.sh", "rm -r bin": "bin/deploy.sh",
		"rm node_modules/a/index.js": "node_modules/a/index.js",
	} {
		if v := passed(t, withoutGit, bash(command)); !slices.Equal(rescued(v), inProject(want)) {
			t.Errorf("%s: %+v", command, v.Rescue)
		}
	}
	if v := passed(t, testPolicy(), bash("rm -r build")); v.Rescue != nil {
		t.Errorf("git ignores %+v", v.Rescue)
	}
}

func TestListerFedDeleteWithoutACopy(t *testing.T) {
	m := machinetest.New()
	for i := range 3 {
		m.Write("data/"+strconv.Itoa(i)+".csv", "")
	}
	m.RunGit = func(_ string, args []string) (string, error) {
		if args[0] == "status" {
			return " M go.mod\x00?? notes.txt\x00", nil // so data is ignored
		}
		return "", nil
	}
	p := policyOn(m, machinetest.Project)
	for command, want := range map[string]bool{
		"git ls-files -o | xargs rm":                    true,
		"find data -name '*.csv' -delete":               true,
		"find data -mtime +1 -delete":                   true,
		"cd data && ls | xargs rm":                      true,
		"rg -l --no-ignore x | xargs rm":                true,
		"git diff --name-only | xargs rm":               false,
		"git ls-files -o --exclude-standard | xargs rm": false,
		"git ls-files -o src | xargs rm":                false,
		"rg -l x | xargs rm":                            false,
		"grep -rl --include='*.go' x . | xargs rm":      false,
		"find . -name '*.orig' -delete":                 false,
	} {
		v := passed(t, p, bash(command)).Unrescued(errors.New("no room"), machinetest.Project+"/data")
		if (v.Rule == "fs.uncommitted") != want {
			t.Errorf("%s: %s", command, v.Message())
		}
	}
}

func TestRetention(t *testing.T) {
	const week = 7 * 24 * time.Hour
	for _, c := range []struct {
		keys     string
		trusted  bool
		bytes    int64
		age      time.Duration
		withheld int
		problem  string
	}{
		{bytes: 4 << 30, age: week},
		{keys: "rescue_size = '5.5 GB'\nrescue_age = '14d'", bytes: 55e8, age: 2 * week},
		{keys: "rescue_size = '5MiB'\nrescue_age = '1h'", bytes: 4 << 30, age: week, withheld: 2},
		{keys: "rescue_size = 4_096\nrescue_age = '1h'", trusted: true, bytes: 4096, age: time.Hour},
		{keys: "rescue_size = '2 gigs'", bytes: 4 << 30, age: week, problem: `:2: rescue_size: "2 gigs" is not a size`},
		{keys: "rescue_size = -1", bytes: 4 << 30, age: week, problem: "is not a size above zero"},
		{keys: "rescue_age = 7", bytes: 4 << 30, age: week, problem: "rescue_age must be a duration"},
		{keys: "rescue_age = '1w'", bytes: 4 << 30, age: week, problem: `"1w" is not a duration`},
	} {
		m := machinetest.New().Write(".claude/hookkit.toml", "[guard]\n"+c.keys)
		options := Options{ProjectDir: machinetest.Project, Trusted: func(ProjectPolicy) bool { return c.trusted }}
		p := loadOn(func() machine.Facts { return m }, options)
		if bytes, age, _ := p.Retention(); bytes != c.bytes || age != c.age || len(p.Withheld()) != c.withheld {
			t.Errorf("%s: %d bytes for %v, withheld %q", c.keys, bytes, age, p.Withheld())
		}
		if err := p.Err(); (err == nil) != (c.problem == "") || !strings.Contains(fmt.Sprint(err), c.problem) {
			t.Errorf("%s: %v", c.keys, err)
		}
	}
}

func TestRemoteWorkNeedsNoCheckpoint(t *testing.T) {
	const origin = "remote.origin.url\ngit@example.invalid:shop.git\x00"
	for _, c := range []struct {
		command, config, file string
		wantsCheckpoint       bool
	}{
		{command: `curl -sL -d a=1 -H "X-Id: $ID" -o /tmp/a https://example.invalid`},
		{command: "curl -K names.txt https://example.invalid", wantsCheckpoint: true},
		{command: "curl -OJ https://example.invalid/a", wantsCheckpoint: true},
		{command: "curl --libcurl go.mod https://example.invalid", wantsCheckpoint: true},
		{command: "curl -w '%output{go.mod}' https://example.invalid", wantsCheckpoint: true},
		{command: "curl $(cat names.txt)", wantsCheckpoint: true},
		{command: "./curl https://example.invalid", wantsCheckpoint: true},
		{command: "ssh -o BatchMode=yes dev@box make"},
		{command: "ssh dev@localhost make", wantsCheckpoint: true},
		{command: "ssh -E go.mod box make", wantsCheckpoint: true},
		{command: "ssh -o 'ProxyCommand ./a' box make", wantsCheckpoint: true},
		{command: "ssh box cat a | tar x", wantsCheckpoint: true},
		{command: "gh pr create --draft -t a -b b; gh run rerun 7; glab mr note 7 -m a"},
		{command: "gh pr checkout 7", wantsCheckpoint: true},
		{command: "gh pr merge 7 -d", wantsCheckpoint: true},
		{command: "gh issue develop 7 -c", wantsCheckpoint: true},
		{command: "gh run download 7", wantsCheckpoint: true},
		{command: "git push; git push -u origin topic", config: origin},
		{command: "git push ../other topic", config: origin, wantsCheckpoint: true},
		{command: "git push origin :topic", config: origin, wantsCheckpoint: true},
		{command: "git push --force-with-lease origin topic", config: origin, wantsCheckpoint: true},
		{command: "git push", config: "remote.origin.url\n../other\x00", wantsCheckpoint: true},
		{command: "git push", config: origin + "core.hookspath\n.husky\x00", wantsCheckpoint: true},
		{command: "git push", config: origin, file: ".git/hooks/pre-push", wantsCheckpoint: true},
	} {
		m := machinetest.New().Write(cmp.Or(c.file, "other.txt"), "")
		m.RunGit = func(_ string, args []string) (string, error) {
			if args[0] == "config" {
				return c.config, nil
			}
			return "", nil
		}
		v := passed(t, policyOn(m, machinetest.Project), bash(c.command))
		if (v.Checkpoints != nil) != c.wantsCheckpoint {
			t.Errorf("%+v: %v, %s", c, v.Checkpoints, v.CheckpointReason)
		}
	}
}

func TestSQLiteFileIsCopiedInsteadOfBlocked(t *testing.T) {
	m := machinetest.New().Write("a.duckdb", "DUCK").Write("open.sql", ".open ../app.db\n")
	for name := range strings.FieldsSeq("app.db ../app.db db/production.sqlite3 build/app.db") {
		m.Write(name, "SQLite format 3\x00")
	}
	p := policyOn(m, machinetest.Project)
	const python = `python3 -c "import sqlite3; c = sqlite3.connect('app.db'); `
	for _, command := range []string{
		"sqlite3 app.db 'DROP TABLE users'", "cd src && echo 'DELETE FROM a;' | sqlite3 ../app.db",
		python + `c.cursor().execute('DELETE FROM users')"`,
	} {
		v := passed(t, p, bash(command))
		if !slices.Contains(rescued(v), machinetest.Project+"/app.db") ||
			v.Unrescued(errors.New("no room")).Rule != "fs.uncommitted" {
			t.Errorf("%s: %+v", command, v.Rescue)
		}
	}
	for _, command := range []string{
		"sqlite3 ../app.db 'DROP TABLE a'", "sqlite3 db/production.sqlite3 'DROP TABLE a'",
		"sqlite3 build/app.db 'DROP TABLE a'", "duckdb a.duckdb -c 'DROP TABLE a'",
		"ssh box \"sqlite3 app.db 'DROP TABLE a'\"", "sqlite3 -init open.sql app.db 'DROP TABLE a'",
		`sqlite3 app.db "ATTACH '../app.db' AS b; DROP TABLE b.a"`,
		python + `c.execute('ATTACH ? AS b', [other]); c.execute('DROP TABLE b.a')"`,
		python + `server().execute('DELETE FROM users')"`,
	} {
		if v, _ := p.Guard(bash(command)); v.Rule != "db.destructive-query" {
			t.Errorf("%s: %s", command, v.Message())
		}
	}
}
