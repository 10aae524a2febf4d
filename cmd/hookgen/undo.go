package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/tidy"
	"example.com/hookkit/cmd/internal/rescue/undo"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit/host/spelling"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules"
)

func undoCommand() *cli.Command {
	return &cli.Command{
		Name:      "undo",
		Usage:     "take back what an agent's call did, and keep what came later",
		ArgsUsage: "[ID | FILE]",
		Description: example(
			"With nothing else, it takes back the latest loss in this project. Any unique part of an\n"+
				"ID will do. It exits 1 when there is nothing to take back, or when it has to leave something.",
			"hookgen undo --list",
			"hookgen undo 4f2a9c",
			"hookgen undo --list --path src/main.go",
			"hookgen undo --run agent-1 --diff",
		),
		Flags: []cli.Flag{
			switchFlag("list", "list the losses; with --path or --run, all the changes"),
			switchFlag("all", "with --list, those of every project"),
			&cli.BoolFlag{
				Name: "interactive", Aliases: []string{"i"}, Usage: "pick a call on the screen",
				DisableDefaultText: true,
			},
			textFlag("path", "only this `FILE` or folder; alone, bring back its previous version"),
			textFlag("run", "take back all the calls of the agent `NAME`"),
			textFlag("to", "put the worktree's files back as they were at a `POINT`: start, an ID or a time"),
			textFlag("instance", "only the calls of the instance `NAME`"),
			switchFlag("force", "replace files that now differ; they are saved first"),
			switchFlag("dry-run", "only say what would change"),
			switchFlag("diff", "only show the changes, as a patch"),
			switchFlag("print", "with an ID and --path, only write that file as it was before the call"),
			stateDirFlag(), jsonFlag(),
		},
		Action: runUndo,
	}
}

// An undoing is one run of hookgen undo.
type undoing struct {
	*cli.Context
	histories change.Histories
	project   string
	// secrets are the project's, which are only looked for when something is masked.
	secrets func() secret.Known
	// progress has to end before anything is written.
	progress *progress
	// id is a whole one, and path is absolute and real.
	id, path string
}

// openArchive first takes over what earlier releases stored, and drops what has expired.
func openArchive(c *cli.Context, policy *rules.Policy) archive.Archive {
	a := archive.In(stateDir(c), policy)
	ctx, cancel := context.WithTimeout(c.Context, time.Minute)
	defer cancel()
	if tidy.IsDue(a) {
		if err := tidy.JobOf(a).Run(ctx); err != nil {
			warn(err.Error())
		}
	}
	return a
}

func checkUndoFlags(c *cli.Context) error {
	ways := 0
	for _, isGiven := range []bool{c.Args().Present(), c.IsSet("to"), c.IsSet("run"), c.Bool("interactive")} {
		if isGiven {
			ways++
		}
	}
	switch {
	case ways > 1, c.Bool("list") && (c.IsSet("to") || c.Bool("interactive")):
		return usage(errors.New("give only one of an ID, --to, --run and -i"))
	case c.IsSet("run") && c.IsSet("path") && !c.Bool("list"):
		return usage(errors.New("--run takes back whole calls; for one file, give an ID and --path"))
	case c.Bool("print") && (!c.Args().Present() || !c.IsSet("path")):
		return usage(errors.New("--print needs an ID and --path"))
	}
	return wantArgs(c, 0, 1)
}

