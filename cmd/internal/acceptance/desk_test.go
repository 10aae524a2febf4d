//go:build unix

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit/host/hosttest"
)

func TestStatusFiltersAndOrder(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	newAgent(bed, "asker").request("touch a").send("Notification", dialog)
	for i := range 22 {
		bed.Run(bed.Event("Stop"), "hook-recorder", "--instance", fmt.Sprintf("done%02d", i))
	}
	since := time.Now().Format(time.RFC3339Nano)
	worker := newAgent(bed.With("TMUX_PANE=%7"), "worker")
	for flags, want := range map[string]string{
		"--needs-me": "asker", "--live": "asker worker", "--since " + since: "worker",
		"--needs-me --since " + since: "",
	} {
		rows := bed.Hookgen(append([]string{"status", "--json"}, strings.Fields(flags)...)...).Want(0).Stdout
		if got := strings.Trim(fmt.Sprint(gjson.Get(rows, "..#.instance").Array()), "[]"); got != want {
			t.Errorf("status %s lists %q, want %q", flags, got, want)
		}
	}
	table := bed.Hookgen("status").Want(0, "2 older").Without("done01").Stdout
	if !regexp.MustCompile(`^INSTANCE.*\nasker .*\nworker .*\ndone21 `).MatchString(table) {
		t.Errorf("the order is wrong:\n%s", table)
	}
	bed.Hookgen("status", "--all").Want(0, "done00")
	bed.Hookgen("status", "--json").Want(0, "done00")
	bed.Hookgen("status", "worker", "--json").Want(5, `"tmux_pane":"%7"`,
		fmt.Sprintf(`"pid":%d`, worker.process.Process.Pid))
	bed.Hookgen("status", "worker", "--needs-me").Want(5, "no instance matches")
	bed.Hookgen("status", "--since", "soon").Want(64, "--since")
}

// A deskScreen is a command on a tmux server of the test's own.
type deskScreen struct {
	*testbed.Bed
	socket string
}

func openDesk(bed *testbed.Bed) deskScreen { return openScreen(bed, "hookgen status --watch") }

func openScreen(bed *testbed.Bed, command string) deskScreen {
	bed.T.Helper()
	hosttest.Program(bed.T, "tmux")
	dir, err := os.MkdirTemp("", "tmux") // a socket's path must be short
	bed.Must(err)
	d := deskScreen{bed, filepath.Join(dir, "socket")}
	bed.T.Cleanup(func() { d.tmux("kill-server"); _ = os.RemoveAll(dir) })
	d.tmux("new-session", "-d", "-x", "100", "-y", "20",
		"sh", "-c", command+"; echo left with $?; exec cat").Want(0)
	return d
}

func (d deskScreen) tmux(args ...string) testbed.Result {
	return d.Run("", "tmux", append([]string{"-u", "-S", d.socket, "-f", "/dev/null"}, args...)...)
}

func (d deskScreen) press(keys ...string) deskScreen {
	d.tmux(append([]string{"send-keys"}, keys...)...).Want(0)
	return d
}

func (d deskScreen) await(pattern string) deskScreen {
	d.T.Helper()
	wanted := regexp.MustCompile(pattern)
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		if screen := d.tmux("capture-pane", "-p").Stdout; wanted.MatchString(screen) {
			return d
		} else if time.Since(start) > time.Minute {
			d.T.Fatalf("the screen never matched %s:\n%s", pattern, screen)
		}
	}
}

func (d deskScreen) isColoured() bool {
	return regexp.MustCompile(`\x1b\[3[1-7]m`).MatchString(d.tmux("capture-pane", "-p", "-e").Stdout)
}

