package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/cmd/internal/rescue/undo"
	"example.com/hookkit/rules"
)

func undoCommand() *cli.Command {
	return &cli.Command{
		Name:      "undo",
		Usage:     "bring back files that an agent deleted or changed",
		ArgsUsage: "[ID]",
		Description: example(
			"Alone, it restores what the latest destructive call lost in this project. It exits 1\n"+
				"when there is nothing to restore, or when a file was left because it now differs.",
			"hookgen undo --list",
			"hookgen undo",
			"hookgen undo --path src/main.go --force",
			"hookgen undo --to start --diff",
		),
		Flags: []cli.Flag{
			switchFlag("list", "list the calls after which something was lost"),
			switchFlag("all", "with --list, those of every project"),
			textFlag("path", "restore the newest saved version of a `FILE`, or of the files in a folder"),
			textFlag("to", "put all of the worktree's files back as they were at a `POINT`: start, an ID or a time"),
			textFlag("instance", "only the calls of the agent `NAME`"),
			switchFlag("force", "replace files that now differ; they are saved first"),
			switchFlag("dry-run", "only say what would change"),
			switchFlag("diff", "only show the changes, as a patch"),
			stateDirFlag(), jsonFlag(),
		},
		Action: runUndo,
	}
}

// An undoing is one run of hookgen undo.
type undoing struct {
	*cli.Context
	*undo.History
	project string
}

func runUndo(c *cli.Context) error {
	if err := wantArgs(c, 0, 1); err != nil {
		return err
	}
	ways := slices.DeleteFunc(
		[]string{c.Args().First(), c.String("path"), c.String("to")},
		func(way string) bool { return way == "" },
	)
	if len(ways) > 1 || c.Bool("list") && c.String("path")+c.String("to") != "" {
		return usage(errors.New("give only one of an ID, --list, --path and --to"))
	}
	policy := consent.Load(stateDir(c), rules.Options{})
	history, err := undo.Open(rescue.ShelfOf(stateDir(c), policy))
	if err != nil && len(ways) == 0 && !c.Bool("list") {
		return usage(fmt.Errorf("%w\nthe latest rescue may be that one, so pick one by its ID", err))
	} else if err != nil {
		warn(err.Error())
	}
	u := undoing{c, history, policy.Project()}
	defer func() {
		for _, problem := range history.Problems {
			warn(problem.Error())
		}
	}()
	if c.Bool("list") {
		return u.list()
	}
	plan, err := u.plan()
	if err != nil {
		return err
	}
	return u.carryOut(plan)
}

// positions returns the records that the command line selects, newest first.
func (u undoing) positions() (selected []int) {
	id, instance := u.Args().First(), u.String("instance")
	for i, r := range slices.Backward(u.Records) {
		isHere := r.Project == u.project || r.Worktree == u.project || u.Bool("list") && u.Bool("all")
		if instance != "" {
			isHere = r.Agent.Instance == instance
		}
		if r.ID == id || id == "" && isHere {
			selected = append(selected, i)
		}
	}
	return selected
}

func nothingToUndo(reason string) error {
	warn(reason)
	return exitCode(exitCheckFailed)
}

func (u undoing) plan() (*undo.Plan, error) {
	switch id := u.Args().First(); {
	case u.String("path") != "":
		return u.planPath()
	case u.String("to") != "":
		return u.planRewind()
	case id != "" && len(u.positions()) == 0:
		return nil, usage(fmt.Errorf("there is no rescue %q; see hookgen undo --list --all", id))
	}
	for _, position := range u.positions() {
		if loss := u.Loss(position); !loss.IsEmpty() || u.Args().Present() {
			return u.Restore(loss.Record, loss.Files, u.Bool("force")), nil
		}
	}
	return nil, nothingToUndo(cmp.Or(u.String("instance"), "this project") + " has no rescue")
}

func (u undoing) planPath() (*undo.Plan, error) {
	if instance := u.String("instance"); instance != "" {
		u.Records = slices.DeleteFunc(u.Records, func(r rescue.Record) bool { return r.Agent.Instance != instance })
	}
	source, files, isSaved := u.Latest(realName(pathFlag(u.Context, "path")))
	switch {
	case len(files) > 0:
		return u.Restore(source, files, u.Bool("force")), nil
	case isSaved:
		return nil, nothingToUndo("every saved version of " + u.String("path") + " is the same as what is there now")
	}
	return nil, nothingToUndo("no version of " + u.String("path") + " is saved")
}

// realName resolves the links above a file, which need not exist.
func realName(name string) string {
	name, _ = filepath.Abs(name)
	dir, err := filepath.EvalSymlinks(filepath.Dir(name))
	if err != nil && name != filepath.Dir(name) {
		dir = realName(filepath.Dir(name))
	}
	return filepath.Join(dir, filepath.Base(name))
}

func (u undoing) planRewind() (*undo.Plan, error) {
	point := u.String("to")
	if position := slices.IndexFunc(u.Records, func(r rescue.Record) bool { return r.ID == point }); position >= 0 {
		return u.rewind(position)
	}
	// The agent's latest call says which worktree is meant, and for start which run.
	positions := slices.DeleteFunc(u.positions(), func(i int) bool {
		r := u.Records[i]
		return r.Agent.Instance == "" || u.String("instance") == "" && r.Worktree != u.project
	})
	at, err := parseTime("to", point)
	if err != nil && point != "start" {
		const forms = "neither start, nor an ID from --list, nor a time such as 30m or 2026-01-02T03:04:05Z"
		return nil, usage(fmt.Errorf("--to: %q is %s", point, forms))
	}
	if len(positions) == 0 {
		return nil, nothingToUndo(cmp.Or(u.String("instance"), "this project") + " has no checkpoint")
	}
	latest := u.Records[positions[0]]
	position := slices.IndexFunc(u.Records, func(r rescue.Record) bool {
		if point == "start" {
			return r.Worktree == latest.Worktree && r.Agent.Is(latest.Agent)
		}
		return r.Worktree == latest.Worktree && !r.Time.Before(at)
	})
	if position < 0 {
		return nil, nothingToUndo("no agent has changed this worktree since then")
	}
	return u.rewind(position)
}

func (u undoing) rewind(position int) (*undo.Plan, error) {
	if u.Records[position].Worktree == "" {
		return nil, usage(errors.New("that call was made outside any project; restore its files with hookgen undo ID"))
	}
	plan := u.Rewind(position)
	if len(u.Problems) > 0 {
		// A file that git fails to list would look new, and be removed.
		return nil, nothingToUndo(
			"that state cannot be told in full, so nothing was changed; --path restores single files",
		)
	}
	return plan, nil
}

func (u undoing) carryOut(plan *undo.Plan) error {
	report, err := plan.Report(), error(nil)
	isPreview := u.Bool("dry-run") || u.Bool("diff")
	if !isPreview {
		report, err = plan.Apply("hookgen " + strings.Join(os.Args[1:], " "))
	}
	switch {
	case u.Bool("json"):
		err = errors.Join(err, printJSON(report))
	case u.Bool("diff"):
		err = printPatch(plan)
	default:
		printRestored(report, isPreview)
	}
	for _, path := range report.Differing {
		warn(path + " now differs, and was left alone; --force replaces it")
	}
	for _, path := range report.LeftOut[:min(len(report.LeftOut), 10)] {
		warn(path + " was over a limit of the checkpoint, and is left as it is")
	}
	if err != nil {
		warn(err.Error())
	}
	if err != nil || len(report.Differing) > 0 && !isPreview {
		return exitCode(exitCheckFailed)
	}
	return nil
}
