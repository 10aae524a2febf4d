package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit/host/hosttest"
)

// A crash is a program that is killed again and again, each time one step further on.
type crash struct {
	prepare func()
	stdin   string
	argv    []string
	// check looks at what the killed program has left.
	check func()
}

// everywhere has strace send SIGKILL just before each system call that can change a file.
func (c crash) everywhere(bed *testbed.Bed) {
	bed.T.Helper()
	strace := hosttest.Program(bed.T, "strace")
	if bed.Run("", strace, "-o", os.DevNull, "true").Code != 0 {
		bed.T.Skip("strace does not work here")
	}
	kills := 0
	const calls = `openat write pwrite64 copy_file_range ftruncate fchmod fsync fdatasync
		mkdirat linkat renameat,?renameat2 unlinkat`
	for call := range strings.FieldsSeq(calls) {
		for nth := 1; !bed.T.Failed(); nth++ {
			bed.Must(os.RemoveAll(bed.State("")))
			c.prepare()
			// Only the program's own threads are traced, not the programs that it starts.
			options := []string{
				"-f", "-b", "execve", "-o", os.DevNull, "-e", "trace=?" + call,
				"-e", fmt.Sprintf("inject=?%s:signal=KILL:when=%d", call, nth),
			}
			killed := bed.Run(c.stdin, strace, append(options, c.argv...)...).Code < 0
			if c.check(); bed.T.Failed() {
				bed.T.Logf("after SIGKILL before %s number %d", call, nth)
			}
			if !killed {
				break
			}
			kills++
		}
	}
	if kills < 5 {
		bed.T.Errorf("the program was killed only %d times", kills)
	}
}

func TestKilledRecorderLeavesAWholeOutcome(t *testing.T) {
	long(t)
	bed := testbed.New(t)
	recorder := []string{"hook-recorder", "--instance=w", "--out=out.json"}
	crash{
		prepare: func() { bed.Run(bed.Event("Stop", background), recorder[0], recorder[1:]...).Silent() },
		stdin:   bed.Event("SessionEnd"), argv: recorder,
		check: func() {
			for _, report := range []testbed.Result{
				bed.Hookgen("outcome", "--json", "out.json"), bed.Hookgen("status", "--json", "w"),
			} {
				status := gjson.Get(report.Stdout, "status").Str
				if isWhole := status == "background" || status == "completed"; !isWhole || report.Stderr != "" {
					t.Errorf("neither the old nor the new status: %s%s", report.Stdout, report.Stderr)
				}
			}
		},
	}.everywhere(bed)
}

func TestKilledFoldLosesAndRepeatsNothing(t *testing.T) {
	long(t)
	for _, folded := range []int{0, 5} {
		bed := testbed.New(t)
		crash{
			prepare: func() {
				if folded > 0 {
					bed.Write(bed.State("journal.jsonl"), journalOf(folded, time.Now(), "folded"))
					bed.Hookgen("log").Want(0)
				}
				bed.Write(bed.State("journal-1-1.jsonl"), journalOf(5, time.Now(), "sealed"))
				bed.Write(bed.State("journal.jsonl"), journalOf(5, time.Now(), "active"))
				copySample(bed, testbed.Root("fixtures", "formats", "report-v1"), bed.State(""))
				copySample(bed, testbed.Root("fixtures", "formats", "log-v2", "runs"), bed.State("runs"))
			},
			argv: []string{"hookgen", "log"},
			check: func() {
				counts := history(bed)
				delete(counts, "") // the outcomes
				wantEachOnce(t, counts, folded+12)
				bed.Hookgen("report", "--json").Want(0, `"totals":{"runs":3,`, `"tokens":810`)
			},
		}.everywhere(bed)
	}
}

func TestKilledSealLosesAndRepeatsNothing(t *testing.T) {
	long(t)
	bed := testbed.New(t)
	block := func(name string) { bed.Guard("git push -f origin "+name, "--instance=w").Want(2) }
	stop := bed.Event("Stop", `"last_assistant_message":"`+strings.Repeat("long ", 1000)+`"`)
	crash{
		prepare: func() { block("first"); bed.Must(os.Mkdir(bed.State("runs/sealed"), 0o700)) },
		stdin:   stop, argv: []string{"hook-recorder", "--instance=w"},
		check: func() {
			history(bed)
			block("second")
			bed.Run(stop, "hook-recorder", "--instance=w").Silent()
			counts := history(bed)
			delete(counts, "") // the outcomes
			wantEachOnce(t, counts, 2)
		},
	}.everywhere(bed)
}

