package main

import (
	"errors"
	"fmt"
	"os"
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
			"With no ID, --path or --to, it restores what the latest destructive call lost in\n"+
				"this project. It exits 1 when there is nothing to restore, or when it leaves a\n"+
				"file alone because it has changed since.",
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
			textFlag("instance", "only the calls of the instance `NAME`"),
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
	listsAndRestores := c.Bool("list") && (c.String("path") != "" || c.String("to") != "")
	if len(ways) > 1 || listsAndRestores {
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
	everywhere := u.Bool("list") && u.Bool("all")
	for i, r := range slices.Backward(u.Records) {
		isHere := everywhere || r.Project == u.project || r.Worktree == u.project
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
		err = u.printPatch(plan)
	default:
		printRestored(report, isPreview)
	}
	for _, path := range report.Differing {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			warn(path + " is now a folder, and was left alone; move it away first")
		} else {
			warn(path + " now differs, and was left alone; --force replaces it")
		}
	}
	for _, path := range report.LeftOut[:min(len(report.LeftOut), 10)] {
		warn(path + " was over a limit of the checkpoint, and is left as it is")
	}
	if err != nil {
		warn(err.Error())
	}
	if leftSome := len(report.Differing) > 0 && !isPreview; err != nil || leftSome {
		return exitCode(exitCheckFailed)
	}
	return nil
}
