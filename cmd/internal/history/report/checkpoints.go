package report

import (
	"slices"

	"example.com/hookkit/cmd/internal/rescue/undo"
	"example.com/hookkit/cmd/internal/run/changes"
	"example.com/hookkit/cmd/internal/terminal"
)

// addCheckpoints adds what can be undone, and the changes of each run that has left no result.
func (b *builder) addCheckpoints() {
	history, err := undo.Open(b.Shelf)
	b.warnOf(err)
	calls, latest := make([][]int, len(b.Runs)), map[string]int{}
	for position, r := range history.Records {
		i, found := b.holder(r.Agent.Instance, r.Time)
		if !found {
			continue
		}
		if r.Foreseen {
			b.Runs[i].Rescues = append(b.Runs[i].Rescues, Rescue{r.Time, clean(r.Command), b.undoCommand(r.ID)})
		}
		if r.Worktree != "" {
			calls[i], latest[r.Worktree] = append(calls[i], position), i
		}
	}
	for i, positions := range calls {
		if len(positions) == 0 {
			continue
		}
		// A call's last record is of the agent's own worktree.
		worktree := history.Records[positions[len(positions)-1]].Worktree
		positions = slices.DeleteFunc(positions, func(p int) bool { return history.Records[p].Worktree != worktree })
		b.Runs[i].Undo = b.undoCommand("--to", history.Records[positions[0]].ID)
		if b.results[i].Version == 0 {
			before, after, commits := history.Around(positions)
			changed := changes.Between(worktree, before, after, commits[0], commits[1])
			if latest[worktree] == i {
				changed.Branch = changes.Branch(worktree)
			}
			b.Runs[i].setChanges(changed)
		}
	}
	for _, problem := range history.Problems {
		b.warnOf(problem)
	}
}

func (b *builder) undoCommand(args ...string) string {
	return terminal.Quote(slices.Concat([]string{"hookgen", "undo"}, b.UndoFlags, args)...)
}
