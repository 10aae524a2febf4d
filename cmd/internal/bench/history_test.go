//go:build bench

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/testbed"
)

// blocksOf returns a journal of distinct blocks, a tenth of a second apart and the last just now.
func blocksOf(count int, prefix string) string {
	const line = `{"version":1,"time":%s,"kind":"block","instance":"w%d","session_id":"%036[2]d","tool":"Bash",` +
		`"rule":"git.force-push","command":"git push --force origin %s%d","reason":"%s"}` + "\n"
	var lines strings.Builder
	for i := range count {
		at := time.Now().Add(time.Duration(i-count) * time.Second / 10)
		fmt.Fprintf(&lines, line, testbed.JSON(at), i%40, prefix, i, strings.Repeat("why ", 30))
	}
	return lines.String()
}

func TestHistory(t *testing.T) {
	bed := testbed.New(t)
	prepareCopies(bed)
	hookgen := func(name string, args ...string) trial {
		return trial{name: name, bed: bed, argv: append([]string{"hookgen"}, args...), input: always("")}
	}
	fmt.Print("\n| A fold | ms |\n|---|---|\n")
	for _, fold := range []struct {
		name  string
		lines int
	}{{"into an empty store", 100_000}, {"that expires as many", 5000}, {"that expires as many", 50_000}} {
		bed.Write(bed.State("journal.jsonl"), blocksOf(fold.lines, fmt.Sprint(fold.lines, "-")))
		began := time.Now()
		bed.Hookgen("log").Want(0, "the newest 50 of")
		fmt.Printf("| %d lines, %s | %d |\n", fold.lines, fold.name, time.Since(began).Milliseconds())
	}
	table(15, trial{name: "empty program", bed: bed, argv: []string{"empty"}, input: always("")},
		hookgen("`hookgen log`, 100,000 records", "log"),
		hookgen("`hookgen log --instance`, with no match there", "log", "--instance", "none"))
}
