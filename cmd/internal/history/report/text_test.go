package report

import (
	"strings"
	"testing"
)

func TestTotalsSayWhatIsUnknown(t *testing.T) {
	counted, uncounted := Run{Tokens: new(int64(1234)), CostUSD: new(0.5)}, Run{Client: "codex"}
	for want, runs := range map[string][]Run{
		"1234 $0.50 0 0 0 0 0": {counted},
		"1234 $0.50 0 0 0 0 0 (the tokens of 1 are unknown) (the cost of 1 is unknown)": {counted, uncounted},
		"unknown unknown 0 0 0 0 0": {uncounted},
	} {
		var totals Totals
		for _, run := range runs {
			totals.Add(&run)
		}
		if row := oneLine(strings.Join(totals.row(), " "), 200); !strings.HasSuffix(row, " 0s "+want) {
			t.Errorf("the row %q does not end in %q", row, want)
		}
	}
}

func TestARunThatChangedNothingHasNothingToUndo(t *testing.T) {
	for known, listed := range map[bool]bool{true: false, false: true} {
		var text strings.Builder
		err := Report{Runs: []Run{{Undo: "hookgen undo", ChangesKnown: known}}}.WriteText(&text)
		if err != nil || strings.Contains(text.String(), "CHANGED BY") != listed {
			t.Errorf("changes known %t: %v\n%s", known, err, &text)
		}
	}
}
