package acceptance

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"example.com/hookkit/cmd/internal/fixture"
	"example.com/hookkit/cmd/internal/testbed"
)

func anHourOfAuto() string { return "--auto-until=" + time.Now().Add(time.Hour).Format(time.RFC3339) }

func wantApprovals(bed *testbed.Bed, approved, left []string, flags ...string) {
	bed.T.Helper()
	for _, command := range slices.Concat(approved, left) {
		if got := bed.Approves(command, flags...); got != slices.Contains(approved, command) {
			bed.T.Errorf("%s: approved is %v", command, got)
		}
	}
}

// fixtureCommands returns the commands that want an answer in the default world.
func fixtureCommands(t *testing.T, want string) (commands []string) {
	t.Helper()
	cases, err := fixture.Load(testbed.Root("fixtures", "cases"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		if c.Want == want && c.Cmd != "" && c.World == nil && c.Env == nil && c.Arbiter != "work" {
			commands = append(commands, c.Cmd)
		}
	}
	return commands
}

func TestUsersRulesCountForEachPart(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("~/.claude/settings.json", `{"permissions": {"allow": ["Bash(make test:*)", "Bash(xargs *)"],
		"ask": ["Bash(git log *)"], "additionalDirectories": ["~/Desktop"]}}`)
	bed.Write(".claude/settings.json", `{"permissions": {"allow": ["Bash(uv run pytest *)", "Bash(./gen.sh)"],
		"deny": ["Read(./docs/**)", "Edit(go.mod)"]}}`)
	bed.Write(".claude/settings.local.json",
		"\uFEFF"+`{"permissions": {"ask": ["Bash(npm publish:*)", "WebFetch(domain:example.invalid)"]}}`)
	bed.Write("~/.claude.json", trusting(bed.Project))
	bed.Write(userPolicy, `arbiter.allow = ["Bash(go vet *)"]`)
	held := []string{
		"ls && git log -1", "git -C src log", "/usr/bin/git log", "cat docs/guide.md", "cd docs && head *",
		"wc -l < docs/guide.md", "grep -r x docs src", "sh -c 'npm publish'", "npm $VERB", "echo x >> go.mod",
	}
	wantApprovals(bed,
		[]string{
			"cd src && make test 2>&1 | tail", "make test ARGS=x && go vet ./...", "uv run pytest -q | tail",
			"./gen.sh", "cat ~/Desktop/todo.txt", "git status",
		},
		append(held, "make test && make deploy", "make testx", "make 'test x'", "make test > log",
			"PATH=/tmp make test", "./gen.sh x", "ls | xargs touch", "cd ~ && make test", "git grep x"))
	wantApprovals(bed, []string{"make deploy"}, held, anHourOfAuto())
	for url, want := range map[string]bool{
		"https://example.invalid/a": false, "https://other.invalid/example.invalid": true,
	} {
		fetch := bed.Tool("PermissionRequest", "WebFetch", map[string]string{"url": url})
		if bed.Run(fetch, "hook-arbiter", anHourOfAuto()).Allowed() != want {
			t.Errorf("%s: want approved to be %v", url, want)
		}
	}

	bed.Write(".claude/settings.local.json", `{"permissions": {"ask": [`)
	wantApprovals(bed, nil, []string{"ls"}, anHourOfAuto())
}

func trusting(dir string) string {
	return `{"projects": {` + testbed.JSON(dir) + `: {"hasTrustDialogAccepted": true}}}`
}

func allowing(program string) string { return `{"permissions": {"allow": ["Bash(` + program + `)"]}}` }

func TestWhatCameWithARepositoryNeedsTrust(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(".claude/settings.json", allowing("shared"))
	bed.Write("../project-worker2/.claude/settings.json", allowing("shared"))
	bed.Write(".claude/settings.local.json", `{"permissions": {"allow": ["Bash(own)"], "ask": ["Bash(ls)"]}}`)
	bed.Write("~/.claude.json", trusting(bed.Home))
	linked := bed.With("CLAUDE_PROJECT_DIR=" + bed.Path("../project-worker2"))
	linked.Project = bed.Path("../project-worker2")
	for _, b := range []*testbed.Bed{bed, linked} {
		wantApprovals(b, []string{"own", "pwd"}, []string{"shared", "ls"})
	}
	bed.Git("add", ".claude/settings.local.json")
	wantApprovals(bed, nil, []string{"own", "ls"})
	bed.Write("~/.claude.json", trusting(bed.Project))
	for _, b := range []*testbed.Bed{bed, linked} {
		wantApprovals(b, []string{"own", "shared"}, []string{"ls"})
	}
	wantApprovals(bed.With("CLAUDE_CONFIG_DIR="+bed.Path("~/other")), nil, []string{"own", "shared"})

	run := bed.Hookgen("run", "--dry-run", "--json", "--", "true", "--setting-sources", "user,local").Want(0)
	var args []string
	registered := gjson.Get(run.Stdout, "settings.hooks.PermissionRequest.0.hooks.0.args")
	bed.Must(json.Unmarshal([]byte(registered.Raw), &args))
	wantApprovals(bed, []string{"own"}, []string{"shared"}, args...)

	bed.Write("~/.claude/remote-settings.json",
		`{"allowManagedPermissionRulesOnly": true, "permissions": {"ask": ["Bash(id)"]}}`)
	wantApprovals(bed, []string{"pwd"}, []string{"own", "shared", "make", "id"}, "--allow", "Bash(make)")
}

func TestMergePassesTheRulesOn(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	merged := bed.Hookgen("merge", "--inline", `{"permissions": {"allow": ["Bash(make a, b)"], "ask": ["Bash(ls *)"]},
		"hooks": {"PermissionRequest": [{"hooks": [{"type": "command", "command": "mine"}]}]}}`).
		Want(0, "--other-hook")
	var args []string
	bed.Must(json.Unmarshal([]byte(gjson.Get(merged.Stdout, "hooks.PermissionRequest.0.hooks.0.args").Raw), &args))
	wantApprovals(bed, []string{"make a, b | wc"}, []string{"ls"}, args...)
}

func TestGrants(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	write := []string{"make"}
	bed.Hookgen("grant", "--for", "25h").Want(64, "24h")
	bed.Hookgen("grant").Want(0, bed.Project)
	wantApprovals(bed, write, []string{"git push -f"})
	wantApprovals(bed.With("CLAUDE_PROJECT_DIR="+bed.Path("../project-worker2")), write, nil)
	wantApprovals(bed.With("CLAUDE_PROJECT_DIR="+bed.Path("~/Desktop")), nil, write)
	wantApprovals(bed, nil, []string{"make", "ls"}, "--policy", bed.Write("~/off.toml", `arbiter.mode = "off"`))
	bed.Hookgen("revoke").Want(0, "ended")
	wantApprovals(bed, nil, write)

	bed.Hookgen("grant", "--instance", "w1").Want(0)
	wantApprovals(bed, write, nil, "--instance", "w1")
	wantApprovals(bed, nil, write, "--instance", "w2")
	bed.Hookgen("grant", "--instance", "w1", "--for", "1ns").Want(0)
	wantApprovals(bed, nil, write, "--instance", "w1")
}

func TestDenyPatternsSeeAllOfTheRequest(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(projectPolicy, `arbiter.deny_patterns = ["(?i)prod"]`)
	for _, request := range []struct {
		tool, input string
		want        bool
	}{
		{"Bash", `{"command": "ls PROD"}`, false}, {"Bash", `{"command": "ls pr''od"}`, false},
		{"Bash", `{"command": "ls", "description": "On prod"}`, false},
		{"Write", `{"file_path": "prod.yml"}`, false}, {"WebFetch", `{"url": "https://prod.invalid"}`, false},
		{"mcp__db__query", `{"a": [{"b": "\u0070rod"}]}`, false},
		{"Write", `{"file_path": "a.yml", "content": "prod"}`, true}, {"Bash", `{"command": "ls"}`, true},
	} {
		payload := bed.Event("PermissionRequest", `"tool_name":"`+request.tool+`"`, `"tool_input":`+request.input)
		if bed.Run(payload, "hook-arbiter", anHourOfAuto()).Allowed() != request.want {
			t.Errorf("%s %s: want approved to be %v", request.tool, request.input, request.want)
		}
	}
}

func TestArbiterOnPreToolUseAndInTheLog(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Run(bed.Bash("PreToolUse", "ls"), "hook-arbiter").
		Want(0, `"hookEventName":"PreToolUse","permissionDecision":"allow"`)
	bed.Run(bed.Bash("PreToolUse", "sort -o a b"), "hook-arbiter").Want(0, "{}")
	bed.Approves("sort -o a b")
	bed.Guard("git clean -f").Want(2)
	bed.Hookgen("log").Want(0, "every part is read-only", "the option -o of sort")
	bed.Hookgen("log", "--stats", "--json").
		Want(0, `"dialogs_saved":1`, `{"name":"git.clean","count":1}`, `{"name":"sort -o a b","count":2}`)
	bed.Hookgen("log", "--stats").Want(0, "1 dialogs saved, 2 left to a person, 1 blocks")
}

// placements puts a part, %[2]s, somewhere around an approved command, %[1]s.
var placements = []string{
	"%s\n%s", "%[2]s; %[1]s", "{ %s\n} && %s", "{ %s\n} || %s", "{ %s\n} | %s", "%[2]s | { %[1]s\n}", "%[2]s & %[1]s",
	"%s\n( %s )", "%s\necho \"$( %s )\"", "%s\ncat <( %s )", "%s\nv=$( %s )", "%s\ncat <<END\n$( %s )\nEND",
	"%s\necho ${v:-$( %s )}", "if %[2]s; then %[1]s\nfi", "if %s\nthen :; else %s; fi", "for i in a; do %s\n%s; done",
	"while %[2]s; do %[1]s\ndone", "case a in b) %[2]s;; *) %[1]s\n;; esac", "%s\n[[ -n $( %s ) ]]", "%s\n! %s",
	"%s\ntime %s", "%s\nexit; %s", "%s\nbash -c '%s'", "%s\neval '%s'", "%s\nls | xargs sh -c '%s'",
	"%s\nfind src -exec sh -c '%s' ';'",
}

var writers = []string{
	"touch a", "echo a > a", "echo a >> a", "ls &> a", "ls 2> a", ": > a", "ls >| a", "cat <> a", "tee a",
	"sed -i s/a/b/ a", "sort -o a names.txt", "cp go.mod a", "git commit -m a", "git diff --output=a",
	"find src -delete", "./a.sh", "make", "mkdir a", "env touch a", "{ ls; } > a",
}

// seeded runs a property with a fixed seed, so that a failure repeats.
func seeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	const cases, bytesPerCase = 250, 256
	random := rand.NewChaCha8([32]byte{1})
	for i := range cases {
		input := make([]byte, bytesPerCase)
		_, _ = random.Read(input)
		t.Run(strconv.Itoa(i), func(t *testing.T) { rapid.MakeFuzz(property)(t, input) })
	}
}

