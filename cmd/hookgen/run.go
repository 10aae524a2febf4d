package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/history/events"
	"example.com/hookkit/cmd/internal/run/launch"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/setup/compose"
	"example.com/hookkit/cmd/internal/terminal"
)

const defaultStartTimeout = 60 * time.Second

func runCommand() *cli.Command {
	var sources sourceList
	return &cli.Command{
		Name:      "run",
		Usage:     "run Claude Code under the hooks; the exit code says how it ended",
		ArgsUsage: "-- claude [ARGS...]",
		Description: example(
			"It merges your settings and the hooks into a private file, with any --settings\n"+
				"that follows claude. Instead of claude you may name a wrapper of your own.\n\n"+exitCodeHelp,
			"hookgen run --dry-run --template unattended --timeout 30m -- claude -p 'Fix the build'",
		),
		Flags: runFlags(&sources),
		Action: func(c *cli.Context) error {
			line, lineErr := launch.ParseCommandLine(c.Args().Slice())
			request, requestErr := runRequest(c, sources, line)
			if err := cmp.Or(lineErr, requestErr); err != nil {
				return usage(err)
			}
			return runClient(c, line, request)
		},
	}
}

func runFlags(sources *sourceList) []cli.Flag {
	return append(append(mergeFlags(sources), retryFlags()...),
		textFlag("timeout", "end the client after a `DURATION`"),
		textFlag("start-timeout", "end the client if no hook fires within a `DURATION` "+
			"(default: 60s with -p or --exit-on-stop, else none)"),
		textFlag("stall-timeout", "end the client once nothing has happened for a `DURATION`"),
		switchFlag("reap", "end the processes that the run leaves behind"),
		switchFlag("exit-on-stop", "close an interactive client once its outcome is final"),
		backgroundFlag(), notifyFlag(),
		switchFlag("require-changes", "exit 23 if the run completes with no file changed and no commit made"),
		switchFlag("env-clean", "exit 20 if the run changed TCP listeners, tmux sessions or the top level of home"),
		switchFlag("dry-run", "print the command line and the settings, and run nothing"),
		switchFlag("json", "with --dry-run, print JSON"),
	)
}

func runLimits(c *cli.Context, line launch.CommandLine) (launch.Limits, error) {
	limits := launch.Limits{ExitOnStop: c.Bool("exit-on-stop")}
	var timeoutErr, startErr, stallErr, backgroundErr error
	limits.Timeout, timeoutErr = durationFlag(c, "timeout")
	limits.StartTimeout, startErr = durationFlag(c, "start-timeout")
	limits.StallTimeout, stallErr = durationFlag(c, "stall-timeout")
	limits.IgnoreBackground, backgroundErr = choiceFlag(c, "background", "wait", "ignore")
	if !c.IsSet("start-timeout") && (line.Print || limits.ExitOnStop || !terminal.Is(os.Stdin)) {
		limits.StartTimeout = defaultStartTimeout
	}
	return limits, cmp.Or(timeoutErr, startErr, stallErr, backgroundErr)
}

func runRequest(c *cli.Context, sources sourceList, line launch.CommandLine) (compose.Request, error) {
	// A wrapper may do anything when asked for its version, so only a client is asked.
	client := "claude"
	if filepath.Base(line.Program) == client {
		client = line.Program
	}
	request, err := mergeRequest(c, sources, client)
	for i, value := range line.Settings {
		if strings.HasPrefix(strings.TrimSpace(value), "{") {
			request.Sources = append(request.Sources, compose.Inline(fmt.Sprintf("--settings #%d", i+1), value))
		} else {
			request.Sources = append(request.Sources, compose.File(value))
		}
	}
	request.SkippedScopes, request.RecordCalls = line.SkippedScopes, c.IsSet("stall-timeout")
	cwd, _ := os.Getwd()
	request.Instance = cmp.Or(request.Instance, session.Name(cwd, strconv.Itoa(os.Getpid())))
	return request, err
}

