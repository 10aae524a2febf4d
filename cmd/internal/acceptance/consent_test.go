package acceptance

import (
	"os"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

// asks defines `ask LABEL` for a fake client, which prints whether its arbiter approves make.
const asks = `ask() {
	arbiter=$(jq -r '.hooks.PermissionRequest[0].hooks[0] | [.command] + .args | @sh' "$settings")
	request='{hook_event_name: "PermissionRequest", cwd: env.PWD, tool_name: "Bash", tool_input: {command: "make"}}'
	case $(jq -n "$request" | eval "$arbiter") in *allow*) echo "$1 yes";; *) echo "$1 no";; esac
}
`

func TestRevokeEndsARunsAutoYes(t *testing.T) {
	t.Parallel()
	needJQ(t)
	bed := testbed.New(t)
	run := func(script string) testbed.Result {
		client := fakeClient(bed, asks+begin+script+"; fire Stop")
		return bed.Hookgen("run", "--instance", "w", "--auto-yes", "5m", "--", client)
	}
	for _, flags := range []string{"", "--instance w", "--all"} {
		run("hookgen revoke --instance other; ask before; hookgen grant --list; hookgen revoke "+flags+"; ask after").
			Want(0, "before yes", "given in "+bed.Project, "ended the grant for w (run --auto-yes)", "after no")
	}
	run("ask later; hookgen grant --list --json").Want(0, "later yes", `"instance":"w"`, `"auto_yes":`)
	bed.Hookgen("grant", "--list").Want(0, "no grant is in force")
	bed.Hookgen("revoke").Want(0, "no grant was in force")
	bed.Hookgen("grant", "--list", "--for", "1h").Want(64)
}

func TestRevokeEndsTheAutoYesOfASettingsFile(t *testing.T) {
	t.Parallel()
	needJQ(t)
	bed := testbed.New(t)
	client := fakeClient(bed, asks+"ask make")
	bed.Hookgen("merge", "--auto-yes", "5m", "-o", "first.json").Want(0)
	bed.Hookgen("revoke").Want(0, "merge --auto-yes")
	bed.Hookgen("merge", "--auto-yes", "5m", "-o", "second.json").Want(0)
	bed.Run("", client, "--settings", "first.json").Want(0, "make no")
	bed.Run("", client, "--settings", "second.json").Want(0, "make yes")
}

func TestGrantAndRevokeCoverWorktrees(t *testing.T) {
	t.Parallel()
	main := newSite(t).newRepository("~/repo")
	main.Git("worktree", "add", "--quiet", main.Path("~/linked"))
	linked, other := main.in("~/linked"), main.newRepository("~/other")
	approves := func(s site) bool { return s.With("CLAUDE_PROJECT_DIR=" + s.Project).Approves("make") }
	for _, pair := range [][2]site{{main, linked}, {linked, main}} {
		pair[0].Hookgen("grant").Want(0)
		other.Hookgen("revoke").Want(0, "no grant")
		if !approves(main) || !approves(linked) || approves(other) {
			t.Errorf("the grant in %s does not cover just its repository", pair[0].Project)
		}
		pair[1].Hookgen("revoke").Want(0, "ended")
		if approves(main) || approves(linked) {
			t.Error("the grant outlives revoke")
		}
	}
}

func TestAllowOnceRunsOnceInAutoMode(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"git push -f", "rm -rf .git"} {
		bed := testbed.New(t)
		_, code, _ := strings.Cut(strings.TrimSpace(bed.Guard(command).Want(2).Stderr), "hookgen allow-once ")
		bed.Hookgen("log").Want(0, "allow-once "+code)
		bed.Hookgen("allow-once", code).Want(0)
		if bed.Approves(command, anHourOfAuto()) {
			t.Errorf("%s: approved before the guard has passed it", command)
		}
		bed.Guard(command).Want(0)
		if bed.Approves(command) || bed.Approves(command+" x", anHourOfAuto()) {
			t.Errorf("%s: approved without a grant, or another command was", command)
		}
		first, second := bed.Approves(command, anHourOfAuto()), bed.Approves(command, anHourOfAuto())
		if !first || second {
			t.Errorf("%s: the first request gave %v, the second %v", command, first, second)
		}
		bed.Guard(command).Want(2)
		bed.Hookgen("log", "--kind", "allow", "--json").Want(0, `"code":"`+code+`"`)

		bed.Hookgen("allow-once", code).Want(0)
		bed.Guard(command).Want(0)
		if bed.Approves(command, anHourOfAuto(), "--ask", "Bash("+command+")") {
			t.Errorf("%s: approved against an ask rule", command)
		}
	}
}

func TestARunAfterTheClockStepsBack(t *testing.T) {
	t.Parallel()
	needJQ(t)
	bed := testbed.New(t)
	run := func(script string) testbed.Result {
		return bed.Hookgen("run", "--instance", "w", "--", fakeClient(bed, begin+script))
	}
	run("fire Stop").Want(0)
	log := bed.State("runs/w.jsonl")
	bed.Write(log, strings.ReplaceAll(bed.Read(log), `":"20`, `":"21`)) // that run now lies a century ahead
	run(`fire StopFailure '"error": "rate_limit", "last_assistant_message": "Weekly limit · resets Mon 12:00am"'`).
		Want(2)
	bed.Hookgen("status", "--json", "w").Want(2, `"resets_at":`)
}

func TestAdditionsToVersion1Open(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	sample := func(name string) string {
		data, err := os.ReadFile(testbed.Root("fixtures", "formats", "additions-v1", name))
		bed.Must(err)
		return string(data)
	}
	bed.Write(bed.State("runs/w1.jsonl"), sample("run.jsonl"))
	bed.Hookgen("status", "w1").Want(2)
	bed.Write(bed.State("grants/676c28b2e04ca78e.json"), sample("grant.json"))
	if bed.Approves("make", anHourOfAuto(), "--auto-id=SAMPLE") ||
		!bed.Approves("make", anHourOfAuto(), "--auto-id=OTHER") {
		t.Error("the revocation does not hold for just its own --auto-yes")
	}
}
