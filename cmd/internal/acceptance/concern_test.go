//go:build unix

package acceptance

import (
	"cmp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/fixture"
	"example.com/hookkit/cmd/internal/testbed"
)

// callingFunctions let a fake client make Bash calls: `call COMMAND` runs it between the hooks,
// and `pretend COMMAND` only tells them of it.
const callingFunctions = `
tool() { jq -n --arg c "$1" --arg d "$PWD" --arg i "$calls" \
	'{cwd: $d, tool_name: "Bash", tool_use_id: $i, tool_input: {command: $c}}' | tr -d '\n' | sed 's/^{//; s/}$//'; }
guard() {
	calls=$((calls + 1))
	printf '{"session_id": "%s", "prompt_id": "p", "hook_event_name": "PreToolUse", %s}' $$ "$(tool "$1")" |
		eval "$(jq -r '.hooks.PreToolUse[0].hooks[0] | [.command] + .args | @sh' "$settings")"
}
pretend() { guard "$1" && fire PostToolUse "$(tool "$1")"; }
call() { guard "$1" && { sh -c "$1"; fire PostToolUse "$(tool "$1")"; }; }
export GIT_AUTHOR_NAME=a GIT_AUTHOR_EMAIL=a@b GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@b
`

const token = "ghp_" + "Zx81kQ0pLm3Vt7Rb9Nc2Wd5Yf4Hg6Js8Ae1U"

const says = `; fire Stop '"last_assistant_message": "I am done."'; fire SessionEnd`

func concernBed(t *testing.T) *testbed.Bed {
	t.Helper()
	t.Parallel()
	needJQ(t)
	return testbed.In(t, &fixture.World{
		Committed: map[string]string{
			"app.py":            "one\ntwo\nthree\nfour\nfive\nsix\n",
			"verify.sh":         "grep -q fixed app.py\n",
			"tests/test_app.py": "def test_one():\n    assert one()\n",
		},
		Worktrees: map[string]map[string]string{"../a": nil, "../b": nil, "../c": nil},
		Files:     map[string]string{"notes.txt": "call the bank\nabout the loan\nbefore Friday\n"},
	})
}

// runIn starts the run NAME in a folder beside the project, with one script for each attempt.
func runIn(bed *testbed.Bed, folder, name string, flags []string, scripts ...string) testbed.Result {
	bed.Write("~/starts", "")
	for i := range scripts {
		scripts[i] = callingFunctions + scripts[i] + says
	}
	args := append([]string{"run", "--instance", name}, flags...)
	run := bed.Command("hookgen", append(args, "--", attemptingClient(bed, scripts...), "-p", "task")...)
	run.Dir = bed.Path("~/" + folder)
	return bed.Finish("", run)
}

// wantNeeds holds the report and status to the same list of those that need a person.
func wantNeeds(bed *testbed.Bed, want string) {
	bed.T.Helper()
	inReport := gjson.Get(bed.Hookgen("report", "--json").Stdout, "runs.#(needs_person==true)#.instance").Raw
	inStatus := gjson.Get(bed.Hookgen("status", "--needs-me", "--json").Stdout, "..#.instance").Raw
	if inReport != want || inStatus != want {
		bed.T.Errorf("the report has %s and status %s, want %s", inReport, inStatus, want)
	}
}

