//go:build unix

package acceptance

import (
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

// wantRuns compares some members of each run in the report.
func wantRuns(bed *testbed.Bed, members, want string) gjson.Result {
	bed.T.Helper()
	report := gjson.Parse(bed.Hookgen("report", "--since", "1h", "--json").Want(0).Stdout)
	if got := report.Get("runs.#.[" + members + "]").Raw; got != want {
		bed.T.Errorf("%s:\n got %s\nwant %s", members, got, want)
	}
	return report
}

func TestReportKeepsEveryRunOfAName(t *testing.T) {
	bed := retryBed(t)
	bed.Hookgen("report", "--json").Want(0, `"runs":[]`)
	bed.Hookgen("report", "--since", "soon").Want(64, "--since")
	const prompted = `fire SessionStart; ` +
		`fire UserPromptSubmit '"prompt": "Use password=hunter2secret here\nand more"'; `
	const commits = "echo x > a; git add a; git -c user.name=a -c user.email=a@b commit -q -m Add a"
	bed.Hookgen(runOf(fakeClient(bed, prompted+commits+turnEnds), "")...).Want(0)
	bed.Hookgen(runOf(attemptingClient(bed, turnLimited, "echo x >> notes.txt"+turnEnds), "--retries 1")...).Want(0)
	bed.Hookgen("run", "--instance", "killed", "--", fakeClient(bed, begin+"kill -9 $$")).Want(4)

	report := wantRuns(bed, "instance,status,attempts,files_changed,commits.#,branch,cost_usd,needs_person",
		`[["w","completed",1,["a"],1,"main",null,false],["w","completed",2,["notes.txt"],0,"main",null,false],`+
			`["killed","interrupted",1,[],0,"main",null,true]]`)
	if got := report.Get("runs.1.spans.#.activity").Raw; got != `["working","rate_limited","working"]` {
		t.Errorf("the retried run was %s", got)
	}
	text := bed.Hookgen("report").Want(0, "Use password=", "Total of 3").Without("COST", "hunter2secret", "and more")
	if text.Stdout[:14] != "NEEDS A PERSON" {
		t.Errorf("the killed run is not first:\n%s", text.Stdout)
	}
	bed.Hookgen("report", "--since", "0s", "--json").Want(0, `"runs":[]`)
}

func TestReportOfALiveRun(t *testing.T) {
	bed := retryBed(t)
	run := startRun(bed, "w", fakeClient(bed, begin+"touch ready; while test -e notes.txt; do sleep 0.1; done"))
	wantRuns(bed, "status,live,changes_known", `[["running",true,false]]`)
	bed.Must(syscall.Kill(-run.Process.Pid, syscall.SIGKILL))
	_ = run.Wait()
	bed.Hookgen("wait", "--grace", "0s", "w").Want(4)
	wantRuns(bed, "status,live,cost_usd", `[["interrupted",false,null]]`)
}

func TestReportOfAnInstalledSession(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	record := func(event string) { bed.Run(bed.Event(event), "hook-recorder").Silent() }
	record("SessionStart")
	record("UserPromptSubmit")
	bed.Guard("git push --force origin main").Want(2)
	bed.Guard("make").Silent()
	bed.Write("src/made.go", "package main\n")
	record("Stop")
	report := wantRuns(bed, "launched,status,blocks,blocked.#.rule,files_changed",
		`[[false,"completed",1,["git.force-push"],["src/made.go"]]]`)
	bed.Run("", "sh", "-c", report.Get("runs.0.undo").Str).Want(0, "src/made.go")
}

func TestReportReadsVersion1(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	copySample(bed, testbed.Root("fixtures", "formats", "report-v1"), bed.State(""))
	wantRuns(bed, "task,duration_seconds,waiting_seconds,answers,tokens,cost_usd,files_changed",
		`[["Fix the build",60,10,1,810,0.007,["a.go"]]]`)
}
