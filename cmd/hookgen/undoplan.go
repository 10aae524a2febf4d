package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/undo"
	"example.com/hookkit/cmd/internal/terminal"
)

// plans returns one for each worktree in which the command line has something to take back.
func (u *undoing) plans() ([]*undo.Plan, error) {
	switch {
	case u.id != "":
		return u.planCall()
	case u.IsSet("run"):
		return u.planRun()
	case u.IsSet("to"):
		return u.planRewind()
	case u.path != "":
		return u.planPath()
	}
	return u.planLatest()
}

// damages returns what each of the selected calls has lost, the latest first.
func (u *undoing) damages(isWanted func(*archive.Record) bool) (all []change.Damage) {
	byCall := map[*archive.Record]change.Damage{}
	isListed := func(call *archive.Record) bool {
		return call.Kind != archive.Run && u.isSelected(call) && isWanted(call)
	}
	for _, h := range u.histories {
		for _, d := range h.Damages(u.Context.Context, slices.Collect(h.Changes("", isListed))) {
			byCall[d.Record] = d
		}
	}
	for _, call := range slices.Backward(u.histories.Calls()) {
		if d, found := byCall[call]; found {
			all = append(all, d)
		}
	}
	return all
}

func anyCall(*archive.Record) bool { return true }

func mayHaveLost(call *archive.Record) bool { return !call.IsObserved() || len(call.After.Losses) > 0 }

func (u *undoing) planCall() (plans []*undo.Plan, err error) {
	for _, d := range u.damages(anyCall) {
		if u.path == "" {
			plans = append(plans, undo.Call(d, u.Bool("force")))
		} else if len(d.History.Within(d.Old, u.path).Tops) > 0 {
			plans = append(plans, undo.PartOfCall(d.Change, u.path, u.Bool("force")))
		}
	}
	switch {
	case plans != nil:
		return plans, nil
	case u.path != "":
		return nil, nothingToUndo("no version of " + u.path + " is saved from before " + u.id)
	}
	return nil, nothingToUndo(u.id + " is no longer kept, or is a whole run, which --run takes back")
}

// planLatest prefers a loss that called for a notice, and passes over those that are dealt with.
func (u *undoing) planLatest() ([]*undo.Plan, error) {
	losses := slices.DeleteFunc(u.damages(mayHaveLost), func(d change.Damage) bool {
		return d.Kind == archive.Undo || len(d.Losses)+len(d.Lost) == 0
	})
	isQuiet := func(d change.Damage) bool { return d.IsObserved() && len(change.Told(d.Losses)) == 0 }
	undone := map[string]bool{}
	for _, call := range u.histories.Calls() {
		undone[call.Undoes] = true
	}
	var fallback []*undo.Plan
	quiet := slices.DeleteFunc(slices.Clone(losses), func(d change.Damage) bool { return !isQuiet(d) })
	for _, d := range append(slices.DeleteFunc(losses, isQuiet), quiet...) {
		if undo.IsSuperseded(d) {
			warn("passing over " + describeCall(d.Record) + ": its files have been replaced and committed since")
			continue
		}
		plan := undo.Call(d, u.Bool("force"))
		if plan.HasChanges() || plan.HasWork() && !undone[d.ID] {
			if !u.Bool("json") && !u.Bool("diff") {
				u.progress.end()
				say("taking back " + describeCall(d.Record))
			}
			return append([]*undo.Plan{plan}, u.otherPartsOf(d)...), nil
		} else if fallback == nil {
			fallback = []*undo.Plan{plan}
		}
	}
	if fallback == nil {
		return nil, nothingToUndo(cmp.Or(u.String("instance"), "this project") + " has no rescue")
	}
	return fallback, nil
}

// otherPartsOf plans for what the same call did in other worktrees.
func (u *undoing) otherPartsOf(d change.Damage) (plans []*undo.Plan) {
	isOtherPart := func(call *archive.Record) bool { return call.ID == d.ID && call != d.Record }
	for _, part := range u.damages(isOtherPart) {
		plans = append(plans, undo.Call(part, u.Bool("force")))
	}
	return plans
}

func describeCall(call *archive.Record) string {
	by := ""
	if call.Agent.Instance != "" {
		by = " by " + call.Agent.Instance
	}
	age := terminal.Age(time.Since(call.Before.Time))
	return fmt.Sprintf("%s, %s ago%s: %s", call.ID, age, by, terminal.Clip(call.Command, 80))
}

// latestCall returns the latest of the selected calls of agents that matches, or nil.
func (u *undoing) latestCall(matches func(*archive.Record) bool) *archive.Record {
	for _, call := range slices.Backward(u.histories.Calls()) {
		if u.isSelected(call) && call.Agent.Instance != "" && matches(call) {
			return call
		}
	}
	return nil
}

