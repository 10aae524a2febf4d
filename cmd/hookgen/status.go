package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/desk"
	"example.com/hookkit/cmd/internal/history/concern"
	"example.com/hookkit/cmd/internal/history/report"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/run/answer"
	"example.com/hookkit/cmd/internal/run/launch"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:      "status",
		Usage:     "show what each agent is doing, or how it ended",
		ArgsUsage: "[NAME...]",
		Description: example(
			"An instance is one running or finished agent, known by its name. Those that\n"+
				"need a person come first, and then the newest. With one NAME it exits with that\n"+
				"instance's code.\n\n"+exitCodeHelp,
			"hookgen status",
			"hookgen status --needs-me",
		),
		Flags: []cli.Flag{
			switchFlag("watch", "keep showing it; on a terminal, with keys to answer, stop and read the log"),
			textFlag("since", "only those with an event after `TIME`, or within a duration such as 12h"),
			switchFlag("live", "only those that have not ended"),
			switchFlag("needs-me", "only those that need a person, as in hookgen report"),
			switchFlag("all", fmt.Sprintf("list all that have ended, not only the newest %d", endedRows)),
			stateDirFlag(), jsonFlag(),
		},
		Action: status,
	}
}

// endedRows is how many ended instances the table has when nothing else is asked for.
const endedRows = 20

type statusRow struct {
	session.View
	// Tokens is 0 unless TokensKnown, which needs a transcript of Claude Code's.
	Tokens      int64 `json:"tokens"`
	TokensKnown bool  `json:"tokens_known"`
	// Concerns are only looked for with --needs-me, and for the desk.
	Concerns []concern.Concern `json:"concerns,omitempty"`
	inDoubt  bool
	// hidden means that a filter leaves it out.
	hidden bool
	// run is the id of its hookgen run, while there is one to stop.
	run string
}

func (r statusRow) tokensText() string {
	if !r.TokensKnown {
		return "unknown"
	}
	return strconv.FormatInt(r.Tokens, 10)
}

func status(c *cli.Context) error {
	if _, err := sinceFlag(c); err != nil {
		return err
	}
	if c.Bool("watch") && !c.Bool("json") && desk.HasScreen() {
		fleet := &deskFleet{c: c, dir: stateDir(c)}
		go fleet.watchDoubts()
		return desk.Run(fleet)
	}
	for shown := ""; ; time.Sleep(time.Second) {
		var found doubts
		if c.Bool("needs-me") {
			found = doubtsIn(buildReport(statusRequest(c)))
		}
		all, err := statusRows(c, found, func(err error) { warn(err.Error()) })
		if err != nil {
			return err
		}
		rows := slices.DeleteFunc(slices.Clone(all), func(row statusRow) bool { return row.hidden })
		// Without a screen to redraw, only a change is printed.
		if now := fmt.Sprint(len(rows), summarize(rows)); now != shown {
			shown = now
			if err := printStatus(c, rows, len(all)); err != nil {
				return err
			}
		}
		switch {
		case c.Bool("watch"):
		case c.NArg() == 1:
			return exitCode(all[0].Status.ExitCode())
		default:
			return nil
		}
	}
}

func summarize(rows []statusRow) string {
	var summary strings.Builder
	for _, row := range rows {
		summary.WriteString(string(row.Status) + strconv.FormatInt(row.UpdatedAt.UnixNano(), 10))
	}
	return summary.String()
}

// doubts has each instance of which a run needs a person, with the concerns of those runs.
type doubts map[string][]concern.Concern

func doubtsIn(built report.Report) doubts {
	found := doubts{}
	for _, run := range built.Runs {
		if run.NeedsPerson {
			found[run.Instance] = slices.Concat(run.Concerns, found[run.Instance])
		}
	}
	return found
}

func statusRequest(c *cli.Context) report.Request {
	request := reportRequest(c)
	request.Since, _ = sinceFlag(c) // status has checked it
	return request
}

func statusRows(c *cli.Context, found doubts, unreadable func(error)) ([]statusRow, error) {
	since, err := sinceFlag(c)
	if err != nil {
		return nil, err
	}
	var states []session.State
	for _, name := range c.Args().Slice() {
		state, err := session.Log{Dir: stateDir(c), Instance: name}.Read()
		if err != nil {
			return nil, err
		}
		states = append(states, state)
	}
	if c.NArg() == 0 {
		if states, err = session.All(stateDir(c)); err != nil {
			unreadable(err)
		}
		slices.SortFunc(states, func(a, b session.State) int { return a.UpdatedAt.Compare(b.UpdatedAt) })
	}
	rows := make([]statusRow, len(states))
	for i := range states {
		row := &rows[i]
		row.View = states[i].View(time.Now())
		row.Concerns, row.inDoubt = found[row.Instance]
		failsLive := c.Bool("live") && !row.Active()
		failsNeedsMe := c.Bool("needs-me") && !row.NeedsPerson() && !row.inDoubt
		row.hidden = row.UpdatedAt.Before(since) || failsLive || failsNeedsMe
		if launch.IsRunning(states[i]) {
			row.run = states[i].Run.ID
		}
	}
	return rows, nil
}

// countTokens reads whole transcripts, so it is left until the rows are chosen.
func countTokens(dir state.Dir, rows []statusRow) {
	meter := transcript.NewMeter(dir.Path("tokens.json"))
	defer meter.Save()
	for i := range rows {
		if row := &rows[i]; !row.hidden && row.Client == "" {
			if tokens := meter.Spend(transcript.Part{Path: row.TranscriptPath}).Tokens; tokens != nil {
				row.Tokens, row.TokensKnown = *tokens, true
			}
		}
	}
}

