package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/cmd/internal/rescue/undo"
)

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
		isElsewhere := u.String("instance") == "" && r.Worktree != u.project
		return r.Agent.Instance == "" || isElsewhere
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