func (u *undoing) planRun() (plans []*undo.Plan, err error) {
	latest := u.latestCall(anyCall)
	if latest == nil {
		return nil, nothingToUndo("no call of " + u.String("run") +
			" has changed anything; hookgen status lists the agents")
	}
	// A retry or a resume is the same agent by its run or its session, and so is what that one is.
	agents := []archive.Agent{latest.Agent}
	for _, call := range slices.Backward(u.histories.Calls()) {
		if slices.ContainsFunc(agents, call.Agent.Is) && !slices.Contains(agents, call.Agent) {
			agents = append(agents, call.Agent)
		}
	}
	isOfRun := func(call *archive.Record) bool { return slices.Contains(agents, call.Agent) }
	for _, h := range u.histories {
		if plan := undo.Run(h, isOfRun, u.Bool("force")); plan != nil {
			plans = append(plans, plan)
		}
	}
	return plans, nil
}

func (u *undoing) planPath() ([]*undo.Plan, error) {
	// The deepest worktree that holds the file knows it best.
	rest := func(h *change.History) int { return len(h.Relative(u.path)) }
	latest := func(h *change.History) time.Time { return h.Calls[len(h.Calls)-1].Before.Time }
	histories := slices.SortedStableFunc(slices.Values(u.histories), func(a, b *change.History) int {
		return cmp.Or(rest(a)-rest(b), latest(b).Compare(latest(a)))
	})
	isSaved, name := false, cmp.Or(u.String("path"), u.Args().First())
	for _, h := range histories {
		plan, hasAny := undo.Earlier(h, u.path, u.isSelected, u.Bool("force"))
		if isSaved = isSaved || hasAny; plan != nil {
			return []*undo.Plan{plan}, nil
		}
	}
	switch {
	case isSaved:
		return nil, nothingToUndo("every earlier version of " + name + " is the same as what is there now")
	case !u.IsSet("path") && !disk.Exists(u.path):
		return nil, unknownID(name)
	}
	return nil, nothingToUndo("no version of " + name + " is saved")
}

func (u *undoing) planRewind() ([]*undo.Plan, error) {
	call, err := u.findPoint(u.String("to"))
	if err != nil {
		return nil, err
	} else if call.Worktree == "" {
		return nil, usage(errors.New("that call was made outside any project; use hookgen undo ID"))
	}
	plan, others := undo.Rewind(u.histories.Of(call.Worktree), call, cmp.Or(u.path, call.Worktree))
	if err := u.histories.Of(call.Worktree).Err(); err != nil {
		return nil, nothingToUndo("that state cannot be told in full, so nothing was changed; " +
			"--path restores single files")
	}
	if others == nil || u.Bool("force") {
		return []*undo.Plan{plan}, nil
	}
	named := strings.Join(others[:min(len(others), 10)], "\n  ")
	warning := "that would take back somebody else's work in " +
		change.Count(len(others), "file") + ":\n  " + named +
		"\n--run NAME takes back only one agent's, and --force all of it"
	if u.Bool("dry-run") || u.Bool("diff") {
		warn(warning)
		return []*undo.Plan{plan}, nil
	}
	return nil, nothingToUndo(warning)
}

// findPoint returns the first call at or after a point.
func (u *undoing) findPoint(point string) (*archive.Record, error) {
	at, timeErr := parseTime("to", point)
	if timeErr != nil && point != "start" {
		id, err := u.findID(point)
		calls := u.histories.Calls()
		if i := slices.IndexFunc(calls, func(call *archive.Record) bool { return call.ID == id }); i >= 0 {
			return calls[i], nil
		}
		const forms = "neither start, nor an ID from --list, nor a time such as 30m or 2026-01-02T03:04:05Z"
		return nil, cmp.Or(err, usage(fmt.Errorf("--to: %q is %s", point, forms)))
	}
	// The agent's latest call says which worktree is meant, and for start which run.
	latest := u.latestCall(func(call *archive.Record) bool {
		return u.IsSet("instance") || call.Worktree == u.project
	})
	if latest == nil {
		return nil, nothingToUndo(cmp.Or(u.String("instance"), "this project") + " has no checkpoint")
	}
	isAtPoint := func(call *archive.Record) bool { return !call.Before.Time.Before(at) }
	if point == "start" {
		isAtPoint = func(call *archive.Record) bool { return call.Agent.Is(latest.Agent) }
	}
	calls := u.histories.Of(latest.Worktree).Calls
	if i := slices.IndexFunc(calls, isAtPoint); i >= 0 {
		return calls[i], nil
	}
	return nil, nothingToUndo("no agent has changed this worktree since then")
}
