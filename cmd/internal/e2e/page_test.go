//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/history/concern"
	"example.com/hookkit/cmd/internal/history/page"
	"example.com/hookkit/cmd/internal/history/report"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/testbed"
)

func minute(n int) time.Time { return time.Date(2026, time.March, 9, 21, 30+n, 0, 0, time.UTC) }

// sampleRun starts at a minute, and spends ten minutes on each letter of its story: w works, ? waits, r is
// rate-limited and . is between turns, while B and R work and have a block or a rescue.
func sampleRun(name, task string, status outcome.Status, start int, story string) report.Run {
	run := report.Run{
		Instance: name, Task: task, Status: status, Attempts: 1, Live: status.Unfinished(),
		NeedsPerson: status != outcome.Completed && status != outcome.Running,
		StartedAt:   minute(start), EndedAt: minute(start + 10*len(story)),
		DurationSeconds: float64(600 * len(story)),
		WaitingSeconds:  float64(600 * strings.Count(story, "?")), Blocks: strings.Count(story, "B"),
		Tokens:   new(int64(91_300 * strings.Count(story, "w"))),
		CostUSD:  new(0.37 * float64(strings.Count(story, "w"))),
		Worktree: "/home/sam/shop-" + name, Branch: "agent/" + name, ChangesKnown: true,
		Commits: []repo.Commit{{ID: "4be1c07a9d", Subject: task}},
		Diff: []change.File{
			{
				Path: "src/" + name + "/index.ts", Change: change.Modified,
				Lines: &change.Lines{Added: 84, Removed: 31},
			},
			{Path: "test/" + name + ".test.ts", Change: change.Added, Lines: &change.Lines{Added: 112}},
		},
		Merge:  "git -C /home/sam/shop merge agent/" + name,
		Resume: "hookgen resume " + name, Undo: "hookgen undo --run " + name,
	}
	for _, file := range run.Diff {
		run.FilesChanged = append(run.FilesChanged, file.Path)
	}
	for i, letter := range story {
		at, activity := minute(start+10*i), report.Working
		switch letter {
		case '?':
			activity = report.Waiting
		case 'r':
			activity = report.RateLimited
		case '.':
			activity = report.Ended
		case 'B':
			run.Blocked = append(run.Blocked, report.Block{
				Time: at, Rule: "git.force-push", Tool: "Bash", Command: "git push --force origin main",
				Reason: "A force push overwrites commits on the remote.",
			})
		case 'R':
			run.Rescues = append(run.Rescues, report.Rescue{
				Time: at, Command: "rm notes.md", Undo: "hookgen undo c41d08be",
			})
		}
		if i == 0 || run.Spans[len(run.Spans)-1].Activity != activity {
			run.Spans = append(run.Spans, report.Span{Activity: activity, From: at})
		}
		run.Spans[len(run.Spans)-1].To = at.Add(10 * time.Minute)
	}
	return run
}

func sampleNight() []report.Run {
	runs := []report.Run{
		sampleRun("checkout", "Move checkout to the new payments API", outcome.Completed, 0, "wwwwwBwww??wwwwRwwww"),
		sampleRun("search", "Add typo tolerance to search", outcome.Completed, 20, "wwwwwwwwrrrrrrrrrrrrwwwwww"),
		sampleRun("sam", "Why is the cart test flaky?", outcome.Completed, 40, "ww...wRw..w"),
		sampleRun("upgrade", "Upgrade the build to Node 24", outcome.Failed, 150, "wwwwBwwwwwwwwBwwwwwwwwww"),
		sampleRun("invoices", "Backfill the missing invoice numbers", outcome.Waiting, 330, "wwwBwwwwwww??????????"),
		sampleRun("docs", "Document the webhooks", outcome.Running, 440, "wwwwwwwwww"),
	}
	runs[2].CostUSD = nil
	runs[3].Reason, runs[3].Message = outcome.MaxBudget, "The image tests still fail on arm64."
	runs[0].NeedsPerson, runs[0].Message = true, "Checkout now uses the new API, and all tests pass."
	runs[0].Concerns = slices.Concat(
		concern.Of(concern.TestsRemoved, "skipped refunds a part in test/checkout.test.ts"),
		concern.Of(concern.OutsideAction, "pushed to main: git push origin HEAD:main"))
	runs[0].Patch = `diff a/test/checkout.test.ts b/test/checkout.test.ts
@@ -41,3 +41,3 @@
 describe('refunds', () => {
-  it('refunds a part', async () => {
+  it.skip('refunds a part', async () => {
`
	runs[1].Status, runs[1].NeedsPerson = outcome.Unverified, true
	runs[1].Message = "`npm test` failed with exit status 1.\n" + strings.Repeat("ok\n", 40) +
		"FAIL search.test.ts\nExpected: 3\nReceived: 0"
	runs[4].Message = "Bash: npm run migrate -- --env staging"
	return runs
}