func TestKilledRescueIsWholeOrAbsent(t *testing.T) {
	long(t)
	bed := testbed.New(t)
	crash{
		prepare: func() { bed.Write("work/a", "first"); bed.Write("work/b", "second") },
		stdin:   bed.Bash("PreToolUse", "rm -r work"), argv: []string{"hook-guard"},
		check: func() {
			bed.Must(os.RemoveAll(bed.Path("work")))
			if undo := bed.Hookgen("undo"); undo.Code != 0 {
				undo.Want(1, "has no rescue")
			} else if got := bed.Read("work/a") + bed.Read("work/b"); got != "firstsecond" {
				t.Errorf("undo brought back %q", got)
			}
		},
	}.everywhere(bed)
}

func TestKilledCheckpointLosesNothingSaved(t *testing.T) {
	long(t)
	s := newSite(t).newRepository("~/repo")
	crash{
		prepare: func() {
			s.Write("early", "saved before")
			s.Guard("rm early").Silent()
			s.remove("early")
			s.Write("late", "saved now")
		},
		stdin: s.Bash("PreToolUse", opaque), argv: []string{"hook-guard"},
		check: func() {
			s.Guard(opaque).Silent()
			s.remove("late")
			s.undo("--path", ".").Want(0, "2 restored")
			s.wantFile("early", "saved before")
			s.wantFile("late", "saved now")
		},
	}.everywhere(s.Bed)
}

func TestKilledMigrationLosesAndRepeatsNothing(t *testing.T) {
	long(t)
	s, log := storedCheckpoints(t)
	samples := testbed.Root("fixtures", "formats")
	crash{
		prepare: func() {
			copySample(s.Bed, samples+"/checkpoints-v1/content", s.State("checkpoints/content"))
			copySample(s.Bed, samples+"/checkpoints-v1/log.jsonl", log)
			copySample(s.Bed, samples+"/v1/state/rescues", s.State("rescues"))
		},
		argv: []string{"hookgen", "undo", "--list"},
		check: func() {
			listing := s.undo("--list", "--all", "--json").Want(0).Stdout
			if got := gjson.Get(listing, "..#.files.#").Raw; got != "[2,1,2]" {
				t.Errorf("the calls hold %s files:\n%s", got, listing)
			}
			s.undo("--to", "start", "--diff").Want(0, "+notes", "+#!/bin/sh")
		},
	}.everywhere(s.Bed)
}

func TestKilledHousekeepingLosesNothing(t *testing.T) {
	long(t)
	s := newSite(t).in("~/plain")
	crash{
		prepare: func() {
			s.Write("early", "saved before")
			for i := range 3 {
				s.Write("app.log", noise(i, 300<<10))
				s.Guard(opaque).Silent()
				s.remove("early")
			}
			s.age(8 * 24 * time.Hour)
		},
		argv: []string{"hookgen", "undo", "--list"},
		check: func() {
			s.Write("late", "saved now")
			s.Guard(opaque).Silent()
			s.age(24 * time.Hour)
			s.remove("late")
			for name, content := range map[string]string{"early": "saved before", "late": "saved now"} {
				s.undo(name).Want(0)
				s.wantFile(name, content)
			}
			s.AwaitHousekeeping()
		},
	}.everywhere(s.Bed)
}

func TestKilledUndoWritesNoPartialFileAndCanBeRepeated(t *testing.T) {
	long(t)
	for _, argv := range [][]string{{"hookgen", "undo", "--path=.", "--force"}, {"hookgen", "undo", "--to=start"}} {
		s := newSite(t).in("~/plain")
		s.Write("work/a", "first")
		s.Write("z", "second")
		before := s.picture()
		crash{
			prepare: func() { s.Guard(opaque).Silent(); s.remove("work"); s.Write("z", "ruined") },
			argv:    argv,
			check: func() {
				if got := s.picture()["work/a"]; got != "" && got != before["work/a"] {
					t.Errorf("undo left %q", got)
				}
				if s.Read("z") != "second" {
					s.wantFile("z", "ruined")
					s.Hookgen(argv[1:]...).Want(0)
				}
				s.wantPicture(before)
			},
		}.everywhere(s.Bed)
	}
}