// withoutOlder keeps the active rows and the first few others.
func withoutOlder(rows []statusRow) []statusRow {
	ended := 0
	rows = slices.DeleteFunc(rows, func(row statusRow) bool {
		if row.Active() {
			return false
		}
		ended++
		return ended > endedRows
	})
	if ended > endedRows {
		warn(fmt.Sprintf("%d older instances are left out; --all or --since shows them", ended-endedRows))
	}
	return rows
}

func printStatus(c *cli.Context, rows []statusRow, recorded int) error {
	switch {
	case c.Bool("json"):
	case recorded == 0:
		warn("no hook has recorded anything yet")
		return nil
	case len(rows) == 0:
		warn("no instance matches")
		return nil
	case c.NArg() == 0:
		slices.SortFunc(rows, func(a, b statusRow) int { return session.ByUrgency(a.View, b.View) })
		if !c.Bool("all") && !c.IsSet("since") && !c.Bool("needs-me") {
			rows = withoutOlder(rows)
		}
	}
	line := startProgress("counting tokens")
	countTokens(stateDir(c), rows)
	if line.end(); c.Bool("json") {
		return printJSON(rows...)
	}
	home, _ := os.UserHomeDir()
	table := [][]string{{"INSTANCE", "STATUS", "AGE", "DIRECTORY", "BLOCKS", "APPROVALS", "TOKENS", "LAST"}}
	for _, row := range rows {
		age, dir := "-", row.CWD
		if !row.UpdatedAt.IsZero() {
			age = terminal.Age(time.Since(row.UpdatedAt))
		}
		if below, ok := strings.CutPrefix(dir, home+"/"); ok {
			dir = "~/" + below
		}
		last := row.Excerpt(80)
		if row.Request == nil && row.Concerns != nil {
			last = terminal.Clip(row.Concerns[0].String(), 80)
		}
		table = append(table, []string{
			row.Instance, string(row.Status), age, dir,
			strconv.Itoa(row.Blocks), strconv.Itoa(row.Approvals), row.tokensText(), last,
		})
	}
	return terminal.Table(os.Stdout, table)
}

// A deskFleet is the instances that status was asked about.
type deskFleet struct {
	c      *cli.Context
	dir    state.Dir
	doubts atomic.Pointer[doubts]
}

// watchDoubts keeps the report's findings fresh, without holding up the screen or filling a core.
func (f *deskFleet) watchDoubts() {
	request := statusRequest(f.c)
	request.Warn = func(string) {} // hookgen report tells
	for {
		began := time.Now()
		f.doubts.Store(new(doubtsIn(report.Build(request))))
		time.Sleep(max(2*time.Second, 5*time.Since(began)))
	}
}

func (f *deskFleet) Agents() ([]desk.Agent, error) {
	var unreadable error
	rows, err := statusRows(f.c, *cmp.Or(f.doubts.Load(), new(doubts)), func(err error) { unreadable = err })
	countTokens(f.dir, rows)
	grants, _ := consent.Grants(f.dir) // one in a newer format gives nothing here either
	var agents []desk.Agent
	for _, row := range rows {
		if row.hidden {
			continue
		}
		agent := desk.Agent{View: row.View, Tokens: row.tokensText(), Run: row.run}
		agent.Concerns, agent.InDoubt = row.Concerns, row.inDoubt
		if row.Active() && len(grants) > 0 {
			agent.GrantedUntil = f.grantedUntil(row.View, grants)
		}
		if row.Status == outcome.Running {
			if call, found := transcript.CurrentCall(row.TranscriptPath); found {
				agent.Tool = strings.TrimSuffix(call.Tool+": "+secret.Redact(call.Subject, 2000), ": ")
				agent.ToolSince = call.Since
			}
		}
		agents = append(agents, agent)
	}
	return agents, cmp.Or(err, unreadable)
}

func (f *deskFleet) grantedUntil(view session.View, grants []consent.Grant) time.Time {
	agent := consent.GrantIn(rules.Load(rules.Options{ProjectDir: view.CWD}))
	agent.Instance = view.Instance
	for _, g := range grants {
		if g.AutoYes != "" && g.Instance == view.Instance && g.Until.After(agent.Until) && !runHasEnded(f.dir, g) {
			agent.Until = g.Until
		}
	}
	return consent.GrantedUntil(f.dir, agent)
}

func (f *deskFleet) Answer(instance string, request session.Request, given answer.Answer) error {
	return answer.Send(session.Log{Dir: f.dir, Instance: instance}, request, given)
}

func (f *deskFleet) Stop(instance, run string) error {
	log := session.Log{Dir: f.dir, Instance: instance}
	current, err := log.Read()
	if err != nil {
		return err
	}
	if current.Run.ID != run {
		return errors.New("that run has ended, and another has its name")
	}
	return launch.Stop(log)
}

func (f *deskFleet) Log(instance string) ([]string, error) {
	var lines []string
	query := store.Query{Limit: 500, Wants: func(label store.Label) bool { return label.Instance == instance }}
	records, older, err := store.Newest(f.dir, query, func(warning string) { lines = append(lines, warning) })
	if older > 0 {
		lines = append(lines, "hookgen log has the earlier records.")
	}
	for _, r := range records {
		lines = append(lines, terminal.Safe(strings.Join(logRow(r.Redacted()), "  ")))
	}
	return lines, err
}
