package acceptance

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

// history returns how often the log counts each command.
func history(bed *testbed.Bed) map[string]int {
	bed.T.Helper()
	counts := map[string]int{}
	for line := range strings.Lines(bed.Hookgen("log", "--json", "--limit", "0").Want(0).Stdout) {
		counts[gjson.Get(line, "command").Str] += int(gjson.Get(line, "count").Int())
	}
	return counts
}

// journalOf returns the lines that a guard of version 1 would have written for so many blocks.
func journalOf(count int, at time.Time, prefix string) string {
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, `{"version":1,"time":%s,"kind":"block","instance":"w","command":"%s%d"}`+"\n",
			testbed.JSON(at), prefix, i)
	}
	return lines.String()
}

func TestHistory(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Hookgen("log").Want(0, "no records")
	bed.Guard("git push -f https://dev:hunter2@example.invalid/r", "--instance", "w1").Want(2)
	bed.Guard("git reset --hard", "--instance", "w2").Want(2)
	bed.Guard("echo passes").Silent()
	bed.Approves("ls")
	bed.Approves("make deploy")
	bed.Run(bed.Event("Stop"), "hook-recorder").Silent()

	bed.Hookgen("log").Want(0, "git.force-push", "allow", "make deploy", "completed").Without("passes", "hunter2")
	bed.Hookgen("log", "--rule", "git.reset-hard").Want(0, "w2").Without("w1")
	bed.Hookgen("log", "--instance", "w1", "--json").Want(0, `"rule":"git.force-push"`).Without("w2")
	bed.Hookgen("log", "--limit", "1").Want(0, "completed").Without("make deploy")
	bed.Hookgen("log", "--since", "2999-01-01").Want(0, "no records")
	bed.Hookgen("log", "--since", "yesterday").Want(64, "--since")
	if info, err := os.Stat(bed.State("hookkit.db")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the store is not private: %v, %v", info, err)
	}
}

func TestNoRecordIsLostOrRepeatedUnderLoad(t *testing.T) {
	long(t)
	const writers, each = 64, 20
	bed := testbed.New(t)
	var writing, folding sync.WaitGroup
	done := make(chan struct{})
	for writer := range writers {
		writing.Go(func() {
			for i := range each {
				bed.Guard(fmt.Sprintf("git push -f origin w%d-%d", writer, i)).Want(2)
			}
		})
	}
	for range 2 {
		folding.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
					bed.Hookgen("log").Want(0).Without("damaged")
				}
			}
		})
	}
	writing.Wait()
	close(done)
	folding.Wait()
	wantEachOnce(t, history(bed), writers*each)
}

func wantEachOnce(t *testing.T, counts map[string]int, commands int) {
	t.Helper()
	if len(counts) != commands {
		t.Errorf("the log has %d commands, want %d", len(counts), commands)
	}
	for command, count := range counts {
		if count != 1 {
			t.Fatalf("%q is counted %d times", command, count)
		}
	}
}

func TestRepeatsAreCountedAndOldRecordsExpire(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	again := journalOf(1, time.Now(), "again")
	bed.Write(bed.State("journal.jsonl"), journalOf(1, time.Now().AddDate(0, 0, -31), "old")+
		journalOf(1, time.Now().AddDate(0, 0, -29), "kept")+again+again)
	bed.Hookgen("log").Want(0, "kept0", "block ×2").Without("old0")
	bed.Write(bed.State("journal.jsonl"), again)
	bed.Hookgen("log").Want(0, "block ×3")
}

func TestHooksAloneExpireTheState(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	monthOld := time.Now().AddDate(0, 0, -31)
	stale := []string{"runs/gone.jsonl", "runs/sealed/1.jsonl", "offered/0.json"}
	for _, name := range append(stale, "pruned") {
		bed.Must(os.Chtimes(bed.Write(bed.State(name), "{}"), monthOld, monthOld))
	}
	for round := range 8 {
		bed.Guard("git push -f origin " + strings.Repeat("long ", 400) + strconv.Itoa(round)).Want(2)
	}
	for _, name := range stale {
		if bed.Read(bed.State(name)) != "" {
			t.Errorf("%s is still there", name)
		}
	}
}