func runUndo(c *cli.Context) error {
	if err := checkUndoFlags(c); err != nil {
		return err
	}
	policy := consent.Load(stateDir(c), rules.Options{})
	u := &undoing{Context: c, project: policy.Project(), progress: startProgress("reading the calls")}
	defer func() { u.progress.end() }()
	u.secrets = sync.OnceValue(func() secret.Known { return secret.InProject(u.project) })
	if c.String("path") != "" {
		u.path = spelling.Entry(c.String("path"))
	}
	a := openArchive(c, policy)
	var err error
	u.histories, err = change.Open(a, u.marks()...)
	defer u.histories.Close()
	ways := []string{"list", "path", "to", "run", "interactive"}
	isBare := !c.Args().Present() && !slices.ContainsFunc(ways, c.IsSet)
	if isBare && (err != nil || tidy.HasOldFormats(a)) {
		return usage(errors.Join(err, errors.New("the latest loss may be among those, so pick one by its ID")))
	} else if err != nil {
		warn(err.Error())
	}
	if err = u.readArgument(); err != nil {
		return err
	}
	u.path = u.histories.SavedSpelling(u.path)
	switch {
	case c.Bool("list"):
		err = u.list()
	case c.Bool("print"):
		err = u.print()
	case c.Bool("interactive"):
		err = u.browse()
	default:
		err = u.carryOut()
	}
	if len(u.histories) > 0 && u.histories[0].Err() != nil {
		warn(u.histories[0].Err().Error())
		return cmp.Or[error](err, exitCode(exitCheckFailed))
	}
	return err
}

// marks picks the logs that are worth reading.
func (u *undoing) marks() []string {
	if u.Bool("all") {
		return nil
	}
	marks := []string{archive.Mark("project", u.project), archive.Mark("worktree", u.project)}
	if name := cmp.Or(u.String("run"), u.String("instance")); name != "" {
		marks = []string{archive.Mark("instance", name), archive.Mark("run", name)}
	}
	if u.project == "" || u.path != "" && !disk.Holds(u.project, u.path) {
		return nil // a file out there may have been saved for any project
	}
	for dir, _ := os.Getwd(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		marks = append(marks, archive.Mark("worktree", dir))
	}
	if part := cmp.Or(u.Args().First(), u.String("to")); part != "" && part != "start" {
		marks = append(marks, part)
	}
	return marks
}

// findID returns the id that a text is, or is a unique part of, or "".
func (u *undoing) findID(part string) (string, error) {
	var ids []string
	for _, call := range u.histories.Calls() {
		if call.ID == part {
			return part, nil
		} else if strings.Contains(call.ID, part) && !slices.Contains(ids[max(0, len(ids)-10):], call.ID) {
			ids = append(ids, call.ID)
		}
	}
	if len(ids) > 1 {
		return "", usage(fmt.Errorf("%q is part of several IDs, such as %s and %s", part, ids[0], ids[1]))
	}
	return strings.Join(ids, ""), nil
}

// readArgument takes it for a file if one has that name, or if it is no part of an id.
func (u *undoing) readArgument() (err error) {
	argument := u.Args().First()
	if argument == "" {
		return nil
	}
	u.id, err = u.findID(argument)
	isNoID := err == nil && u.id == ""
	if mayBeFile := u.path == "" && u.id != argument; mayBeFile && (isNoID || disk.Exists(argument)) {
		u.id, u.path = "", spelling.Entry(argument)
		return nil
	}
	if isNoID {
		err = unknownID(argument)
	}
	return err
}

func unknownID(id string) error {
	return usage(fmt.Errorf("there is no rescue %q; see hookgen undo --list --all", id))
}

// isSelected reports whether the command line is about a call.
func (u *undoing) isSelected(call *archive.Record) bool {
	switch run := u.String("run"); {
	case u.id != "":
		return call.ID == u.id
	case run != "":
		return call.Agent.Instance == run || call.Agent.Run == run
	case u.String("instance") != "":
		return call.Agent.Instance == u.String("instance")
	}
	return u.Bool("all") || u.path != "" || call.Project == u.project || call.Worktree == u.project
}

func nothingToUndo(reason string) error {
	warn(reason)
	return exitCode(exitCheckFailed)
}

