package rules

import (
	"example.com/hookkit/rules/internal/guard/fs"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/loss"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/outside"
	"example.com/hookkit/rules/internal/word"
)

// planKeeping says what to keep before a call goes on, unless it is blocked.
func (j *judgement) planKeeping() {
	if j.verdict.Action != Block {
		j.objectToLosses()
	}
	v := &j.verdict
	if v.Action == Block {
		return
	}
	v.Outside = outside.Of(j.call)
	v.Worktree, v.Changes = machine.Native(loss.Worktree(j.call.Places)), machine.NativeAll(j.scope.Paths())
	v.Destroys = machine.NativeAll(j.losses.Named(j.call.Places.Facts))
	v.Checkpoints, v.CheckpointReason = j.scope.Checkpoints(j.call.Script)
	v.Checkpoints = machine.NativeAll(append(v.Checkpoints, j.call.Removed...))
	if j.policy.options.SkipRescue {
		return
	}
	for _, file := range j.losses.Files(j.call.Script) {
		v.Rescue = append(v.Rescue, RescueFile{Path: machine.Native(file.Path), Required: file.Destroyer != nil})
	}
}

// objectToLosses applies a policy that wants no delete to rest on a rescue, and readies the verdict
// for when a rescue fails.
func (j *judgement) objectToLosses() {
	var deleted []string
	if j.policy.settings.BlockUncommitted {
		for _, file := range j.losses.Files(j.call.Script) {
			if file.MayBeDeleted {
				deleted = append(deleted, j.call.Places.Show(file.Path))
			}
		}
	}
	if deleted != nil {
		finding := rule.Because(`The policy has uncommitted = "block". At risk: ` + rule.Some(deleted) + ".")
		for _, cmd := range append([]*word.Command{j.losses.Deleter}, j.deleters...) {
			j.addNamed(fs.Uncommitted, cmd, finding)
		}
	}
	j.verdict.withoutCopies = j.withoutCopies
}

// withoutCopies returns the verdict for when the files at and below some paths, or all, have no copy.
func (j *judgement) withoutCopies(paths []string, cause string) Verdict {
	failed := *j
	failed.verdict, failed.hasNoCopy = Verdict{Action: Pass}, true
	for _, file := range j.losses.Files(j.call.Script, paths...) {
		if file.Destroyer != nil && failed.verdict.Action != Block {
			detail := "The rescue failed for " + j.call.Places.Show(file.Path) + ": " + cause + "."
			failed.addNamed(fs.Uncommitted, file.Destroyer, rule.Because(detail))
		}
	}
	return failed.verdict
}
