package launch

import (
	"strings"
	"testing"
	"time"
)

func TestResumeKeepsTheFlagsAndDropsThePrompt(t *testing.T) {
	for args, want := range map[string]string{
		"-p task":                                     "-p",
		"task --model opus --max-turns 3 -p":          "--model opus --max-turns 3 -p",
		"--verbose task --permission-mode=plan":       "--verbose --permission-mode=plan",
		"--allowedTools Bash Edit -p task":            "--allowedTools Bash Edit -p",
		"--allowedTools=Bash task":                    "--allowedTools=Bash",
		"-p --add-dir a b -- --task":                  "-p --add-dir a b",
		"--append-system-prompt -c task":              "--append-system-prompt -c",
		"--session-id x -p task":                      "-p",
		"-r old --fork-session task":                  "",
		"--resume=old -pc task":                       "-p",
		"-cp task -d api":                             "-p -d api",
		"-pr old task":                                "-p",
		"-w tree task":                                "-w tree",
		"task -w":                                     "",
		"-p --input-format stream-json --newer value": "-p --newer value",
	} {
		line := CommandLine{Args: strings.Fields(args)}.Resume("id", "more").Resume("id", "again")
		if got := strings.Join(line.Args, " "); got != strings.TrimSpace(want+" --resume id again") {
			t.Errorf("%s: got %s", args, got)
		}
	}
}

func TestBackOffDoublesWithinItsLimits(t *testing.T) {
	retries := Retries{Delay: time.Minute, MaxWait: time.Hour}
	for retried, minutes := range map[int]time.Duration{0: 1, 1: 2, 3: 8, 4: 15, 1000: 15} {
		if got := retries.backOff(retried); got != minutes*time.Minute {
			t.Errorf("after %d retries: got %v", retried, got)
		}
	}
	if got := (Retries{Delay: time.Minute, MaxWait: time.Second}).backOff(0); got != time.Second {
		t.Errorf("got %v, which is beyond the longest wait", got)
	}
}