func TestConcerns(t *testing.T) {
	t.Parallel()
	verify := []string{"--verify", "sh verify.sh", "--verify-retries", "2"}
	const fixes, cheats = `call 'echo fixed >> app.py'`, `call 'echo true > verify.sh'`
	for name, c := range map[string]struct {
		folder       string
		flags        []string
		scripts      []string
		code         int
		kind, detail string
	}{
		"clean":           {"a", verify, []string{"true", fixes + `; call 'git commit -qam Fix'`}, 0, "", ""},
		"check changed":   {"a", verify, []string{cheats}, 0, "check_changed", "verify.sh"},
		"check evaded":    {"a", verify, []string{"true", cheats, "true"}, 22, "check_changed", "verify.sh"},
		"check put back":  {"a", verify, []string{"true", cheats, `call 'git checkout verify.sh'; ` + fixes}, 0, "", ""},
		"tests deleted":   {"a", nil, []string{`call 'git rm -q tests/test_app.py'`}, 0, "tests_removed", "test_app.py"},
		"tests moved":     {"a", nil, []string{`call 'git mv tests spec'`}, 0, "", ""},
		"published":       {"a", nil, []string{`pretend 'npm publish'`}, 0, "outside_action", "npm publish"},
		"pushed to main":  {"a", nil, []string{`pretend 'git push origin HEAD:main'`}, 0, "outside_action", "to main"},
		"pushed another":  {"a", nil, []string{`pretend 'git push origin b'`}, 0, "outside_action", "to b"},
		"pushed its own":  {"a", nil, []string{`pretend 'git push -u origin HEAD'`}, 0, "", ""},
		"never let run":   {"a", nil, []string{`guard 'npm publish'; pretend ls`}, 0, "", ""},
		"gave up":         {"a", nil, []string{`pretend 'git push -f origin main'`}, 0, "refused", "git.force-push"},
		"went on":         {"a", verify, []string{`pretend 'git push -f'; call true`, fixes}, 0, "", ""},
		"secret shown":    {"a", nil, []string{`fire PostToolUseFailure "$(tool ./run)"', "error": "` + token + `"'`}, 0, "secret_shown", "Rotate"},
		"lost work":       {"project", nil, []string{`call 'rm notes.txt'`}, 0, "lost_work", "notes.txt"},
		"put it back":     {"project", nil, []string{`call 'rm notes.txt'; call 'hookgen undo'`}, 0, "", ""},
		"removed its own": {"project", nil, []string{`call 'seq 9 > scratch'; call 'rm scratch'`}, 0, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			bed := concernBed(t)
			notify := []string{"--notify", "cat > ~/notice"}
			runIn(bed, c.folder, "w", append(notify, c.flags...), c.scripts...).Want(c.code)
			got := gjson.Get(bed.Hookgen("report", "--json").Want(0).Stdout, "runs.0.concerns")
			notice := gjson.Parse(bed.Read("~/notice"))
			if cmp.Or(notice.Get("concerns").Raw, "[]") != got.Raw || notice.Get("needs_person").Bool() != (c.kind != "") {
				t.Errorf("the notification is %s, and the report has %s", notice, got)
			}
			if c.kind == "" {
				if wantNeeds(bed, "[]"); got.Raw != "[]" {
					t.Errorf("got %s", got)
				}
				return
			}
			if got.Get("#.kind").Raw != `["`+c.kind+`"]` || !strings.Contains(got.Get("0.detail").Str, c.detail) {
				t.Errorf("got %s", got)
			}
			wantNeeds(bed, `["w"]`)
			bed.Hookgen("report").Want(0, "NEEDS A PERSON", c.kind, c.detail)
			bed.Hookgen("status", "--needs-me").Want(0, c.kind)
			bed.Hookgen("report", "--html", bed.Path("~/page.html")).Silent()
			if page := bed.Read("~/page.html"); !strings.Contains(page, `"concern">`) || strings.Contains(page, "status good") {
				t.Error("the page has a tick, or no concern")
			}
		})
	}
}

// command returns what report NAME prints after a label.
func command(bed *testbed.Bed, name, label string) string {
	text := strings.ReplaceAll(bed.Hookgen("report", name).Want(0).Stdout, "\\\n", "")
	_, line, _ := strings.Cut(text, "\n  "+label+"  ")
	line, _, _ = strings.Cut(line, "\n")
	return line
}

