package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/run/envcheck"
	"example.com/hookkit/cmd/internal/run/launch"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/setup/compose"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/cmd/internal/terminal"
)

const defaultStartTimeout = 60 * time.Second

func runCommand() *cli.Command {
	var sources sourceList
	return &cli.Command{
		Name:      "run",
		Usage:     "run Claude Code under the hooks, and exit with how the run ended",
		ArgsUsage: "-- claude [ARGS...]",
		Description: example("It merges a private settings file, folding in any --settings of the client's\ncommand line. The program may be a wrapper of your own.\n\n"+exitCodeHelp,
			"hookgen run --dry-run --template unattended --timeout 30m -- claude -p 'Fix the build'"),
		Flags: append(mergeFlags(&sources),
			textFlag("timeout", "end the client after a `DURATION`"),
			textFlag("start-timeout", "end the client if no hook fires within a `DURATION` (default: 60s with -p or --exit-on-stop, else none)"),
			switchFlag("exit-on-stop", "close an interactive client once its outcome is final"),
			backgroundFlag(),
			switchFlag("env-clean", "exit 20 if the run changed TCP listeners, tmux sessions or the top level of home"),
			switchFlag("dry-run", "print the command line and the settings, and run nothing"),
			switchFlag("json", "with --dry-run, print JSON"),
		),
		Action: func(c *cli.Context) error { return runClient(c, sources) },
	}
}

func backgroundFlag() cli.Flag {
	return &cli.StringFlag{Name: "background", Value: "wait", Usage: "`wait` for background work to end, or ignore it"}
}

// choiceFlag reports whether a flag with two values has the second.
func choiceFlag(c *cli.Context, name, first, second string) (bool, error) {
	if value := c.String(name); value != first && value != second {
		return false, usage(fmt.Errorf("--%s is %s or %s, not %q", name, first, second, value))
	}
	return c.String(name) == second, nil
}

func runLimits(c *cli.Context, line launch.CommandLine) (launch.Limits, error) {
	limits := launch.Limits{ExitOnStop: c.Bool("exit-on-stop")}
	var timeoutErr, startErr, backgroundErr error
	limits.Timeout, timeoutErr = durationFlag(c, "timeout")
	limits.StartTimeout, startErr = durationFlag(c, "start-timeout")
	limits.IgnoreBackground, backgroundErr = choiceFlag(c, "background", "wait", "ignore")
	if !c.IsSet("start-timeout") && (line.Print || limits.ExitOnStop || !terminal.Is(os.Stdin)) {
		limits.StartTimeout = defaultStartTimeout
	}
	return limits, cmp.Or(timeoutErr, startErr, backgroundErr)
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
	request.SkippedScopes = line.SkippedScopes
	cwd, _ := os.Getwd()
	request.Instance = cmp.Or(request.Instance, session.Name(cwd, strconv.Itoa(os.Getpid())))
	return request, err
}

func runClient(c *cli.Context, sources sourceList) error {
	if err := wantArgs(c, 1, -1); err != nil {
		return err
	}
	line, lineErr := launch.ParseCommandLine(c.Args().Slice())
	limits, limitsErr := runLimits(c, line)
	request, requestErr := runRequest(c, sources, line)
	if err := cmp.Or(lineErr, limitsErr, requestErr); err != nil {
		return usage(err)
	}
	record := launch.NewRecord(session.Log{Dir: stateDir(c), Instance: request.Instance}, session.Run{Print: line.Print, ChecksEnv: c.Bool("env-clean")})
	// The launcher and the hooks must agree on the folder, whatever a wrapper or a project's env changes.
	request.Run, request.StateDir = record.Run.ID, string(record.Log.Dir)
	argv := line.With(record.SettingsPath())
	if c.Bool("dry-run") {
		return showRun(c, request, argv)
	}

	signals := make(chan os.Signal, len(launch.Signals))
	signal.Notify(signals, launch.Signals...)
	if err := record.Open(); err != nil {
		return usage(err)
	}
	noteAutoYes(request)
	final, err := supervise(record, request, argv, limits, signals)
	if err != nil {
		final = outcome.Outcome{Status: outcome.NotStarted, Message: err.Error()}
	} else if final.Status != outcome.Completed {
		warn(fmt.Sprintf("%s: %s", final.Status, terminal.Clip(terminal.Safe(final.Message), 400)))
	}
	if closeErr := record.Close(final, request.Outcome); closeErr != nil {
		warn(closeErr.Error())
	}
	return cmp.Or[error](usage(err), exitCode(final.Status.ExitCode()))
}

func supervise(record *launch.Record, request compose.Request, argv []string, limits launch.Limits, signals <-chan os.Signal) (outcome.Outcome, error) {
	if _, err := exec.LookPath(argv[0]); err != nil {
		return outcome.Outcome{}, err
	}
	merged, err := build(request)
	if err == nil {
		err = cmp.Or(removeOutcome(request.Outcome), atomicfile.Write(record.SettingsPath(), merged))
	}
	if err != nil {
		return outcome.Outcome{}, err
	}
	if !record.Run.ChecksEnv {
		return record.Supervise(argv, limits, signals)
	}
	baseline := envcheck.Take()
	final, err := record.Supervise(argv, limits, signals)
	check := envcheck.Check{Dir: record.Log.Dir, Instance: record.Log.Instance, OwnFiles: []string{request.Outcome}}
	if report := check.Against(baseline); !report.Clean {
		final.Status, final.Message = outcome.EnvDirty, fmt.Sprintf("%s. The run itself ended as %s.", report, final.Status)
	}
	return final, err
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
	say(terminal.Quote(argv...))
	_, err = os.Stdout.Write(merged)
	return err
}