func TestADamagedStoreIsMadeAgainFromTheLog(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	for i := range 3 {
		agent := newAgent(bed, "w")
		agent.Guard("git push -f origin r"+strconv.Itoa(i), "--instance=w").Want(2)
		agent.send("Stop").send("SessionEnd").Hookgen("log").Want(0)
	}
	before := bed.Hookgen("log", "--json").Want(0, "r0", "r2").Stdout
	bed.Write(bed.State("hookkit.db"), "torn")
	bed.Hookgen("log", "--json").Want(0, "set aside", before)
	bed.Hookgen("report", "--json").Want(0, `"totals":{"runs":3,`, "origin r0")
}

func TestDamagedStoreIsSetAside(t *testing.T) {
	t.Parallel()
	page := os.Getpagesize()
	// A page starts with its number (8 bytes), its flags (2), its count (2) and its overflow (4).
	const flags, branchFlag, firstChild = 8, 1, 24
	for name, damage := range map[string]func([]byte) []byte{
		"truncated": func(db []byte) []byte { return db[:3*page] },
		"torn":      func(db []byte) []byte { return db[:100] },
		"not bbolt": func([]byte) []byte { return []byte(strings.Repeat("text ", 10_000)) },
		"overwritten": func(db []byte) []byte {
			return append(db[:2*page], strings.Repeat("\xa5", len(db)-2*page)...)
		},
		"page that points at itself": func(db []byte) []byte {
			for start := 2 * page; start < len(db); start += page {
				if binary.NativeEndian.Uint16(db[start+flags:]) == branchFlag {
					binary.NativeEndian.PutUint64(db[start+firstChild:], uint64(start/page))
				}
			}
			return db
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t)
			bed.Write(bed.State("journal.jsonl"), journalOf(500, time.Now(), "early"))
			bed.Hookgen("log").Want(0)
			damaged := string(damage([]byte(bed.Read(bed.State("hookkit.db")))))
			bed.Write(bed.State("hookkit.db"), damaged)

			bed.Guard("git push -f").Want(2, "git.force-push")
			bed.Hookgen("doctor").Want(1, "damaged")
			bed.Hookgen("log").Want(0, "set aside", "git push -f").Without("goroutine ")
			bed.Hookgen("log").Want(0, "git push -f").Without("set aside")
			aside, _ := filepath.Glob(bed.State("hookkit.db.corrupt-*"))
			if len(aside) != 1 || bed.Read(aside[0]) != damaged {
				t.Errorf("the damaged store is not kept as it was: %v", aside)
			}
		})
	}
}

func TestRecordedTextCannotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	const controls = "\x1b]0;x\a\u009b2J\u202e\r\x7f"
	a := newAgent(testbed.New(t), "w"+controls)
	code := strings.Fields(a.Guard("git push -f '"+controls+"'", "--instance", a.name).Want(2).Stderr)
	a.Write("odd"+controls, "work")
	a.Guard("rm odd* # " + controls).Silent()
	a.Write("odd"+controls, "changed")
	a.request("make '" + controls + "'")
	printsSafely := func(args ...string) {
		t.Helper()
		for _, more := range [][]string{nil, {"--json"}} {
			result := a.Hookgen(append(args, more...)...).Without("\x1b", "\a", "\u009b", "\u202e", "\r", "\x7f")
			if !strings.Contains(result.Stdout+result.Stderr, "]0;x") {
				t.Errorf("%q does not show the text: %s%s", args, result.Stdout, result.Stderr)
			}
		}
	}
	printsSafely("wait", a.name, "--grace", "0s")
	a.send("Stop", `"last_assistant_message":`+testbed.JSON(controls))
	for _, args := range [][]string{
		{"log"}, {"log", "--stats"}, {"status"}, {"status", a.name}, {"undo", "--list"}, {"undo"},
		{"allow-once", code[len(code)-1]},
		{"explain", "git push -f '" + controls + "'"},
	} {
		printsSafely(args...)
	}
}