func (u *undoing) carryOut() error {
	plans, err := u.plans()
	if u.progress.end(); err != nil {
		return err
	}
	report, id := undo.NewReport(plans[0].Source.ID), archive.NewID()
	isPreview := u.Bool("dry-run") || u.Bool("diff")
	u.progress = startProgress("putting the files back")
	for _, plan := range plans {
		if isPreview {
			plan.Preview(report)
		} else {
			plan.Apply(report, id, "hookgen "+strings.Join(os.Args[1:], " "))
		}
	}
	report.MaskProblems(u.masked)
	switch u.progress.end(); {
	case u.Bool("json"):
		err = printJSON(report)
	case u.Bool("diff"):
		for _, plan := range plans {
			plan.Patches(func(path, patch string) { fmt.Print(u.masked(path, patch)) })
		}
	default:
		u.printReport(report, isPreview)
	}
	const mostShown = 20
	for _, problem := range report.Problems[:min(len(report.Problems), mostShown)] {
		warn(problem)
	}
	if more := len(report.Problems) - mostShown; more > 0 {
		warn(fmt.Sprintf("and %d more were left; --json lists them", more))
	}
	if err == nil && len(report.Problems) > 0 && !isPreview {
		err = exitCode(exitCheckFailed)
	}
	return err
}

// masked hides the secrets in what a file holds or held, unless a person at a terminal reads it.
func (u *undoing) masked(path, text string) string {
	if terminal.Is(os.Stdout) {
		text = terminal.SafeLines(text)
	}
	if isPersonReading() {
		return text
	}
	var lines strings.Builder
	for line := range strings.Lines(text) { // as they are in the file, without a patch's marks
		for _, mark := range []string{"+", "-", "  now:    ", "  before: "} {
			line = strings.TrimPrefix(line, mark)
		}
		lines.WriteString(line)
	}
	text, _ = slices.Clip(u.secrets()).Learn(path, lines.String()).Mask(text)
	return text
}

// isPersonReading allows for a person who sends the output to a file, and for an agent that runs
// its commands on a terminal.
func isPersonReading() bool {
	const agentMarks = "CLAUDECODE CODEX_THREAD_ID GEMINI_CLI COPILOT_CLI OPENCODE CURSOR_AGENT"
	isSet := func(name string) bool { return os.Getenv(name) != "" }
	hasTerminal := terminal.Is(os.Stdout) || terminal.Is(os.Stderr)
	return hasTerminal && !slices.ContainsFunc(strings.Fields(agentMarks), isSet)
}

func (u *undoing) printReport(report *undo.Report, isPreview bool) {
	restored, removed := "restored ", "removed "
	if isPreview {
		restored, removed = "would restore ", "would remove "
	}
	for _, path := range report.Restored {
		if slices.Contains(report.Merged, path) {
			say(restored + path + ", keeping its later changes")
		} else if !strings.Contains(filepath.ToSlash(path), "/.git/") || filepath.Base(path) == "config" {
			say(restored + path)
		}
	}
	for _, path := range report.Removed {
		say(removed + path)
	}
	for _, ref := range report.Refs {
		say(restored + ref)
	}
	if isPreview {
		return
	}
	summary := fmt.Sprintf("rescue %s: %d restored, %d unchanged",
		report.ID, len(report.Restored)+len(report.Refs), len(report.Unchanged))
	if len(report.Removed) > 0 {
		summary += fmt.Sprintf(", %d removed", len(report.Removed))
	}
	if say(summary); report.SavedAs != "" {
		say("what was there is kept; to go back: " + stateDir(u.Context).Hookgen("undo", report.SavedAs))
	}
}

// print writes a file as it was before a call. Only text is changed on its way to an agent.
func (u *undoing) print() error {
	u.progress.end()
	for _, call := range u.histories.Calls() {
		h := u.histories.Of(call.Worktree)
		if !u.isSelected(call) {
			continue
		}
		saved := h.Lookup(h.Snapshot(call.Before), u.path)
		if text, isText := h.Text(u.path, saved); isText && saved.IsFile() {
			_, err := fmt.Print(u.masked(u.path, text))
			return err
		} else if saved.IsFile() {
			if err := h.Copy(os.Stdout, u.path, saved); err != nil {
				return nothingToUndo(u.path + " cannot be shown: " + err.Error())
			}
			return nil
		}
	}
	return nothingToUndo("no version of " + u.path + " is saved from before " + u.id)
}