func runClient(c *cli.Context, line launch.CommandLine, request compose.Request) error {
	limits, limitsErr := runLimits(c, line)
	job := launch.Job{Line: line, Limits: limits, OutcomeFile: request.Outcome, Reap: c.Bool("reap"), Warn: warn}
	if err := cmp.Or(limitsErr, setRetries(c, &job)); err != nil {
		return usage(err)
	}
	record := launch.NewRecord(session.Log{Dir: stateDir(c), Instance: request.Instance}, session.Run{})
	// The launcher and the hooks must agree on the folder, whatever a wrapper or a project's env changes.
	request.Run, request.StateDir = record.Run.ID, string(record.Log.Dir)
	if c.Bool("dry-run") {
		return showRun(c, request, line.With(record.SettingsPath()))
	}
	job.Record = record
	job.Recipe = launch.Recipe{Flags: repeatedFlags(c), AutoUntil: request.AutoUntil, AutoID: request.AutoID}
	job.Settings = func() ([]byte, error) { return runSettings(line.Program, request) }
	watch := worktreeWatch{job: &job}
	job.Begin, job.End = watch.begin, watch.leaveResult
	if c.Bool("require-changes") {
		job.Checks = append(job.Checks, watch.requireChanges)
	}
	if c.Bool("env-clean") {
		job.Audit = envCheck(record, request.Outcome)
	}
	if c.String("notify") != "" {
		job.Watch = func() func(outcome.Outcome) {
			return events.Watch(record.Run.ID, c.String("notify"), job.StaysOpen(), reportRequest(c))
		}
	}
	final, err := job.Run()
	return cmp.Or[error](usage(err), exitCode(final.Status.ExitCode()))
}

// runSettings removes the old outcome only once nothing stands in the way of the run.
func runSettings(program string, request compose.Request) ([]byte, error) {
	if _, err := exec.LookPath(program); err != nil {
		return nil, err
	}
	merged, err := build(request)
	if err != nil {
		return nil, err
	}
	noteAutoYes(request)
	return merged, cmp.Or(prepareFor(merged), removeOutcome(request.Outcome))
}

func showRun(c *cli.Context, request compose.Request, argv []string) error {
	merged, err := build(request)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(struct {
			Command  []string        `json:"command"`
			Settings json.RawMessage `json:"settings"`
		}{argv, merged})
	}
	say(terminal.QuoteSafe(argv...))
	_, err = os.Stdout.Write(merged)
	return err
}

func retryFlags() []cli.Flag {
	return []cli.Flag{
		&cli.UintFlag{
			Name: "retries", Usage: "resume the session up to `N` times after a server error or a rate limit",
		},
		flagWithDefault("retry-delay", "30s", "the `DURATION` of the first pause, which then doubles"),
		flagWithDefault("max-wait", "6h", "the longest pause, as a `DURATION`; a limit that resets later ends the run"),
		textFlag("verify", "after a completed turn, run the shell `COMMAND`, and exit 22 if it fails"),
		&cli.UintFlag{Name: "verify-retries", Usage: "first hand the failure back to the agent, up to `N` times"},
	}
}

func setRetries(c *cli.Context, job *launch.Job) error {
	job.Retries.Most = c.Int("retries")
	job.Verifier = launch.Verifier{Command: strings.TrimSpace(c.String("verify")), Retries: c.Int("verify-retries")}
	switch {
	case job.Verifier.Command == "" && (c.IsSet("verify") || job.Verifier.Retries > 0):
		return errors.New("--verify needs a command, and --verify-retries needs --verify")
	case job.Retries.Most+job.Verifier.Retries > 0 && slices.Contains(job.Line.Args, "--no-session-persistence"):
		return errors.New("a retry resumes the session, which --no-session-persistence does not keep")
	}
	var delayErr, waitErr error
	job.Retries.Delay, delayErr = durationFlag(c, "retry-delay")
	job.Retries.MaxWait, waitErr = durationFlag(c, "max-wait")
	return cmp.Or(delayErr, waitErr)
}