func writePage(bed *testbed.Bed, name string, runs []report.Run) string {
	path := bed.Path("~/" + name + ".html")
	whole := report.Report{Since: minute(-180), Until: minute(540), Runs: runs}
	for i := range runs {
		whole.Totals.Add(&runs[i])
	}
	bed.Must(page.Write(path, whole, time.UTC))
	return path
}

const (
	openAll        = `document.querySelectorAll("details").forEach(run => run.open = true)`
	sidewaysScroll = `document.documentElement.scrollWidth > document.documentElement.clientWidth`
	hostile        = `"'></title></code></svg></script><script>window.ran=1</script>` +
		`<img src=x onerror="window.ran=1"><link rel=stylesheet href=y.css>{{.}}&amp;`
)

func hostileRun() report.Run {
	text := hostile + strings.Repeat("W", 400)
	run := sampleRun(text, text, outcome.Failed, 0, "wBwR")
	run.Message, run.Undo = text+"\u202e\x1b[2J", text
	run.Merge, run.Resume, run.Patch, run.Concerns = text, text, text, concern.Of(concern.Overlap, text)
	run.Blocked[0] = report.Block{Time: minute(10), Rule: text, Tool: text, Command: text, Reason: text}
	run.Rescues[0].Command, run.Rescues[0].Undo = text, text
	return run
}

func TestPageInBrowser(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	b := newBrowser(bed)

	var fleet []report.Run
	for i := range 500 {
		fleet = append(fleet, sampleRun(fmt.Sprint("agent-", i), "Fix a lint", outcome.Completed, i, "wB?w"))
	}
	for name, runs := range map[string][]report.Run{
		"empty": nil, "night": sampleNight(), "fleet": fleet, "hostile": {hostileRun()},
	} {
		path := writePage(bed, name, runs)
		for _, look := range []struct {
			width        int
			scheme, dark string
		}{{1100, "light", "false"}, {375, "dark", "true"}} {
			t.Log(name, look)
			b.open(path, look.width, look.scheme)
			b.screenshot(name + "-" + look.scheme)
			b.want(`document.querySelectorAll(".lane:not(.axis)").length`, strconv.Itoa(len(runs)))
			b.want(`getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`, look.dark)
			b.eval(openAll)
			b.screenshot(name + "-" + look.scheme + "-open")
			b.want(sidewaysScroll, "false")
			b.want(`document.documentElement.clientWidth <= `+strconv.Itoa(look.width), "true")
			b.want(`[window.ran, document.scripts.length, document.querySelectorAll("img, link").length]`, ",1,0")
			if !slices.Equal(b.requests, []string{"file://" + path}) || b.problems != nil {
				t.Errorf("the page asked for %q, and had the problems %q", b.requests, b.problems)
			}
		}
	}

	b.open(bed.Path("~/hostile.html"), 375, "light")
	b.want(`document.querySelector(".task").textContent`, hostileRun().Task)
	b.want(`document.querySelector(".message").textContent.slice(-13)`, `\u202e\x1b[2J`)
	b.eval(`document.querySelector("button").click()`)
	b.eval(`new Promise(done => setInterval(() => document.querySelector("button").textContent != "Copy" && done()))`)
	b.want(`navigator.clipboard.readText()`, hostileRun().Undo)

	// The policy holds even for markup that got into the page.
	b.eval(`document.body.append(Object.assign(document.createElement("script"), {text: "window.ran=1"}))`)
	b.want(`window.ran`, "undefined")

	b.open(bed.Path("~/night.html"), 1100, "light")
	b.eval(`document.querySelector(".needs a").click()`)
	b.want(`document.querySelector("details[open] .name").textContent`, "invoices")
	b.eval(`document.querySelector("details[open]").open = false, document.querySelector("details").open = true`)
	b.want(`document.querySelectorAll("summary .good").length`, "1")
	b.screenshot("report")
}