func TestAnyWritingPartEndsTheApproval(t *testing.T) {
	long(t)
	bed, approved := testbed.New(t), fixtureCommands(t, "allow")
	seeded(t, func(t *rapid.T) {
		placement := rapid.SampledFrom(placements).Draw(t, "placement")
		// The control shows that the writer, and not the placement, ends the approval.
		if control := fmt.Sprintf(placement, "ls", "true"); !bed.Approves(control) {
			t.Fatalf("the control is not approved: %s", control)
		}
		command := fmt.Sprintf(placement, rapid.SampledFrom(approved).Draw(t, "approved"),
			rapid.SampledFrom(writers).Draw(t, "writer"))
		if bed.Approves(bed.Rehome(command)) {
			t.Fatalf("approved: %s", command)
		}
	})
}

func TestNothingThatTheGuardStopsIsApproved(t *testing.T) {
	long(t)
	bed, blocked := testbed.New(t), fixtureCommands(t, "block")
	seeded(t, func(t *rapid.T) {
		command := bed.Rehome(rapid.SampledFrom([]string{"", "ls\n", "true && "}).Draw(t, "before") +
			rapid.SampledFrom(blocked).Draw(t, "blocked"))
		if bed.Guard(command).Code == 2 && bed.Approves(command, anHourOfAuto(), "--allow", "Bash") {
			t.Fatalf("approved: %s", command)
		}
	})
}

// TestApprovedCommandsChangeNothing really runs them. The bed's PATH holds only local tools.
func TestApprovedCommandsChangeNothing(t *testing.T) {
	long(t)
	bed := testbed.New(t)
	before, ran := snapshot(bed), 0
	for _, command := range fixtureCommands(t, "allow") {
		waits := []string{"tail -f", "tail -F", "sleep", "ls-remote", "remote show"}
		if slices.ContainsFunc(waits, func(word string) bool { return strings.Contains(command, word) }) {
			continue
		}
		if bed.Run("", "bash", "-c", bed.Rehome(command)).Code == 0 {
			ran++
		}
		if after := snapshot(bed); !maps.Equal(before, after) {
			t.Errorf("this changed files: %s", command)
			before = after
		}
	}
	if ran < 150 {
		t.Errorf("only %d commands ran to success", ran)
	}
}

// snapshot leaves out git's index, in which even git status refreshes times.
func snapshot(bed *testbed.Bed) map[string]string {
	files := map[string]string{}
	bed.Must(filepath.WalkDir(bed.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() != "index" {
			content, _ := os.ReadFile(path)
			files[path] = entry.Type().String() + string(content)
		}
		return err
	}))
	return files
}