func TestDeskAnswers(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	desk := openDesk(bed).await("No agent")
	held := holdRequest(bed, bed.Bash("PermissionRequest", "touch '\x1b]2;taken\a'"))
	if !desk.await(`> w +waiting .*Bash: touch '\\x1b\]2;taken`).isColoured() {
		t.Error("a waiting row has no colour")
	}
	desk.tmux("display-message", "-p", "#{pane_title}").Without("taken")
	desk.press("d", "Not so", "Enter").await("w: denied: Not so")
	held.want(t, "message", "Not so")

	held = holdRequest(bed, bed.Tool("PermissionRequest", "ExitPlanMode", map[string]string{"plan": "# Plan\nDo it"}))
	desk.await("# Plan").press("Enter").await(`(?s)Do it.*y approve`).press("y").await("w: allowed")
	held.want(t, "behavior", "allow")

	held = holdRequest(bed, bed.Event("PermissionRequest", `"tool_name":"AskUserQuestion"`,
		`"tool_input":{"questions":[{"question":"Store","options":[{"label":"SQLite"},{"label":"Postgres"}]}]}`))
	desk.await("Store").tmux("resize-window", "-x", "30", "-y", "5").Want(0)
	desk.press("Enter", "2").await(`\[x\] 2. Postgres`).press("Enter").await("w: answered: Postgres")
	held.want(t, "updatedInput.answers.Store", "Postgres")
	desk.press("q").await("left with 0")
}

func TestDeskShowsAndStopsARun(t *testing.T) {
	bed := stopBed(t)
	began := time.Now().Add(-3 * time.Hour).Format(time.RFC3339)
	bed.Write("t.jsonl", `{"type":"assistant","timestamp":"`+began+`","message":{"id":"m","content":`+
		`[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"TOKEN=hunter2hunter2 make"}}]}}`+"\n")
	client := fakeClient(bed, `fire SessionStart '"transcript_path": "'$PWD'/t.jsonl"'
		fire UserPromptSubmit '"transcript_path": "'$PWD'/t.jsonl", "cwd": "'$PWD'"'; `+idles)
	run := startRun(bed, "w", client, "--auto-yes", "1h")
	desk := openDesk(bed.With("NO_COLOR=yes")).await(`> w +running +3h +0 +to \d\d:\d\d .*Bash: TOKEN=.* make`)
	desk.tmux("capture-pane", "-p").Without("hunter2")
	desk.press("s").await(`Stop w\? y/n`).press("y").await(`(?s)w +interrupted.*w: stopped`)
	wantExit(t, run, 4)
	if desk.isColoured() {
		t.Error("there is colour in spite of NO_COLOR")
	}
	desk.press("l").await(`(?s)log of w.*outcome +interrupted`).press("C-c").await("left with 0")
}

func TestUndoOnTheScreen(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.hides("rm notes.md; git checkout -q cart.py").tells("notes.md")
	w.writes("later.py", functions("later")).Silent()
	w.undo("-i").Want(64, "needs a terminal")

	screen := openScreen(w.Bed, "hookgen undo -i").await(`(?s)> .*later\.py.*! .*tidy-up.*\+def later`)
	screen.press("Down").await(`(?s)>! .*file 1 of 2: cart\.py.*-def discount`)
	screen.press("Right").await(`file 2 of 2: notes\.md`).press("f").await("left with 0")
	w.wantFile("notes.md", prose("plan", 8))
	w.wantFile("cart.py", functions("total", "tax"))

	screen = openScreen(w.Bed, "hookgen undo -i").await(`> .*hookgen undo -i`)
	screen.press("Down", "Down").await(`>! `).press("u").await("left with 0")
	w.wantFile("cart.py", functions("total", "discount", "tax"))
	w.wantFile("later.py", functions("later"))
}

func TestOnlyAPersonSeesASavedSecret(t *testing.T) {
	t.Parallel()
	const password = "kq7Lm2Xv9Rt4Wz8B"
	w := newWorker(t)
	w.Write(".env", "DB_PASSWORD="+password+"\n")
	id := w.hides("rm .env").tells(".env")
	for _, way := range []string{"--diff", "--path .env --print"} {
		command := "hookgen undo " + id + " " + way
		w.Run("", "sh", "-c", command).Want(0, "DB_PASSWORD").Without(password)
		openScreen(w.Bed, command).await(password)
		agent := openScreen(w.Bed, "CLAUDECODE=1 "+command).await("left with 0")
		agent.tmux("capture-pane", "-p").Want(0, "DB_PASSWORD").Without(password)
	}
}
