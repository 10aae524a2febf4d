package rules

import (
	"example.com/hookkit/rules/internal/guard/fs"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/loss"
	"example.com/hookkit/rules/internal/machine"
)

// planKeeping says what to keep before a call goes on, unless it is blocked.
func (j *judgement) planKeeping() {
	if j.verdict.Action != Block {
		j.planRescue()
	}
	if v := &j.verdict; v.Action != Block {
		v.Worktree, v.Changes = machine.Native(loss.Worktree(j.call.Places)), machine.NativeAll(j.scope.Paths())
		v.Checkpoints, v.CheckpointReason = j.scope.Checkpoints(j.call.Script)
		v.Checkpoints = machine.NativeAll(append(v.Checkpoints, j.call.Removed...))
	}
}

func (j *judgement) objectToDeletes(finding rule.Finding) {
	j.addNamed(fs.Uncommitted, j.losses.Deleter, finding)
	for _, cmd := range j.deleters {
		j.addNamed(fs.Uncommitted, cmd, finding)
	}
}

// planRescue lists the files to copy. It objects when the deleted ones are too many, or the policy wants no rescue.
func (j *judgement) planRescue() {
	files, tooMany := j.losses.Files(j.call)
	var deleted []string
	var rescue []RescueFile
	for _, file := range files {
		if file.MayBeDeleted {
			deleted = append(deleted, j.call.Places.Show(file.Path))
		}
		rescue = append(rescue, RescueFile{Path: machine.Native(file.Path), Required: file.Deleted})
	}
	switch {
	case deleted != nil && j.policy.settings.BlockUncommitted:
		j.objectToDeletes(rule.Because(`The policy has uncommitted = "block". At risk: ` + rule.Some(deleted) + "."))
	case tooMany != nil:
		j.objectToDeletes(rule.Because("No copy can be kept: " + tooMany.Error() + "."))
	case deleted != nil:
		failed := *j
		failed.objectToDeletes(rule.When(true))
		j.verdict.unrescued = &failed.verdict
	}
	if j.verdict.Action != Block {
		j.verdict.Rescue = rescue
	}
}
