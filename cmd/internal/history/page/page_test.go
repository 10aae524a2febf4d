package page

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/history/report"
)

var evening = time.Date(2026, time.March, 9, 21, 30, 0, 0, time.UTC)

func lasting(d time.Duration) report.Report {
	return report.Report{Until: evening.Add(d), Runs: []report.Run{{StartedAt: evening, EndedAt: evening.Add(d)}}}
}

func TestTicksAreRoundInTheReadersZone(t *testing.T) {
	for length, want := range map[time.Duration]string{
		0:                "03:00:00 03:00:01",
		40 * time.Minute: "03:00 03:10 03:20 03:30 03:40",
		22 * time.Hour:   "04:00 08:00 12:00 16:00 20:00 11 Mar",
		9 * day:          "12 Mar 14 Mar 16 Mar 18 Mar",
	} {
		var labels []string
		for _, tick := range axisOf(lasting(length), time.FixedZone("IST", 5*3600+1800)).Ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%v has the ticks %q, want %q", length, got, want)
		}
	}
}

func TestTicksFitAPhone(t *testing.T) {
	for length := time.Second; length < 3000*day; length += length / 7 {
		if n := len(axisOf(lasting(length), time.UTC).Ticks); n < 2 || n > mostTicks {
			t.Errorf("%v has %d ticks", length, n)
		}
	}
}

func TestARunIsCutAtTheStartOfThePeriod(t *testing.T) {
	r := lasting(4 * time.Hour)
	r.Since = evening.Add(2 * time.Hour)
	a, span := axisOf(r, time.UTC), report.Span{From: evening, To: evening.Add(3 * time.Hour)}
	if a.X(span.From) != 0 || a.Width(span) != 50 || a.Shows(span.From) {
		t.Errorf("the span is at %v and %v wide", a.X(span.From), a.Width(span))
	}
}

func TestWriteReplacesAFileWithAPrivatePage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "night.html")
	if err := os.WriteFile(path, []byte("old"), 0o644); err != nil {
		t.Fatal(err)
	}
	r := lasting(time.Hour)
	r.Runs[0].Task = "<b>bold</b>"
	if err := Write(path, r, time.UTC); err != nil {
		t.Fatal(err)
	}
	html, _ := os.ReadFile(path)
	for text, want := range map[string]bool{"&lt;b&gt;bold": true, "<b>": false, "unknown": true, "$0.00": false} {
		if strings.Contains(string(html), text) != want {
			t.Errorf("the page has %q: %t", text, !want)
		}
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
}
