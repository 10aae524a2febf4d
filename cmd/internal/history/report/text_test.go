package report

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"example.com/hookkit/cmd/internal/history/concern"
)

func reportOf(runs ...Run) Report {
	r := Report{Runs: runs}
	for i := range runs {
		r.Totals.Add(&runs[i])
	}
	return r
}

func TestTheTableHasOnlyColumnsThatSaySomething(t *testing.T) {
	plain := Run{Instance: "a", Status: "completed", Attempts: 1, ChangesKnown: true}
	costly := plain
	costly.Tokens, costly.CostUSD, costly.Blocks = new(int64(1234)), new(0.5), 2
	for want, r := range map[string]Report{
		"INSTANCE STARTED STATUS a ":                                                     reportOf(plain),
		"INSTANCE STARTED STATUS TOKENS COST BLOCKS a ":                                  reportOf(costly),
		"Total of 2 1234 $0.50 2 The tokens of 1 are unknown. The cost of 1 is unknown.": reportOf(plain, costly),
	} {
		if got := strings.Join(strings.Fields(r.Overview()), " "); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestAllTextFitsAndCommandsStayWhole(t *testing.T) {
	long := strings.Repeat("長い名前 word\x1b[2J ", 40)
	r := reportOf(Run{
		Instance: long, Task: long, Message: long, Branch: long, Status: "rate_limited", NeedsPerson: true,
		Attempts: 12, DurationSeconds: 99999, WaitingSeconds: 9999, Tokens: new(int64(1e9)), CostUSD: new(1234.5),
		Blocks: 100, Refusals: 100, Answers: 100, Concerns: concern.Of(concern.Overlap, strings.Repeat("x", 300)),
		Undo: "hookgen undo --state-dir '" + strings.Repeat("/a b", 20) + "' --run w1",
	})
	for _, text := range []string{r.Overview(), r.Whole()} {
		for line := range strings.Lines(text) {
			if ansi.StringWidth(line) > width || strings.Contains(line, "\x1b") {
				t.Errorf("this line is too long or unsafe: %q", line)
			}
		}
		if !strings.Contains(strings.ReplaceAll(text, "\\\n    ", ""), r.Runs[0].Undo) {
			t.Errorf("the command is broken in:\n%s", text)
		}
	}
}

func TestARunThatChangedNothingHasNothingToUndo(t *testing.T) {
	for known, listed := range map[bool]bool{true: false, false: true} {
		text := reportOf(Run{Undo: "hookgen undo", ChangesKnown: known}).Overview()
		if strings.Contains(text, "CHANGED BY") != listed {
			t.Errorf("changes known %t:\n%s", known, text)
		}
	}
}
