package change

import (
	"fmt"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/rescue/archive"
)

func TestOnlyDroppedLinesAreABlock(t *testing.T) {
	const kept, dropped = "def total(items):\n  return sum(items)\n", `def discount(price, code):
  rate = RATES.get(code, 'none')
  return price * (1 - rate)
`
	for after, want := range map[string]bool{
		kept:                            true,
		kept + "def other():\n  pass\n": true,
		dropped + kept:                  false,
		strings.ToUpper(kept + dropped): false,
		kept + strings.Join(strings.Fields(dropped), " "):  false,
		kept + strings.ReplaceAll(dropped, ", ", ",\n"):    false,
		kept + strings.ReplaceAll(dropped, "rate", "part"): false,
	} {
		before := wordingOf(kept + dropped)
		if got := before.hasBlock(goneLines(before, wordingOf(after))); got != want {
			t.Errorf("%q: got %v", after, got)
		}
	}
}

func TestManyScatteredChangesAreCountedExactly(t *testing.T) {
	var before, after strings.Builder
	for i := range 5000 {
		fmt.Fprintln(&before, "line", i)
		fmt.Fprintln(&after, []string{"changed", "line"}[min(i%10, 1)], i)
	}
	if got := CountLines(before.String(), after.String()); got != (Lines{500, 500}) {
		t.Errorf("got %+v", got)
	}
}

func TestANoticeLeavesOutQuietLosses(t *testing.T) {
	own := archive.Loss{Kind: archive.Deleted, Name: "scratch", IsQuiet: true}
	if notice := Notice([]archive.Loss{own}, "undo"); notice != "" {
		t.Errorf("got %q", notice)
	}
	notice := Notice([]archive.Loss{own, {Kind: archive.Deleted, Name: "a", Bytes: 1500}}, "undo")
	if !strings.HasPrefix(notice, "Hookkit: this call deleted a (1.5 KB).\n") {
		t.Errorf("got %q", notice)
	}
}