func TestKilledSettingsWriteLeavesTheOldOrTheNew(t *testing.T) {
	long(t)
	for _, argv := range [][]string{{"hookgen", "merge", "-o", userSettings}, {"hookgen", "install", "--yes"}} {
		bed := testbed.New(t)
		prepare := func() { bed.Write(userSettings, ownSettings) }
		prepare()
		bed.Hookgen(argv[1:]...).Want(0)
		written := bed.Read(userSettings)
		crash{prepare: prepare, argv: argv, check: func() {
			if got := bed.Read(userSettings); got != ownSettings && got != written {
				t.Errorf("%s left:\n%s", argv[1], got)
			}
			if argv[1] == "install" {
				wantNoTemporaryFile(bed, "~/.claude")
				if bed.Hookgen("uninstall", "--yes").Want(0); bed.Read(userSettings) != ownSettings {
					t.Errorf("uninstall then left:\n%s", bed.Read(userSettings))
				}
			}
		}}.everywhere(bed)
	}
}

// wantSameVerdicts runs the hooks in a way that keeps them from writing their state.
func wantSameVerdicts(bed *testbed.Bed, run func(payload, hook string) testbed.Result) {
	bed.T.Helper()
	run(bed.Bash("PreToolUse", "git push -f"), "hook-guard").Want(2, "git.force-push")
	run(bed.Bash("PreToolUse", "rm notes.txt"), "hook-guard").Want(2, "The rescue failed")
	run(bed.Bash("PreToolUse", "echo x > notes.txt"), "hook-guard").Want(2, "The rescue failed")
	run(bed.Bash("PreToolUse", "rm -rf build"), "hook-guard").Silent()
	run(bed.Bash("PreToolUse", opaque), "hook-guard").Want(0, "Hookkit could not save")
	run(bed.Bash("PreToolUse", opaque), "hook-guard").Silent()
	run(bed.Event("Stop"), "hook-recorder").Want(0)
	if !run(bed.Bash("PermissionRequest", "ls"), "hook-arbiter").Allowed() {
		bed.T.Error("the arbiter did not approve")
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	// The limit on a file's size, in KiB, fails and tears writes as a full disk does.
	limited := func(limit string) func(payload, hook string) testbed.Result {
		return func(payload, hook string) testbed.Result {
			return bed.Run(payload, "bash", "-c", "ulimit -f "+limit+"; exec "+hook)
		}
	}
	wantSameVerdicts(bed, limited("0"))
	limited("1")(bed.Bash("PreToolUse", "git push -f origin "+strings.Repeat("torn", 400)), "hook-guard").Want(2)
	bed.Guard("git push -f origin whole").Want(2)
	limited("0")("", "hookgen log").Want(70, "hookkit.db")
	limited("5")("", "hookgen log").Want(70, "hookkit.db")
	bed.Hookgen("log").Want(0, "origin whole").Without("torn")
}

func TestFullDiskLosesNothingSaved(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Write("large", strings.Repeat("x", 100<<10))
	before := s.picture()
	s.Guard(opaque).Silent()
	s.Write("large", strings.Repeat("y", 100<<10))
	for _, limit := range []string{"ulimit -f 0", "ulimit -f 1", "ulimit -f 50"} {
		s.Run(s.Bash("PreToolUse", opaque), "bash", "-c", limit+"; exec hook-guard").Want(0)
		s.Run("", "bash", "-c", limit+"; exec hookgen undo --to start").Want(1, "large cannot be taken back")
		s.wantFile("large", strings.Repeat("y", 100<<10))
	}
	s.remove("large")
	without := s.picture()
	s.Run("", "bash", "-c", "ulimit -f 50; exec hookgen undo --to start").Want(1, "too large")
	s.wantPicture(without)
	s.undo("--to", "start").Want(0)
	s.wantPicture(before)
}

func TestReadOnlyStateFolder(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Must(os.MkdirAll(filepath.Dir(bed.State("")), 0o700))
	bed.Must(os.Mkdir(bed.State(""), 0o500))
	wantSameVerdicts(bed, func(payload, hook string) testbed.Result {
		command := bed.Command(hook)
		if os.Getuid() == 0 {
			// Root ignores modes, but not as an ordinary user of a namespace.
			ids := []syscall.SysProcIDMap{{ContainerID: 1000, Size: 1}}
			command.SysProcAttr = &syscall.SysProcAttr{
				Cloneflags: syscall.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids,
			}
			probe := bed.Command("true")
			if probe.SysProcAttr = command.SysProcAttr; probe.Run() != nil {
				t.Skip("root cannot make a user namespace here")
			}
		}
		return bed.Finish(payload, command)
	})
}