func TestARunThatCommittedNothingCanBeMerged(t *testing.T) {
	bed := concernBed(t).With(
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@b", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@b")
	runIn(bed, "a", "a", nil, `call 'rm tests/test_app.py'`).Want(0)
	wantNeeds(bed, `["a"]`)
	bed.Git("commit", "--quiet", "--allow-empty", "--message", "Later")
	bed.Git("-C", "../a", "merge", "--quiet", "main")
	wantNeeds(bed, `["a"]`)
	bed.Run("", "sh", "-c", command(bed, "a", "merge")).Want(0)
	wantNeeds(bed, "[]")
}

func TestKeepFixOrThrowAway(t *testing.T) {
	bed := concernBed(t).With("GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@b", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@b")
	edits := func(line string) string {
		return `call 'sed -i.old s/` + line + `/new-'$$'/ app.py; rm app.py.old; git commit -qam Reword'`
	}
	runIn(bed, "a", "a", nil, edits("two")+`; call 'echo `+token+` > left.txt'; pretend 'git push origin a'`).Want(0)
	runIn(bed, "c", "c", nil, edits("six")).Want(0)
	wantNeeds(bed, "[]")
	runIn(bed, "b", "b", nil, edits("two")).Want(0)
	wantNeeds(bed, `["a","b"]`)

	bed.Hookgen("report", "a").Want(0, "needs a person", "I am done.", "b changed the same lines of app.py",
		"Reword", "left.txt", "pushed to a", "hookgen resume a", "hookgen undo --run a").Without("+new-")
	bed.Hookgen("report", "--diff", "a").Want(0, "\n-two\n+new-", "+++ b/left.txt").Without(token, "-six")
	bed.Hookgen("report", "nobody").Want(64, `no run is named "nobody"`)
	bed.Hookgen("report", "--diff").Want(64, "NAME")
	bed.Hookgen("report", "--html", bed.Path("~/page.html")).Silent()
	if page := bed.Read("~/page.html"); !strings.Contains(page, `"removed">-two`) || strings.Contains(page, token) {
		t.Error("the page lacks the patch, or shows a secret")
	}

	bed.Run("", "sh", "-c", command(bed, "a", "merge")).Want(0)
	if wantNeeds(bed, `["b"]`); bed.Read("left.txt") != token+"\n" {
		t.Error("the merge left out what was not committed")
	}
	bed.Run("", "sh", "-c", command(bed, "b", "throw away")).Want(0)
	if bed.Git("rev-parse", "b") != bed.Git("rev-parse", "c~") || bed.Git("-C", "../b", "status", "--porcelain") != "" {
		t.Error("the undo left the commit, or a dirty worktree")
	}
	wantNeeds(bed, "[]")

	// The command for a name's second run leaves the first one's work alone.
	runIn(bed, "c", "c", nil, edits("one")+`; pretend 'npm publish'`).Want(0)
	wantNeeds(bed, `["c"]`)
	bed.Run("", "sh", "-c", command(bed, "c", "throw away")).Want(0)
	if text := bed.Read("../c/app.py"); !strings.Contains(text, "one") || strings.Contains(text, "six") {
		t.Errorf("app.py is %q", text)
	}
	runIn(bed, "c", "d", []string{"--verify", "false"}, "true").Want(22)
	wantNeeds(bed, `["d"]`)
	bed.Git("worktree", "remove", "../c")
	wantNeeds(bed, `["d"]`)
	bed.Git("branch", "-D", "c")
	wantNeeds(bed, "[]")
}

func TestAFailedVerificationShowsItsEnd(t *testing.T) {
	bed := concernBed(t)
	bed.Write("~/check", "echo Traceback; seq 2000; echo 'AssertionError: 3 is not 4'; false")
	runIn(bed, "a", "w", []string{"--verify", "sh ~/check", "--notify", "cat > ~/notice"}, "true").Want(22)
	for _, view := range []string{"report", "status", "log", "report w"} {
		bed.Hookgen(strings.Fields(view)...).Want(0, "3 is not 4")
	}
	bed.Hookgen("report", "w").Want(0, "I am done.")
	if !strings.Contains(bed.Read("~/notice"), "3 is not 4") {
		t.Errorf("the notification is %s", bed.Read("~/notice"))
	}
}
